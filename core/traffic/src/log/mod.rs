//! Request logs. Rows are tokenized in batches, which a host with threads shares out.

pub(crate) mod entry;
pub(crate) mod recorder;

use cpol_prompt::history::{Arrival, History};
use cpol_prompt::report::TokenizedPrompt;
use cpol_prompt::{Fault, Spread};
use cpol_syntax::diagnostic::{Code, Diagnostic, Severity};
use cpol_syntax::words::{counted, grouped};
use entry::{Entry, Facts};

use crate::refusal::{Position, Refusal};
use crate::split::Outcome;

const BATCH_ROWS: usize = 512;
const BATCH_BYTES: usize = 4 << 20;
/// A template that fails on this many requests, and on nine in ten, is not tried on the rest: it
/// may be one that runs to its limit each time.
const HOPELESS: usize = 8;

/// What is done with each request, in file order.
pub(crate) trait Listener {
    fn request(&mut self, _line: u32, _facts: Facts, _tokens: usize) -> Result<(), Refusal> {
        Ok(())
    }

    fn prompts(&mut self, _batch: Vec<TokenizedPrompt>) {}
}

/// Rows of one kind, to be reported once.
struct Count<T> {
    rows: usize,
    first: Option<(Position, T)>,
}

impl<T> Count<T> {
    const NONE: Self = Self {
        rows: 0,
        first: None,
    };

    fn add(&mut self, position: Position, detail: T) {
        self.rows += 1;
        self.first.get_or_insert((position, detail));
    }
}

enum Row {
    Other,
    /// With whether a log may go on without it.
    Unreadable(Fault, Position, bool),
    Untokenized(Fault, bool),
    Request(Box<Arrival>, Facts),
}

/// One file's rows, on their way into a history.
pub(crate) struct LogFile {
    spread: Spread,
    /// Whether a prompt is compared only with its own tenant's.
    is_by_tenant: bool,
    batch: Vec<(Vec<u8>, Position)>,
    batch_bytes: usize,
    requests: usize,
    untokenized: usize,
    skipped: Count<()>,
    left_out: Count<Fault>,
    /// Each message once, where it first came.
    unheeded_keys: Vec<(Position, Fault)>,
}

impl LogFile {
    pub(crate) fn new(spread: Spread, is_by_tenant: bool) -> Self {
        Self {
            spread,
            is_by_tenant,
            batch: Vec::new(),
            batch_bytes: 0,
            requests: 0,
            untokenized: 0,
            skipped: Count::NONE,
            left_out: Count::NONE,
            unheeded_keys: Vec::new(),
        }
    }

    pub(crate) fn push(
        &mut self,
        text: &[u8],
        start: Position,
        history: &mut History,
        listener: &mut dyn Listener,
    ) -> Outcome {
        self.batch.push((text.to_vec(), start));
        self.batch_bytes += text.len();
        // Batches start small, so that a fault shows soon.
        let is_full = self.batch.len() >= self.requests.clamp(2, BATCH_ROWS);
        if is_full || self.batch_bytes >= BATCH_BYTES {
            self.flush(history, listener)?;
        }
        Ok(())
    }

    fn prepare(&self, entry: Entry, start: Position, history: &History) -> Row {
        match entry {
            Entry::Other => Row::Other,
            Entry::Damaged(fault, (1, column)) => {
                Row::Unreadable(fault, (start.0, start.1 + column - 1), true)
            }
            Entry::Damaged(fault, (line, column)) => {
                Row::Unreadable(fault, (start.0 + line - 1, column), true)
            }
            Entry::Request(Err(fault), facts) => Row::Unreadable(fault, start, facts.time.is_ok()),
            Entry::Request(Ok(request), facts) => {
                let date = facts.time.as_ref().ok().and_then(|time| time.date());
                let tenant = facts.tenant.as_deref().filter(|_| self.is_by_tenant);
                match Arrival::new(
                    history.tokenizer(),
                    request,
                    date,
                    tenant.unwrap_or_default(),
                ) {
                    Ok(arrival) => Row::Request(Box::new(arrival), facts),
                    Err(fault) => Row::Untokenized(fault, facts.time.is_ok()),
                }
            }
        }
    }

