//! Reads requests, one to a file or in logs, and compares each with those before it.

use cpol_base::limits;
use cpol_prompt::history::{Thing, merged, merged_groups};
use cpol_prompt::report::{Parting, TokenizedPrompt};
use cpol_prompt::{Fault, Spread, Tokenizer};
use cpol_syntax::diagnostic::{Code, Severity, no_errors};
use cpol_syntax::words::grouped;

use crate::log::{LogReader, row_of};
use crate::reader::Reader;
use crate::refusal::Refusal;
use crate::report::{Parted, Prompts};
use crate::{LogOptions, Trace, for_model_of, screen};

/// Those that lose less are only in the account.
const MOST_GROUPS: usize = 100;

/// Compares the requests in files of any size, which it is given in pieces that are cut anywhere.
/// A file is one request or a log.
pub struct PromptReader(Reader);

impl PromptReader {
    /// For cpol's own crates. Others have `Tokenizer::prompt_reader`.
    #[doc(hidden)]
    pub fn new(tokenizer: Tokenizer, block_size: usize, spread: Spread) -> Self {
        let mut reader = Reader::new(LogReader::new(tokenizer, Some(block_size), spread));
        if let Some(refusal) = block_size_refusal(block_size) {
            reader.fail(((1, 1), refusal));
        }
        Self(reader)
    }

    /// Says how a log is to be read. Call it before the first piece.
    pub fn with_options(mut self, options: LogOptions) -> Self {
        self.0.rows.builder.recording.options = options;
        self
    }

    /// Its fixes are to be priced by replays, so its requests need their times. Call it before the
    /// first piece.
    pub fn for_pricing(mut self) -> Self {
        self.0.rows.log.replay_too();
        self
    }

    /// The log that has been read for pricing, with these things mended.
    #[doc(hidden)]
    pub fn mended(&self, things: &[Thing]) -> Result<Trace, Fault> {
        let (recording, log) = (&self.0.rows.builder.recording, &self.0.rows.log);
        if !log.is_replayed() {
            return Err(Fault::new(
                "the log was not read for pricing",
                "Call the reader's `for_pricing` first.",
            ));
        }
        Ok(for_model_of(
            Trace::of(log.mended(recording, things)?),
            log.history.tokenizer(),
        ))
    }

    /// Starts a file, and ends the one before. `name` is what results call it.
    pub fn next_file(&mut self, name: impl Into<String>) {
        self.0.start(name.into());
    }

    /// Returns `false` once there is an error, when there is no use in reading on.
    pub fn push(&mut self, bytes: &[u8]) -> bool {
        if self.0.rows.builder.recording.files.is_empty() {
            self.next_file("requests");
        }
        self.0.push(bytes)
    }

    /// The prompts that have been read since this was last called. Together they outweigh a log.
    pub fn take(&mut self) -> Vec<TokenizedPrompt> {
        std::mem::take(&mut self.0.rows.log.prompts)
    }

    /// Ends the last file. The result has the prompts that were not taken.
    pub fn finish(&mut self) -> Prompts {
        self.0.finish();
        let prompts = self.take();
        let (recording, log) = (&self.0.rows.builder.recording, &self.0.rows.log);
        let mut diagnostics = Vec::from_iter(recording.error.clone());
        let facts = (self.0.is_sound())
            .then(|| screen::of_prompts(recording, &log.ledger, &mut diagnostics));
        diagnostics.sort_by_key(|found| found.severity);
        let groups = log.history.groups(|at| row_of(recording, at));
        let mut groups = merged_groups(groups.into_iter().map(|(_, group)| group));
        let mut breakers = merged(groups.iter().flat_map(|it| it.breakers.clone()));
        for breaker in &mut breakers {
            log.history.add_bodies(breaker);
        }
        groups.truncate(MOST_GROUPS);
        Prompts {
            ok: no_errors(&diagnostics),
            diagnostics,
            prompts,
            breakers,
            account: log.history.account(),
            groups,
            prices: None,
            log: facts,
        }
    }

    /// Where the prompts at these positions part, with both texts and a fix.
    pub fn parting(&self, earlier: usize, later: usize) -> Option<Parting> {
        self.0.rows.log.history.parting(earlier, later)
    }

    /// Reads whole files, each with its name.
    #[doc(hidden)]
    pub fn read(&mut self, files: &[(&str, &[u8])]) -> Prompts {
        for (name, bytes) in files {
            self.next_file(*name);
            self.push(bytes);
        }
        self.finish()
    }

    /// Where the requests of two files part.
    #[doc(hidden)]
    pub fn part(mut self, earlier: &[u8], later: &[u8]) -> Parted {
        let mut result = self.read(&[("earlier", earlier), ("later", later)]);
        for name in ["earlier", "later"] {
            let count = result
                .prompts
                .iter()
                .filter(|it| it.row.file == name)
                .count();
            if count != 1 && result.ok {
                let message = format!("this holds {count} requests that can be compared");
                let help = "Give one, or have `prompts` compare several.";
                let refusal = Refusal::new(Code::InvalidRequest, message).with_help(help);
                (result.diagnostics).insert(0, refusal.at(name, (1, 1), Severity::Error));
                result.ok = false;
            }
        }
        Parted {
            ok: result.ok,
            diagnostics: result.diagnostics,
            parting: self.parting(0, 1).filter(|_| result.ok),
        }
    }
}

pub(crate) fn block_size_refusal(size: usize) -> Option<Refusal> {
    let most = limits::PROMPT_TOKENS;
    (!(1..=most).contains(&(size as u64))).then(|| {
        Refusal::new(
            Code::OutOfRange,
            format!("the block size must be from 1 to {}", grouped(most)),
        )
        .with_help("Give the tokens in one of the engine's blocks; vLLM's default is 16.")
    })
}
