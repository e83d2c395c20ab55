//! Files that end too early.

use cpol_syntax::diagnostic::{Code, Problem};
use cpol_syntax::source::{Sources, Span};
use serde::de::IgnoredAny;

pub(crate) fn cut_off(at: Span, message: impl Into<String>) -> Problem {
    let help = "Export it again, and copy all of it.";
    Problem::new(Code::CutOff, at, message, help)
}

pub(super) fn empty_file(base: usize) -> Problem {
    let help = "The command that wrote it may have failed. Export it again.";
    Problem::new(
        Code::CutOff,
        Span::new(base, base),
        "this file is empty",
        help,
    )
}

/// An error if the text is JSON as far as it goes, but never closes.
pub(super) fn cut_json(text: &str, base: usize) -> Option<Problem> {
    let json = text.trim_start_matches('\u{feff}').trim();
    let mut values = serde_json::Deserializer::from_str(json).into_iter::<IgnoredAny>();
    let error = json
        .starts_with('{')
        .then(|| values.find_map(Result::err))??;
    let end = base + text.trim_end().len();
    let message = "this JSON is cut off: it ends before its brackets close";
    error
        .is_eof()
        .then(|| cut_off(Span::new(end, end), message))
}

/// kubectl ends its YAML with a line break, so a fault in a last line that has none is a cut.
pub(super) fn blame_the_cut(error: &mut Problem, sources: &Sources) {
    let at = error.span.start;
    let Some((base, text)) = sources.texts().nth(sources.file_at(at)) else {
        return;
    };
    let is_in_last_line = text
        .get(at as usize - base..)
        .is_some_and(|it| !it.contains('\n'));
    if error.code == Code::Syntax && is_in_last_line && !text.ends_with('\n') {
        let message = format!("this file seems to be cut off: {}", error.message);
        *error = cut_off(error.span, message);
    }
}
