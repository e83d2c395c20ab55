//! Reads a trace file, a piece at a time.

use cpol_base::limits;
use cpol_prompt::{Spread, Tokenizer};
use cpol_syntax::diagnostic::Severity;
use cpol_syntax::door::FileKind;

use crate::log::entry::holds_request;
use crate::log::recorder::Recorder;
use crate::refusal::{Position, Refusal};
use crate::row::{self, Written};
use crate::scan::{self, Scanner};
use crate::split::Outcome;
use crate::trace::Builder;
use crate::{Format, Trace};

/// A file with no request in this many lines is no log.
const MOST_LINES_BEFORE_A_LOG: u32 = 100_000;
const MANY_STRAYS: u32 = 100;

/// Builds a [`Trace`] from pieces of a file of any size, cut anywhere. The file is JSON Lines or
/// one JSON array, and may be gzipped. It is in Mooncake's or Qwen-Bailian's format, or is a log of
/// OpenAI requests.
pub struct TraceReader {
    scanner: Scanner,
    rows: Rows,
}

/// A [`TraceReader`] that reads a log's requests with `tokenizer`.
pub fn trace_reader(name: impl Into<String>, tokenizer: Tokenizer, spread: Spread) -> TraceReader {
    TraceReader {
        scanner: Scanner::default(),
        rows: Rows {
            builder: Builder::new(name.into()),
            recorder: Recorder::new(tokenizer, spread),
            kind: Kind::Unknown(None),
            strays: 0,
        },
    }
}

impl TraceReader {
    /// `name` is what diagnostics call the file. A log's tokens are estimated.
    pub fn new(name: impl Into<String>) -> Self {
        trace_reader(name, Tokenizer::estimate(), Spread::IN_TURN)
    }

    /// Refuses a file that is too large, before any of it is read.
    pub fn expect_bytes(&mut self, bytes: u64) {
        note(&mut self.rows.builder, scan::admit(bytes));
    }

    /// Returns `false` once the trace has an error, when there is no use in reading on.
    pub fn push(&mut self, bytes: &[u8]) -> bool {
        let Self { scanner, rows } = self;
        if rows.builder.recording.error.is_none() {
            let outcome = scanner.push(bytes, &mut |text, start| rows.add(text, start));
            note(&mut rows.builder, outcome);
        }
        rows.builder.recording.error.is_none()
    }

    /// A fault in the trace is reported by the replay that is given it.
    pub fn finish(self) -> Trace {
        let Self {
            mut scanner,
            mut rows,
        } = self;
        if rows.builder.recording.error.is_none() {
            let scanned = scanner.finish(&mut |text, start| rows.add(text, start));
            let outcome = scanned.and_then(|()| match rows.kind {
                Kind::Trace => Ok(()),
                Kind::Log => rows.recorder.finish(&mut rows.builder),
                Kind::Unknown(first) => {
                    Err(first.unwrap_or(((1, 1), Refusal::invalid("the trace is empty"))))
                }
            });
            note(&mut rows.builder, outcome);
        }
        let mut recording = rows.builder.recording;
        // Requests with no time are told just that.
        let wanted = [FileKind::Trace, FileKind::Log, FileKind::Requests];
        if let Some(error) = &mut recording.error
            && let Some((start, refusal)) = scanner.stranger(&wanted)
        {
            *error = refusal.at(&recording.name, start, Severity::Error);
        }
        recording.rows.shrink_to_fit();
        recording.ids.shrink_to_fit();
        Trace::of(recording)
    }
}

fn note(Builder { recording, .. }: &mut Builder, outcome: Outcome) {
    if let (Err((position, mut refusal)), None) = (outcome, &recording.error) {
        refusal.message = format!("line {} of the trace: {}", position.0, refusal.message);
        recording.error = Some(refusal.at(&recording.name, position, Severity::Error));
    }
}

enum Kind {
    /// A log may start with lines that hold no request. The first one's fault waits here, in case
    /// the file is no log.
    Unknown(Option<(Position, Refusal)>),
    Trace,
    Log,
}

struct Rows {
    builder: Builder,
    recorder: Recorder,
    kind: Kind,
    /// The rows before its kind was known.
    strays: u32,
}

impl Rows {
    fn add(&mut self, text: &[u8], start: Position) -> Outcome {
        match &mut self.kind {
            Kind::Trace => return add_to_trace(&mut self.builder, text, start),
            Kind::Log => {}
            Kind::Unknown(_) if text.trim_ascii().is_empty() => return Ok(()),
            Kind::Unknown(_) if !row::has_ids(text) && holds_request(text) => self.kind = Kind::Log,
            Kind::Unknown(first) => match add_to_trace(&mut self.builder, text, start) {
                Err(fault)
                    if !row::is_recognised(text, self.strays > MANY_STRAYS)
                        && start.0 < MOST_LINES_BEFORE_A_LOG =>
                {
                    self.strays += 1;
                    first.get_or_insert(fault);
                }
                outcome => {
                    let outcome = first.take().map_or(outcome, Err);
                    self.kind = Kind::Trace;
                    return outcome;
                }
            },
        }
        self.recorder.push(text, start, &mut self.builder)
    }
}

fn add_to_trace(builder: &mut Builder, text: &[u8], start: Position) -> Outcome {
    // A lone CR is white space to JSON, so old Mac line ends read as a stream of values.
    for written in serde_json::Deserializer::from_slice(text).into_iter::<Written>() {
        let written = written.map_err(|error| {
            let (down, column) = (error.line().saturating_sub(1) as u32, error.column() as u32);
            let indent = if down == 0 { start.1 - 1 } else { 0 };
            (
                (start.0 + down, indent + column),
                row::unreadable(text, &error),
            )
        })?;
        let parsed = written.parse().map_err(|refusal| (start, refusal))?;
        let recording = &mut builder.recording;
        // Only very short strings take more room as ids than as text.
        if (recording.ids.len() + 10 * parsed.ids.len()) as u64 > limits::TRACE_BYTES {
            return Err((
                start,
                Refusal::limit("the trace's ids pass the limit of 1 GiB"),
            ));
        }
        if parsed.is_bailian && recording.rows.is_empty() {
            recording.format = Format::Bailian;
        }
        builder.push(
            parsed.time,
            parsed.tokens,
            &parsed.ids,
            parsed.tenant.as_deref(),
            start.0,
        );
    }
    Ok(())
}
