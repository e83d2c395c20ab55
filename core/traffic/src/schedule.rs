//! A trace with its units settled: requests in time order, each with its tenant.

use std::collections::BTreeMap;
use std::sync::Arc;

use cpol_base::limits;
use cpol_base::time_unit::TimeUnit;
use cpol_sim::{Prompt, Request, Traffic};
use cpol_syntax::diagnostic::{Code, Diagnostic, no_errors};
use cpol_syntax::words::quoted;

use crate::ids::Ids;
use crate::refusal::FORMAT;
use crate::trace::{Part, Recording, Row};
use crate::{Format, Reading, Terms, Trace};

#[derive(Clone, Copy, Debug)]
struct Arrival {
    micros: i64,
    recording: u32,
    row: u32,
    tenant: u32,
}

/// Requests are numbered from 0 in time order, ties in the order of files and rows.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    recordings: Vec<Arc<Recording>>,
    arrivals: Vec<Arrival>,
    block_size: usize,
    /// For each tenant, the server's blocks in one of its ids.
    blocks_per_id: Vec<usize>,
    /// In bytewise order.
    pub tenants: Vec<String>,
    pub readings: Vec<Reading>,
}

impl Schedule {
    /// `None` if one of the diagnostics is an error.
    pub fn new(trace: &Trace, terms: &Terms) -> (Option<Self>, Vec<Diagnostic>) {
        let errors = trace
            .parts
            .iter()
            .filter_map(|part| part.recording.error.clone());
        let mut found: Vec<Diagnostic> = errors.collect();
        if trace.parts.is_empty() {
            found.push(Recording::default().error_at(
                (1, 1),
                Code::InvalidTrace,
                "the trace is empty",
                FORMAT,
            ));
        }
        if !found.is_empty() {
            return (None, found);
        }
        let mut schedule = Self {
            block_size: terms.server_block_size,
            ..Self::default()
        };
        let (mut tenants, mut first_clock) = (BTreeMap::new(), None);
        for part in &trace.parts {
            if let Err(error) =
                schedule.add(part, terms, (&mut tenants, &mut first_clock), &mut found)
            {
                found.push(*error);
            }
        }
        schedule.settle(tenants);
        (no_errors(&found).then_some(schedule), found)
    }

    fn add(
        &mut self,
        part: &Part,
        terms: &Terms,
        (tenants, first_clock): (&mut BTreeMap<String, Tenant>, &mut Option<Clock>),
        found: &mut Vec<Diagnostic>,
    ) -> Result<(), Box<Diagnostic>> {
        let log = part.recording.log.as_ref();
        let recording = match log {
            Some(log) => log.in_blocks(&part.recording, self.block_size)?,
            None => part.recording.clone(),
        };
        found.extend(log.iter().flat_map(|log| log.notes.clone()));
        let refuse =
            |code, message: &str, help| Box::new(recording.error_at((1, 1), code, message, help));
        let block_size = recording.block_size(terms, found);
        let (time_unit, is_dated) = recording.time_unit(terms);
        let unit = time_unit.0.unwrap_or(TimeUnit::Micros);
        let clock = Clock::of(&recording, unit, is_dated)?;
        let zero = clock.zero_beside(*first_clock.get_or_insert(clock));

        let per_id = block_size.0 / self.block_size;
        self.arrivals.reserve_exact(recording.rows.len());
        for (at, row) in recording.rows.iter().enumerate() {
            let named = row.tenant.map(|at| &*recording.tenants[at as usize]);
            let name = part.tenant.as_deref().or(named).unwrap_or(terms.tenant);
            let next = Tenant {
                number: tenants.len() as u32,
                per_id,
            };
            let tenant = tenants
                .get(name)
                .copied()
                .unwrap_or_else(|| *tenants.entry(name.to_owned()).or_insert(next));
            if tenant.per_id != per_id {
                let message = format!(
                    "the tenant {} already has a trace with another block size",
                    quoted(name)
                );
                return Err(refuse(
                    Code::Conflict,
                    &message,
                    "Give this one a tenant of its own.",
                ));
            }
            self.arrivals.push(Arrival {
                micros: row.time.micros(unit) - zero,
                recording: self.recordings.len() as u32,
                row: at as u32,
                tenant: tenant.number,
            });
        }
        let reading = Reading {
            name: recording.name.clone(),
            tenant: part.tenant.clone(),
            format: recording.format,
            tokenizer: log.and_then(|log| log.tokenizer.clone()),
            requests: recording.rows.len(),
            start_micros: clock.first - zero,
            duration_micros: clock.last - clock.first,
            block_size,
            time_unit,
        };
        found.extend(recording.doubt_time_unit(&reading, terms));
        self.readings.push(reading);
        self.recordings.push(recording);
        Ok(())
    }

    /// Puts requests and tenants in their orders, and starts the clock at the first request.
    fn settle(&mut self, tenants: BTreeMap<String, Tenant>) {
        let mut places = vec![0; tenants.len()];
        for (place, (name, tenant)) in tenants.into_iter().enumerate() {
            places[tenant.number as usize] = place as u32;
            self.tenants.push(name);
            self.blocks_per_id.push(tenant.per_id);
        }
        self.arrivals
            .sort_unstable_by_key(|arrival| (arrival.micros, arrival.recording, arrival.row));
        let zero = self.arrivals.first().map_or(0, |first| first.micros);
        for arrival in &mut self.arrivals {
            arrival.micros -= zero;
            arrival.tenant = places[arrival.tenant as usize];
        }
        for reading in &mut self.readings {
            reading.start_micros -= zero;
        }
    }

