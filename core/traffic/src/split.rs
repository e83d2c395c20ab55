//! Cuts text into its rows: by lines, or by braces where a row may span lines or share one.

use cpol_base::limits;
use cpol_syntax::door::is_curl;
use serde::de::IgnoredAny;

use crate::curl::without_curl;
use crate::refusal::{Position, Refusal};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(crate) type Outcome = Result<(), (Position, Refusal)>;
/// Hears each row's text and where it starts.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(&[u8], Position) -> Outcome;

#[derive(Clone, Copy, Default, PartialEq)]
enum Layout {
    #[default]
    Unknown,
    /// The first row's brace has come. If its line ends there, the rows are pretty-printed.
    Opened,
    /// The file starts with `[`: an array, or a log's line such as `[INFO] listening`.
    Bracket,
    Lines,
    Braces,
    /// A curl command has come before any row. The rest is held, and read at the end.
    Shell,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Within {
    #[default]
    Json,
    String,
    Escape,
}

#[derive(Default)]
pub(crate) struct Splitter {
    layout: Layout,
    row: Vec<u8>,
    row_start: Position,
    lines_done: u32,
    columns_done: u32,
    depth: u32,
    within: Within,
    is_in_array: bool,
    has_line: bool,
    has_row: bool,
}

impl Splitter {
    pub(crate) fn position(&self) -> Position {
        (
            self.lines_done.saturating_add(1),
            self.columns_done.saturating_add(1),
        )
    }

    pub(crate) fn push(&mut self, mut bytes: &[u8], sink: Sink) -> Outcome {
        while !matches!(self.layout, Layout::Lines | Layout::Shell) {
            let Some(&byte) = bytes.first() else {
                return Ok(());
            };
            self.layout = match (self.layout, byte) {
                (Layout::Unknown, b'{') => Layout::Opened,
                (Layout::Unknown, b'[') => Layout::Bracket,
                (Layout::Bracket, b'{' | b']' | b'\n')
                | (Layout::Opened, b'\n')
                | (Layout::Braces, _) => Layout::Braces,
                (same, _) if is_blank(byte) => same,
                (before, _) => {
                    self.row.extend((before == Layout::Bracket).then_some(b'['));
                    self.columns_done = 0;
                    self.layout = Layout::Lines;
                    break;
                }
            };
            self.push_between_braces(byte, sink)?;
            bytes = &bytes[1..];
        }
        while !bytes.is_empty() {
            let end = memchr::memchr(b'\n', bytes).map_or(bytes.len(), |at| at + 1);
            let piece;
            (piece, bytes) = bytes.split_at(end);
            self.make_room(piece.trim_ascii_end().len(), self.position())?;
            self.row.extend_from_slice(piece);
            if !piece.ends_with(b"\n") {
                break;
            }
            if self.is_shell() {
                continue;
            }
            if self.is_continued() {
                (self.layout, self.depth) = (Layout::Braces, 0);
                let line = std::mem::take(&mut self.row);
                self.push(&line, sink)?;
                return self.push(bytes, sink);
            }
            self.end_line(sink)?;
        }
        Ok(())
    }

    fn make_room(&self, more: usize, position: Position) -> Outcome {
        if self.row.len() + more <= limits::TRACE_LINE_BYTES {
            return Ok(());
        }
        let message = "this request is longer than the limit of 16 MiB";
        Err((position, Refusal::limit(message)))
    }

    /// Whether the file's first line opens a request that the next lines go on with, as when one
    /// is laid out by hand. A trace's row that stops short is only damaged.
    fn is_continued(&self) -> bool {
        let has = |word: &[u8]| self.row.windows(word.len()).any(|part| part == word);
        let stops_short = |error: serde_json::Error| error.is_eof();
        !self.has_line
            && self.row.starts_with(b"{")
            && serde_json::from_slice::<IgnoredAny>(&self.row).is_err_and(stops_short)
            && !has(b"\"input_length\"")
            && !has(b"\"hash_ids\"")
    }

    fn is_shell(&mut self) -> bool {
        if self.layout == Layout::Lines
            && !self.has_row
            && is_curl(&String::from_utf8_lossy(
                &self.row[..self.row.len().min(256)],
            ))
        {
            self.layout = Layout::Shell;
        }
        self.layout == Layout::Shell
    }

    fn end_line(&mut self, sink: Sink) -> Outcome {
        self.has_row |= self.row.starts_with(b"{");
        // Files that were joined have a mark at each seam.
        let line = self.row.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.row);
        // A space may end a runtime's piece of a line, and is then a part of the prompt.
        let ending = line
            .iter()
            .rev()
            .take_while(|it| b"\r\n".contains(it))
            .count();
        sink(&line[..line.len() - ending], self.position())?;
        self.row.clear();
        (self.lines_done, self.has_line) = (self.position().0, true);
        Ok(())
    }

    fn push_between_braces(&mut self, byte: u8, sink: Sink) -> Outcome {
        let position = self.position();
        if byte == b'\n' {
            (self.lines_done, self.columns_done) = (position.0, 0);
        } else {
            self.columns_done = position.1;
        }
        if self.depth == 0 {
            match (byte, self.is_in_array) {
                (b'{', _) => self.row_start = position,
                (b'[', false) | (b']', true) => self.is_in_array = !self.is_in_array,
                (b',', true) => {}
                _ if is_blank(byte) => {}
                _ => {
                    return Err((
                        position,
                        Refusal::invalid("this is not a request: expected `{`"),
                    ));
                }
            }
            if byte != b'{' {
                return Ok(());
            }
        }
        self.make_room(1, self.row_start)?;
        self.row.push(byte);
        match (self.within, byte) {
            (Within::Json, b'{') => self.depth += 1,
            (Within::Json, b'}') => self.depth -= 1,
            (Within::Json, b'"') | (Within::Escape, _) => self.within = Within::String,
            (Within::String, b'"') => self.within = Within::Json,
            (Within::String, b'\\') => self.within = Within::Escape,
            _ => {}
        }
        if self.depth == 0 {
            sink(&self.row, self.row_start)?;
            self.row.clear();
        }
        Ok(())
    }

    pub(crate) fn finish(&mut self, sink: Sink) -> Outcome {
        if self.is_shell() {
            let not_text = |_| {
                (
                    self.position(),
                    Refusal::invalid("this command is not UTF-8"),
                )
            };
            let script = str::from_utf8(&self.row).map_err(not_text)?;
            let mut bodies = without_curl(script).into_iter();
            return bodies
                .try_for_each(|(line, body)| sink(body.as_bytes(), (self.lines_done + line, 1)));
        }
        if self.layout == Layout::Lines {
            return self.end_line(sink);
        }
        sink(&self.row, self.row_start)?;
        if self.is_in_array {
            return Err((
                self.position(),
                Refusal::invalid("the JSON array is cut short"),
            ));
        }
        Ok(())
    }
}

fn is_blank(byte: u8) -> bool {
    byte.is_ascii_whitespace() || BYTE_ORDER_MARK.contains(&byte)
}
