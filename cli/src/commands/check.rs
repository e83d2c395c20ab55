use std::path::PathBuf;

use cpol_core::Severity;
use cpol_syntax::words::counted;

use crate::output::{BAD, GOOD, Output, PLAIN, paint};
use crate::{Outcome, input};

/// Judge manifests as `kubectl apply` would, and warn of surprises
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cpol check policy.yaml\n  helm template chart | cpol check -")]
pub(crate) struct Args {
    /// They count as one text. `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Outcome {
        let sources = input::sources(&self.files)?;
        let checked = cpol_core::check(&sources);
        out.present(&checked, &checked.diagnostics, &sources, |out| {
            for object in &checked.objects {
                out.line(paint(
                    PLAIN,
                    format!(
                        "admitted {} {}/{}",
                        object.kind, object.namespace, object.name
                    ),
                ));
            }
            let count = |severity, noun| {
                counted(
                    checked
                        .diagnostics
                        .iter()
                        .filter(|found| found.severity == severity)
                        .count(),
                    noun,
                )
            };
            let verdict = if checked.ok {
                paint(GOOD, "ok")
            } else {
                paint(BAD, "refused")
            };
            out.line(format_args!(
                "{verdict}: {}, {}",
                count(Severity::Error, "error"),
                count(Severity::Warning, "warning")
            ));
        });
        Ok(checked.ok)
    }
}
