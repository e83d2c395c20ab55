//! Standard output: styled where it is a terminal, and quiet when the reader has gone.

use std::borrow::Cow;
use std::fmt::{Display, Write as _};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::sync::LazyLock;

use anstream::ColorChoice;
use anstyle::{AnsiColor, Style};
use cpol_core::{Diagnostic, Source};
use cpol_syntax::words::{is_unprintable, printable};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::json::Indented;

pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const STRONG: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();
pub(crate) const PLAIN: Style = Style::new();

/// A wider cell only pushes its own row out of line, and pads no other.
const WIDEST_COLUMN: usize = 256;

static IS_STYLED: LazyLock<bool> =
    LazyLock::new(|| anstream::stdout().current_choice() != ColorChoice::Never);

/// Whether it is all printable ASCII. With no early exit, this is a few vector instructions.
pub(crate) fn is_plain(text: &str) -> bool {
    (text.bytes()).fold(true, |is_plain, byte| {
        is_plain & matches!(byte, b' '..=b'~')
    })
}

/// Without the characters that a terminal would obey.
pub(crate) fn disarmed(text: &str) -> Cow<'_, str> {
    if is_plain(text) || !text.contains(is_unprintable) {
        text.into()
    } else {
        text.chars().map(printable).collect()
    }
}

fn paint_onto(line: &mut String, style: Style, text: &str) {
    if *IS_STYLED {
        // Writing to a string cannot fail.
        let _ = write!(line, "{style}{}{style:#}", disarmed(text));
    } else {
        line.push_str(&disarmed(text));
    }
}

/// Styles text, and disarms it.
pub(crate) fn paint(style: Style, text: impl Display) -> String {
    let mut painted = String::new();
    paint_onto(&mut painted, style, &text.to_string());
    painted
}

pub(crate) fn to_stderr(text: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub(crate) struct Output {
    pub is_json: bool,
    stream: BufWriter<Box<dyn Write>>,
    result: io::Result<()>,
}

impl Output {
    pub(crate) fn new(is_json: bool) -> Self {
        let stream: Box<dyn Write> = if is_json || !*IS_STYLED {
            Box::new(io::stdout())
        } else {
            Box::new(anstream::stdout())
        };
        Self {
            is_json,
            stream: BufWriter::with_capacity(1 << 16, stream),
            result: Ok(()),
        }
    }

    fn write(&mut self, write: impl FnOnce(&mut BufWriter<Box<dyn Write>>) -> io::Result<()>) {
        if self.result.is_ok() {
            self.result = write(&mut self.stream);
        }
    }

    pub(crate) fn line(&mut self, text: impl Display) {
        self.write(|stream| writeln!(stream, "{text}"));
    }

    /// One line, in pieces that each have a style.
    pub(crate) fn styled(&mut self, pieces: &[(Style, &str)]) {
        let mut line = String::with_capacity(256);
        for (style, text) in pieces {
            paint_onto(&mut line, *style, text);
        }
        self.line(line);
    }

    pub(crate) fn json(&mut self, result: &impl Serialize) {
        self.write(|stream| {
            let mut serializer = serde_json::Serializer::with_formatter(stream, Indented::new());
            Ok(result.serialize(&mut serializer)?)
        });
        self.line("");
    }

    pub(crate) fn diagnostics(&mut self, diagnostics: &[Diagnostic], sources: &[&Source]) {
        self.write(Write::flush);
        for rendered in crate::diagnostics::render_all(diagnostics, sources) {
            to_stderr(rendered);
        }
    }

    /// Prints `result` as JSON, or else its diagnostics and then what `human` makes of it.
    pub(crate) fn present(
        &mut self,
        result: &impl Serialize,
        diagnostics: &[Diagnostic],
        sources: &[Source],
        human: impl FnOnce(&mut Self),
    ) {
        if self.is_json {
            return self.json(result);
        }
        self.diagnostics(diagnostics, &sources.iter().collect::<Vec<_>>());
        human(self);
    }

    /// Indented columns, each as wide as its widest cell.
    pub(crate) fn table<Text: AsRef<str>>(&mut self, rows: &[Vec<(Style, Text)>]) {
        let width_of = |text: &str| {
            if is_plain(text) {
                text.len()
            } else {
                text.width()
            }
        };
        let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
        for (column, (_, text)) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            widths[column] = width_of(text.as_ref()).clamp(widths[column], WIDEST_COLUMN);
        }
        let mut line = String::new();
        for row in rows {
            let mut padding = 0;
            for ((style, text), width) in row.iter().zip(&widths) {
                let text = text.as_ref();
                padding += 2;
                if !text.is_empty() {
                    line.extend(std::iter::repeat_n(' ', std::mem::take(&mut padding)));
                    paint_onto(&mut line, *style, text);
                }
                padding += width.saturating_sub(width_of(text));
            }
            self.line(&line);
            line.clear();
        }
    }

    pub(crate) fn finish(mut self) -> Result<(), String> {
        self.write(Write::flush);
        match self.result {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(format!("cannot write the output: {error}"))
            }
            _ => Ok(()),
        }
    }
}

pub(crate) fn heading(names: &[&str]) -> Vec<(Style, String)> {
    names
        .iter()
        .map(|name| (FAINT, (*name).to_owned()))
        .collect()
}

pub(crate) fn plain<const N: usize>(cells: [String; N]) -> Vec<(Style, String)> {
    cells.map(|cell| (PLAIN, cell)).to_vec()
}
