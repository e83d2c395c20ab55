//! Reads a trace file, a piece at a time.

use cpol_base::limits;
use cpol_syntax::diagnostic::Code;
use hashbrown::HashMap;

use crate::decode::{Decoder, Fault};
use crate::row::{self, FORMAT, Refusal, Written};
use crate::split::{Outcome, Position, Splitter};
use crate::trace::Recording;
use crate::{Format, Trace};

/// Builds a [`Trace`] from pieces of a file of any size, cut anywhere. The file is JSON Lines or
/// one JSON array, in Mooncake's or Qwen-Bailian's format, and may be gzipped.
pub struct TraceReader {
    decoder: Decoder,
    splitter: Splitter,
    rows: Rows,
}

impl TraceReader {
    /// `name` is what diagnostics call the file.
    pub fn new(name: impl Into<String>) -> Self {
        let recording = Recording {
            name: name.into(),
            ..Recording::default()
        };
        Self {
            decoder: Decoder::default(),
            splitter: Splitter::default(),
            rows: Rows {
                recording,
                tenants: HashMap::new(),
            },
        }
    }

    /// Refuses a file that is too large, before any of it is read.
    pub fn expect_bytes(&mut self, bytes: u64) {
        if bytes > limits::TRACE_BYTES {
            self.rows.refuse(&Fault::TooLarge, (1, 1));
        }
    }

    /// Returns `false` once the trace has an error, when there is no use in reading on.
    pub fn push(&mut self, bytes: &[u8]) -> bool {
        let Self {
            decoder,
            splitter,
            rows,
        } = self;
        if rows.is_sound()
            && let Err(fault) = decoder.push(bytes, &mut |text| rows.read(splitter, text))
        {
            rows.refuse(&fault, splitter.position());
        }
        rows.is_sound()
    }

    /// A fault in the trace is reported by the replay that is given it.
    pub fn finish(self) -> Trace {
        let Self {
            decoder,
            mut splitter,
            mut rows,
        } = self;
        if let Err(fault) = decoder.finish(&mut |text| rows.read(&mut splitter, text)) {
            rows.refuse(&fault, splitter.position());
        }
        let outcome = splitter.finish(&mut |text, start| rows.add(text, start));
        rows.note(outcome);
        if rows.recording.rows.is_empty() {
            rows.fail((1, 1), Code::InvalidTrace, "the trace is empty", FORMAT);
        }
        rows.recording.rows.shrink_to_fit();
        rows.recording.ids.shrink_to_fit();
        Trace::of(rows.recording, None)
    }
}

struct Rows {
    recording: Recording,
    tenants: HashMap<String, u32>,
}

impl Rows {
    fn is_sound(&self) -> bool {
        self.recording.error.is_none()
    }

    fn read(&mut self, splitter: &mut Splitter, text: &[u8]) -> bool {
        let outcome = splitter.push(text, &mut |text, start| self.add(text, start));
        self.note(outcome);
        self.is_sound()
    }

    fn add(&mut self, text: &[u8], start: Position) -> Outcome {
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
            let recording = &mut self.recording;
            // Only very short strings take more room as ids than as text.
            if (recording.ids.len() + 10 * parsed.ids.len()) as u64 > limits::TRACE_BYTES {
                let message = "the trace's ids pass the limit of 1 GiB".to_owned();
                return Err((
                    start,
                    Refusal {
                        code: Code::Limit,
                        message,
                    },
                ));
            }
            if parsed.is_bailian && recording.rows.is_empty() {
                recording.format = Format::Bailian;
            }
            let tenant = parsed.tenant.map(|name| {
                *self.tenants.entry_ref(&*name).or_insert_with(|| {
                    recording.tenants.push(name.to_string());
                    recording.tenants.len() as u32 - 1
                })
            });
            let row = recording.push(parsed.time, parsed.tokens, &parsed.ids);
            (row.tenant, row.line) = (tenant, start.0);
        }
        Ok(())
    }

    fn note(&mut self, outcome: Outcome) {
        if let Err((position, Refusal { code, message })) = outcome {
            self.fail(position, code, &message, FORMAT);
        }
    }

    fn refuse(&mut self, fault: &Fault, position: Position) {
        let (code, message, help) = match fault {
            Fault::TooLarge => (
                Code::Limit,
                "the trace, unpacked, is larger than the limit of 1 GiB",
                "Replay a shorter stretch of it.",
            ),
            Fault::DamagedGzip => (
                Code::InvalidTrace,
                "the gzip data is damaged or cut short",
                "Copy or download the file again; `gzip -t` tests it.",
            ),
        };
        self.fail(position, code, message, help);
    }

    fn fail(&mut self, position: Position, code: Code, message: &str, help: &str) {
        if self.is_sound() {
            let message = format!("line {} of the trace: {message}", position.0);
            self.recording.error = Some(self.recording.error_at(position, code, &message, help));
        }
    }
}
