//! A trace with its units settled: requests in time order, each with its tenant.

mod copies;

use std::collections::BTreeMap;
use std::sync::Arc;

use cpol_base::limits;
use cpol_base::time_unit::TimeUnit;
use cpol_server::hash::hash_pair;
use cpol_sim::{Prompt, Request, Traffic};
use cpol_syntax::diagnostic::{Code, Diagnostic, no_errors};
use cpol_syntax::words::quoted;

use crate::measured::{Convention, Measured};
use crate::refusal::{FORMAT, Spot};
use crate::report::LogFacts;
use crate::row::hash_of;
use crate::trace::{Part, Recording, Row};
use crate::{Format, Reading, Terms, Trace, screen};

#[derive(Clone, Copy, Debug)]
struct Arrival {
    micros: i64,
    recording: u32,
    row: u32,
    tenant: u32,
    /// Its leading ids that stay as they are in every copy.
    lasting_ids: u32,
    /// 0 in the trace itself.
    copy: u64,
}

/// Requests are numbered from 0 in time order, ties in the order of files and rows.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    recordings: Vec<Arc<Recording>>,
    /// For each of them.
    conventions: Vec<Convention>,
    arrivals: Vec<Arrival>,
    /// Whether their lasting ids have been counted.
    has_marks: bool,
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
                Spot::default(),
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
            let Some(screened) = screen::for_replay((trace, part), terms, &mut found) else {
                continue;
            };
            let so_far = (&mut tenants, &mut first_clock);
            if let Err(error) = schedule.add((part, screened), terms, so_far, &mut found) {
                found.push(*error);
            }
        }
        schedule.settle(tenants);
        (no_errors(&found).then_some(schedule), found)
    }

    fn add(
        &mut self,
        (part, (recording, log)): (&Part, (Arc<Recording>, Option<LogFacts>)),
        terms: &Terms,
        (tenants, first_clock): (&mut BTreeMap<String, Tenant>, &mut Option<Clock>),
        found: &mut Vec<Diagnostic>,
    ) -> Result<(), Box<Diagnostic>> {
        let refuse = |code, message: &str, help| {
            Box::new(recording.error_at(Spot::default(), code, message, help))
        };
        let block_size = recording.block_size(terms, found);
        let (time_unit, is_dated) = recording.time_unit(recording.rows.iter(), terms);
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
                lasting_ids: 0,
                copy: 0,
            });
        }
        let reading = Reading {
            name: recording.name(),
            tenant: part.tenant.clone(),
            format: recording.format,
            tokenizer: (recording.log.as_ref()).and_then(|log| log.ledger.tokenizer.clone()),
            is_estimated: recording.rows.iter().any(|row| row.are_tokens_estimated),
            log,
            requests: recording.rows.len(),
            start_micros: clock.first - zero,
            duration_micros: clock.last - clock.first,
            block_size,
            time_unit,
        };
        found.extend(recording.doubt_time_unit(&reading, terms));
        self.readings.push(reading);
        self.conventions.push(Convention::of(&recording.rows));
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
        for arrival in &mut self.arrivals {
            arrival.tenant = places[arrival.tenant as usize];
        }
        let zero = self.start_the_clock();
        for reading in &mut self.readings {
            reading.start_micros -= zero;
        }
    }

    /// Returns the time at which the first request came.
    fn start_the_clock(&mut self) -> i64 {
        (self.arrivals).sort_unstable_by_key(|it| (it.micros, it.copy, it.recording, it.row));
        let zero = self.arrivals.first().map_or(0, |first| first.micros);
        self.arrivals.iter_mut().for_each(|it| it.micros -= zero);
        zero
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

    pub(crate) fn row(&self, request: usize) -> (&Recording, &Row) {
        let arrival = self.arrivals[request];
        let recording = &self.recordings[arrival.recording as usize];
        (recording, &recording.rows[arrival.row as usize])
    }

    /// Those of its input, and those of its answer.
    pub(crate) fn ids(&self, request: usize) -> (Vec<u64>, Vec<u64>) {
        let (recording, row) = self.row(request);
        let mut input = recording.ids.get(row.ids);
        let answer = input.split_off(row.input_ids());
        (input, answer)
    }

    /// How many of the input's ids are whole.
    pub(crate) fn whole_ids(&self, request: usize) -> usize {
        let Request {
            tenant,
            input_tokens,
            ..
        } = self.request(request);
        input_tokens as usize / (self.block_size * self.blocks_per_id(tenant))
    }

    /// What sets its blocks apart from those of the fleet's own model.
    pub(crate) fn scope(&self, request: usize) -> Option<u64> {
        let (recording, row) = self.row(request);
        Some(hash_of(&recording.models[row.model? as usize].0))
    }

    pub fn measured(&self, request: usize) -> Measured {
        self.conventions[self.arrivals[request].recording as usize].measured(self.row(request).1)
    }

    /// An error at the request's line.
    pub fn error_at(&self, request: usize, code: Code, message: &str, help: &str) -> Diagnostic {
        let (recording, row) = self.row(request);
        recording.error_at(row.spot, code, message, help)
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
            session: (row.session).map(|it| {
                hash_pair(
                    u64::from(arrival.recording) << 32 | u64::from(it),
                    arrival.copy,
                )
            }),
        }
    }

    fn prompt(&self, request: usize) -> Prompt {
        let (per_id, (recording, row)) = (
            self.blocks_per_id(self.request(request).tenant),
            self.row(request),
        );
        let (mut ids, answer) = self.ids(request);
        let in_blocks = |tokens: u32| tokens as usize / self.block_size;
        let blocks = in_blocks(row.input_tokens).min(per_id.saturating_mul(ids.len()));
        let mut known = blocks;
        if !answer.is_empty() && ids.len() >= self.whole_ids(request) {
            ids.splice(self.whole_ids(request).., answer);
            // The last token of an output is never computed.
            let computed = in_blocks(row.input_tokens + row.output_tokens.saturating_sub(1));
            known = computed.min(per_id.saturating_mul(ids.len()));
        }
        ids.truncate(known.div_ceil(per_id));
        if let Some((first, scope)) = ids.first_mut().zip(self.scope(request)) {
            *first = hash_pair(*first, scope);
        }
        let Arrival {
            lasting_ids, copy, ..
        } = self.arrivals[request];
        if copy > 0 {
            ids.iter_mut()
                .skip(lasting_ids as usize)
                .for_each(|id| *id = hash_pair(*id, copy));
        }
        let mut prompt = Prompt::new(request, ids, blocks, per_id);
        prompt.lasting_blocks = known.min(per_id.saturating_mul(lasting_ids as usize));
        prompt.known_blocks = known;
        prompt.has_real_blocks = recording.format == Format::Log;
        prompt.is_for_adapter = row.is_for_adapter;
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
                    row.spot.position.0,
                    limits::LAST_YEAR
                );
                let help = "Correct it, or give the unit as `trace.timeUnit` in the Replay.";
                return Err(Box::new(recording.error_at(
                    row.spot,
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
