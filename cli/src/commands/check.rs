use std::path::PathBuf;

use cpol_base::limits::FILE_BYTES;
use cpol_core::report::Checked;
use cpol_core::{Code, Diagnostic, Severity, Source};
use cpol_syntax::diagnostic::{Problem, no_errors};
use cpol_syntax::door::{Declared, declared};
use cpol_syntax::source::{Sources, Span};
use cpol_syntax::words::counted;

use crate::folders;
use crate::input::Input;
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

#[derive(Default)]
struct Files {
    /// They count as one text.
    together: Vec<Source>,
    /// A folder's files that are each a case by itself.
    apart: Vec<Source>,
    /// Of a folder's files that have nothing to check.
    notes: Vec<Diagnostic>,
}

fn passed_over(source: &Source) -> Diagnostic {
    let help = "If it is a template or a kustomization, check what it renders.";
    let note = Problem::new(
        Code::PassedOver,
        Span::default(),
        "this file has nothing for cpol",
        help,
    );
    note.locate(Severity::Note, &Sources::new([source]))
}

impl Args {
    pub(crate) fn run(self, input: &Input, out: &mut Output) -> Outcome {
        let Files {
            together: mut sources,
            apart,
            notes,
        } = self.read(input)?;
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
        checked.diagnostics.extend(notes);
        checked.diagnostics.sort_by_key(|found| found.severity);
        checked.ok = no_errors(&checked.diagnostics);
        Ok(out.present(checked, &sources, |out, checked| {
            print(out, checked);
        }))
    }

    fn read(&self, input: &Input) -> Result<Files, String> {
        let (mut files, mut bytes) = (Files::default(), 0);
        for found in folders::expand(&self.paths)? {
            let source = input.source(&found.path)?;
            let own = found
                .is_from_folder
                .then(|| cpol_core::check(std::slice::from_ref(&source)));
            let own = own.map(|it| it.diagnostics).unwrap_or_default();
            let is_skipped = |it: &Diagnostic| it.code == Code::SkippedKind;
            // A policy may be lost in a file that has nothing usable, for want of a `---`.
            if !(found.is_foreign(&source) && found.is_unrelated(&source, &own)) {
                if found.is_from_folder
                    && declared(source.text()).contains(&Declared::ScenarioOrReplay)
                {
                    files.apart.push(source);
                } else if bytes <= FILE_BYTES {
                    bytes += source.text().len();
                    files.together.push(source);
                }
            } else if own.iter().any(is_skipped) {
                files.notes.extend(
                    own.into_iter()
                        .filter(|it| is_skipped(it) || it.code == Code::MoreDiagnostics),
                );
            } else {
                files.notes.push(passed_over(&source));
            }
        }
        Ok(files)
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
