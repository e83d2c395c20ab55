//! Reads requests, one to a file or in logs, and compares each with those before it.

use cpol_prompt::history::History;
use cpol_prompt::report::{Parting, TokenizedPrompt};
use cpol_prompt::{Spread, Tokenizer};
use cpol_syntax::diagnostic::{Code, Diagnostic, Severity, no_errors};
use cpol_syntax::door::FileKind;
use cpol_syntax::words::grouped;

use crate::log::{Listener, LogFile, estimate_note};
use crate::refusal::{Position, Refusal};
use crate::report::{Parted, Prompts};
use crate::scan::Scanner;

/// Hears the prompts, some at a time and in order.
pub type PromptSink<'a> = &'a mut dyn FnMut(Vec<TokenizedPrompt>);

struct Forward<'a>(PromptSink<'a>);

impl Listener for Forward<'_> {
    fn prompts(&mut self, batch: Vec<TokenizedPrompt>) {
        self.0(batch);
    }
}

/// It reads nothing after an error.
pub struct PromptReader {
    history: History,
    spread: Spread,
    diagnostics: Vec<Diagnostic>,
}

/// One file on its way into a [`PromptReader`], in pieces that may be cut anywhere.
pub struct PromptFile<'a> {
    reader: &'a mut PromptReader,
    name: &'a str,
    scanner: Scanner,
    rows: LogFile,
    listener: Forward<'a>,
}

impl PromptReader {
    pub fn new(tokenizer: Tokenizer, block_size: usize, spread: Spread) -> Self {
        let refusal = block_size_refusal(block_size);
        Self {
            history: History::new(tokenizer, Some(block_size)),
            spread,
            diagnostics: Vec::from_iter(refusal.map(|it| it.at("", (1, 1), Severity::Error))),
        }
    }

    pub fn file<'a>(&'a mut self, name: &'a str, sink: PromptSink<'a>) -> PromptFile<'a> {
        PromptFile {
            rows: LogFile::new(self.spread, false),
            reader: self,
            name,
            scanner: Scanner::default(),
            listener: Forward(sink),
        }
    }

    pub fn is_estimate(&self) -> bool {
        self.history.tokenizer().is_estimate()
    }

    pub fn is_sound(&self) -> bool {
        no_errors(&self.diagnostics)
    }

    fn fail(&mut self, name: &str, (position, refusal): (Position, Refusal)) {
        self.diagnostics
            .push(refusal.at(name, position, Severity::Error));
    }

    /// Of the prompts at these positions.
    pub fn parting(&self, earlier: usize, later: usize) -> Option<Parting> {
        self.history.parting(earlier, later)
    }

    /// `prompts` are those of the sinks that the caller has kept.
    pub fn result(&self, prompts: Vec<TokenizedPrompt>) -> Prompts {
        let mut diagnostics = self.diagnostics.clone();
        diagnostics.sort_by_key(|found| found.severity);
        Prompts {
            ok: self.is_sound(),
            diagnostics,
            prompts,
            breakers: self.history.breakers(usize::MAX),
        }
    }

    /// Reads whole files, each with its name, and returns their prompts.
    pub fn read(&mut self, files: &[(&str, &[u8])]) -> Vec<TokenizedPrompt> {
        let mut prompts = Vec::new();
        let mut keep = |batch| prompts.extend(batch);
        for (name, bytes) in files {
            let mut file = self.file(name, &mut keep);
            file.push(bytes);
            file.finish();
        }
        prompts
    }

    /// Where the requests of two files part.
    pub fn part(mut self, earlier: &[u8], later: &[u8]) -> Parted {
        for (name, bytes) in [("earlier", earlier), ("later", later)] {
            if self.read(&[(name, bytes)]).len() > 1 {
                let refusal = Refusal::new(Code::InvalidRequest, "this holds several requests");
                let help = "Give one, or have `prompts` compare them all.";
                self.fail(name, ((1, 1), refusal.with_help(help)));
            }
        }
        let Prompts {
            ok, diagnostics, ..
        } = self.result(Vec::new());
        Parted {
            ok,
            diagnostics,
            parting: self.parting(0, 1).filter(|_| ok),
        }
    }
}

pub(crate) fn block_size_refusal(size: usize) -> Option<Refusal> {
    let most = cpol_base::limits::PROMPT_TOKENS;
    (!(1..=most).contains(&(size as u64))).then(|| {
        Refusal::new(
            Code::OutOfRange,
            format!("the block size must be from 1 to {}", grouped(most)),
        )
        .with_help("Give the tokens in one of the engine's blocks; vLLM's default is 16.")
    })
}

impl PromptFile<'_> {
    /// Returns `false` once there is an error, when there is no use in reading on.
    pub fn push(&mut self, bytes: &[u8]) -> bool {
        if self.reader.is_sound() {
            let history = &mut self.reader.history;
            let mut add =
                |text: &[u8], start| self.rows.push(text, start, history, &mut self.listener);
            if let Err(fault) = self.scanner.push(bytes, &mut add) {
                self.reader.fail(
                    self.name,
                    stranger(&self.scanner).unwrap_or(of_requests(fault)),
                );
            }
        }
        self.reader.is_sound()
    }

    pub fn finish(mut self) {
        if !self.reader.is_sound() {
            return;
        }
        let history = &mut self.reader.history;
        let mut add = |text: &[u8], start| self.rows.push(text, start, history, &mut self.listener);
        let scanned = self.scanner.finish(&mut add).map_err(of_requests);
        match scanned.and_then(|()| self.rows.finish(self.name, history, &mut self.listener)) {
            Ok(found) => {
                let all = &mut self.reader.diagnostics;
                let is_unsaid = all.iter().all(|it| it.code != Code::EstimatedTokens);
                all.extend(found);
                all.extend(estimate_note(history, self.name).filter(|_| is_unsaid));
            }
            Err(fault) => self
                .reader
                .fail(self.name, stranger(&self.scanner).unwrap_or(fault)),
        }
    }
}

fn stranger(scanner: &Scanner) -> Option<(Position, Refusal)> {
    scanner.stranger(&[FileKind::Requests, FileKind::Log])
}

/// The scanner's advice is for a trace.
fn of_requests((position, mut refusal): (Position, Refusal)) -> (Position, Refusal) {
    if refusal.help.is_none() {
        refusal =
            refusal.with_help("Give one request as JSON, or a log as JSON Lines or one array.");
    }
    (position, refusal)
}
