use std::path::PathBuf;
use std::slice;

use cpol_core::report::Diff;
use cpol_core::{Diagnostic, Severity};
use serde::Serialize;

use crate::folders;
use crate::input::Input;
use crate::markdown;
use crate::options::Format;
use crate::output::{Outcome, Output, PLAIN, STRONG, paint, plain};
use crate::report::Report;
use crate::scenario_tokenizers::ScenarioTokenizers;
use crate::tokenizer::Choice;
use crate::words::{shown, tally};

/// Show what changes in scenarios when one manifest replaces another
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  git show main:policy.yaml | cpol diff - policy.yaml scenarios/"
)]
pub(crate) struct Args {
    #[command(flatten)]
    tokenizer: Choice,
    /// Exit with 1 if any lookup changes
    #[arg(long)]
    exit_code: bool,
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

impl Report for Diffs {
    fn ok(&mut self) -> &mut bool {
        &mut self.ok
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        &[]
    }
}

impl Args {
    pub(crate) fn run(self, input: &Input, out: &mut Output) -> Outcome {
        let tokenizers = ScenarioTokenizers::of(&self.tokenizer)?;
        let (old, new) = (input.source(&self.old)?, input.source(&self.new)?);
        let mut files: Vec<DiffedFile> = Vec::new();
        let mut has_shown_fields = false;
        for found in folders::expand(&self.scenarios)? {
            let scenario = input.source(&found.path)?;
            let mut diff = tokenizers.lend(slice::from_ref(&scenario), |it| {
                cpol_explain::diff(&old, &new, &scenario, it)
            });
            if found.is_unrelated(&scenario, &diff.diagnostics) {
                continue;
            }
            out.diagnostics(&diff.diagnostics, &[&old, &new, &scenario]);
            let (file, shows_fields) = (scenario.name(), !has_shown_fields);
            has_shown_fields |= diff.ok;
            match out.format {
                Format::Json | Format::Html => {}
                Format::Markdown => markdown::diff(out, file, &diff, shows_fields),
                Format::Text | Format::Github => print(out, file, &diff, shows_fields),
            }
            if out.format == Format::Github && !diff.lookups.is_empty() {
                let severity = if self.exit_code {
                    Severity::Error
                } else {
                    Severity::Note
                };
                out.remark(severity, &format!("{file}: {}", tally(&diff)));
            }
            diff.ok &= out.tolerates(&diff.diagnostics);
            files.push(DiffedFile {
                file: scenario.name().to_owned(),
                diff,
            });
        }
        if files.is_empty() {
            return Err("there is no Scenario in those folders".to_owned());
        }
        let passes = |diff: &Diff| diff.ok && (!self.exit_code || diff.lookups.is_empty());
        let diffs = Diffs {
            ok: files.iter().all(|file| passes(&file.diff)),
            files,
        };
        Ok(out.present(diffs, &[], |_, _| {}))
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
        out.line(format_args!("\n{}: {}", paint(STRONG, file), tally(diff)));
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
