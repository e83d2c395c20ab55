//! YAML documents, through saphyr-parser.

use std::cell::Cell;

use cpol_base::limits;
use saphyr_parser::{Event, Parser, ScalarStyle, ScanError, Tag};

use super::build::{Builder, too_deep};
use super::json::quoted_length;
use super::{Scalar, Style};
use crate::diagnostic::{Code, Problem};
use crate::source::Span;
use crate::words::grouped;

pub(super) fn read(chunk: &str, base: usize, builder: &mut Builder) -> Result<(), Problem> {
    // Punctuation that the scanner has taken without giving an event back is punctuation that it
    // holds.
    let held = Cell::new(0);
    let metered = chunk.chars().take_while(|c| {
        held.set(held.get() + usize::from(matches!(c, ',' | ':' | '[' | ']' | '{' | '}')));
        held.get() <= limits::FLOW_MARKS
    });
    let mut offsets = Offsets {
        text: chunk,
        is_ascii: chunk.is_ascii(),
        chars: 0,
        bytes: 0,
    };
    let mut last = 0;
    for event in Parser::new_from_iter(metered) {
        if held.replace(0) > limits::FLOW_MARKS {
            return Err(flow_too_large(Span::new(base + last, base + last)));
        }
        let (event, marks) = event.map_err(|error| {
            let at = offsets.bytes(error.marker().index());
            syntax_error(
                &error,
                Span::new(base + at, base + chunk.ceil_char_boundary(at + 1)),
            )
        })?;
        let (start, end) = (
            offsets.bytes(marks.start.index()),
            offsets.bytes(marks.end.index()),
        );
        let (end, rest) = (end.max(start), &chunk[start..]);
        let span = |length: usize| Span::new(base + start, base + start + length);
        // The map that a block starts with has no text of its own, even if its first key is in
        // brackets.
        let style = |bracket, flow, block| {
            if end > start && rest.starts_with(bracket) {
                flow
            } else {
                block
            }
        };
        last = start;
        match event {
            Event::Scalar(text, ScalarStyle::Plain, anchor, None) if is_omitted(&text, rest) => {
                builder.omitted(anchor);
            }
            Event::Scalar(text, written, anchor, tag) => {
                let (style, length) = match written {
                    ScalarStyle::Plain => (Style::Plain, end - start),
                    ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted => {
                        (Style::Quoted, quoted_length(rest))
                    }
                    _ => (Style::Multiline, chunk[start..end].trim_end().len()),
                };
                let style = tag.map_or(Ok(style), |tag| tagged_style(&tag, &text, span(length)))?;
                builder.scalar(&text, style, span(length), anchor);
            }
            Event::SequenceStart(anchor, _) => {
                builder.open(
                    style('[', Style::FlowList, Style::BlockList),
                    span(0),
                    anchor,
                )?;
            }
            Event::MappingStart(anchor, _) => {
                builder.open(style('{', Style::FlowMap, Style::BlockMap), span(0), anchor)?;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                builder.close(span(closing_length(rest)).end)?;
            }
            Event::Alias(anchor) => builder.alias(anchor, span(end - start))?,
            Event::DocumentEnd => builder.end_document(false),
            _ => {}
        }
    }
    Ok(())
}

/// The parser stands in for an omitted value with `~` or nothing, placed on a neighbouring token.
fn is_omitted(text: &str, source: &str) -> bool {
    text.is_empty() || (text == "~" && !source.starts_with('~'))
}

/// From a collection's end mark to just past its bracket. The mark can be on a trailing comma.
fn closing_length(rest: &str) -> usize {
    let skipped = if rest.starts_with(',') {
        rest.find(['}', ']']).unwrap_or(0)
    } else {
        0
    };
    skipped + usize::from(rest[skipped..].starts_with(['}', ']']))
}

fn tagged_style(tag: &Tag, text: &str, span: Span) -> Result<Style, Problem> {
    let name = if tag.is_yaml_core_schema() {
        tag.suffix.as_str()
    } else {
        ""
    };
    match (name, Scalar::resolve(text)) {
        ("int" | "float", Scalar::Int(_))
        | ("float", Scalar::Float(_))
        | ("bool", Scalar::Bool(_))
        | ("null", Scalar::Null) => Ok(Style::Plain),
        ("int" | "float" | "bool" | "null", _) => Err(Problem::new(
            Code::Syntax,
            span,
            format!("this value is not a `!!{name}`"),
            "Remove the tag.",
        )),
        _ => Ok(Style::Quoted),
    }
}

fn syntax_error(error: &ScanError, span: Span) -> Problem {
    let info = error.info();
    let help = match info {
        _ if info.contains("recursion limit") => return too_deep(span),
        _ if info.contains("anchor") => {
            "Define it with `&name` earlier in the same document; anchors end at `---`."
        }
        _ if info.contains("quoted scalar") => {
            "Check that the quote is closed, and write a backslash as `\\\\`."
        }
        _ if info.contains("flow") => {
            "Check that every `{` and `[` is closed and that commas part the items."
        }
        _ if info.contains("mapping values") => {
            "Line the key up with its neighbours, and put quotes around a value that holds `: `."
        }
        _ => "Check the indentation here and on the line before, and that each key ends in `: `.",
    };
    Problem::new(
        Code::Syntax,
        span,
        format!("this is not valid YAML: {info}"),
        help,
    )
}

fn flow_too_large(span: Span) -> Problem {
    let message = format!(
        "a bracketed value that is not JSON holds more than the limit of {} punctuation marks",
        grouped(limits::FLOW_MARKS)
    );
    Problem::new(
        Code::Limit,
        span,
        message,
        "Write the document as strict JSON, or in indented YAML.",
    )
}

/// The parser counts characters; spans count bytes. Successive marks lie close together.
struct Offsets<'a> {
    text: &'a str,
    is_ascii: bool,
    chars: usize,
    bytes: usize,
}

impl Offsets<'_> {
    fn bytes(&mut self, chars: usize) -> usize {
        if self.is_ascii {
            return chars.min(self.text.len());
        }
        while self.chars < chars && self.bytes < self.text.len() {
            (self.chars, self.bytes) =
                (self.chars + 1, self.text.ceil_char_boundary(self.bytes + 1));
        }
        while self.chars > chars {
            (self.chars, self.bytes) = (
                self.chars - 1,
                self.text.floor_char_boundary(self.bytes - 1),
            );
        }
        self.bytes
    }
}
