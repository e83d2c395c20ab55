use std::path::PathBuf;

use cpol_cluster::note;
use cpol_core::Severity;
use cpol_core::report::{Diagnosis, Finding};
use cpol_syntax::words::counted;

use crate::input::Input;
use crate::options::Format;
use crate::output::{BAD, FAINT, GOOD, Outcome, Output, PLAIN, STRONG};

/// Say why a cluster's hit rate fell, and when, from Prometheus' history of it or its own exports
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  cpol diagnose history.json cacheindex.yaml policy.yaml\n  \
    cpol diagnose --print 1 before.txt after.txt policy.yaml | cpol eval -\n\n\
    It reads files only, and never contacts a cluster. With --strict, a finding exits with 1."
)]
pub(crate) struct Args {
    /// Print YAML in place of the report: a finding's number for its reconstruction, `replicas`
    /// for a Scenario with the index's replicas, or `replay` or NAMESPACE/NAME for a CacheBackend's
    /// Replay
    #[arg(long, value_name = "WHAT")]
    print: Option<String>,
    /// Exports and manifests, told apart by content; scrapes oldest first. `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

impl Args {
    pub(crate) fn run(self, input: &Input, out: &mut Output) -> Outcome {
        if self.print.is_some() && out.format != Format::Text {
            return Err(
                "--print excludes --json and --format, as each takes standard output".to_owned(),
            );
        }
        let sources = input.sources(&self.files)?;
        let diagnosis = cpol_core::diagnose(&sources);
        out.count_warnings(diagnosis.findings.iter().map(|it| it.code.as_str()));
        let mut printed = Ok(());
        let is_ok = out.present(diagnosis, &sources, |out, diagnosis| match &self.print {
            _ if out.format == Format::Markdown => out.markdown(|it| note::markdown(diagnosis, it)),
            _ if !diagnosis.ok => {}
            Some(what) => {
                printed = text_of(diagnosis, what).map(|text| out.data(text.trim_end()));
            }
            None => print(out, diagnosis),
        });
        printed.map(|()| is_ok)
    }
}

fn text_of<'a>(diagnosis: &'a Diagnosis, what: &str) -> Result<&'a str, String> {
    let Diagnosis {
        findings, replays, ..
    } = diagnosis;
    let mut texts: Vec<(String, &str)> = ((1..).zip(findings))
        .map(|(number, it): (u32, _)| (number.to_string(), &*it.reconstruction))
        .collect();
    texts.extend(
        diagnosis
            .replicas
            .as_deref()
            .map(|it| ("replicas".to_owned(), it)),
    );
    match &replays[..] {
        [only] if what == only.backend => return Ok(&only.text),
        [only] => texts.push(("replay".to_owned(), &only.text)),
        all => texts.extend(all.iter().map(|it| (it.backend.clone(), &*it.text))),
    }
    let names: Vec<&str> = texts.iter().map(|(name, _)| &**name).collect();
    let choice = if names.is_empty() {
        "nothing".to_owned()
    } else {
        names.join(", ")
    };
    let found = texts.iter().find(|(name, _)| name == what);
    found.map(|(_, text)| *text).ok_or(format!(
        "there is no `{what}` to print; these files give {choice}"
    ))
}

fn print(out: &mut Output, diagnosis: &Diagnosis) {
    for (number, finding) in (1..).zip(&diagnosis.findings) {
        print_finding(out, number, &note::headline(diagnosis, finding), finding);
    }
    for history in &diagnosis.histories {
        out.styled(&[(PLAIN, &history.summary)]);
        for line in note::line(history) {
            out.styled(&[(PLAIN, "  "), (PLAIN, &line)]);
        }
    }
    for export in &diagnosis.exports {
        out.styled(&[(FAINT, "read "), (FAINT, export)]);
    }
    if !diagnosis.gaps.is_empty() {
        out.line("");
        out.styled(&[(STRONG, "Not judged")]);
    }
    for gap in &diagnosis.gaps {
        out.styled(&[(PLAIN, "  "), (PLAIN, gap)]);
    }
    out.line("");
    match diagnosis.findings.len() {
        0 => out.styled(&[(GOOD, "no findings")]),
        count => out.styled(&[
            (BAD, &counted(count, "finding")),
            (
                PLAIN,
                ". To see the first in the lanes, add `--print 1` and pipe it to `cpol eval -`.",
            ),
        ]),
    }
}

fn print_finding(out: &mut Output, number: usize, message: &str, finding: &Finding) {
    let Finding {
        code, help, caveat, ..
    } = finding;
    let changes = finding.changes.iter().map(|it| ("then too:", it));
    let candidates = finding.candidates.iter().map(|it| ("candidate:", it));
    let rows = changes
        .chain([("what to do:", help)])
        .chain(candidates)
        .chain([("cannot tell:", caveat)]);
    if out.format == Format::Github {
        let rows: Vec<_> = rows
            .map(|(label, text)| format!("{label} {text}"))
            .collect();
        return out.remark(
            Severity::Warning,
            &format!("{code}: {message}\n{}", rows.join("\n")),
        );
    }
    out.styled(&[(BAD, &format!("{number}. {code}: ")), (STRONG, message)]);
    for (label, text) in rows {
        out.styled(&[(FAINT, &format!("   {label:13}")), (PLAIN, text)]);
    }
    out.line("");
}
