use cpol_core::TuneOptions;
use cpol_core::report::{Objective, Recommended, Tuned};
use cpol_fleet::{percent, time};
use cpol_syntax::words::{capitalised, counted};
use cpol_tune::{Tuning, pair, pair_units, share_of};

use crate::input::Input;
use crate::output::{BAD, FAINT, GOOD, Outcome, Output, PLAIN, STRONG, heading, paint, plain};
use crate::safe_text::disarmed;
use crate::study::on_all_cores;
use crate::traffic::Traffic;

/// Recommend a policy for this traffic, and try to break it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cpol tune --trace conversation.jsonl policy.yaml fleet.yaml
  cpol tune --objective p90 --keep evictionTTL --workload chat
  cpol tune --manifest --trace conversation.jsonl policy.yaml > tuned.yaml")]
pub(crate) struct Args {
    /// The lowest mean or 90th percentile of the time to first token, or the most reuse
    #[arg(long, default_value = "mean", value_parser = Objective::NAMES.to_vec())]
    objective: String,
    /// A policy field to leave as it is. May be repeated
    #[arg(long, value_name = "FIELD", value_delimiter = ',')]
    keep: Vec<String>,
    #[command(flatten)]
    traffic: Traffic,
    /// Print only the recommended manifest, and the warnings
    #[arg(long, conflicts_with = "json")]
    manifest: bool,
}

impl Args {
    pub(crate) fn run(self, input: &Input, out: &mut Output) -> Outcome {
        let (sources, trace) = self.traffic.read(input)?;
        let objective = Objective::from_name(&self.objective).unwrap_or_default();
        let options = TuneOptions::default().objective(objective);
        let options = self.keep.iter().fold(options, |all, field| all.keep(field));
        let tuned = on_all_cores(&Tuning::prepare(&sources, &trace, &options));
        Ok(
            out.present(tuned, &sources, |out, tuned| match &tuned.recommended {
                Some(recommended) if self.manifest => out.data(manifest(recommended)),
                Some(recommended) => {
                    let assumptions = tuned.assumptions.as_deref().unwrap_or_default();
                    (self.traffic).introduce(out, &tuned.traces, assumptions, tuned.fleet.as_ref());
                    print(out, tuned, recommended);
                }
                None => {}
            }),
        )
    }
}

/// Disarmed, but for its line breaks and its tabs.
fn manifest(recommended: &Recommended) -> String {
    let line = |line: &str| {
        line.split('\t')
            .map(disarmed)
            .collect::<Vec<_>>()
            .join("\t")
    };
    let lines: Vec<String> = recommended.manifest.lines().map(line).collect();
    lines.join("\n")
}

fn title(out: &mut Output, words: &str) {
    out.line(format_args!("\n{}", paint(STRONG, words)));
}

fn print(out: &mut Output, tuned: &Tuned, recommended: &Recommended) {
    title(out, tuned.conclusion.as_deref().unwrap_or_default());
    totals(out, tuned, recommended);
    if !recommended.changes.is_empty() {
        changes(out, tuned.objective, recommended);
    }
    drills(out, tuned);
    neighbours(out, tuned);
    cures(out, tuned);
    if !recommended.changes.is_empty() {
        title(out, "The manifest");
        out.line(manifest(recommended));
    }
}

fn totals(out: &mut Output, tuned: &Tuned, recommended: &Recommended) {
    let mut rows = vec![heading(&["", "reuse", "first token: mean", "p90", "p99"])];
    let current = tuned
        .current
        .iter()
        .map(|it| ("current", it.reuse, it.ttft_micros));
    let baselines = (tuned.baselines.iter()).map(|it| {
        (
            it.routing.words(),
            cpol_fleet::reuse(&it.totals),
            it.totals.ttft_micros,
        )
    });
    let others = current.chain(baselines);
    let own = ("recommended", recommended.reuse, recommended.ttft_micros);
    let own = (!recommended.changes.is_empty()).then_some(own);
    for (name, reuse, ttft) in own.into_iter().chain(others) {
        let mut row = plain([name.to_owned(), percent(reuse)]);
        row.extend(plain([ttft.mean, ttft.p90, ttft.p99].map(time)));
        rows.push(row);
    }
    out.table(&rows);
    let effort = format!(
        "{} took {}.",
        counted(tuned.trials.len(), "trial"),
        counted(tuned.replays, "replay")
    );
    let confirmation = tuned.confirmation.as_ref().map(|it| &it.summary);
    for remark in confirmation
        .into_iter()
        .chain([&effort])
        .chain(&tuned.time_caveat)
    {
        out.line(format_args!("  {}", paint(FAINT, remark)));
    }
}

fn changes(out: &mut Output, objective: Objective, recommended: &Recommended) {
    title(out, "What each field gives");
    for change in &recommended.changes {
        let share = share_of(objective, change);
        let setting = format!("  {}: {} → {}  ", change.field, change.from, change.to);
        out.styled(&[(PLAIN, &setting), (FAINT, &share)]);
        out.line(format_args!("    {}", paint(PLAIN, &change.why)));
    }
}

fn drills(out: &mut Output, tuned: &Tuned) {
    title(out, "Drills");
    let names = [
        pair_units(tuned.objective),
        "current",
        "recommended",
        "round-robin",
    ];
    let mut rows = vec![heading(&names)];
    for drill in &tuned.drills {
        let all = [drill.current, drill.recommended, drill.round_robin];
        let mut row = plain([capitalised(&drill.label)]);
        row.extend(plain(all.map(|it| pair(tuned.objective, it))));
        row.extend(drill.failed.then(|| (BAD, "failed".to_owned())));
        rows.push(row);
    }
    out.table(&rows);
}

fn neighbours(out: &mut Output, tuned: &Tuned) {
    let mut rows = vec![heading(&[
        pair_units(tuned.objective),
        "current",
        "recommended",
    ])];
    for it in &tuned.tenants {
        let [before, after] = [it.current, it.recommended].map(|it| pair(tuned.objective, it));
        rows.push(plain([it.tenant.clone(), before, after]));
    }
    if rows.len() > 1 {
        title(out, "Other tenants");
        out.table(&rows);
    }
}

fn cures(out: &mut Output, tuned: &Tuned) {
    let mut rows = vec![heading(&[
        pair_units(tuned.objective),
        "current",
        "recommended",
    ])];
    for it in &tuned.cures {
        let [before, after] = [it.current, it.recommended].map(|it| pair(tuned.objective, it));
        let mut row = plain([format!("{}: {}", it.setting, it.value), before, after]);
        row.extend(it.helps.then(|| (GOOD, "helps".to_owned())));
        rows.push(row);
    }
    if rows.len() > 1 {
        title(out, "Outside the policy, and not in the manifest");
        out.table(&rows);
    }
}
