use cpol_syntax::words::grouped;

use crate::Outcome;
use crate::input::Traffic;
use crate::output::{Output, heading, percent, plain};
use crate::progress::with_progress;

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
    #[arg(long, value_delimiter = ',')]
    values: Vec<String>,
    #[command(flatten)]
    traffic: Traffic,
    /// Print the points as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Outcome {
        let (sources, trace) = self.traffic.read()?;
        let swept = with_progress(|progress| {
            cpol_core::sweep(&sources, &trace, &self.field, &self.values, progress)
        });
        out.present(&swept, &swept.diagnostics, &sources, |out| {
            match swept.field.filter(|_| swept.ok) {
                Some(_) if self.csv => out.line(cpol_fleet::sweep_csv(&swept).trim_end()),
                Some(field) => {
                    let rows = swept.points.iter().map(|point| {
                        plain([
                            point.value.to_string(),
                            percent(point.reuse),
                            format!("{:.2}×", point.imbalance),
                            grouped(point.peak_entries),
                        ])
                    });
                    out.table(
                        &std::iter::once(heading(&[
                            field.as_str(),
                            "reuse",
                            "imbalance",
                            "peak entries",
                        ]))
                        .chain(rows)
                        .collect::<Vec<_>>(),
                    );
                }
                None => {}
            }
        });
        Ok(swept.ok)
    }
}
