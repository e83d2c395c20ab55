//! Names the real cause of an error in text that was copied from a page, a chat or a chart.

use super::colon;
use crate::diagnostic::{Code, Problem};
use crate::source::{Sources, Span, lines};

const SMART_QUOTES: [char; 5] = ['“', '”', '„', '‘', '’'];
const ODD_SPACES: [char; 6] = [
    '\u{a0}', '\u{2007}', '\u{202f}', '\u{200b}', '\u{2003}', '\u{3000}',
];

/// The parser often stumbles lines after the damage, so the whole document is searched.
pub(super) fn cause_of_syntax_error(chunk: &str, base: usize, error: Problem) -> Problem {
    if error.code != Code::Syntax {
        return error;
    }
    let is_json = chunk.trim_start().starts_with(['{', '[']);
    let error_at = error.span.start as usize - base;
    let suspects = lines(chunk).take_while(|(offset, _)| *offset <= error_at);
    let mut causes = suspects.filter_map(|(offset, line)| {
        let is_error_line = error_at <= offset + line.len();
        let start = base + offset;
        let indent = line.len() - line.trim_start().len();
        let content = &line[indent..];
        if content.is_empty() || content.starts_with('#') {
            None
        } else if let Some(found) = command(line, start) {
            Some(found)
        } else if content.starts_with("```") || content.starts_with("~~~") {
            let help = "Delete this line and the closing fence; they belong to the page, not to \
                     the YAML.";
            let span = Span::new(start + indent, start + line.len());
            Some(Problem::new(
                Code::MarkdownFence,
                span,
                "this is a Markdown code fence",
                help,
            ))
        } else if let Some(at) = line[..indent].find('\t').filter(|_| !is_json) {
            let span = Span::new(start + at, start + at + 1);
            Some(Problem::new(
                Code::TabIndent,
                span,
                "this line is indented with a tab",
                "Indent with spaces only.",
            ))
        } else {
            // On earlier lines, only a space that was meant to indent or to follow `:` or `-`
            // can be to blame.
            let mark = line.find([':', '-']);
            let meant_as_space = mark
                .map_or(0, |at| line.ceil_char_boundary(at + 2))
                .max(indent);
            let suspect = if is_error_line {
                line
            } else {
                &line[..meant_as_space]
            };
            let is_quoted = |at: usize| line[..at].contains(['"', '\'']);
            let helm = template(line, start)
                .filter(|found| is_error_line || !is_quoted(found.span.range().start - start));
            helm.or_else(|| odd_character(suspect, start))
        }
    });
    let missing_colon = || colon::missing(chunk, base, error_at).filter(|_| !is_json);
    causes.next().or_else(missing_colon).unwrap_or(error)
}

/// Rewrites an error about a key or value that was damaged on its way here.
pub fn name_the_cause(error: &mut Problem, sources: &Sources) {
    use Code::{
        InvalidDuration, InvalidName, InvalidValue, LostIndentation, NotAnObject, UnknownField,
        UnknownSegment, WrongApiVersion, WrongKind, WrongType,
    };
    let is_about_text = matches!(
        error.code,
        UnknownField
            | WrongType
            | InvalidValue
            | InvalidDuration
            | InvalidName
            | WrongKind
            | WrongApiVersion
            | NotAnObject
            | UnknownSegment
            | LostIndentation
    );
    let (text, start) = (sources.first_line(error.span), error.span.start as usize);
    if is_about_text
        && let Some(cause) = (command(text, start).filter(|_| error.code == NotAnObject))
            .or_else(|| template(text, start))
            .or_else(|| odd_character(text, start))
    {
        *error = Problem {
            path: std::mem::take(&mut error.path),
            ..cause
        };
    }
}

/// A warning for a string that is accepted, but is not the one that its author sees.
pub fn damaged_value(text: &str, span: Span) -> Option<Problem> {
    if text.is_ascii() {
        return None;
    }
    if text.contains(char::REPLACEMENT_CHARACTER) {
        let message = "this holds a character that could not be decoded; the file is not UTF-8";
        return Some(Problem::new(
            Code::Encoding,
            span,
            message,
            "Save the file as UTF-8.",
        ));
    }
    let is_wrapped = text.starts_with(SMART_QUOTES) && text.ends_with(SMART_QUOTES);
    let is_padded = text.starts_with(ODD_SPACES) || text.ends_with(ODD_SPACES);
    odd_character(text, 0)
        .filter(|_| is_wrapped || is_padded)
        .map(|cause| Problem { span, ..cause })
}

/// A terminal's line, with or without its prompt, that was copied with the output.
fn command(line: &str, start: usize) -> Option<Problem> {
    let tools = ["kubectl ", "helm ", "kustomize "];
    let prompt = tools
        .iter()
        .find_map(|it| line.split_once(it))
        .map(|it| it.0.trim_end());
    let is_prompt =
        |it: &str| it.is_empty() || (it.ends_with(['$', '%', '>', '❯']) && !it.contains(": "));
    let is_command = line.starts_with("$ ") || prompt.is_some_and(is_prompt);
    (is_command && !line.starts_with([' ', '\t'])).then(|| {
        let (message, help) = (
            "this line is a shell's command, copied with its output",
            "Delete the line. If an object comes before it, put `---` in its place.",
        );
        Problem::new(
            Code::Syntax,
            Span::new(start, start + line.len()),
            message,
            help,
        )
    })
}

fn template(text: &str, start: usize) -> Option<Problem> {
    let open = text.find("{{")?;
    let end = text[open..]
        .find("}}")
        .map_or(text.len(), |close| open + close + 2);
    let help = "Render the chart first: `helm template CHART | cpol check -`.";
    Some(Problem::new(
        Code::HelmTemplate,
        Span::new(start + open, start + end),
        "this is an unrendered Helm template",
        help,
    ))
}

fn odd_character(text: &str, start: usize) -> Option<Problem> {
    let (at, found) = text
        .char_indices()
        .find(|(_, c)| SMART_QUOTES.contains(c) || ODD_SPACES.contains(c))?;
    let span = Span::new(start + at, start + at + found.len_utf8());
    Some(if SMART_QUOTES.contains(&found) {
        let message = format!("{found} is a smart quote, which YAML takes as part of the text");
        Problem::new(
            Code::SmartQuotes,
            span,
            message,
            "Replace the curly quotes with straight ones: \"",
        )
    } else {
        let message = format!(
            "this is a no-break space or the like (U+{:04X}), not an ordinary space",
            u32::from(found)
        );
        Problem::new(
            Code::NoBreakSpace,
            span,
            message,
            "Retype the spaces; web pages and word processors insert these.",
        )
    })
}
