use std::collections::BTreeMap;

use cpol_core::report::{
    Analysis, Comparison, Condition, ReplicaLoad, Settled, Summary, TenantAnalysis, TenantSummary,
};
use cpol_fleet::{percent, time};
use cpol_syntax::words::{counted, grouped};
use cpol_tune::{markdown, notes, tables};

use super::eval::index_line;
use crate::input::Input;
use crate::options::Format;
use crate::output::{Outcome, Output, PLAIN, heading, paint, plain};
use crate::progress::{ALL_CORES, with_progress};
use crate::targets::Targets;
use crate::traffic::Traffic;

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// The most bars in a replica's line.
const WIDEST_LOAD: usize = 30;

/// Send a request trace through a fleet, and measure reuse, waiting and balance
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  cpol replay --trace conversation.jsonl policy.yaml\n  cpol replay \
         --trace chat.jsonl.gz --tenant-trace batch=batch.jsonl policies.yaml\n  cpol replay \
         --workload chat --csv > timeline.csv\n  cpol replay --workload chat --horizon 168h \
         --drills --min-reuse 20% --max-ttft 2s policy.yaml"
)]
pub(crate) struct Args {
    #[command(flatten)]
    traffic: Traffic,
    /// Print the timeline as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Replay each of the five mishaps that `cpol tune` drills too, and hold the targets in each
    #[arg(long, conflicts_with = "csv")]
    drills: bool,
    /// Print only the flags of a gate that this replay passes with a tenth to spare
    #[arg(long, conflicts_with_all = ["json", "csv", "format"])]
    suggest_targets: bool,
    #[command(flatten)]
    targets: Targets,
}

impl Args {
    pub(crate) fn run(self, input: &Input, out: &mut Output) -> Outcome {
        let (sources, trace) = self.traffic.read(input)?;
        let mut result = with_progress(|tell| {
            cpol_fleet::replay_spread((&sources, &trace), self.drills, ALL_CORES, tell)
        });
        self.targets.judge(&mut result);
        Ok(out.present(result, &sources, |out, result| {
            match result.summary.as_ref().zip(result.analysis.as_ref()) {
                _ if out.format == Format::Markdown => {
                    out.markdown(|command| markdown::of_replay(result, command));
                }
                Some(_) if self.suggest_targets => {
                    out.data(cpol_fleet::suggested_targets(result).unwrap_or_default());
                }
                Some((_, analysis)) if self.csv => {
                    out.line(cpol_fleet::timeline_csv(analysis).trim_end());
                }
                Some((summary, analysis)) => {
                    if let Some(workload) = self.traffic.workload() {
                        out.line(workload.title());
                    }
                    let Analysis {
                        traces,
                        assumptions,
                        fleet,
                        ..
                    } = analysis;
                    (self.traffic).introduce(out, traces, assumptions, fleet.as_ref());
                    if let Some(settled) = &result.settled {
                        print_settled(out, settled);
                    }
                    print(out, summary, analysis);
                    out.titled(&tables::replayed_drills(&result.drills));
                    out.titled(&notes::breakers(&result.breakers));
                    crate::parting::print_bodies(out, &result.breakers);
                }
                None => {}
            }
        }))
    }
}

fn print_settled(out: &mut Output, settled: &Settled) {
    let course = tables::course(&[("this policy", &settled.course)]);
    if course.rows.is_empty() {
        return out.section(&settled.stretch);
    }
    out.section(&settled.verdict.summary);
    out.rows(&tables::beside_baselines(
        "",
        (settled.reuse, settled.ttft_micros),
        &settled.baselines,
    ));
    out.remarks([&settled.stretch]);
    out.titled(&course);
}

