//! Finds the key that lacks its `: `. YAML reads such a line as the start of a long string, and so
//! stumbles only on a later one.

use crate::diagnostic::{Code, Problem};
use crate::source::{Span, lines};
use crate::words::quoted;

/// A line that is neither blank nor a comment.
#[derive(Clone, Copy)]
struct Line<'a> {
    /// Of `content`, in the document.
    offset: usize,
    /// The column of `content`.
    indent: usize,
    is_item: bool,
    /// Without the `- ` before it or a comment after it.
    content: &'a str,
}

impl<'a> Line<'a> {
    fn read((offset, line): (usize, &'a str)) -> Option<Self> {
        let mut rest = line.trim_start_matches(' ');
        let is_item = rest.starts_with("- ");
        while let Some(after) = rest.strip_prefix("- ") {
            rest = after.trim_start_matches(' ');
        }
        let indent = line.len() - rest.len();
        let comment = rest.as_bytes().windows(2).position(|pair| pair == b" #");
        let content = rest[..comment.unwrap_or(rest.len())].trim_end();
        (!content.is_empty() && !content.starts_with('#')).then_some(Self {
            offset: offset + indent,
            indent,
            is_item,
            content,
        })
    }

    /// The word that was meant as a key, and what was meant as its value.
    fn broken_entry(&self) -> Option<(&'a str, &'a str)> {
        let is_in_key = |c: char| c.is_ascii_alphanumeric() || "_-./".contains(c);
        let end = self.content.find(|c| !is_in_key(c));
        let (key, rest) = self.content.split_at(end.unwrap_or(self.content.len()));
        let is_broken = key.starts_with(|c: char| c.is_ascii_alphabetic())
            && (rest.is_empty() || rest.starts_with([' ', ':', '=']))
            && !(rest.contains(": ") || rest.ends_with(':'));
        is_broken.then(|| (key, rest.trim_start_matches([' ', ':', '='])))
    }

    fn open_brackets(&self) -> isize {
        let change = |byte| isize::from(b"[{".contains(&byte)) - isize::from(b"]}".contains(&byte));
        self.content.bytes().map(change).sum()
    }
}

/// `error_at` is where in `chunk` the parser gave up.
pub(super) fn missing(chunk: &str, base: usize, error_at: usize) -> Option<Problem> {
    // The last line that began an entry or an item; deeper ones continue its value, if it has one.
    let mut entry: Option<Line> = None;
    // With it, the least indent of a next line that YAML cannot take as the end of a string.
    let mut suspect: Option<(Line, usize)> = None;
    let mut brackets = 0;
    for (offset, text) in lines(chunk).take_while(|(offset, _)| *offset <= error_at) {
        let Some(line) = Line::read((offset, text)) else {
            continue;
        };
        let is_error_line = error_at <= offset + text.len();
        let is_broken = line.broken_entry().is_some();
        if let Some((first, least_indent)) = suspect {
            if is_error_line && line.indent >= least_indent {
                return problem(first, base);
            }
            if is_broken && !line.is_item && line.indent >= first.indent {
                continue;
            }
            suspect = None;
        }
        let is_deeper = entry.is_none_or(|entry| line.indent > entry.indent);
        if brackets > 0 {
            brackets += line.open_brackets();
        } else if !is_deeper || entry.is_none_or(|entry| entry.content.ends_with(':')) {
            let could_be_a_string = is_deeper || line.is_item;
            suspect = is_broken.then_some((line, if could_be_a_string { line.indent } else { 0 }));
            (entry, brackets) = (Some(line), line.open_brackets());
        }
    }
    let (line, _) = suspect.filter(|(line, least_indent)| *least_indent == 0 && !line.is_item)?;
    problem(line, base)
}

fn problem(line: Line, base: usize) -> Option<Problem> {
    let (key, value) = line.broken_entry()?;
    let start = base + line.offset;
    Some(Problem::new(
        Code::Syntax,
        Span::new(start, start + line.content.len()),
        format!("the key {} needs a colon and a space after it", quoted(key)),
        format!("Write {}.", quoted(format!("{key}: {value}").trim_end())),
    ))
}
