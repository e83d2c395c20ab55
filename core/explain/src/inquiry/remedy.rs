//! The smallest change that takes a candidate past the stage that dropped it.

use std::borrow::Cow;

use cpol_base::clock::Duration;
use cpol_input::policy::{Field, Setting};
use cpol_input::store::PolicyRef;
use cpol_server::index::ReplicaId;
use cpol_server::lookup::{Check, Dropped, InputFault, MAX_TOKEN_IDS, Prefix, Scored};
use cpol_server::{Eviction, Policy};
use cpol_syntax::words::{grouped, quoted};

use super::advice::{self, NO_VALUE_HELPS};
use super::miss::Miss;
use super::reach::Reach;
use super::{Inquiry, Steps};
use crate::report::{MissCause, Remedy};

/// A live replica sends its stats every few seconds.
const SUSPECT_SILENCE: Duration = Duration::seconds(120);

#[derive(PartialEq)]
pub(super) struct Fix {
    pub change: Option<Setting>,
    /// A caveat on the change, or what to say before `fallback` if there is none.
    note: Cow<'static, str>,
    /// See [`super::Claim::is_guess`].
    pub is_guess: bool,
    /// What to say if there is no change, or if it turns out not to work.
    pub fallback: &'static str,
}

impl Fix {
    fn advice(text: &'static str) -> Self {
        Self {
            change: None,
            note: "".into(),
            is_guess: false,
            fallback: text,
        }
    }

    fn noted(note: impl Into<Cow<'static, str>>, advice: &'static str) -> Self {
        Self {
            note: note.into(),
            ..Self::advice(advice)
        }
    }

    fn beyond_policy(advice: &'static str) -> Self {
        Self::noted(NO_VALUE_HELPS, advice)
    }

    fn set(setting: Setting, note: impl Into<Cow<'static, str>>) -> Self {
        let fallback = "The value that would let it pass also changes what is evicted earlier, \
             so it does not help by itself.";
        Self {
            change: Some(setting),
            note: note.into(),
            ..Self::advice(fallback)
        }
    }

    pub(super) fn remedy(&self, inquiry: &Inquiry) -> Remedy {
        let Some(setting) = &self.change else {
            return Remedy::advice(paragraph(&[&self.note, self.fallback]));
        };
        let (field, value) = (setting.field(), setting.value());
        let shown = if field == Field::RoutingFloorScore {
            format!("\"{value}\"")
        } else {
            value.to_string()
        };
        let Some(policy) = &inquiry.policy else {
            return Remedy::advice(format!(
                "No policy can govern {}, which is not a valid namespace. Send a `tenantId` that \
                 is one, and try `{field}: {shown}`.",
                quoted(inquiry.request.keys.tenant)
            ));
        };
        let addition = if policy.exists {
            String::new()
        } else {
            let PolicyRef {
                namespace, name, ..
            } = policy;
            format!("No policy is in force, so this adds the CachePolicy `{namespace}/{name}`.")
        };
        let action = format!("Set `{field}` to {shown}.");
        Remedy {
            text: paragraph(&[&action, &self.note, advice::cost(setting), &addition]),
            field: Some(format!("spec.{field}")),
            value: Some(value),
            policy: Some(policy.clone()),
        }
    }
}

fn paragraph(sentences: &[&str]) -> String {
    let mut sentences = sentences.to_vec();
    sentences.retain(|sentence| !sentence.is_empty());
    sentences.join(" ")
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

/// For a replica with no fresh entry for the start of the prompt.
pub(super) fn for_miss(
    inquiry: &Inquiry,
    policy: &Policy,
    replica: ReplicaId,
    dropped: Dropped,
    miss: &Miss,
    reach: Reach,
) -> Fix {
    let advice = if miss.cause == MissCause::AllCleared && inquiry.steps == super::Steps::Requests {
        "Engines do not report their blocks again to a server that has restarted."
    } else {
        advice::for_cause(miss.cause, dropped != Dropped::OutOfScope, policy.eviction)
    };
    let ttl = (miss.seen)
        .filter(|_| matches!(miss.cause, MissCause::Stale | MissCause::Sweep))
        .and_then(|seen| next_multiple(inquiry.server.now() - seen, Duration::SECOND));
    // Only a trial tells whether LFU would have spared the entry, and a replay gets none.
    let might_be_spared = miss.cause == MissCause::Cap
        && miss.seen.is_some()
        && policy.eviction == Eviction::Lru
        && inquiry.steps == Steps::OfScenario;
    let fix = match (ttl, reach) {
        (Some(ttl), _) => Fix::set(Setting::ttl(ttl), ttl_caveat(inquiry, replica)),
        _ if might_be_spared => Fix::set(Setting::Eviction(Eviction::Lfu), advice::LFU_POSTPONES),
        (_, Reach::OtherMatching) => {
            Fix::set(Setting::EnableChainMatching(!policy.chain_matching), "")
        }
        (_, Reach::Beyond) => return Fix::beyond_policy(advice),
        (_, Reach::Unknown) => return Fix::advice(advice),
    };
    Fix {
        is_guess: miss.cause != MissCause::Stale,
        fallback: advice,
        ..fix
    }
}

fn ttl_caveat(inquiry: &Inquiry, replica: ReplicaId) -> Cow<'static, str> {
    let silence = (inquiry.history.last_heard(replica))
        .map(|heard| inquiry.server.now() - heard)
        .filter(|silence| *silence >= SUSPECT_SILENCE);
    match silence {
        Some(silence) => format!(
            "But first check that the replica is alive: it has been silent for {silence}, and if \
             it is gone, dropping it is right."
        )
        .into(),
        None => advice::TTL_POSTPONES.into(),
    }
}

/// For a replica that a gate or a floor dropped, or whose run adds up to nothing.
pub(super) fn for_drop(inquiry: &Inquiry, dropped: Dropped, scored: Option<&Scored>) -> Fix {
    let is_everywhere = scored.is_some_and(|scored| scored.factors.distinguishing == 0.0);
    match dropped {
        Dropped::Gate(check) => open_gate(inquiry, check),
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
        _ => Fix::advice("Send `blockTokenCounts` that are above 0 and whose sum fits in 32 bits."),
    }
}

/// The first multiple of `unit` above `duration`.
fn next_multiple(duration: Duration, unit: Duration) -> Option<Duration> {
    (duration.0 / unit.0 + 1).checked_mul(unit.0).map(Duration)
}

fn open_gate(inquiry: &Inquiry, check: Check) -> Fix {
    let resolves_as_chain =
        || Prefix::resolve(inquiry.request, true, inquiry.server.settings.block_size).is_ok();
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
        Check::Input(Some(InputFault::TooManyTokens(_))) => Fix::noted(
            format!("The server takes {} tokens.", grouped(MAX_TOKEN_IDS)),
            "Send fewer, or send block hashes.",
        ),
        // The request is no better as a chain, and without chain matching it has only these tokens.
        Check::Input(Some(InputFault::LessThanABlock { .. })) => {
            Fix::beyond_policy("A prompt must fill a block.")
        }
        Check::Input(Some(InputFault::Text(_))) => {
            Fix::advice("Have the gateway send token ids or block hashes.")
        }
        Check::Input(_) => Fix::advice("Send one token count for each block hash."),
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
            Fix::beyond_policy("The caller must allow a longer deadline.")
        }
        _ => Fix::advice("Send a `tenantId`, a `modelId` and a `hashScheme`."),
    }
}
