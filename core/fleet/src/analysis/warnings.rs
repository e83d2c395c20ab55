//! What a run shows to be wrong with the fleet, or with the test itself.

use cpol_base::clock::Duration;
use cpol_sim::Outcome;
use cpol_syntax::diagnostic::{Code, Diagnostic, Severity};
use cpol_syntax::words::{counted, grouped};

use super::load::{LONG_WAIT_SECONDS, labels};
use super::words::{listed, span, were};
use crate::anchors::said_at;
use crate::report::{Condition, ReplicaLoad};
use crate::{Digest, Plan};

const TOO_SMALL: &str = "Round-robin overloads this fleet too, so times say more of its size \
     than of the policy. Add replicas, or check the trace's `timeUnit`.";

impl Digest {
    pub fn warnings(&self, round_robin: &Self) -> Vec<Diagnostic> {
        let mut all = self.warnings.clone();
        for one in &mut all {
            if one.code == Code::OverloadedFleet && !round_robin.overloaded.is_empty() {
                TOO_SMALL.clone_into(&mut one.help);
            }
        }
        all
    }
}

impl Plan {
    pub(super) fn own_warnings(&self, outcome: &Outcome, loads: &[ReplicaLoad]) -> Vec<Diagnostic> {
        let all = [
            self.overloaded(&labels(loads, Condition::Overloaded)),
            self.idle(&labels(loads, Condition::Idle)),
            self.at_the_cap(outcome),
            self.untested_ttl(outcome),
            self.late_event(outcome),
        ];
        let mut found: Vec<Diagnostic> = all.into_iter().flatten().collect();
        for one in &mut found {
            one.severity = Severity::Warning;
        }
        found
    }

    fn overloaded(&self, replicas: &[String]) -> Option<Diagnostic> {
        let help = "Round-robin overloads none, so routing is the cause. Try \
             `gateway.maxInFlight`, a longer `gateway.warmup` or a higher floor.";
        let message = format!(
            "{} overloaded: one request in ten waited over {LONG_WAIT_SECONDS} s, or pressure \
             reached 1",
            were(replicas)?
        );
        Some(said_at(
            &self.anchors.replicas,
            Code::OverloadedFleet,
            message,
            help,
        ))
    }

    fn idle(&self, replicas: &[String]) -> Option<Diagnostic> {
        let message = format!(
            "{} idle, with under a tenth of an even share of the requests",
            were(replicas)?
        );
        let help = "The server offers only replicas that have entries. Raise `gateway.warmup`, \
             set `gateway.maxInFlight`, or disable `affinityRouting`.";
        Some(said_at(
            &self.anchors.replicas,
            Code::IdleReplicas,
            message,
            help,
        ))
    }

    fn at_the_cap(&self, outcome: &Outcome) -> Option<Diagnostic> {
        let message = format!(
            "the index reached its cap of {} after {}, and the cap evicted {}",
            counted(self.setup.settings.max_entries, "entry"),
            span(outcome.cap_reached_micros?),
            grouped(outcome.index().evictions.cap),
        );
        let help = if self.setup.fleet.report_reuse {
            "Entries go before their TTL, so a longer one changes nothing. Larger blocks make room."
        } else {
            "Entries go before their TTL, so a longer one changes nothing. LFU only postpones the \
             loss, until it has filled the index with entries that were used once. What lasts is \
             engines that report reused blocks: `fleet.reportReuse`."
        };
        Some(said_at(
            &self.anchors.max_entries,
            Code::IndexAtCap,
            message,
            help,
        ))
    }

    fn untested_ttl(&self, outcome: &Outcome) -> Option<Diagnostic> {
        let micros = self.sim().duration_micros();
        let ttl = |tenant: &usize| outcome.rules[*tenant].policy.ttl;
        let untested: Vec<usize> = (0..outcome.rules.len())
            .filter(|tenant| ttl(tenant) >= Duration(micros * 1_000))
            .collect();
        // Traffic that has gone on to the horizon has met all that a TTL can do.
        let first = untested
            .first()
            .filter(|_| self.shortcut.period_micros == 0)?;
        let whose = if outcome.rules.len() == 1 {
            format!("the TTL of {}", ttl(first))
        } else {
            let name =
                |tenant: &usize| format!("{} ({})", self.schedule.tenants[*tenant], ttl(tenant));
            format!(
                "the TTL of {}",
                listed(&untested.iter().map(name).collect::<Vec<_>>())
            )
        };
        let message = format!(
            "the trace lasts {}, so it does not outlast {whose}",
            span(micros)
        );
        let help = "What happens when entries expire has not been tested. Give a horizon, such as \
             168h, to see what the fleet settles to.";
        Some(said_at(
            &self.anchors.policies[*first],
            Code::UntestedTtl,
            message,
            help,
        ))
    }

    fn late_event(&self, outcome: &Outcome) -> Option<Diagnostic> {
        let first = self.anchors.events.get(outcome.changes)?;
        let late = counted(self.anchors.events.len() - outcome.changes, "event");
        let message = format!("{late} never ran, as the last request had ended");
        let help = format!(
            "The last request arrives after {}. Give an earlier `at`.",
            span(self.end_micros())
        );
        Some(said_at(first, Code::LateEvent, message, &help))
    }
}
