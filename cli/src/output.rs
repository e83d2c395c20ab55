//! Standard output: styled where it is a terminal, and quiet when the reader has gone.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};

use anstyle::{AnsiColor, Style};
use cpol_core::{Diagnostic, Source};
use cpol_syntax::words::printable;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const STRONG: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();
pub(crate) const PLAIN: Style = Style::new();

/// Styles text, and disarms any control characters that came in with it.
pub(crate) fn paint(style: Style, text: impl Display) -> String {
    format!(
        "{style}{}{style:#}",
        text.to_string().chars().map(printable).collect::<String>()
    )
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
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
        let stream: Box<dyn Write> = if is_json {
            Box::new(io::stdout())
        } else {
            Box::new(anstream::stdout())
        };
        Self {
            is_json,
            stream: BufWriter::new(stream),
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

    pub(crate) fn json(&mut self, result: &impl Serialize) {
        self.write(|stream| Ok(serde_json::to_writer_pretty(stream, result)?));
        self.line("");
    }

    pub(crate) fn diagnostics(&mut self, diagnostics: &[Diagnostic], sources: &[&Source]) {
        self.write(Write::flush);
        for diagnostic in diagnostics {
            to_stderr(crate::diagnostics::render(diagnostic, sources));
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
    pub(crate) fn table(&mut self, rows: &[Vec<(Style, String)>]) {
        let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
        let width = |column| {
            rows.iter()
                .filter_map(|row| row.get(column))
                .map(|(_, text): &(Style, String)| text.width())
                .max()
                .unwrap_or(0)
        };
        let widths: Vec<usize> = (0..columns).map(width).collect();
        for row in rows {
            let last = row
                .iter()
                .rposition(|(_, text)| !text.is_empty())
                .unwrap_or(0);
            let cells = row.iter().zip(&widths).take(last + 1).enumerate().map(
                |(at, ((style, text), width))| {
                    format!(
                        "  {}{}",
                        paint(*style, text),
                        " ".repeat(if at < last { width - text.width() } else { 0 })
                    )
                },
            );
            self.line(cells.collect::<String>());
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
