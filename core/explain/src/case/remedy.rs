//! The smallest change that takes a candidate past the stage that dropped it.

use cpol_base::clock::Duration;
use cpol_input::policy::{Field, Setting};
use cpol_server::lookup::{Check, Dropped, InputFault, MAX_TOKEN_IDS, Prefix, Scored};
use cpol_syntax::words::{grouped, quoted};

use super::Case;
use super::miss::Miss;
use crate::report::Remedy;

pub(super) struct Fix {
    pub change: Option<Setting>,
    /// A caveat on the change.
    note: String,
    /// What to say if there is no change, or if it turns out not to work.
    pub fallback: String,
}

impl Fix {
    fn advice(text: impl Into<String>) -> Self {
        Self {
            change: None,
            note: String::new(),
            fallback: text.into(),
        }
    }

    fn set(setting: Setting, note: &str) -> Self {
        let field = setting.field();
        let fallback = format!(
            "Changing `{field}` would also change what is evicted earlier, so that alone does \
             not help."
        );
        Self {
            change: Some(setting),
            note: note.to_owned(),
            fallback,
        }
    }

    pub(super) fn into_remedy(self, case: &Case) -> Remedy {
        let Some(setting) = self.change else {
            return Remedy::advice(self.fallback);
        };
        let (field, value) = (setting.field(), setting.value());
        let shown = if field == Field::RoutingFloorScore {
            format!("\"{value}\"")
        } else {
            value.to_string()
        };
        let text = format!("Set `{field}` to {shown}. {}", self.note)
            .trim_end()
            .to_owned();
        match &case.policy {
            Some(policy) => Remedy {
                text,
                field: Some(format!("spec.{field}")),
                value: Some(value),
                policy: Some(policy.clone()),
            },
            None => Remedy::advice(format!(
                "`{field}: {shown}` would do it, but no policy can govern {}, which is not a \
                 valid namespace. Send a `tenantId` that is one.",
                quoted(case.request.keys.tenant)
            )),
        }
    }
}

impl Remedy {
    pub(crate) fn advice(text: String) -> Self {
        Self {
            text,
            field: None,
            value: None,
            policy: None,
        }
    }
}

pub(super) fn fix(
    case: &Case,
    dropped: Dropped,
    scored: Option<&Scored>,
    miss: Option<&Miss>,
) -> Fix {
    let is_everywhere = scored.is_some_and(|scored| scored.factors.distinguishing == 0.0);
    match dropped {
        Dropped::Gate(check) => open_gate(case, check),
        Dropped::OutOfScope | Dropped::NoEntry | Dropped::Stale { .. } => {
            let advice = miss.map_or("", |miss| &miss.advice);
            let note = "The entry is then barely fresh and scores near 0; a much longer TTL \
                 makes it count.";
            match miss.and_then(|miss| next_multiple(miss.age?, Duration::SECOND)) {
                Some(ttl) => Fix {
                    fallback: advice.to_owned(),
                    ..Fix::set(Setting::ttl(ttl), note)
                },
                None => Fix::advice(advice),
            }
        }
        Dropped::NoTokens { .. } => {
            Fix::advice("Send `blockTokenCounts` that are above 0 and whose sum fits in 32 bits.")
        }
        Dropped::TooFewTokens { matched, .. } => {
            let note = if is_everywhere {
                "That passes the floor but does not help: every replica holds these tokens, so \
                 it scores 0."
            } else {
                ""
            };
            Fix::set(Setting::MinimumMatchedTokens(matched.max(0)), note)
        }
        Dropped::TopScoreTooLow { top, .. } => {
            // An f32 times a million is exact in f64, so this rounds down and never up.
            let millionths = (f64::from(top) * 1e6).clamp(0.0, 99_999_999_999_999.0) as u64;
            let note = match millionths {
                0 if is_everywhere => {
                    "That turns the floor off but does not help: every replica holds this \
                     prefix, so all score 0 and the first id wins."
                }
                0 => {
                    "That turns the floor off but does not help much: the top score is 0, so \
                     the first id wins."
                }
                _ => "",
            };
            Fix::set(Setting::score_floor(millionths), note)
        }
    }
}

/// The first multiple of `unit` above `duration`.
fn next_multiple(duration: Duration, unit: Duration) -> Option<Duration> {
    (duration.0 / unit.0 + 1).checked_mul(unit.0).map(Duration)
}

fn open_gate(case: &Case, check: Check) -> Fix {
    let resolves_as_chain =
        || Prefix::resolve(case.request, true, case.server.settings.block_size).is_ok();
    match check {
        Check::ReservedTenant => {
            Fix::advice("Send another `tenantId`; the server keeps this one for its own probe.")
        }
        Check::RequireChain { .. } => Fix::set(
            Setting::RequireChain(false),
            "Or have the gateway send block hashes.",
        ),
        Check::Input(Some(_)) if resolves_as_chain() => {
            Fix::set(Setting::EnableChainMatching(true), "")
        }
        Check::Input(fault) => Fix::advice(match fault {
            Some(InputFault::TooManyTokens(_)) => {
                format!(
                    "Send block hashes, or at most {} tokens.",
                    grouped(MAX_TOKEN_IDS)
                )
            }
            Some(InputFault::LessThanABlock { block_size, .. }) => {
                format!(
                    "No policy value helps: a prompt needs {block_size} tokens to fill a block."
                )
            }
            Some(InputFault::NoTokenizer) => {
                "Have the gateway send token ids or block hashes.".to_owned()
            }
            _ => "Send one token count for each block hash.".to_owned(),
        }),
        Check::MinimumPrefixTokens { tokens, .. } => {
            Fix::set(Setting::MinimumPrefixTokens(tokens.max(0)), "")
        }
        Check::Timeout {
            latency, deadline, ..
        } if deadline.is_none_or(|deadline| latency < deadline) => {
            let millis = i32::try_from(latency.0 / Duration::MILLISECOND.0 + 1).unwrap_or(0);
            Fix::set(Setting::LookupTimeoutMs(millis), "")
        }
        Check::Timeout { .. } | Check::Deadline(_) => {
            Fix::advice("No policy value helps: the caller must allow a longer deadline.")
        }
        _ => Fix::advice("Send a `tenantId`, a `modelId` and a `hashScheme`."),
    }
}
