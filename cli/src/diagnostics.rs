//! A diagnostic with its source line, and its span underlined.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use cpol_core::{Diagnostic, Severity, Source};
use cpol_syntax::words::printable;

/// Minified JSON is one line; past this many characters, only the place is given.
const LONGEST_LINE: usize = 100_000;

pub(crate) fn render(diagnostic: &Diagnostic, sources: &[&Source]) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let (number, column) = (diagnostic.line as usize, diagnostic.column as usize);
    let source = sources
        .iter()
        .find(|source| source.name() == diagnostic.file);
    let line = source
        .and_then(|source| cpol_syntax::source::lines(source.text()).nth(number - 1))
        .map(|(_, line)| line);
    let line: Option<String> = line
        .filter(|line| !line.is_empty() && line.len() <= LONGEST_LINE)
        .map(|line| {
            line.chars()
                .map(|c| if c == '\t' { c } else { printable(c) })
                .collect()
        });

    let mut group = Group::with_title(
        level
            .primary_title(&diagnostic.message)
            .id(diagnostic.code.as_str()),
    );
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
                .path(&diagnostic.file)
                .annotation(underline),
        );
    } else if !diagnostic.file.is_empty() {
        group = group.element(
            Origin::path(&diagnostic.file)
                .line(number)
                .char_column(column),
        );
    }
    Renderer::styled().render(&[group
        .element(Level::HELP.message(diagnostic.help.chars().map(printable).collect::<String>()))])
        + "\n"
}
