//! A log as a trace. It keeps its tokens, since only a Replay says how long a block is.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, PoisonError};

use cpol_base::limits;
use cpol_prompt::history::{History, Tokens};
use cpol_prompt::report::Breaker;
use cpol_prompt::{Spread, Tokenizer};
use cpol_server::hash::content_hash;
use cpol_syntax::diagnostic::{Code, Diagnostic, Severity};
use cpol_syntax::door::TIME_KEYS;
use cpol_syntax::words::{counted, grouped, one_of};

use super::entry::Facts;
use super::{Count, Listener, LogFile, estimate_note};
use crate::Format;
use crate::refusal::{Position, Refusal};
use crate::split::Outcome;
use crate::trace::{Builder, Recording};

const ASSUMED_OUTPUT_TOKENS: u32 = 256;
pub(crate) const MOST_BREAKERS: usize = 10;

/// What a recording has besides its rows, if it is a log's. Those rows have no ids.
#[derive(Debug)]
pub(crate) struct Log {
    /// `None` for the estimate.
    pub tokenizer: Option<String>,
    pub notes: Vec<Diagnostic>,
    pub breakers: Vec<Breaker>,
    tokens: Tokens,
    /// The last result of [`Self::in_blocks`], which every run of a sweep asks for again.
    in_blocks: Mutex<Option<(usize, Arc<Recording>)>>,
}

impl Log {
    /// `recording` with an id for each block, the last one too: the hash of its tokens.
    pub(crate) fn in_blocks(
        &self,
        recording: &Recording,
        size: usize,
    ) -> Result<Arc<Recording>, Box<Diagnostic>> {
        let mut last = self
            .in_blocks
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some((_, blocks)) = last.as_ref().filter(|(known, _)| *known == size) {
            return Ok(blocks.clone());
        }
        let blocks = recording
            .rows
            .iter()
            .map(|row| u64::from(row.input_tokens).div_ceil(size as u64));
        if 10 * blocks.sum::<u64>() > limits::TRACE_BYTES {
            let message = "the log's blocks pass the limit of 1 GiB";
            let help = "Use a larger `server.blockSize`, or a shorter stretch of the log.";
            return Err(Box::new(recording.error_at(
                (1, 1),
                Code::Limit,
                message,
                help,
            )));
        }
        let mut blocks = Recording {
            name: recording.name.clone(),
            format: Format::Log,
            tenants: recording.tenants.clone(),
            ..Recording::default()
        };
        for (at, row) in recording.rows.iter().enumerate() {
            let tokens: Vec<_> = self
                .tokens
                .of(at)
                .into_iter()
                .map(u32::to_le_bytes)
                .collect();
            let ids: Vec<u64> = tokens.chunks(size).map(content_hash).collect();
            let copy = blocks.push(row.time, (row.input_tokens, row.output_tokens), &ids);
            (copy.tenant, copy.line) = (row.tenant, row.line);
        }
        Ok(last.insert((size, Arc::new(blocks))).1.clone())
    }
}

pub(crate) struct Recorder {
    file: LogFile,
    /// A tokenizer's only state is a cache, which a panic cannot make wrong.
    history: AssertUnwindSafe<History>,
    assumed: Count<()>,
}

struct Rows<'a>(&'a mut Builder, &'a mut Count<()>);

impl Listener for Rows<'_> {
    fn request(&mut self, line: u32, facts: Facts, tokens: usize) -> Result<(), Refusal> {
        let time = facts.time.map_err(|lack| {
            Refusal::invalid(lack).with_help(format!(
                "A replay needs each request's time, in {}. `cpol prompts` needs none.",
                one_of(TIME_KEYS)
            ))
        })?;
        let output = facts.output_tokens.unwrap_or_else(|| {
            self.1.add((line, 1), ());
            ASSUMED_OUTPUT_TOKENS
        });
        (self.0).push(
            time,
            (tokens as u32, output),
            &[],
            facts.tenant.as_deref(),
            line,
        );
        Ok(())
    }
}

impl Recorder {
    pub(crate) fn new(tokenizer: Tokenizer, spread: Spread) -> Self {
        Self {
            file: LogFile::new(spread, true),
            history: AssertUnwindSafe(History::new(tokenizer, None)),
            assumed: Count::NONE,
        }
    }

    pub(crate) fn push(&mut self, text: &[u8], start: Position, rows: &mut Builder) -> Outcome {
        (self.file).push(
            text,
            start,
            &mut self.history,
            &mut Rows(rows, &mut self.assumed),
        )
    }

    pub(crate) fn finish(mut self, rows: &mut Builder) -> Outcome {
        let (name, mut history) = (rows.recording.name.clone(), self.history.0);
        let mut notes =
            (self.file).finish(&name, &mut history, &mut Rows(rows, &mut self.assumed))?;
        if let Some((position, ())) = self.assumed.first {
            let message = format!(
                "the output is taken as {ASSUMED_OUTPUT_TOKENS} tokens for {} of {}, as the log \
                 does not give its length",
                grouped(self.assumed.rows),
                counted(rows.recording.rows.len(), "request"),
            );
            let help = "Log `usage.completion_tokens`, at the top or under `response`.";
            let note = Refusal::new(Code::AssumedOutput, message).with_help(help);
            notes.push(note.at(&name, position, Severity::Note));
        }
        notes.extend(estimate_note(&history, &name));
        let tokenizer = history.tokenizer();
        rows.recording.format = Format::Log;
        rows.recording.log = Some(Log {
            tokenizer: (!tokenizer.is_estimate()).then(|| tokenizer.name().to_owned()),
            notes,
            breakers: history.breakers(MOST_BREAKERS),
            tokens: history.into_tokens(),
            in_blocks: Mutex::default(),
        });
        Ok(())
    }
}