    fn flush(&mut self, history: &mut History, listener: &mut dyn Listener) -> Outcome {
        let batch = std::mem::take(&mut self.batch);
        self.batch_bytes = 0;
        let prepared = self.spread.map(batch.len(), |at| {
            let (text, start) = &batch[at];
            let prepare = |entry| (*start, self.prepare(entry, *start, history));
            entry::read(text)
                .into_iter()
                .map(prepare)
                .collect::<Vec<_>>()
        });
        let mut arrivals = Vec::with_capacity(batch.len());
        for (start, row) in prepared.into_iter().flatten() {
            match row {
                Row::Other => self.skipped.add(start, ()),
                Row::Unreadable(fault, position, may_go) => {
                    self.leave_out(fault, position, may_go)?;
                }
                Row::Untokenized(fault, may_go) => {
                    self.untokenized += 1;
                    let is_hopeless = self.untokenized >= HOPELESS.max(9 * self.requests);
                    self.leave_out(fault, start, may_go && !is_hopeless)?;
                }
                Row::Request(mut arrival, facts) => {
                    let is_new = |it: &Fault| self.unheeded_keys.iter().all(|(_, old)| old != it);
                    let key = arrival.unheeded_key.take().filter(is_new);
                    self.unheeded_keys.extend(key.map(|it| (start, it)));
                    (listener.request(start.0, facts, arrival.tokens()))
                        .map_err(|it| (start, it))?;
                    self.requests += 1;
                    arrivals.push(*arrival);
                }
            }
        }
        let start = batch.first().map_or((1, 1), |(_, start)| *start);
        let prompts = history.add(arrivals, self.spread);
        listener.prompts(prompts.map_err(|fault| (start, fault.into()))?);
        Ok(())
    }

    fn leave_out(&mut self, fault: Fault, position: Position, may_go: bool) -> Outcome {
        if !may_go {
            return Err((position, fault.into()));
        }
        self.left_out.add(position, fault);
        Ok(())
    }

    /// Gives its warnings and its note. `file` is what they call it.
    pub(crate) fn finish(
        mut self,
        file: &str,
        history: &mut History,
        listener: &mut dyn Listener,
    ) -> Result<Vec<Diagnostic>, (Position, Refusal)> {
        self.flush(history, listener)?;
        let mut found = Vec::new();
        if let Some((position, fault)) = self.left_out.first {
            let mut refusal = Refusal::from(fault);
            if self.requests == 0 {
                return Err((position, refusal));
            }
            refusal.message = format!(
                "cpol leaves out {} of {}, the first because {}",
                grouped(self.left_out.rows),
                counted(self.left_out.rows + self.requests, "request"),
                refusal.message
            );
            found.push(refusal.at(file, position, Severity::Warning));
        }
        if self.requests == 0 {
            let help = "Give the JSON body of an OpenAI chat or completions call, which has \
                `messages` or `prompt`, or a log with one on each line.";
            let refusal = Refusal::new(Code::InvalidRequest, "the file holds no request");
            return Err(((1, 1), refusal.with_help(help)));
        }
        for (position, Fault { message, help, .. }) in self.unheeded_keys {
            let warning = Refusal::new(Code::IgnoredKey, message).with_help(help);
            found.push(warning.at(file, position, Severity::Warning));
        }
        if let Some((position, ())) = self.skipped.first {
            let message = format!(
                "skipped {} with no request",
                counted(self.skipped.rows, "line")
            );
            let help = "That is right for health checks. A request has `messages` or `prompt`, at \
                the top or under `body`, `request` or `request_body`.";
            let note = Refusal::new(Code::SkippedLines, message).with_help(help);
            found.push(note.at(file, position, Severity::Note));
        }
        Ok(found)
    }
}

/// The label on whatever rests on the estimate.
pub(crate) fn estimate_note(history: &History, file: &str) -> Option<Diagnostic> {
    history.tokenizer().is_estimate().then(|| {
        Refusal::new(
            Code::EstimatedTokens,
            "the tokens are estimated, as no tokenizer was given",
        )
        .with_help("Give the model's tokenizer for the tokens that vLLM would count.")
        .at(file, (1, 1), Severity::Note)
    })
}
