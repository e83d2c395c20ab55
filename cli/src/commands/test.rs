use std::path::PathBuf;

use cpol_core::report::Tested;
use cpol_core::{Code, Severity};
use cpol_syntax::words::counted;
use serde::Serialize;

use crate::output::{BAD, GOOD, Output, PLAIN, paint};
use crate::{Outcome, input};

/// Run the `expect`s in Scenario files, each file by itself
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cpol test scenarios/\n  \
                  cpol test --policy deploy/policy.yaml scenarios/")]
pub(crate) struct Args {
    /// Run against this manifest, in place of the scenarios' own policies
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Files, or folders to search for .yaml, .yml and .json. `-` is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
}

#[derive(Serialize)]
struct TestedFile {
    file: String,
    #[serde(flatten)]
    result: Tested,
}

#[derive(Default, Serialize)]
struct Totals {
    ok: bool,
    passed: usize,
    failed: usize,
    files: Vec<TestedFile>,
}

/// Whether the only fault is that this file, found in a folder, is not for cpol.
pub(crate) fn is_unrelated(
    found: &input::Found,
    file: &str,
    diagnostics: &[cpol_core::Diagnostic],
) -> bool {
    let mut errors = diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.severity == Severity::Error)
        .peekable();
    found.is_from_folder
        && errors.peek().is_some()
        && errors.all(|error| error.code == Code::NothingUsable && error.file == file)
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Outcome {
        let manifest = self.policy.as_deref().map(input::source).transpose()?;
        let mut totals = Totals::default();
        for found in input::expand(&self.paths)? {
            let source = input::source(&found.path)?;
            let result = cpol_core::test(&source, manifest.as_ref());
            if is_unrelated(&found, source.name(), &result.diagnostics) {
                continue;
            }
            if !out.is_json {
                out.diagnostics(
                    &result.diagnostics,
                    &manifest.iter().chain([&source]).collect::<Vec<_>>(),
                );
                let verdict = if result.ok {
                    paint(GOOD, "ok    ")
                } else {
                    paint(BAD, "FAILED")
                };
                let expectations = counted(result.passed + result.failed, "expectation");
                out.line(format_args!(
                    "{verdict} {} ({expectations})",
                    paint(PLAIN, source.name())
                ));
            }
            totals.passed += result.passed;
            totals.failed += result.failed;
            totals.files.push(TestedFile {
                file: source.name().to_owned(),
                result,
            });
        }
        let broken = totals
            .files
            .iter()
            .filter(|file| !file.result.ok && file.result.failed == 0)
            .count();
        let is_empty = totals.passed + totals.failed + broken == 0;
        totals.ok = totals.failed + broken == 0 && !is_empty;
        out.present(&totals, &[], &[], |out| {
            let errors = if broken > 0 {
                format!(", {} with errors", counted(broken, "file"))
            } else {
                String::new()
            };
            out.line(format_args!(
                "\n{} passed, {} failed{errors}",
                totals.passed, totals.failed
            ));
        });
        if is_empty {
            crate::output::to_stderr(format_args!(
                "{}: there was nothing to test. Put an `expect` beside a Scenario's `lookup`.",
                paint(BAD, "error")
            ));
        }
        Ok(totals.ok)
    }
}
