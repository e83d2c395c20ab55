//! A replay's results, as people read them.

use cpol_base::clock::Duration;
use cpol_input::kind::{Kind, KindExt};
use cpol_sim::{Action, Change, Fallback, Mode, Pod};
use cpol_syntax::words::{counted, grouped, printable};
use cpol_traffic::{Origin, Reading};

use super::load::labels;
use crate::Plan;
use crate::report::{Condition, Effect, ReplicaLoad, TenantSummary, TraceFacts, Verdict};

pub const TIME_CAVEAT: &str = "Times come from a formula. They compare policies on one fleet, and \
     are no forecast for real hardware.";
/// Smaller changes, as shares of round-robin's time, count for nothing.
const TELLING_CHANGE_OF_MEAN: f64 = 0.02;
const TELLING_CHANGE_OF_P99: f64 = 0.10;
const MOST_LISTED: usize = 8;

pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

/// `412 ms`, `3.32 s`, `1,204 s`.
pub fn time(micros: u64) -> String {
    match micros {
        ..999_500 => format!("{} ms", (micros + 500) / 1_000),
        999_500..99_995_000 => format!("{:.2} s", micros as f64 / 1e6),
        _ => format!("{} s", grouped((micros + 500_000) / 1_000_000)),
    }
}

/// A stretch of the trace's time, as a Replay would write it.
pub fn span(micros: i64) -> String {
    span_of(micros).to_string()
}

/// Rounded for reading.
pub(crate) fn span_of(micros: i64) -> Duration {
    let unit = match micros {
        ..1_000 => 1,
        1_000..10_000_000 => 1_000,
        _ => 1_000_000,
    };
    Duration((micros + unit / 2) / unit * unit * 1_000)
}

/// `a, b and c`, cut short if there are many.
pub fn listed(names: &[String]) -> String {
    let text = match names {
        [] | [_] => names.concat(),
        [most @ .., last] if names.len() <= MOST_LISTED => {
            format!("{} and {last}", most.join(", "))
        }
        _ => format!(
            "{} and {} more",
            names[..MOST_LISTED].join(", "),
            grouped(names.len() - MOST_LISTED)
        ),
    };
    text.chars().map(printable).collect()
}

/// `a was`, `a and b were`.
pub(super) fn were(names: &[String]) -> Option<String> {
    let verb = if names.len() == 1 { "was" } else { "were" };
    (!names.is_empty()).then(|| format!("{} {verb}", listed(names)))
}

pub(super) fn balance(loads: &[ReplicaLoad]) -> String {
    let clause = |condition| Some(format!("{} {condition}", were(&labels(loads, condition))?));
    let clauses: Vec<String> = [Condition::Overloaded, Condition::Idle]
        .into_iter()
        .filter_map(clause)
        .collect();
    if clauses.is_empty() {
        "No replica was idle or overloaded.".to_owned()
    } else {
        clauses.join("; ") + "."
    }
}

/// Reused tokens over input tokens.
pub fn reuse(totals: &TenantSummary) -> f64 {
    totals.share(totals.reused_tokens)
}

/// -1 if `ours` is tellingly less, 1 if it is tellingly more.
fn change(ours: u64, theirs: u64, telling: f64) -> i8 {
    let share = ours as f64 / theirs.max(1) as f64 - 1.0;
    i8::from(share > telling) - i8::from(share < -telling)
}

/// `tenant` is named where the totals are one tenant's among several.
pub(crate) fn verdict(
    tenant: Option<&str>,
    routed: &TenantSummary,
    round_robin: &TenantSummary,
) -> Verdict {
    let subject = tenant.map_or("Routing".to_owned(), |name| {
        format!("For {}, routing", listed(&[name.to_owned()]))
    });
    let reused = format!(
        "reuses {} of prompt tokens against round-robin's {}",
        percent(reuse(routed)),
        percent(reuse(round_robin))
    );
    let (ours, theirs) = (routed.ttft_micros, round_robin.ttft_micros);
    let mean = change(ours.mean, theirs.mean, TELLING_CHANGE_OF_MEAN);
    let (effect, opening) = match (mean, change(ours.p99, theirs.p99, TELLING_CHANGE_OF_P99)) {
        (0, 0) => (Effect::Negligible, "made little difference"),
        (-1 | 0, -1 | 0) => (Effect::Helped, "helped"),
        (0 | 1, 0 | 1) => (Effect::Hurt, "hurt"),
        _ => (Effect::Mixed, "helped some requests and hurt others"),
    };
    let is_surprising =
        mean != 0 && (mean > 0) == (routed.reused_tokens > round_robin.reused_tokens);
    let tail = if effect == Effect::Mixed || (mean == 0 && effect != Effect::Negligible) {
        format!(
            ", with the 99th percentile at {} against {}",
            time(ours.p99),
            time(theirs.p99)
        )
    } else {
        String::new()
    };
    let summary = format!(
        "{subject} {opening}: it {reused}, {} the mean time to first token is {} against \
             {}{tail}.",
        if is_surprising { "yet" } else { "and" },
        time(ours.mean),
        time(theirs.mean),
    );
    Verdict { effect, summary }
}