    /// These of its requests at these times, which must be in order.
    pub fn retimed(&self, requests: impl Iterator<Item = (usize, i64)>) -> Self {
        let arrival = |(request, micros): (usize, i64)| Arrival {
            micros,
            ..self.arrivals[request]
        };
        Self {
            arrivals: requests.map(arrival).collect(),
            ..self.clone()
        }
    }

    /// Makes the server's blocks `factor` times as large. It must divide each
    /// [`Traffic::blocks_per_id`].
    pub fn enlarge_blocks(&mut self, factor: usize) {
        self.block_size *= factor;
        self.blocks_per_id.iter_mut().for_each(|it| *it /= factor);
    }

    fn row(&self, request: usize) -> (&Recording, &Row) {
        let arrival = self.arrivals[request];
        let recording = &self.recordings[arrival.recording as usize];
        (recording, &recording.rows[arrival.row as usize])
    }

    /// How many full blocks of its input the request has ids for.
    pub(crate) fn prompt_blocks(&self, request: usize) -> usize {
        let (per_id, (_, row)) = (
            self.blocks_per_id(self.request(request).tenant),
            self.row(request),
        );
        (row.input_tokens as usize / self.block_size)
            .min(per_id.saturating_mul(row.id_count as usize))
    }

    /// The request's ids, and whatever follows them.
    pub(crate) fn id_bytes(&self, request: usize) -> &[u8] {
        let (recording, row) = self.row(request);
        &recording.ids[row.first_id as usize..]
    }

    pub(crate) fn ids(&self, request: usize) -> impl Iterator<Item = u64> {
        Ids(self.id_bytes(request)).take(self.row(request).1.id_count as usize)
    }

    /// An error at the request's line.
    pub fn error_at(&self, request: usize, code: Code, message: &str, help: &str) -> Diagnostic {
        let (recording, row) = self.row(request);
        recording.error_at((row.line, 1), code, message, help)
    }
}

impl Traffic for Schedule {
    fn tenants(&self) -> &[String] {
        &self.tenants
    }

    fn count(&self) -> usize {
        self.arrivals.len()
    }

    fn request(&self, request: usize) -> Request {
        let (arrival, (_, row)) = (self.arrivals[request], self.row(request));
        Request {
            micros: arrival.micros,
            tenant: arrival.tenant as usize,
            input_tokens: row.input_tokens,
            output_tokens: row.output_tokens,
        }
    }

    fn prompt(&self, request: usize) -> Prompt {
        let per_id = self.blocks_per_id(self.request(request).tenant);
        let blocks = self.prompt_blocks(request);
        let mut ids = Vec::with_capacity(blocks.div_ceil(per_id));
        ids.extend(self.ids(request).take(blocks.div_ceil(per_id)));
        let mut prompt = Prompt::new(request, ids, blocks, per_id);
        prompt.has_real_blocks = self.row(request).0.format == Format::Log;
        prompt
    }

    fn blocks_per_id(&self, tenant: usize) -> usize {
        self.blocks_per_id[tenant]
    }
}

#[derive(Clone, Copy)]
struct Tenant {
    /// In order of appearance.
    number: u32,
    per_id: usize,
}

/// The span of one file's times, in microseconds.
#[derive(Clone, Copy)]
struct Clock {
    first: i64,
    last: i64,
    is_dated: bool,
}

impl Clock {
    fn of(recording: &Recording, unit: TimeUnit, is_dated: bool) -> Result<Self, Box<Diagnostic>> {
        let (mut first, mut last) = (i64::MAX, i64::MIN);
        for row in &recording.rows {
            let micros = row.time.micros(unit);
            (first, last) = (first.min(micros), last.max(micros));
            if last.saturating_sub(first) >= limits::REPLAY_MICROS
                || micros.unsigned_abs() > 9_000_000_000_000_000_000
            {
                let message = format!(
                    "line {} of the trace: taken as `{unit}`, this `timestamp` takes the clock \
                     past its limit, the year {}",
                    row.line,
                    limits::LAST_YEAR
                );
                let help = "Correct it, or give the unit as `trace.timeUnit` in the Replay.";
                return Err(Box::new(recording.error_at(
                    (row.line, 1),
                    Code::Limit,
                    &message,
                    help,
                )));
            }
        }
        Ok(Self {
            first,
            last,
            is_dated,
        })
    }

    /// The time on this clock at which the `main` file's first request comes. Times stand as
    /// written, but dated files that were recorded apart start together.
    fn zero_beside(self, main: Self) -> i64 {
        let overlaps = self.first <= main.last && main.first <= self.last;
        let are_offsets = !self.is_dated && !main.is_dated;
        let span = self
            .last
            .max(main.last)
            .saturating_sub(self.first.min(main.first));
        if overlaps || (are_offsets && span < limits::REPLAY_MICROS) {
            main.first
        } else {
            self.first
        }
    }
}
