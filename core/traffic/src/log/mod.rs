//! Request logs. Lines are tokenized in batches, which a host with threads shares out.
//!
//! A line goes through `wrapping`, `layout`, `entry` and `prepare`, and ends as a row or in the
//! `ledger`.

mod answers;
mod blocks;
mod body;
pub(crate) mod counts;
pub(crate) mod entry;
mod layout;
mod ledger;
mod prepare;
mod survey;
mod wrapping;

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};

use answers::Turns;
use blocks::Blocks;
use cpol_base::limits;
use cpol_prompt::history::{Arrival, History, Thing, Tokens, merged};
use cpol_prompt::report::{Breaker, LogRow, TokenizedPrompt};
use cpol_prompt::{Fault, Spread, Tokenizer};
use cpol_syntax::diagnostic::Code;
pub(crate) use ledger::Ledger;
pub(crate) use prepare::ASSUMED_OUTPUT_TOKENS;
use prepare::{Fate, Kept, Prepared, Preparer};
use wrapping::{Line, Unwrapper};

use crate::Format;
use crate::left_out::{Lack, Reason};
use crate::refusal::{Position, Refusal, Spot};
use crate::row::hash_of;
use crate::split::Outcome;
use crate::trace::{Builder, Recording, Row};

pub(crate) const MOST_BREAKERS: usize = 10;
const BATCH_ROWS: usize = 512;
const BATCH_BYTES: usize = 4 << 20;
/// A template that fails on this many requests, and on nine in ten, is not tried on the rest: it
/// may be one that runs to its limit each time.
const HOPELESS: usize = 8;
/// A log with nothing to use in this many lines or bytes is not read on.
const BARREN_LINES: u32 = 100_000;
const BARREN_BYTES: u64 = 64 << 20;
const SURVEYED_REQUESTS: usize = 20;

/// What a recording has besides its rows, if it is a log's. Those rows have no ids.
#[derive(Debug)]
pub(crate) struct Log {
    pub ledger: Ledger,
    /// Each with its model.
    pub breakers: Vec<(Option<String>, Breaker)>,
    pub blocks: Blocks,
}

/// The requests of the file that is being read.
#[derive(Default)]
struct File {
    requests: usize,
    /// Of the last of them that was left out.
    lack: Option<(Position, Lack)>,
}

pub(crate) struct LogReader {
    /// A tokenizer's only state is a cache, which a panic cannot make wrong.
    pub history: AssertUnwindSafe<History>,
    pub ledger: Ledger,
    /// Those that nobody has taken yet. A replay wants none.
    pub prompts: Vec<TokenizedPrompt>,
    is_replayed: bool,
    returns_prompts: bool,
    spread: Spread,
    unwrapper: Unwrapper,
    batch: Vec<Line>,
    batch_bytes: usize,
    file: File,
    turns: Vec<Turns>,
    salts: Vec<Option<u64>>,
    requests: usize,
    untokenized: usize,
    has_other_models: bool,
    read_bytes: u64,
    returned_bytes: u64,
}

impl LogReader {
    /// With no `block_size` it is for a replay, which needs times.
    pub(crate) fn new(tokenizer: Tokenizer, block_size: Option<usize>, spread: Spread) -> Self {
        Self {
            ledger: Ledger {
                tokenizer: (!tokenizer.is_estimate()).then(|| tokenizer.name().to_owned()),
                ..Ledger::default()
            },
            history: AssertUnwindSafe(History::new(tokenizer, block_size)),
            prompts: Vec::new(),
            is_replayed: block_size.is_none(),
            returns_prompts: block_size.is_some(),
            spread,
            unwrapper: Unwrapper::default(),
            batch: Vec::new(),
            batch_bytes: 0,
            file: File::default(),
            turns: Vec::new(),
            salts: Vec::new(),
            requests: 0,
            untokenized: 0,
            has_other_models: false,
            read_bytes: 0,
            returned_bytes: 0,
        }
    }

    pub(crate) fn is_replayed(&self) -> bool {
        self.is_replayed
    }

    /// It will be replayed as well as compared, so its rows need times.
    pub(crate) fn replay_too(&mut self) {
        self.is_replayed = true;
    }

    pub(crate) fn takes_traces(&self) -> bool {
        !self.returns_prompts
    }

    pub(crate) fn has_requests(&self) -> bool {
        self.requests > 0
    }

    pub(crate) fn file_has_requests(&self) -> bool {
        self.file.requests > 0
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.history.bytes()
    }

    pub(crate) fn is_barren(&self, line: u32, rows: &Builder) -> bool {
        (line > BARREN_LINES || self.read_bytes > BARREN_BYTES)
            && rows.recording.rows.is_empty()
            && !self.has_other_models
    }