fn print(out: &mut Output, summary: &Summary, analysis: &Analysis) {
    out.section(&analysis.verdict.summary);
    print_totals(out, summary, analysis);
    if !analysis.measured.is_empty() {
        out.section("beside what was measured");
        let rows = analysis.measured.iter().map(|it| plain(it.cells()));
        out.table(
            &[heading(&Comparison::HEADINGS)]
                .into_iter()
                .chain(rows)
                .collect::<Vec<_>>(),
        );
    }
    if !analysis.tenants.is_empty() {
        out.section("each tenant");
        print_tenants(out, &analysis.tenants);
    }
    print_counts(
        out,
        "reason codes",
        &summary.reason_codes,
        summary.reason_codes.values().sum(),
    );
    if analysis.gone_hints > 0 {
        out.line(format_args!(
            "  {} named a pod that was gone",
            counted(analysis.gone_hints, "hint")
        ));
    }
    out.section(&format!(
        "load by replica (the busiest has {:.2}× the mean)",
        analysis.imbalance
    ));
    print_replicas(out, &analysis.replicas);
    out.line(format_args!("  {}", paint(PLAIN, &analysis.balance)));
    if !analysis.events.is_empty() {
        out.section("events");
        let events = analysis
            .events
            .iter()
            .map(|event| plain([format!("at {}s", event.at_seconds), event.label.clone()]));
        out.table(&events.collect::<Vec<_>>());
    }
    let title = "where the replica with the most to reuse was lost";
    print_counts(out, title, &analysis.best_replica_lost_at, summary.requests);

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

fn print_totals(out: &mut Output, summary: &Summary, analysis: &Analysis) {
    let judged = analysis.judged(summary);
    let share = |tokens| percent(judged.routed.share(tokens));
    let row = |name: &str, totals: &TenantSummary| {
        let (reused, loaded, ttft) = (
            totals.reused_tokens,
            totals.loaded_tokens,
            totals.ttft_micros,
        );
        let mut row = plain([name.to_owned()]);
        row.extend(plain([reused, reused - loaded, loaded].map(share)));
        row.extend(plain([ttft.mean, ttft.p50, ttft.p90, ttft.p99].map(time)));
        row
    };
    let columns = [
        &judged.tenant,
        "reused",
        "on GPU",
        "offloaded",
        "first token: mean",
        "p50",
        "p90",
        "p99",
    ];
    let mut rows = vec![heading(&columns), row("this policy", &judged.routed)];
    rows.extend(
        judged
            .baselines
            .iter()
            .map(|it| row(it.routing.words(), &it.totals)),
    );
    rows.push(plain([
        "one unlimited cache".to_owned(),
        share(judged.ideal_reused_tokens),
    ]));
    out.table(&rows);
    let scope = if analysis.tenant.is_some() {
        "over all tenants: "
    } else {
        ""
    };
    let preemptions = summary.preemptions.map_or(String::new(), |count| {
        format!(", {}", counted(count, "preemption"))
    });
    out.line(format_args!(
        "  {scope}{} served, {}{preemptions}",
        counted(summary.requests, "request"),
        counted(summary.input_tokens, "prompt token")
    ));
    out.remarks(&analysis.time_caveat);
}

fn print_tenants(out: &mut Output, tenants: &[TenantAnalysis]) {
    let rows = tenants.iter().map(|it| plain(it.cells()));
    out.table(
        &[heading(&TenantAnalysis::HEADINGS)]
            .into_iter()
            .chain(rows)
            .collect::<Vec<_>>(),
    );
}

fn print_counts(out: &mut Output, title: &str, counts: &BTreeMap<String, u64>, total: u64) {
    if !counts.is_empty() {
        out.section(title);
        let row = |(name, count): (&String, &u64)| {
            plain([
                name.clone(),
                percent(*count as f64 / total as f64),
                grouped(count),
            ])
        };
        out.table(&counts.iter().map(row).collect::<Vec<_>>());
    }
}

fn print_replicas(out: &mut Output, replicas: &[ReplicaLoad]) {
    let peak = |peaks: &[Option<u32>]| peaks.iter().copied().max().flatten();
    let highest = replicas
        .iter()
        .filter_map(|replica| peak(&replica.peak_unfinished))
        .max()
        .unwrap_or(0);
    let bar = |peak: Option<u32>| match peak {
        None => ' ',
        Some(0) => '·',
        Some(peak) => BARS[(peak as usize * BARS.len()).div_ceil(highest as usize) - 1],
    };
    let over_time = format!("unfinished, up to {}", grouped(highest));
    let mut rows = vec![heading(&["", "requests", "mean wait", &over_time])];
    rows.extend(replicas.iter().map(|replica| {
        let peaks = &replica.peak_unfinished;
        let condition = Some(replica.condition).filter(|condition| *condition != Condition::Normal);
        plain([
            replica.label.clone(),
            grouped(replica.requests),
            replica.mean_wait_micros.map(time).unwrap_or_default(),
            peaks
                .chunks(peaks.len().div_ceil(WIDEST_LOAD))
                .map(peak)
                .map(bar)
                .collect(),
            condition
                .map(|condition| condition.to_string())
                .unwrap_or_default(),
        ])
    }));
    out.table(&rows);
}
