use cpol_core::report::{SweepPoint, Swept, Ttft};
use cpol_fleet::{Sweep, percent, time, values_in};
use cpol_syntax::words::grouped;

use crate::input::Input;
use crate::output::{Outcome, Output, heading, plain};
use crate::study::on_all_cores;
use crate::traffic::Traffic;

/// Replay once for each value of one policy field
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  cpol sweep --field evictionTTL --values 10m,30m,2h --trace \
         conversation.jsonl policy.yaml"
)]
pub(crate) struct Args {
    /// The policy field, such as evictionTTL
    #[arg(long)]
    field: String,
    /// The values to try, separated by commas. Without it, a usual range
    #[arg(long)]
    values: Vec<String>,
    #[command(flatten)]
    traffic: Traffic,
    /// Print the points as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

impl Args {
    pub(crate) fn run(self, input: &Input, out: &mut Output) -> Outcome {
        let (sources, trace) = self.traffic.read(input)?;
        let values: Vec<_> = self.values.iter().flat_map(|it| values_in(it)).collect();
        let swept = on_all_cores(&Sweep::prepare(&sources, &trace, &self.field, &values));
        Ok(out.present(swept, &sources, |out, swept| {
            match swept.field.filter(|_| swept.ok) {
                Some(_) if self.csv => out.data(cpol_fleet::sweep_csv(swept).trim_end()),
                Some(field) => {
                    let assumptions = swept.assumptions.as_deref().unwrap_or_default();
                    (self.traffic).introduce(out, &swept.traces, assumptions, swept.fleet.as_ref());
                    print(out, field.as_str(), swept);
                }
                None => {}
            }
        }))
    }
}

fn print(out: &mut Output, field: &str, swept: &Swept) {
    if let Some(verdict) = &swept.verdict {
        out.section(&verdict.summary);
    }
    print_settled(out, field, swept);
    let times =
        |ttft: Option<Ttft>| ttft.map_or(Vec::new(), |ttft| plain([ttft.mean, ttft.p99].map(time)));
    let mut rows = vec![heading(&[
        field,
        "reuse",
        "first token: mean",
        "p99",
        "routing",
        "offloaded",
        "imbalance",
        "peak entries",
    ])];
    for point in &swept.points {
        let mut row = plain([point.value.to_string(), percent(point.reuse)]);
        row.extend(times(point.ttft_micros));
        let routing = if point.tenants.is_empty() {
            point.verdict.effect.as_str()
        } else {
            "(all tenants)"
        };
        row.extend(plain([
            routing.to_owned(),
            percent(point.loaded),
            format!("{:.2}×", point.imbalance),
            grouped(point.peak_entries),
            troubles(point),
        ]));
        rows.push(row);
        for tenant in &point.tenants {
            let reuse = cpol_fleet::reuse(&tenant.routed);
            let mut row = plain([format!("  {}", tenant.tenant), percent(reuse)]);
            row.extend(times(Some(tenant.routed.ttft_micros)));
            row.extend(plain([tenant.verdict.effect.to_string()]));
            rows.push(row);
        }
    }
    for it in &swept.baselines {
        let mut row = plain([
            it.routing.words().to_owned(),
            percent(cpol_fleet::reuse(&it.totals)),
        ]);
        row.extend(times(Some(it.totals.ttft_micros)));
        rows.push(row);
    }
    out.table(&rows);
    out.remarks(&swept.time_caveat);
}

fn print_settled(out: &mut Output, field: &str, swept: &Swept) {
    let table = cpol_tune::tables::settled_values(field, swept);
    if !table.rows.is_empty() {
        out.rows(&table);
        out.remarks(
            swept
                .points
                .first()
                .and_then(|it| Some(&it.settled.as_ref()?.stretch)),
        );
        out.section("On the trace as it is");
    }
}

fn troubles(point: &SweepPoint) -> String {
    let counts = [
        (point.overloaded.len() as u64, "overloaded"),
        (point.idle.len() as u64, "idle"),
        (point.gone_hints, "hints to gone pods"),
    ];
    let troubles = counts.into_iter().filter(|(count, _)| *count > 0);
    troubles
        .map(|(count, what)| format!("{what}: {}", grouped(count)))
        .collect::<Vec<_>>()
        .join(", ")
}