    pub(crate) fn push(&mut self, text: &[u8], spot: Spot, rows: &mut Builder) -> Outcome {
        self.batch.extend(self.unwrapper.push(text, spot));
        self.batch_bytes += text.len();
        // Batches start small, so that a fault shows soon.
        let is_full = self.batch.len() >= self.requests.clamp(2, BATCH_ROWS);
        if is_full || self.batch_bytes >= BATCH_BYTES {
            self.flush(rows)?;
        }
        Ok(())
    }

    pub(crate) fn flush(&mut self, rows: &mut Builder) -> Outcome {
        let batch = std::mem::take(&mut self.batch);
        self.read_bytes += std::mem::take(&mut self.batch_bytes) as u64;
        let preparer = Preparer {
            tokenizer: self.history.tokenizer(),
            options: &rows.recording.options,
            is_replayed: self.is_replayed,
            is_surveying: self.requests < SURVEYED_REQUESTS,
        };
        let lines = (self.spread).map(batch.len(), |at| preparer.line(&batch[at].0, batch[at].1));
        let (first, mut arrivals) = (rows.recording.rows.len(), Vec::new());
        for prepared in lines.into_iter().flatten() {
            arrivals.extend(self.note(prepared, rows)?);
        }
        let start = batch.first().map_or((1, 1), |(_, spot)| spot.position);
        let prompts = self.history.add(arrivals, self.spread);
        for (at, prompt) in (first..).zip(prompts.map_err(|fault| (start, fault.into()))?) {
            self.settle(at, prompt, &mut rows.recording);
        }
        if self.returned_bytes > limits::RETURNED_BYTES {
            let message = format!(
                "the prompts' texts and token ids pass the limit of {} MiB",
                limits::RETURNED_BYTES >> 20
            );
            let help = "Leave them out with `texts: false`, or use the command.";
            return Err((start, Refusal::limit(message).with_help(help)));
        }
        Ok(())
    }

    fn note(
        &mut self,
        prepared: Prepared,
        rows: &mut Builder,
    ) -> Result<Option<Arrival>, (Position, Refusal)> {
        let (spot, ledger) = (prepared.spot, &mut self.ledger);
        prepared
            .survey
            .into_iter()
            .for_each(|it| ledger.survey.add(it));
        if matches!(prepared.fate, Fate::NoRequest) {
            ledger.skipped.get_or_insert((spot, 0)).1 += 1;
            return Ok(None);
        }
        (self.requests, self.file.requests) = (self.requests + 1, self.file.requests + 1);
        *ledger.layouts.entry(prepared.layout).or_default() += 1;
        ledger.found_fields.extend(prepared.found_fields);
        let model = prepared.model.map(|name| rows.model(&name));
        let lack = match prepared.fate {
            Fate::Kept(kept) => return Ok(Some(self.keep(*kept, model, spot, rows))),
            Fate::NoRequest | Fate::OtherModel => {
                self.has_other_models = true;
                return Ok(None);
            }
            Fate::LeftOut(lack) => lack,
            Fate::Untokenized(fault) => {
                self.untokenized += 1;
                if self.untokenized >= HOPELESS.max(9 * rows.recording.rows.len()) {
                    return Err((spot.position, fault.into()));
                }
                (Reason::Unreadable, fault)
            }
        };
        self.file.lack = Some((spot.position, lack.clone()));
        ledger.left_out.add(lack, model, spot);
        Ok(None)
    }

    fn keep(&mut self, kept: Kept, model: Option<u32>, spot: Spot, rows: &mut Builder) -> Arrival {
        let (request, ledger) = (&kept.arrival.request, &mut self.ledger);
        for remark in request.remarks() {
            let key = (model, remark.fault.message.clone());
            ledger.remarks.entry(key).or_insert((spot, remark));
        }
        if rows.recording.rows.is_empty() {
            ledger.doubt = self.history.tokenizer().doubt();
        }
        ledger.has_named_times |= kept.has_named_time;
        // An image's length comes from that count.
        (ledger.counts).push(
            kept.logged
                .prompt_tokens
                .filter(|_| request.media().is_empty()),
        );
        self.salts.push(request.salt().map(hash_of));
        self.turns.extend(kept.turns);
        let row = Row {
            time: kept.time,
            output_tokens: kept.output_tokens.unwrap_or_else(|assumed| assumed),
            is_output_assumed: kept.output_tokens.is_err(),
            tenant: kept.tenant.map(|name| rows.tenant(&name)),
            session: kept.session.map(|name| rows.session(&name)),
            model,
            spot,
            logged: kept.logged,
            ..Row::default()
        };
        rows.recording.rows.push(row);
        kept.arrival
    }

