//! Settles a file's block size and time unit, and doubts them where the file does not bear them
//! out.

use std::cmp::Reverse;

use cpol_base::limits;
use cpol_base::log::{LogField, Served};
use cpol_base::time_unit::TimeUnit;
use cpol_syntax::diagnostic::{Code, Diagnostic, Severity};
use cpol_syntax::words::{capitalised, counted, grouped, printable};

use crate::refusal::Spot;
use crate::report::LogFacts;
use crate::time::unit_as_date;
use crate::trace::{Recording, Row};
use crate::{Format, workload};

const WEEK_SECONDS: f64 = 7.0 * 86_400.0;
/// Fewer rows than this have no rate to speak of.
const FEWEST_FOR_A_RATE: usize = 10;

/// What the Replay says of how its trace is to be read.
#[derive(Clone, Copy, Debug)]
pub struct Terms<'a> {
    pub block_size: Option<usize>,
    pub time_unit: Option<TimeUnit>,
    pub fields: &'a [(LogField, String)],
    pub served: &'a Served,
    /// Whether every model stays if none is named, and not only the busiest.
    pub keeps_all_models: bool,
    pub server_block_size: usize,
    /// Of a row that names none.
    pub tenant: &'a str,
    /// Of one tenant's whole fleet.
    pub prefill_tokens_per_second: f64,
}

/// How a unit came to be known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The Replay says it.
    Written,
    /// The traffic leaves no choice.
    Inherent,
    WorkedOut,
}

/// How one file or workload is read.
#[derive(Clone, Debug)]
pub struct Reading {
    pub name: String,
    /// The neighbour whose traffic it is.
    pub tenant: Option<String>,
    pub format: Format,
    /// That of a log, unless it is the estimate.
    pub tokenizer: Option<String>,
    pub is_estimated: bool,
    pub log: Option<LogFacts>,
    pub requests: usize,
    /// When its first request comes in the replay.
    pub start_micros: i64,
    pub duration_micros: i64,
    pub block_size: (usize, Origin),
    /// `None` if its times are all text.
    pub time_unit: (Option<TimeUnit>, Origin),
}

impl Reading {
    /// What it is, to start a sentence.
    pub fn title(&self) -> String {
        let estimated = if self.is_estimated { " estimated" } else { "" };
        let name = self.tokenizer.iter().flat_map(|name| name.chars());
        let by = match name.map(printable).collect::<String>() {
            name if name.is_empty() => name,
            name => format!(" by {name}"),
        };
        let what = match self.format {
            Format::Log => capitalised(Format::Log.as_str()),
            format => format!("{} trace", capitalised(format.as_str())),
        };
        if self.is_estimated || self.tokenizer.is_some() {
            format!("{what} (tokens{estimated}{by})")
        } else {
            what
        }
    }
}

fn fits(row: &Row, size: usize) -> bool {
    let (tokens, ids) = (row.input_tokens as usize, row.input_ids());
    ids == tokens / size || ids == tokens.div_ceil(size)
}

impl Recording {
    fn fitting(&self, size: usize) -> usize {
        self.rows.iter().filter(|row| fits(row, size)).count()
    }

    fn is_mostly(&self, rows: usize) -> bool {
        10 * rows as u64 >= 9 * self.rows.len() as u64
    }

    fn best_block_size(&self, server: usize) -> usize {
        let usual = if self.format == Format::Bailian {
            16
        } else {
            512
        };
        let powers = (0..=limits::PROMPT_TOKENS.ilog2()).map(|power| 1 << power);
        let merit = |size: &usize| {
            (
                self.fitting(*size),
                size.is_multiple_of(server),
                Reverse(size.abs_diff(usual)),
            )
        };
        powers.chain([server]).max_by_key(merit).unwrap_or(usual)
    }

