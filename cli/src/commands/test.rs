use std::path::PathBuf;
use std::slice;

use cpol_core::report::Tested;
use cpol_core::{Code, Diagnostic, Severity, Source};
use cpol_input::coverage::Coverage;
use cpol_syntax::diagnostic::no_errors;
use cpol_syntax::words::counted;
use serde::Serialize;

use crate::folders;
use crate::input::Input;
use crate::output::{BAD, GOOD, Outcome, Output, PLAIN, paint};
use crate::report::reports;
use crate::scenario_tokenizers::ScenarioTokenizers;
use crate::tokenizer::Choice;

/// Run the `expect`s in Scenario files, each file by itself
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cpol test scenarios/\n  \
                  cpol test --policy deploy/policy.yaml scenarios/")]
pub(crate) struct Args {
    #[command(flatten)]
    tokenizer: Choice,
    /// Run against this manifest, in place of the scenarios' own policies. It must govern a lookup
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
    /// Of the run as a whole.
    diagnostics: Vec<Diagnostic>,
    passed: usize,
    failed: usize,
    files: Vec<TestedFile>,
}

reports!(Totals);

impl Args {
    pub(crate) fn run(self, input: &Input, out: &mut Output) -> Outcome {
        let tokenizers = ScenarioTokenizers::of(&self.tokenizer)?;
        let manifest = self
            .policy
            .as_deref()
            .map(|path| input.source(path))
            .transpose()?;
        let mut runs = Vec::new();
        for found in folders::expand(&self.paths)? {
            let source = input.source(&found.path)?;
            let result = tokenizers.lend(slice::from_ref(&source), |it| {
                cpol_explain::test(&source, manifest.as_ref(), it)
            });
            if !found.is_unrelated(&source, &result.diagnostics) {
                runs.push((source, result));
            }
        }
        let mut totals = Totals::default();
        let refusal = manifest
            .as_ref()
            .and_then(|it| judge_coverage(it, &mut runs));
        totals.diagnostics.extend(refusal);
        for (source, mut result) in runs {
            result.ok &= out.tolerates(&result.diagnostics);
            let sources: Vec<&Source> = manifest.iter().chain([&source]).collect();
            out.diagnostics(&result.diagnostics, &sources);
            if !out.is_json {
                print(out, source.name(), &result);
            }
            totals.passed += result.passed;
            totals.failed += result.failed;
            let file = source.name().to_owned();
            totals.files.push(TestedFile { file, result });
        }
        let results = totals.files.iter().map(|file| &file.result);
        let broken = results.filter(|result| is_broken(result)).count();
        let is_empty = totals.passed + totals.failed + broken == 0;
        totals.ok = totals.failed + broken == 0 && !is_empty && totals.diagnostics.is_empty();
        let is_ok = out.present(totals, manifest.as_slice(), |out, totals| {
            let errors = if broken > 0 {
                format!(", {} with errors", counted(broken, "file"))
            } else if !totals.diagnostics.is_empty() {
                ", none of them under the --policy".to_owned()
            } else {
                String::new()
            };
            out.line(format_args!(
                "\n{} passed, {} failed{errors}",
                totals.passed, totals.failed
            ));
        });
        if is_empty {
            let message =
                "there was nothing to test. Put an `expect` beside a Scenario's `lookup`.";
            out.remark(Severity::Error, message);
        }
        Ok(is_ok)
    }
}

/// An error if the manifest governs no lookup at all. A file that tests one of its policies is not
/// blamed for those that other files test.
fn judge_coverage(manifest: &Source, runs: &mut [(Source, Tested)]) -> Option<Diagnostic> {
    let each: Vec<Coverage> = (runs
        .iter()
        .map(|(source, _)| Coverage::of(manifest, source)))
    .collect();
    let mut all = Coverage::default();
    for coverage in &each {
        all.add(coverage);
    }
    let used = all.places_of_used(manifest);
    for ((_, result), own) in runs.iter_mut().zip(&each) {
        result.diagnostics.retain(|it| {
            let is_used_elsewhere = it.code == Code::UnusedPolicy
                && it.file == manifest.name()
                && used.contains(&(it.line, it.column));
            !is_used_elsewhere || own.governed.is_empty()
        });
    }
    // The lookups of a file that could not be run are unknown.
    all.refusal(manifest)
        .filter(|_| !runs.iter().any(|(_, result)| is_broken(result)))
}

fn is_broken(result: &Tested) -> bool {
    result.failed == 0 && !no_errors(&result.diagnostics)
}

fn print(out: &mut Output, file: &str, result: &Tested) {
    let verdict = if result.ok {
        paint(GOOD, "ok    ")
    } else {
        paint(BAD, "FAILED")
    };
    let expectations = counted(result.passed + result.failed, "expectation");
    out.line(format_args!(
        "{verdict} {} ({expectations})",
        paint(PLAIN, file)
    ));
}