impl Plan {
    pub fn assumptions(&self) -> String {
        let (setup, fleet, gateway) = (&self.setup, &self.setup.fleet, &self.setup.gateway);
        let tenants = &self.schedule.tenants;
        let codes: Vec<String> = gateway.follow.iter().map(ToString::to_string).collect();
        let clauses = [
            Some(match &tenants[..] {
                [only] => format!(
                    "{} for {}",
                    counted(fleet.replicas, "replica"),
                    listed(std::slice::from_ref(only))
                ),
                _ => format!(
                    "{} for each of {}",
                    counted(fleet.replicas, "replica"),
                    counted(tenants.len(), "tenant")
                ),
            }),
            Some(format!("{} mode", fleet.mode)),
            Some(match (fleet.cache_tokens, fleet.mode) {
                (tokens, Mode::EventsOnly) => format!("{} on each GPU", counted(tokens, "token")),
                (tokens, Mode::Offload) => format!(
                    "{} on each GPU and {} offloaded",
                    counted(tokens, "token"),
                    grouped(fleet.offload_tokens)
                ),
            }),
            Some(format!(
                "steps of {} ms plus {} tokens a second",
                grouped(fleet.step.fixed_micros / 1_000),
                grouped(fleet.step.tokens_per_second)
            )),
            fleet
                .report_reuse
                .then(|| "reused blocks reported again".to_owned()),
            Some(format!("blocks of {}", counted(self.block_size(), "token"))),
            Some(match setup.settings.max_entries {
                0 => "no cap".to_owned(),
                cap => format!("a cap of {}", counted(cap, "entry")),
            }),
            Some(match codes.len() {
                0 => "no hint followed".to_owned(),
                _ => format!(
                    "{} followed after {}",
                    listed(&codes),
                    counted(gateway.warmup, "request")
                ),
            }),
            (gateway.max_in_flight > 0).then(|| {
                format!(
                    "no hint followed to a replica with {} in flight",
                    grouped(gateway.max_in_flight)
                )
            }),
            Some(match gateway.fallback {
                Fallback::RoundRobin => "otherwise round-robin".to_owned(),
                Fallback::LeastLoaded => "otherwise the least loaded".to_owned(),
            }),
            (!setup.events.is_empty()).then(|| counted(setup.events.len(), "event")),
        ];
        format!(
            "{}: {}.",
            Kind::Replay.api_version(),
            clauses.into_iter().flatten().collect::<Vec<_>>().join("; ")
        )
    }

    pub fn trace_facts(&self) -> Vec<TraceFacts> {
        self.schedule.readings.iter().map(facts).collect()
    }

    fn of_tenant(&self, tenant: usize, text: &str) -> String {
        match &self.schedule.tenants[..] {
            [_] => text.to_owned(),
            tenants => format!("{}/{text}", tenants[tenant]),
        }
    }

    pub(super) fn label(&self, (tenant, replica): Pod) -> String {
        self.of_tenant(tenant, &self.roster.names[replica])
    }

    pub(super) fn describe_change(&self, change: &Change) -> String {
        let tenant = change.tenant.unwrap_or(0);
        match change.action {
            Action::RestartServer => "the server restarts".to_owned(),
            Action::ScaleTo(count) => {
                format!("{} scales to {count}", self.of_tenant(tenant, "fleet"))
            }
            Action::Restart(replica) => format!("{} restarts", self.label((tenant, replica))),
            Action::Replace(replica) => format!(
                "{} is replaced by {}",
                self.label((tenant, replica)),
                self.roster.names[change.starting[0]]
            ),
        }
    }
}

fn facts(reading: &Reading) -> TraceFacts {
    let ((block_size, size_origin), (unit, unit_origin)) = (reading.block_size, reading.time_unit);
    let seconds = reading.duration_micros as f64 / 1e6;
    let rate = (seconds > 0.0).then(|| reading.requests as f64 / seconds);
    let mark = |origin| {
        if origin == Origin::WorkedOut {
            " (worked out)"
        } else {
            ""
        }
    };
    let pace = match rate {
        Some(rate @ 0.1..) => format!("over {}, {rate:.1} a second", span(reading.duration_micros)),
        Some(rate) => format!(
            "over {}, {:.1} an hour",
            span(reading.duration_micros),
            rate * 3_600.0
        ),
        None => "all at once".to_owned(),
    };
    let start = match reading.start_micros {
        0 => String::new(),
        micros => format!(", from +{}", span(micros)),
    };
    let summary = format!(
        "{}{}: {} {pace}{start}; {} to an id{}; times in {}{}.{}",
        reading.title(),
        reading
            .tenant
            .as_ref()
            .map_or(String::new(), |tenant| format!(
                " of {}",
                listed(std::slice::from_ref(tenant))
            )),
        counted(reading.requests, "request"),
        counted(block_size, "token"),
        mark(size_origin),
        unit.map_or("ISO 8601", |unit| unit.as_str()),
        mark(unit_origin),
        (reading.log.as_ref()).map_or(String::new(), |log| format!(" {}", log.summary)),
    );
    TraceFacts {
        name: reading.name.clone(),
        tenant: reading.tenant.clone(),
        format: reading.format.to_string(),
        estimated: reading.is_estimated,
        log: reading.log.clone(),
        requests: reading.requests as u64,
        start_seconds: reading.start_micros as f64 / 1e6,
        duration_seconds: seconds,
        requests_per_second: rate,
        block_size: block_size as u64,
        block_size_worked_out: size_origin == Origin::WorkedOut,
        time_unit: unit.map(|unit| unit.to_string()),
        time_unit_worked_out: unit_origin == Origin::WorkedOut,
        summary,
    }
}
