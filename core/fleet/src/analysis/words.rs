//! A replay's results, as people read them.

use cpol_base::clock::Duration;
use cpol_hardware::LONGEST_MEASURED;
use cpol_sim::{Action, Change, Pod, Traffic};
use cpol_syntax::words::{counted, grouped, printable};
use cpol_traffic::{Origin, Reading};

use super::load::labels;
use crate::Plan;
use crate::report::{Condition, ReplicaLoad, TenantSummary, TraceFacts};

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

impl Plan {
    /// The fleet in one short line.
    pub fn assumptions(&self) -> String {
        let fleet = &self.setup.resolved.summary;
        let scale = self.scale().map_or(String::new(), |it| {
            let requests = counted(self.schedule.count(), "request");
            format!(" The traffic is scaled to {it}× the users: {requests}.")
        });
        match self.schedule.tenants.len() {
            1 => format!("{fleet}{scale}"),
            tenants => format!("For each of {}: {fleet}{scale}", counted(tenants, "tenant")),
        }
    }

    /// How far its times can be trusted.
    pub fn time_caveat(&self) -> String {
        let lengths = || {
            self.sim()
                .served()
                .map(|(_, it)| u64::from(it.input_tokens + it.output_tokens))
        };
        let long = lengths().filter(|it| *it > LONGEST_MEASURED).count();
        self.setup
            .accuracy
            .caveat(long as f64 / lengths().count().max(1) as f64)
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
