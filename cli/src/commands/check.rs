use std::path::PathBuf;

use cpol_base::limits::FILE_BYTES;
use cpol_core::report::Checked;
use cpol_core::{Code, Severity, Source};
use cpol_syntax::diagnostic::no_errors;
use cpol_syntax::door::{Declared, declared};
use cpol_syntax::words::counted;

use crate::input::{self, Input};
use crate::output::{BAD, GOOD, Outcome, Output, PLAIN, paint};

/// Judge manifests as `kubectl apply` would, and warn of values that defeat routing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cpol check --strict deploy/\n  \
                  helm template chart | cpol check --namespace serving --allow-empty -")]
pub(crate) struct Args {
    /// Pass even if there is no CachePolicy or other object for cpol
    #[arg(long)]
    allow_empty: bool,
    /// Files, or folders to search. Their manifests count as one text. `-` is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
}

impl Args {
    pub(crate) fn run(self, input: &Input, out: &mut Output) -> Outcome {
        let (mut sources, apart) = self.read(input)?;
        let mut checked = cpol_core::check(&sources);
        if self.allow_empty || !apart.is_empty() {
            (checked.diagnostics).retain(|found| found.code != Code::NothingUsable);
        }
        for found in &mut checked.diagnostics {
            if found.code == Code::NothingUsable {
                found.help += " If a render may have no policy, pass `--allow-empty`.";
            }
        }
        for source in apart {
            let own = cpol_core::check(std::slice::from_ref(&source));
            checked.diagnostics.extend(own.diagnostics);
            checked.objects.extend(own.objects);
            sources.push(source);
        }
        checked.diagnostics.sort_by_key(|found| found.severity);
        checked.ok = no_errors(&checked.diagnostics);
        Ok(out.present(checked, &sources, |out, checked| {
            print(out, checked);
        }))
    }

    /// Those that count as one text, and those of a folder that are each a case by itself.
    fn read(&self, input: &Input) -> Result<(Vec<Source>, Vec<Source>), String> {
        let (mut together, mut apart, mut bytes) = (Vec::new(), Vec::new(), 0);
        for found in input::expand(&self.paths)? {
            let source = input.source(&found.path)?;
            if found.is_from_folder {
                let own = cpol_core::check(std::slice::from_ref(&source)).diagnostics;
                // Objects of other kinds stay, to be counted as skipped.
                if own.iter().all(|found| found.code != Code::NothingUsable) {
                    if found.is_unrelated(&source, &own) {
                        continue;
                    }
                    if declared(source.text()).contains(&Declared::ScenarioOrReplay) {
                        apart.push(source);
                        continue;
                    }
                }
            }
            if bytes <= FILE_BYTES {
                bytes += source.text().len();
                together.push(source);
            }
        }
        Ok((together, apart))
    }
}

fn print(out: &mut Output, checked: &Checked) {
    for object in &checked.objects {
        let (kind, namespace, name) = (object.kind, &object.namespace, &object.name);
        out.line(paint(PLAIN, format!("admitted {kind} {namespace}/{name}")));
    }
    let count = |severity, noun| {
        let all = checked.diagnostics.iter();
        counted(all.filter(|found| found.severity == severity).count(), noun)
    };
    let verdict = match (checked.ok, out.fails_strictly()) {
        (true, false) => paint(GOOD, "ok"),
        (true, true) => paint(BAD, "failed"),
        (false, _) => paint(BAD, "refused"),
    };
    out.line(format_args!(
        "{verdict}: {}, {}",
        count(Severity::Error, "error"),
        count(Severity::Warning, "warning")
    ));
}
