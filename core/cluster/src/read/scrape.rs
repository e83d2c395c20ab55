//! The server's `/metrics`. The library reads one line at a time, so that each fault has a place.

use std::collections::{BTreeMap, BTreeSet};

use cpol_syntax::diagnostic::{Code, Problem, Problems};
use cpol_syntax::door::is_series;
use cpol_syntax::source::{Span, lines};
use cpol_syntax::words::quoted;

use super::damage::cut_off;
use crate::history::samples::{CONTROLLERS, OURS, Role, START_TIME, Series};

const WHERE: &str = "Scrape port 8080 of the inference-cache server.";

#[derive(Default)]
pub(crate) struct Scrape {
    /// What a message calls it.
    pub name: String,
    pub counters: BTreeMap<Series, u64>,
    /// The other series that are used.
    pub others: Vec<(Series, u64)>,
    pub start_time: Option<f64>,
    /// Whether it has a series that every scrape has, after those that are counted.
    pub has_tail: bool,
    /// Its last line.
    pub end: Span,
    /// That line's series, if no line break shows that its value is whole.
    pub doubtful: Option<Series>,
}

impl Scrape {
    pub(crate) fn lookups(&self) -> u64 {
        let lookups = self
            .counters
            .iter()
            .filter(|(series, _)| Role::of(&series.name) == Some(Role::Lookups));
        lookups.fold(0, |sum, (_, count)| sum.saturating_add(*count))
    }

    pub(crate) fn is_start_time_doubtful(&self) -> bool {
        self.doubtful
            .as_ref()
            .is_some_and(|it| it.name == START_TIME)
    }
}

/// One for each scrape of the server in the text: `curl >> file` leaves several.
pub(super) fn read(
    text: &str,
    base: usize,
    exports: &mut Vec<String>,
    problems: &mut Problems,
) -> Vec<Scrape> {
    let (mut scrapes, mut reader) = (Vec::new(), Reader::default());
    let mut is_in_headers = false;
    for (at, whole) in lines(text) {
        let line = whole.trim_start_matches('\u{feff}').trim();
        is_in_headers = line.starts_with("HTTP/") || (is_in_headers && !line.is_empty());
        if line.is_empty() || is_in_headers || problems.is_full() {
            continue;
        }
        let is_descriptor = line.starts_with("# HELP ") || line.starts_with("# TYPE ");
        if is_descriptor || is_series(line) {
            let opening = if is_descriptor {
                line
            } else {
                opening_of(line)
            };
            if reader.opening == Some(opening) {
                scrapes.extend(std::mem::take(&mut reader).finish(exports, problems));
            }
            reader.opening.get_or_insert(opening);
        }
        reader.scrape.end = Span::new(base + at, base + at + whole.len());
        reader.is_unterminated = at + whole.len() == text.len();
        reader.awaits_series = is_descriptor;
        reader.has_descriptors |= is_descriptor;
        if line == "# EOF" {
            reader.is_unterminated = false;
        } else if !line.starts_with('#') {
            reader.line(line, problems);
        }
    }
    scrapes.extend(reader.finish(exports, problems));
    scrapes
}

/// A series' name and labels.
fn opening_of(line: &str) -> &str {
    let end = line.rfind('}').or(line.find([' ', '\t']));
    &line[..end.unwrap_or(line.len())]
}

