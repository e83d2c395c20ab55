use std::path::PathBuf;

use cpol_core::report::Diff;
use cpol_syntax::words::counted;
use serde::Serialize;

use super::resolve::shown;
use super::test::is_unrelated;
use crate::output::{Output, PLAIN, STRONG, paint, plain};
use crate::{Outcome, input};

/// Show what changes in scenarios when one manifest replaces another
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  git show main:policy.yaml | cpol diff - policy.yaml scenarios/"
)]
pub(crate) struct Args {
    /// The manifest as it is
    old: PathBuf,
    /// The manifest as it would be
    new: PathBuf,
    /// Scenario files, or folders of them. Their own policies are set aside
    #[arg(value_name = "SCENARIO", required = true)]
    scenarios: Vec<PathBuf>,
}

#[derive(Serialize)]
struct DiffedFile {
    file: String,
    #[serde(flatten)]
    diff: Diff,
}

#[derive(Serialize)]
struct Diffs {
    ok: bool,
    files: Vec<DiffedFile>,
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Outcome {
        let (old, new) = (input::source(&self.old)?, input::source(&self.new)?);
        let mut files: Vec<DiffedFile> = Vec::new();
        for found in input::expand(&self.scenarios)? {
            let scenario = input::source(&found.path)?;
            let diff = cpol_core::diff(&old, &new, &scenario);
            if is_unrelated(&found, scenario.name(), &diff.diagnostics) {
                continue;
            }
            if !out.is_json {
                // A manifest's own faults are the same for every scenario.
                let is_news = |found: &&cpol_core::Diagnostic| {
                    !files
                        .iter()
                        .any(|earlier| earlier.diff.diagnostics.contains(found))
                };
                out.diagnostics(
                    &diff
                        .diagnostics
                        .iter()
                        .filter(is_news)
                        .cloned()
                        .collect::<Vec<_>>(),
                    &[&old, &new, &scenario],
                );
                print(out, scenario.name(), &diff, files.is_empty());
            }
            files.push(DiffedFile {
                file: scenario.name().to_owned(),
                diff,
            });
        }
        if files.is_empty() {
            return Err("there is no Scenario in those folders".to_owned());
        }
        let diffs = Diffs {
            ok: files.iter().all(|file| file.diff.ok),
            files,
        };
        out.present(&diffs, &[], &[], |_| {});
        Ok(diffs.ok)
    }
}

fn print(out: &mut Output, file: &str, diff: &Diff, shows_fields: bool) {
    for change in diff.fields.iter().filter(|_| shows_fields) {
        out.line(format_args!(
            "{}: {} {} → {}",
            change.namespace,
            change.field,
            shown(change.old.as_ref()),
            shown(change.new.as_ref())
        ));
    }
    if diff.ok {
        out.line(format_args!(
            "\n{}: {} of {} changed",
            paint(STRONG, file),
            diff.lookups.len(),
            counted(diff.compared, "lookup")
        ));
    }
    for change in &diff.lookups {
        let (old, new) = (change.old.to_string(), change.new.to_string());
        let verdict = if old == new {
            format!("still {new}")
        } else {
            format!("was {old}, now {new}")
        };
        out.line(paint(
            PLAIN,
            format!("  lookup {}: {verdict}", change.lookup + 1),
        ));
        let rows = change.replicas.iter().map(|replica| {
            plain([
                format!("  {}", replica.replica_id),
                format!("was {}", replica.old),
                format!("now {}", replica.new),
            ])
        });
        out.table(&rows.collect::<Vec<_>>());
    }
}
