//! Standard output: styled where it is a terminal, and quiet when the reader has gone.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::sync::LazyLock;

use anstream::ColorChoice;
use anstyle::{AnsiColor, Style};
use cpol_core::{Diagnostic, Severity, Source};
use cpol_input::helm::{Templates, name_templates};
use cpol_syntax::markdown::Table;
use cpol_syntax::words::counted;
use unicode_width::UnicodeWidthStr;

use crate::github;
use crate::options::Format;
use crate::report::Report;
use crate::safe_text::{disarmed, disarmed_json};
use crate::skipped::Skipped;

pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const STRONG: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();
pub(crate) const PLAIN: Style = Style::new();

/// A wider cell only pushes its own row out of line, and pads no other.
const WIDEST_COLUMN: usize = 256;

static IS_STYLED: LazyLock<bool> =
    LazyLock::new(|| anstream::stdout().current_choice() != ColorChoice::Never);

/// Styles text, and disarms it.
pub(crate) fn paint(style: Style, text: impl Display) -> String {
    let style = if *IS_STYLED { style } else { PLAIN };
    format!("{style}{}{style:#}", disarmed(&text.to_string()))
}

pub(crate) fn to_stderr(text: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// Whether the input was fine, or why the command could not run at all.
pub(crate) type Outcome = Result<bool, String>;

pub(crate) struct Output {
    pub is_json: bool,
    pub format: Format,
    is_strict: bool,
    /// The warnings that it lets pass.
    allowed: Vec<&'static str>,
    /// A manifest's faults come again with every scenario that it is run against.
    seen: HashSet<(String, u32, u32, String)>,
    warnings: usize,
    skipped: Skipped,
    stream: BufWriter<Box<dyn Write>>,
    result: io::Result<()>,
}

impl Output {
    pub(crate) fn new(format: Format, is_strict: bool, allowed: Vec<&'static str>) -> Self {
        let stream: Box<dyn Write> = if format != Format::Text || !*IS_STYLED {
            Box::new(io::stdout())
        } else {
            Box::new(anstream::stdout())
        };
        Self {
            is_json: format == Format::Json,
            format,
            is_strict,
            allowed,
            seen: HashSet::new(),
            warnings: 0,
            skipped: Skipped::default(),
            stream: BufWriter::with_capacity(1 << 16, stream),
            result: Ok(()),
        }
    }

    fn write(&mut self, write: impl FnOnce(&mut BufWriter<Box<dyn Write>>) -> io::Result<()>) {
        if self.result.is_ok() {
            self.result = write(&mut self.stream);
        }
    }

    /// A line of the report, which gives way to annotations.
    pub(crate) fn line(&mut self, text: impl Display) {
        if self.format == Format::Github {
            self.aside(text);
        } else {
            self.data(text);
        }
    }

    /// A line that goes to standard output in every format.
    pub(crate) fn data(&mut self, text: impl Display) {
        if self.format == Format::Github {
            self.verbatim(github::inert_data(&text.to_string()));
        } else {
            self.verbatim(text);
        }
    }

    fn verbatim(&mut self, text: impl Display) {
        self.write(|stream| writeln!(stream, "{text}"));
    }

    /// A line on standard error.
    pub(crate) fn aside(&mut self, text: impl Display) {
        self.write(Write::flush);
        if self.format == Format::Github {
            to_stderr(github::inert(&text.to_string()));
        } else {
            to_stderr(text);
        }
    }

    /// A diagnostic that has no place and no code.
    pub(crate) fn remark(&mut self, severity: Severity, message: &str) {
        if self.format == Format::Github {
            return self.verbatim(github::remark(severity, message));
        }
        let style = if severity == Severity::Error {
            BAD
        } else {
            STRONG
        };
        self.aside(format_args!(
            "{}: {}",
            paint(style, severity),
            disarmed(message)
        ));
    }

    /// One line, in pieces that each have a style.
    pub(crate) fn styled(&mut self, pieces: &[(Style, &str)]) {
        let painted = pieces.iter().map(|(style, text)| paint(*style, text));
        self.line(painted.collect::<String>());
    }

    /// For what `--strict` fails on that is no diagnostic.
    pub(crate) fn count_warnings(&mut self, codes: impl Iterator<Item = &'static str>) {
        self.warnings += codes.filter(|it| !self.allowed.contains(it)).count();
    }

    /// Whether `--strict` fails the run, for the warnings so far.
    pub(crate) fn fails_strictly(&self) -> bool {
        self.is_strict && self.warnings > 0
    }

    /// Whether `--strict` passes these.
    pub(crate) fn tolerates(&self, diagnostics: &[Diagnostic]) -> bool {
        !self.is_strict || !diagnostics.iter().any(|it| self.counts(it))
    }

    fn counts(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.severity == Severity::Warning
            && !self.allowed.contains(&diagnostic.code.as_str())
    }

    /// Counts those that are new for `--strict`, and prints them unless they go into JSON.
    pub(crate) fn diagnostics(&mut self, diagnostics: &[Diagnostic], sources: &[&Source]) {
        let mut news = diagnostics.to_vec();
        news.retain(|it| {
            (self.seen).insert((it.file.clone(), it.line, it.column, it.message.clone()))
        });
        self.warnings += news.iter().filter(|it| self.counts(it)).count();
        if self.is_json {
            return;
        }
        self.skipped.take_from(&mut news);
        name_templates(&mut news, sources.iter().copied());
        if self.format == Format::Github {
            let piped = sources.iter().find(|it| it.name() == crate::input::STDIN);
            let templates = Templates::of(piped.map_or("", |source| source.text()));
            for found in &news {
                let template = templates.behind(found).and_then(github::in_repository);
                self.verbatim(github::annotation(found, template.as_deref()));
            }
        } else {
            for rendered in crate::diagnostics::render_all(&news, sources) {
                self.aside(rendered);
            }
        }
    }

    fn note_skipped(&mut self) {
        for line in std::mem::take(&mut self.skipped).lines() {
            self.remark(Severity::Note, &line);
        }
    }

    /// Prints `result` as JSON, or else its diagnostics and then what `human` makes of it. Under
    /// `--strict`, a warning among them makes the exit status 1, and `ok` false in JSON.
    pub(crate) fn present<R: Report>(
        &mut self,
        mut result: R,
        sources: &[Source],
        human: impl FnOnce(&mut Self, &R),
    ) -> bool {
        self.diagnostics(result.diagnostics(), &sources.iter().collect::<Vec<_>>());
        if self.is_json {
            *result.ok() &= !self.fails_strictly();
            let json = serde_json::to_string_pretty(&result).unwrap_or_default();
            self.data(disarmed_json(&json));
        } else {
            self.note_skipped();
            human(self, &result);
        }
        *result.ok()
    }

    /// `write` is given the command line.
    pub(crate) fn markdown(&mut self, write: impl FnOnce(&str) -> String) {
        let arguments: Vec<_> = std::env::args_os()
            .skip(1)
            .map(|it| it.to_string_lossy().into_owned())
            .collect();
        let quoted = shlex::try_join(arguments.iter().map(String::as_str)).unwrap_or_default();
        self.data(write(&format!("cpol {quoted}")).trim_end());
    }

    pub(crate) fn section(&mut self, title: &str) {
        self.line(format_args!("\n{}", paint(STRONG, title)));
    }

    /// Small print under a table.
    pub(crate) fn remarks(&mut self, all: impl IntoIterator<Item = impl Display>) {
        for remark in all {
            self.line(format_args!("  {}", paint(FAINT, remark)));
        }
    }

    /// Nothing, if it has no rows.
    pub(crate) fn titled(&mut self, table: &Table) {
        if !table.rows.is_empty() {
            self.section(&table.title);
            self.rows(table);
        }
    }

    /// Without its title.
    pub(crate) fn rows(&mut self, table: &Table) {
        let styled = |style, cells: &Vec<String>| {
            cells
                .iter()
                .map(|it| (style, it.replace('`', "")))
                .collect()
        };
        let rows = table.rows.iter().map(|it| styled(PLAIN, it));
        self.table(
            &[styled(FAINT, &table.headings)]
                .into_iter()
                .chain(rows)
                .collect::<Vec<Vec<_>>>(),
        );
    }

    /// Indented columns, each as wide as its widest cell.
    pub(crate) fn table<Text: AsRef<str>>(&mut self, rows: &[Vec<(Style, Text)>]) {
        let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
        for (column, (_, text)) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            widths[column] = text.as_ref().width().clamp(widths[column], WIDEST_COLUMN);
        }
        let mut line = String::new();
        for row in rows {
            let mut padding = 0;
            for ((style, text), width) in row.iter().zip(&widths) {
                let text = text.as_ref();
                padding += 2;
                if !text.is_empty() {
                    line.extend(std::iter::repeat_n(' ', std::mem::take(&mut padding)));
                    line += &paint(*style, text);
                }
                padding += width.saturating_sub(text.width());
            }
            self.line(&line);
            line.clear();
        }
    }

    /// Gives the exit status.
    pub(crate) fn finish(mut self, outcome: Outcome) -> u8 {
        self.note_skipped();
        let status = match outcome {
            Ok(_) if self.fails_strictly() => {
                if !self.is_json {
                    let warnings = counted(self.warnings, "warning");
                    let label = paint(BAD, "error");
                    self.aside(format_args!("{label}: --strict fails on {warnings}"));
                }
                1
            }
            Ok(is_fine) => u8::from(!is_fine),
            Err(message) => {
                self.remark(Severity::Error, &message);
                2
            }
        };
        self.write(Write::flush);
        match self.result {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                let label = paint(BAD, "error");
                to_stderr(format_args!("{label}: cannot write the output: {error}"));
                2
            }
            _ => status,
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
