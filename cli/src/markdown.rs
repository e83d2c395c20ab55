//! A diff as a comment on a pull request.

use std::fmt::Display;

use cpol_core::Severity;
use cpol_core::report::Diff;

use crate::output::Output;
use crate::words::{shown, tally};

fn code(text: impl Display) -> String {
    cpol_syntax::markdown::code(&text.to_string())
}

fn table(out: &mut Output, heading: [&str; 4], rows: &[[String; 4]]) {
    if rows.is_empty() {
        return;
    }
    out.line(format_args!(
        "| {} |\n|---|---|---|---|",
        heading.join(" | ")
    ));
    for row in rows {
        out.line(format_args!(
            "| {} |",
            row.each_ref()
                .map(|cell| cell.replace('|', "\\|"))
                .join(" | ")
        ));
    }
    out.line("");
}

pub(crate) fn diff(out: &mut Output, file: &str, diff: &Diff, shows_fields: bool) {
    if !diff.ok {
        out.line(format_args!("### {}: not compared\n", code(file)));
        for error in diff
            .diagnostics
            .iter()
            .filter(|it| it.severity == Severity::Error)
        {
            let place = code(format_args!("{}:{}", error.file, error.line));
            out.line(format_args!("- {place}: {}", code(&error.message)));
        }
        return out.line("");
    }
    let fields = diff.fields.iter().filter(|_| shows_fields).map(|change| {
        let [old, new] = [&change.old, &change.new].map(|value| code(shown(value.as_ref())));
        [code(&change.namespace), code(change.field), old, new]
    });
    table(
        out,
        ["Namespace", "Field", "Was", "Now"],
        &fields.collect::<Vec<_>>(),
    );
    out.line(format_args!("### {}: {}\n", code(file), tally(diff)));
    let mut rows = Vec::new();
    for change in &diff.lookups {
        let number = (change.lookup + 1).to_string();
        let (old, new) = (code(&change.old), code(&change.new));
        rows.push([number, "the answer".to_owned(), old, new]);
        rows.extend(change.replicas.iter().map(|replica| {
            let (old, new) = (replica.old.to_string(), replica.new.to_string());
            [String::new(), code(&replica.replica_id), old, new]
        }));
    }
    table(out, ["Lookup", "Of", "Was", "Now"], &rows);
}