    /// Gives a row its length, which is known only once the history has it.
    fn settle(&mut self, at: usize, mut prompt: TokenizedPrompt, recording: &mut Recording) {
        let row = &mut recording.rows[at];
        (row.input_tokens, row.are_tokens_estimated) = (prompt.tokens as u32, prompt.estimated);
        if !self.returns_prompts {
            return;
        }
        prompt.row = row_of(recording, at);
        let logged = self.ledger.counts[at];
        prompt.estimated |= logged.is_some_and(|it| counts::are_apart(prompt.tokens, it));
        if recording.options.omits_texts {
            (prompt.text, prompt.token_ids) = Default::default();
        }
        self.returned_bytes += (prompt.text.len() + 8 * prompt.token_ids.len()) as u64;
        self.prompts.push(prompt);
    }

    /// Says whether the file had requests. One that is a single body must be readable.
    pub(crate) fn end_file(&mut self, rows: &mut Builder) -> Result<bool, (Position, Refusal)> {
        self.batch.extend(self.unwrapper.finish());
        self.flush(rows)?;
        match std::mem::take(&mut self.file) {
            File {
                requests: 1,
                lack: Some((position, (Reason::Unreadable, fault))),
            } if !self.is_replayed => Err((position, fault.into())),
            file => Ok(file.requests > 0),
        }
    }

    pub(crate) fn note_empty(&mut self, spot: Spot) {
        self.ledger.empty_files.push(spot);
    }

    /// Why none of its requests is kept, if it has had any.
    pub(crate) fn refusal(&self) -> Option<(Position, Refusal)> {
        let all = self.ledger.left_out.only(|_| true);
        let (spot, _, refusal) = all
            .said(0, &self.ledger.survey.advice())
            .into_iter()
            .next()?;
        Some((spot.position, refusal))
    }

    /// What its rows lack, if they are JSON.
    pub(crate) fn unknown_layout(&self) -> Option<Refusal> {
        Some(Refusal::of(Code::UnknownLayout, self.ledger.survey.lack()?))
    }

    /// Each model's costliest.
    fn breakers(&self, recording: &Recording) -> Vec<(Option<String>, Breaker)> {
        let mut by_model = BTreeMap::<_, Vec<_>>::new();
        for (model, group) in self.history.groups(|at| row_of(recording, at)) {
            by_model.entry(model).or_default().extend(group.breakers);
        }
        let mut all = Vec::new();
        for (model, breakers) in by_model {
            for mut breaker in merged(breakers).into_iter().take(MOST_BREAKERS) {
                if recording.options.has_examples {
                    self.history.add_bodies(&mut breaker);
                }
                all.push((model.clone(), breaker));
            }
        }
        all
    }

    /// Makes the recording a log's.
    pub(crate) fn complete(self, recording: &mut Recording) {
        let breakers = self.breakers(recording);
        let tokens = self.history.0.into_tokens();
        make_a_log(
            recording,
            (tokens, &self.turns, self.salts),
            self.ledger,
            breakers,
        );
    }

    /// The same for a copy of it, in which these things have been mended.
    pub(crate) fn mended(
        &self,
        recording: &Recording,
        things: &[Thing],
    ) -> Result<Recording, Fault> {
        let (mut recording, mut ledger) = (recording.clone(), self.ledger.clone());
        let (tokens, turns) = if things.is_empty() {
            (self.history.tokens().clone(), self.turns.clone())
        } else {
            let tokenizer = self.history.tokenizer();
            let note = |request: &_, chat: Option<&_>, tokens| {
                (Turns::of(request, chat, tokenizer), tokens)
            };
            let (tokens, notes) = self.history.with_mended(things, self.spread, note)?;
            for (row, (_, tokens)) in recording.rows.iter_mut().zip(&notes) {
                row.input_tokens = *tokens as u32;
            }
            // Those were of other prompts.
            ledger.counts.fill(None);
            (tokens, notes.into_iter().map(|(turns, _)| turns).collect())
        };
        make_a_log(
            &mut recording,
            (tokens, &turns, self.salts.clone()),
            ledger,
            Vec::new(),
        );
        Ok(recording)
    }
}

fn make_a_log(
    recording: &mut Recording,
    (tokens, turns, salts): (Tokens, &[Turns], Vec<Option<u64>>),
    ledger: Ledger,
    breakers: Vec<(Option<String>, Breaker)>,
) {
    // After an error, the last rows may have no tokens.
    let rows = if recording.error.is_some() {
        &[]
    } else {
        &recording.rows[..]
    };
    let blocks = Blocks {
        answers: answers::find(rows, turns, &tokens),
        tokens,
        salts,
        last: Mutex::default(),
    };
    recording.format = Format::Log;
    recording.log = Some(Arc::new(Log {
        ledger,
        breakers,
        blocks,
    }));
}

pub(crate) fn row_of(recording: &Recording, at: usize) -> LogRow {
    let (spot, mut row) = (recording.rows[at].spot, LogRow::default());
    (row.file, row.line) = (recording.file(spot).to_owned(), spot.position.0);
    row
}
