//! Says what a file is, by its content alone. The command, the APIs, Open, drop and paste all ask
//! here.
//!
//! - It parses nothing, so a file with a mistake in it keeps its kind, and its reader names that.
//! - A reader that is handed a file tries it first, and asks only if it fails. So nothing that can
//!   be read is ever refused for its looks.

mod keys;
mod kind;
mod scrape;
mod signs;

pub use kind::{ASK_PROMETHEUS, FileKind};
pub use scrape::{is_engine_scrape, is_scrape, is_series};
use signs::Signs;
pub use signs::{CSV_COLUMNS, Declared, declared};

use crate::diagnostic::{Code, Problem, Problems};
use crate::source::{Sources, Span, lines};

/// Enough to tell traffic or a tokenizer, which are never held whole where they are told.
pub const HEAD_BYTES: usize = 64 << 10;

/// Of gzip, zip, xz and bzip2, as they are decoded.
const ARCHIVES: [&str; 4] = ["\u{1f}\u{fffd}", "PK\u{3}\u{4}", "\u{fffd}7zXZ", "BZh9"];
const ZSTD: [&str; 2] = ["(\u{fffd}/\u{fffd}", "P*M\u{18}"];

impl FileKind {
    /// `text` is all of a file or its start, as [`crate::bytes`] gives it.
    pub fn of(text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        let head = &text[..text.floor_char_boundary(1 << 10)];
        let opening = head.trim_start().to_ascii_lowercase();
        let opens_with = |starts: &[&str]| starts.iter().any(|start| opening.starts_with(start));
        if ARCHIVES.iter().any(|mark| head.starts_with(mark)) || head.contains("\0ustar") {
            return Self::Archive;
        }
        if ZSTD.iter().any(|mark| head.starts_with(mark)) {
            return Self::Zstd;
        }
        if opens_with(&["<!doctype html", "<html", "<head", "<body", "<!--", "<?xml"]) {
            return Self::WebPage;
        }
        if opens_with(&["version https://git-lfs"]) {
            return Self::LfsPointer;
        }
        if is_grafanas(&opening) {
            return Self::GrafanaCsv;
        }
        let signs = Signs::of(text);
        let (objects, rows) = (signs.of_objects(), signs.of_rows());
        let first_line = lines(head).next().map_or("", |(_, line)| line);
        let is_blank =
            |line: &str| matches!(line.split('#').next().map(str::trim), Some("" | "---"));
        match (objects, rows) {
            // A log that was truncated in place starts with zeros.
            (None, Some(rows)) => rows,
            _ if head.contains('\0') => Self::Binary,
            _ if !signs.has_scenario_or_replay() && scrape::holds_scrape(text) => Self::Export,
            (Some(objects), _) => objects,
            _ if text.split("\n---").any(is_engine_scrape) => Self::EngineScrape,
            _ if lines(text).all(|(_, line)| is_blank(line)) => Self::Empty,
            _ if CSV_COLUMNS
                .iter()
                .any(|(name, _)| first_line.contains(name)) =>
            {
                Self::Trace
            }
            _ if text.lines().any(is_curl)
                && ["messages", "prompt", "input"]
                    .iter()
                    .any(|it| text.contains(it)) =>
            {
                Self::Requests
            }
            _ if is_template(text) => Self::ChatTemplate,
            _ => signs.of_the_rest().unwrap_or(Self::Unknown),
        }
    }

    /// The error for a file of this kind where it does not belong.
    pub fn refusal(self, at: Span) -> Problem {
        let (what, help) = self.words();
        let code = match self {
            Self::Binary => Code::Encoding,
            _ => Code::WrongFile,
        };
        Problem::new(code, at, format!("this file is {what}"), help)
    }
}

/// Whether a curl command starts on this line.
pub fn is_curl(line: &str) -> bool {
    let command = line.trim_start_matches(['\u{feff}', ' ', '\t', '$', '%', '>']);
    command.starts_with("curl ") || command.starts_with("curl.exe ")
}

/// `opening` is in lower case. For Excel, a line that names the separator comes first.
fn is_grafanas(opening: &str) -> bool {
    let header = opening
        .lines()
        .find(|it| !it.starts_with("sep="))
        .unwrap_or_default();
    let names: Vec<_> = header
        .split([',', ';', '\t'])
        .map(|it| it.trim_matches('"'))
        .collect();
    matches!(names[..], ["time", _, ..] | ["series", "time", ..])
}

/// JSON may hold one in a string.
fn is_template(text: &str) -> bool {
    let in_braces = text.trim_start().strip_prefix('{').unwrap_or_default();
    text.contains("{%") && text.contains("messages") && !in_braces.trim_start().starts_with('"')
}

/// After a reading that failed: if any file is of a kind that it does not `take`, that is all
/// there is to say.
pub fn name_strangers(sources: &Sources, takes: &[FileKind], problems: &mut Problems) {
    if problems.errors() == 0 {
        return;
    }
    let is_cut_short = problems.errors_mut().any(|error| error.code == Code::Limit);
    let stranger = |(base, text)| {
        let kind = FileKind::of(text);
        let is_own = takes.contains(&kind) || (is_cut_short && kind == FileKind::Unknown);
        (!is_own).then(|| kind.refusal(Span::new(base, base)))
    };
    let strangers: Vec<Problem> = sources.texts().filter_map(stranger).collect();
    if !strangers.is_empty() {
        *problems = Problems::new(problems.layer);
        for error in strangers {
            problems.error(error);
        }
    }
}
