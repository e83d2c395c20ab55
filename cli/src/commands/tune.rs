use cpol_core::TuneOptions;
use cpol_core::report::{Objective, Recommended, Tuned};
use cpol_syntax::words::counted;
use cpol_tune::{Tuning, markdown, share_of, tables};

use crate::input::Input;
use crate::options::Format;
use crate::output::{FAINT, Outcome, Output, PLAIN, paint};
use crate::safe_text::disarmed;
use crate::study::on_all_cores;
use crate::traffic::Traffic;

/// Recommend a policy that lasts on this traffic, and try to break it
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
                _ if out.format == Format::Markdown => {
                    out.markdown(|command| markdown::of_tuning(tuned, command));
                }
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

fn print(out: &mut Output, tuned: &Tuned, recommended: &Recommended) {
    out.section(tuned.conclusion.as_deref().unwrap_or_default());
    out.rows(&tables::before_and_after(tuned));
    let effort = format!(
        "{} took {}.",
        counted(tuned.trials.len(), "trial"),
        counted(tuned.replays, "replay")
    );
    let confirmation = tuned.confirmation.iter().map(|it| &it.summary);
    out.remarks(
        tuned
            .stretch
            .iter()
            .chain(confirmation)
            .chain([&effort])
            .chain(&tuned.time_caveat),
    );
    out.titled(&tables::course(&tables::courses(tuned)));
    out.titled(&tables::drills(tuned));
    out.titled(&tables::neighbours(tuned));
    out.titled(&tables::cures(tuned));
    if let Some(cured) = &tuned.cured {
        let title = format!(
            "The policy to deploy with {}: {}",
            cured.setting, cured.value
        );
        changes(out, &title, tuned.objective, &cured.recommended);
    }
    changes(
        out,
        "The policy to deploy on the fleet as it is",
        tuned.objective,
        recommended,
    );
}

fn changes(out: &mut Output, title: &str, objective: Objective, recommended: &Recommended) {
    if recommended.changes.is_empty() {
        return;
    }
    out.section(title);
    for change in &recommended.changes {
        let share = share_of(objective, change);
        let setting = format!("  {}: {} → {}  ", change.field, change.from, change.to);
        out.styled(&[(PLAIN, &setting), (FAINT, &share)]);
        out.line(format_args!("    {}", paint(PLAIN, &change.why)));
    }
    out.line(format_args!("\n{}", manifest(recommended)));
}