    pub(crate) fn block_size(&self, terms: &Terms, found: &mut Vec<Diagnostic>) -> (usize, Origin) {
        let server = terms.server_block_size;
        let (size, origin) = match terms.block_size {
            _ if self.format == Format::Synthetic => (workload::TOKENS_PER_ID, Origin::Inherent),
            _ if self.format == Format::Log => (server, Origin::Inherent),
            Some(size) => (size, Origin::Written),
            None => (self.best_block_size(server), Origin::WorkedOut),
        };
        if !size.is_multiple_of(server) {
            let message = format!(
                "an id of this trace stands for {}, which is not a multiple of \
                 `server.blockSize`, {server}",
                counted(size, "token")
            );
            let help = format!("Use a `server.blockSize` that divides {size}.");
            found.push(self.error_at(Spot::default(), Code::InvalidValue, &message, &help));
        }
        let fitting = self.fitting(size);
        if let Some(misfit) = self.rows.iter().find(|row| !fits(row, size))
            && !self.is_mostly(fitting)
        {
            let message = format!(
                "the trace is read at {} to an id, but only {} of its {} fit that: this one has \
                 {} for {}",
                counted(size, "token"),
                grouped(fitting),
                counted(self.rows.len(), "row"),
                counted(misfit.input_ids(), "id"),
                counted(misfit.input_tokens, "token"),
            );
            let best = self.best_block_size(server);
            let help = if self.is_mostly(self.fitting(best)) {
                format!(
                    "Its rows fit {best}. Write `trace: {{blockSize: {best}}}` in the Replay, \
                     or leave `blockSize` out."
                )
            } else {
                "No usual size fits, so reuse may be misjudged. Set `trace.blockSize` to the \
                 tokens that one id stands for."
                    .to_owned()
            };
            found.push(warning(self.error_at(
                misfit.spot,
                Code::TraceBlockSize,
                &message,
                &help,
            )));
        }
        (size, origin)
    }

    /// With whether most of these rows' times are dates.
    pub(crate) fn time_unit<'r>(
        &self,
        rows: impl Iterator<Item = &'r Row> + Clone,
        terms: &Terms,
    ) -> ((Option<TimeUnit>, Origin), bool) {
        let numbers = rows.clone().filter_map(|row| row.time.number());
        let count = numbers.clone().count();
        if count == 0 {
            return ((None, Origin::Inherent), true);
        }
        let is_usual = |unit: &TimeUnit| {
            2 * numbers
                .clone()
                .filter(|it| unit_as_date(*it) == Some(*unit))
                .count()
                > count
        };
        let as_date = TimeUnit::ALL.iter().copied().find(is_usual);
        let (unit, origin) = match (self.format, terms.time_unit.or(as_date)) {
            (Format::Synthetic, _) => (TimeUnit::Millis, Origin::Inherent),
            (_, Some(unit)) if terms.time_unit.is_some() => (unit, Origin::Written),
            (_, Some(unit)) => (unit, Origin::WorkedOut),
            (Format::Bailian, None) => (TimeUnit::Seconds, Origin::WorkedOut),
            (Format::Mooncake | Format::Log, None) => (TimeUnit::Millis, Origin::WorkedOut),
        };
        (
            (Some(unit), origin),
            as_date == Some(unit) || 2 * count < rows.count(),
        )
    }

    /// A warning if a unit that was worked out gives a rate far from any real fleet's.
    pub(crate) fn doubt_time_unit(&self, reading: &Reading, terms: &Terms) -> Option<Diagnostic> {
        let (Some(unit), Origin::WorkedOut) = reading.time_unit else {
            return None;
        };
        let seconds = reading.duration_micros as f64 / 1e6;
        let tokens: f64 = self
            .rows
            .iter()
            .map(|row| f64::from(row.input_tokens))
            .sum();
        let fleets = if reading.tenant.is_some() {
            1
        } else {
            self.tenants.len().max(1)
        };
        let capacity = terms.prefill_tokens_per_second * fleets as f64;
        let times_capacity = tokens / seconds / capacity;
        let (oddity, step) = if seconds > WEEK_SECONDS {
            (
                format!("lasts {}", counted((seconds / 86_400.0).round(), "day")),
                1,
            )
        } else if seconds > 0.0 && self.rows.len() >= FEWEST_FOR_A_RATE && times_capacity > 10.0 {
            (
                format!(
                    "comes {} times as fast as the fleet can prefill",
                    grouped(times_capacity.round())
                ),
                -1,
            )
        } else {
            return None;
        };
        let likely = TimeUnit::NAMES.get((unit as usize).wrapping_add_signed(step));
        let message = format!("with its timestamps taken as `{unit}`, the trace {oddity}");
        let help = format!(
            "Give their unit in the Replay, as in `trace: {{timeUnit: {}}}`.",
            likely.unwrap_or(&unit.as_str())
        );
        Some(warning(self.error_at(
            Spot::default(),
            Code::TraceTimeUnit,
            &message,
            &help,
        )))
    }
}

fn warning(mut diagnostic: Diagnostic) -> Diagnostic {
    diagnostic.severity = Severity::Warning;
    diagnostic
}
