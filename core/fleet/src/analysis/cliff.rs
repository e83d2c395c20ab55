//! The end of a gain: when the index loses the block that prompts start with.

use cpol_server::Eviction;
use cpol_server::lookup::ReasonCode;
use cpol_sim::{FirstBlock, Gone, Lost, Mode, Outcome};

use super::words::{percent, span};
use crate::Plan;
use crate::report::{Cliff, CliffCause};

/// A first block that fewer prompts have takes little with it.
const HOT_SHARE: f64 = 0.05;
/// With fewer since its last report, an engine may be about to report it again.
const TELLING_LOOKUPS: u64 = 10;

const CROWDED: &str = "At the cap, LFU never evicts an entry that has been used, so those pile up \
     until their TTL and leave ever less room for new ones.";

impl Plan {
    /// For the Replay's tenant, if its gateway asks a server and heeds matches.
    pub(crate) fn cliff(&self, outcome: &Outcome) -> Option<Cliff> {
        let is_heeded = !outcome.rules.is_empty()
            && self.setup.gateway.follow.contains(&ReasonCode::PrefixMatch);
        let own = self.own_tenant().filter(|_| is_heeded)?;
        let blocks = || outcome.first_blocks[own].values();
        let lookups = blocks().map(|it| it.lookups).sum::<u64>() as f64;
        let is_at_risk = |it: &&FirstBlock| {
            let is_unreported = it.reported_micros().is_some() && 2 * it.lookups_since > it.lookups;
            it.lookups as f64 >= HOT_SHARE * lookups
                && it.lookups_since >= TELLING_LOOKUPS
                && (it.lost.is_some() || is_unreported)
        };
        let rank = |it: &&FirstBlock| (it.lost.is_some(), it.lookups, it.reported_micros());
        let Some(block) = blocks().filter(is_at_risk).max_by_key(rank) else {
            return self.crowding(outcome, own);
        };
        let subject = format!(
            "the first block of {} of the prompts",
            percent(block.lookups as f64 / lookups)
        );
        Some(match block.lost {
            Some(lost) => passed(&subject, lost, self.shortcut.period_micros == 0),
            None => self.ahead(&subject, block.reported_micros()?, outcome, own),
        })
    }

    fn ahead(&self, subject: &str, reported: i64, outcome: &Outcome, own: usize) -> Cliff {
        let (policy, cap) = (outcome.rules[own].policy, self.setup.settings.max_entries);
        let expiry = reported.saturating_add(policy.ttl.0 / 1_000);
        let grows = self.setup.fleet.mode == Mode::Offload && policy.eviction == Eviction::Lru;
        let filled = outcome.index().entries as f64 / cap as f64;
        let full = reported as f64 + self.end_micros() as f64 / filled;
        let (cause, micros, fate) = if grows && cap > 0 && full < expiry as f64 {
            let minutes = (full / 60e6).ceil() as i64;
            (
                CliffCause::Cap,
                minutes * 60_000_000,
                "the cap will evict it at about",
            )
        } else {
            (CliffCause::Expired, expiry, "it will expire at")
        };
        let sooner = self
            .crowding(outcome, own)
            .map_or(String::new(), |_| format!(" {CROWDED}"));
        Cliff {
            cause,
            at_seconds: Some(micros as f64 / 1e6),
            has_come: false,
            request: None,
            summary: format!(
                "Matches will stop: no engine reports {subject} again, so {fate} {}, unless the \
                 pods restart first.{sooner}",
                span(micros)
            ),
        }
    }

    /// With a TTL that a run has outlasted, its figures show what there is of that.
    fn crowding(&self, outcome: &Outcome, own: usize) -> Option<Cliff> {
        let policy = outcome.rules[own].policy;
        let is_crowding = policy.eviction == Eviction::Lfu
            && self.setup.fleet.mode == Mode::Offload
            && outcome.index().evictions.cap > 0
            && policy.ttl.0 / 1_000 > self.end_micros();
        is_crowding.then(|| Cliff {
            cause: CliffCause::Crowded,
            at_seconds: None,
            has_come: false,
            request: None,
            summary: CROWDED.to_owned(),
        })
    }
}

fn passed(
    subject: &str,
    Lost {
        cause,
        micros,
        request,
    }: Lost,
    is_the_trace: bool,
) -> Cliff {
    let (cause, fate) = match cause {
        Gone::Expired => (CliffCause::Expired, "expired"),
        Gone::Cap => (CliffCause::Cap, "was evicted by the cap"),
        Gone::Quota => (CliffCause::Quota, "was evicted by the quota"),
        Gone::Restart => (CliffCause::Restart, "was lost in the server's restart"),
    };
    // It may have gone within copies that were skipped.
    let when = if is_the_trace || cause == CliffCause::Expired {
        "at"
    } else {
        "by"
    };
    Cliff {
        cause,
        at_seconds: Some(micros as f64 / 1e6),
        has_come: true,
        request: is_the_trace.then_some(request),
        summary: format!(
            "Matches stopped {when} {}, when {subject} {fate}: engines still hold it, so none \
             reports it again.",
            span(micros)
        ),
    }
}
