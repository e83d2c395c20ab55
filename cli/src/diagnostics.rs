//! A diagnostic with its source line, and its span underlined.

use std::collections::{BTreeSet, HashMap};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use cpol_core::{Code, Diagnostic, Severity, Source};
use cpol_syntax::document::split;
use cpol_syntax::words::printable;

use crate::safe_text::disarmed;

/// Minified JSON is one line; past this many characters, only the place is given.
const LONGEST_LINE: usize = 100_000;

pub(crate) fn render_all(diagnostics: &[Diagnostic], sources: &[&Source]) -> Vec<String> {
    // One pass over each file, however many diagnostics it has.
    let mut lines = HashMap::new();
    for source in sources {
        let in_file = diagnostics.iter().filter(|it| it.file == source.name());
        let wanted: BTreeSet<u32> = in_file.map(|it| it.line).collect();
        let numbered = (1..=wanted.last().copied().unwrap_or(0))
            .zip(cpol_syntax::source::lines(source.text()));
        // A container's command line and variables may hold keys.
        let mut private = split(source.text());
        private.retain(|(_, document)| !wanted.is_empty() && document.contains("containers"));
        for (number, (at, line)) in numbered.filter(|(number, _)| wanted.contains(number)) {
            let holds = |(start, text): &(usize, &str)| (*start..start + text.len()).contains(&at);
            if !private.iter().any(holds) {
                lines.entry((source.name(), number)).or_insert(line);
            }
        }
    }
    let line_of = |it: &Diagnostic| lines.get(&(it.file.as_str(), it.line)).copied();
    (diagnostics.iter().map(|it| render(it, line_of(it)))).collect()
}

fn render(diagnostic: &Diagnostic, line: Option<&str>) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let (number, column) = (diagnostic.line as usize, diagnostic.column as usize);
    let (file, message) = (disarmed(&diagnostic.file), disarmed(&diagnostic.message));
    // No line is at fault in a file of the wrong kind, and a log's may be private.
    let line: Option<String> = line
        .filter(|_| diagnostic.code != Code::WrongFile)
        .filter(|line| !line.is_empty() && line.len() <= LONGEST_LINE)
        .map(|line| {
            line.chars()
                .map(|c| if c == '\t' { c } else { printable(c) })
                .collect()
        });

    let mut group = Group::with_title(level.primary_title(&*message).id(diagnostic.code.as_str()));
    if let Some(line) = &line {
        let offset = |column: u32| {
            line.char_indices()
                .nth(column as usize - 1)
                .map_or(line.len(), |(at, _)| at)
        };
        let end = if diagnostic.end_line == diagnostic.line {
            offset(diagnostic.end_column)
        } else {
            line.len()
        };
        let underline = AnnotationKind::Primary.span(offset(diagnostic.column)..end);
        group = group.element(
            Snippet::source(line)
                .line_start(number)
                .path(&*file)
                .annotation(underline),
        );
    } else if !diagnostic.file.is_empty() {
        group = group.element(Origin::path(&*file).line(number).char_column(column));
    }
    Renderer::styled().render(&[group.element(Level::HELP.message(disarmed(&diagnostic.help)))])
        + "\n"
}
