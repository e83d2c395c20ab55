use cpol_core::report::{Analysis, Summary};
use cpol_syntax::words::{counted, grouped};

use super::eval::index_line;
use crate::Outcome;
use crate::input::Traffic;
use crate::output::{Output, STRONG, paint, percent, plain};
use crate::progress::with_progress;

/// Send a request trace through the server, and measure cache reuse and balance
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  cpol replay --trace conversation.jsonl policy.yaml\n  cpol replay \
         --workload chat --csv > timeline.csv"
)]
pub(crate) struct Args {
    #[command(flatten)]
    traffic: Traffic,
    /// Print the timeline as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Outcome {
        let (sources, trace) = self.traffic.read()?;
        let result = with_progress(|progress| cpol_core::replay(&sources, &trace, progress));
        out.present(&result, &result.diagnostics, &sources, |out| {
            match result.summary.as_ref().zip(result.analysis.as_ref()) {
                Some((_, analysis)) if self.csv => {
                    out.line(cpol_fleet::timeline_csv(analysis).trim_end());
                }
                Some((summary, analysis)) => print(
                    out,
                    self.traffic
                        .workload()
                        .map_or("Trace", |workload| workload.title()),
                    summary,
                    analysis,
                ),
                None => {}
            }
        });
        Ok(result.ok)
    }
}

fn print(out: &mut Output, title: &str, summary: &Summary, analysis: &Analysis) {
    out.line(format_args!(
        "{title}: {}, {}",
        counted(summary.requests, "request"),
        counted(summary.input_tokens, "prompt token")
    ));
    out.line(format_args!("\n{}", paint(STRONG, "prompt tokens reused")));
    let reuse = [
        ("this policy", summary.reused_tokens),
        ("round-robin", analysis.round_robin_reused_tokens),
        ("one unlimited cache", analysis.ideal_reused_tokens),
    ];
    out.table(&reuse.map(|(name, tokens)| {
        plain([
            name.to_owned(),
            percent(summary.share(tokens)),
            grouped(tokens),
        ])
    }));
    let mut counts = |title: &str, rows: Vec<(&String, &u64)>| {
        out.line(format_args!("\n{}", paint(STRONG, title)));
        let row = |(name, count): (&String, &u64)| {
            plain([
                name.clone(),
                percent(*count as f64 / summary.requests as f64),
                grouped(count),
            ])
        };
        out.table(&rows.into_iter().map(row).collect::<Vec<_>>());
    };
    counts("reason codes", summary.reason_codes.iter().collect());
    let mut replicas: Vec<_> = summary.requests_by_replica.iter().collect();
    // Shorter first, so that 10 comes after 9.
    replicas.sort_by_key(|(name, _)| name.len());
    counts(
        &format!(
            "requests by replica (the busiest has {:.2}× the mean)",
            analysis.imbalance
        ),
        replicas,
    );
    if !analysis.best_replica_lost_at.is_empty() {
        counts(
            "where the replica with the most to reuse was lost",
            analysis.best_replica_lost_at.iter().collect(),
        );
    }
    let sizing = &analysis.sizing;
    let cap = sizing
        .cap_reached_seconds
        .map_or("the cap is never reached".to_owned(), |seconds| {
            format!("the cap is first reached after {seconds:.0}s")
        });
    out.line(format_args!("\n{}", index_line(&summary.index)));
    out.line(format_args!(
        "peak: {}; {cap}",
        counted(summary.peak_entries, "entry")
    ));
    out.line(format_args!(
        "the real server: about {} MiB of heap, in a pod of {} MiB",
        grouped(sizing.heap_mib),
        grouped(sizing.pod_mib)
    ));
}