#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent signs")]
struct Reader<'a> {
    scrape: Scrape,
    /// How its first line starts. The next scrape's starts alike.
    opening: Option<&'a str>,
    seen: BTreeSet<Series>,
    /// The first words of all names.
    families: BTreeSet<&'a str>,
    last_name: &'a str,
    is_servers: bool,
    is_controllers: bool,
    has_descriptors: bool,
    awaits_series: bool,
    is_unterminated: bool,
    is_broken: bool,
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: &'a str, problems: &mut Problems) {
        let (at, help) = (
            self.scrape.end,
            "Save the scrape again, as the server sends it.",
        );
        let invalid = |message: &str| Problem::new(Code::InvalidExport, at, message, help);
        let Some((series, value)) = Series::parse(line) else {
            let message = "this line is no series with a value";
            if self.is_unterminated {
                self.refuse(
                    cut_off(at, "this scrape is cut off in its last line"),
                    problems,
                );
            } else if line.contains(OURS) || line.starts_with(START_TIME) {
                self.refuse(
                    invalid(&format!("{message}, and may have been cut off")),
                    problems,
                );
            } else if line.contains("apiVersion") || line.starts_with('{') {
                let help = "Give each export a file of its own, or put a `---` line between.";
                let message = "something else starts here, inside a scrape";
                self.refuse(
                    Problem::new(Code::InvalidExport, at, message, help),
                    problems,
                );
            } else if !is_series(line) {
                problems.warn(invalid(&format!("{message}, and is left out")));
            }
            return;
        };
        self.last_name = line.split([' ', '\t', '{']).next().unwrap_or(line);
        self.families
            .extend(self.last_name.split(['_', ':']).next());
        let name = &*series.name;
        self.is_controllers |=
            name.starts_with(CONTROLLERS) || name.starts_with("controller_runtime_");
        let is_ours = name.starts_with(OURS) && !name.starts_with(CONTROLLERS);
        self.is_servers |= is_ours;
        let Some(role) = Role::of(name) else {
            return;
        };
        self.scrape.has_tail |= matches!(role, Role::Up | Role::StartTime);
        if !(0.0..u64::MAX as f64).contains(&value) {
            return self.refuse(
                invalid(&format!("{} cannot be {value}", quoted(name))),
                problems,
            );
        }
        if !self.seen.insert(series.clone()) {
            let help = "Give each scrape a file of its own, or put a `---` line between.";
            let message = "this series has come before in the same scrape";
            return self.refuse(
                Problem::new(Code::InvalidExport, at, message, help),
                problems,
            );
        }
        self.scrape.doubtful = self.is_unterminated.then(|| series.clone());
        if role == Role::StartTime {
            self.scrape.start_time = Some(self.scrape.start_time.unwrap_or(0.0).max(value));
        }
        if role.is_servers_counter() {
            self.scrape.counters.insert(series, value as u64);
        } else {
            self.scrape.others.push((series, value as u64));
        }
    }

    /// Only a scrape's first error is news.
    fn refuse(&mut self, error: Problem, problems: &mut Problems) {
        if !std::mem::replace(&mut self.is_broken, true) {
            problems.error(error);
        }
    }

    fn finish(self, exports: &mut Vec<String>, problems: &mut Problems) -> Option<Scrape> {
        if self.is_broken {
            return None;
        }
        let end = self.scrape.end;
        let has = |family| self.families.contains(family);
        // Go's client sorts by name, so that `go_` comes before ours and `process_` after.
        let lacks_tail =
            self.has_descriptors && has("go") && !has("process") && !self.scrape.has_tail;
        let is_past_ours = self.last_name > START_TIME && !self.awaits_series;
        let is_mid_line = self.is_unterminated && !is_past_ours;
        if !self.is_servers {
            if self.is_controllers {
                let message = "this scrape is of the controller, which counts no lookups";
                problems.warn(Problem::new(Code::WrongScrape, end, message, WHERE));
                exports.push("a scrape of the controller, which is not used".to_owned());
            } else if self.families.iter().all(|family| *family == "go") {
                let message =
                    "this scrape is cut off before any series of the inference-cache server";
                problems.error(cut_off(end, message));
            } else {
                problems.error(Problem::new(Code::WrongScrape, end, self.whose(), WHERE));
            }
            return None;
        }
        if is_mid_line && (lacks_tail || self.awaits_series) {
            problems.error(cut_off(end, "this scrape is cut off in its last line"));
            return None;
        }
        let is_in_histogram = self.has_descriptors && self.last_name.ends_with("_bucket");
        if is_mid_line {
            let message = "this scrape may be cut off, as its last line has no line break";
            problems.warn(cut_off(end, message));
        } else if !self.scrape.has_tail && (lacks_tail || self.awaits_series || is_in_histogram) {
            let message = "this scrape may be cut off, as the series that come last are missing";
            problems.warn(cut_off(end, message));
        }
        Some(self.scrape)
    }

    fn whose(&self) -> String {
        const RUNTIMES: [&str; 4] = ["go", "process", "promhttp", "python"];
        let own = self.families.iter().find(|it| !RUNTIMES.contains(it));
        let whose = match own {
            _ if self.families.contains("vllm") => "vLLM itself".to_owned(),
            Some(family) => format!("a program whose series start with {}", quoted(family)),
            None => "another program".to_owned(),
        };
        format!(
            "this is a scrape of {whose}, not of the inference-cache server: it has no \
             `{OURS}` series"
        )
    }
}
