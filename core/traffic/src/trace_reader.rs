//! Reads JSON Lines in Mooncake's format, a piece at a time.

use cpol_base::clock::Instant;
use cpol_base::limits;
use cpol_syntax::diagnostic::{Code, Finding};
use cpol_syntax::source::{Place, Span};
use cpol_syntax::words::{grouped, quoted};
use serde::Deserialize;
use serde_json::Value;

use crate::decode::{Decoder, Fault};
use crate::{Requests, Trace};

const FORMAT: &str = concat!(
    "Each line is one request: ",
    r#"{"timestamp": 0, "input_length": 600, "output_length": 50, "hash_ids": [0, 1]}"#
);

#[derive(Deserialize)]
struct Line {
    timestamp: Value,
    input_length: Value,
    output_length: Value,
    hash_ids: Vec<Value>,
}

/// Exports write numbers in quotes too.
fn number(name: &str, value: &Value) -> Result<f64, (Code, String)> {
    let number = value
        .as_f64()
        .or_else(|| value.as_str()?.parse().ok())
        .filter(|number| number.is_finite());
    number.ok_or_else(|| {
        (
            Code::InvalidTrace,
            format!(
                "`{name}` must be a number, but is {}",
                quoted(&value.to_string())
            ),
        )
    })
}

fn id(value: &Value) -> Option<u64> {
    // Past 2^53, a number with a point may already have lost digits.
    let exact_float = || {
        value
            .as_f64()
            .filter(|id| id.fract() == 0.0 && id.abs() < 9e15)
            .map(|id| id as i128)
    };
    let id = value
        .as_number()
        .and_then(serde_json::Number::as_i128)
        .or_else(exact_float)
        .or_else(|| value.as_str()?.parse().ok())?;
    (i128::from(i64::MIN)..=i128::from(u64::MAX))
        .contains(&id)
        .then_some(id as u64)
}

/// Builds a [`Trace`] from pieces of a file of any size, cut anywhere. The file may be gzipped.
pub struct TraceReader {
    decoder: Decoder,
    lines: Lines,
}

impl TraceReader {
    /// `name` is what diagnostics call the file.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            decoder: Decoder::default(),
            lines: Lines {
                name: name.into(),
                ..Lines::default()
            },
        }
    }

    /// Refuses a file that is too large, before any of it is read.
    pub fn expect_bytes(&mut self, bytes: u64) {
        if bytes > limits::TRACE_BYTES {
            self.lines.refuse(&Fault::TooLarge);
        }
    }

    /// Returns `false` once the trace has an error, when there is no use in reading on.
    pub fn push(&mut self, bytes: &[u8]) -> bool {
        if self.lines.trace.errors.is_empty()
            && let Err(fault) = self.decoder.push(bytes, &mut |text| self.lines.push(text))
        {
            self.lines.refuse(&fault);
        }
        self.lines.trace.errors.is_empty()
    }

    /// A fault in the trace is reported by the replay that is given it.
    pub fn finish(mut self) -> Trace {
        if let Err(fault) = self.decoder.finish(&mut |text| self.lines.push(text)) {
            self.lines.refuse(&fault);
        }
        self.lines.finish()
    }
}

#[derive(Default)]
struct Lines {
    name: String,
    trace: Requests,
    line: Vec<u8>,
    done: u32,
    earliest_and_latest: Option<(f64, f64)>,
}

impl Lines {
    fn refuse(&mut self, fault: &Fault) {
        match fault {
            Fault::TooLarge => self.fail(
                Code::Limit,
                1,
                "the trace, unpacked, is larger than the limit of 1 GiB",
                "Replay a shorter stretch of it.",
            ),
            Fault::DamagedGzip => self.fail(
                Code::InvalidTrace,
                1,
                "the gzip data is damaged or cut short",
                "Copy or download the file again; `gzip -t` tests it.",
            ),
        }
    }

    fn push(&mut self, bytes: &[u8]) -> bool {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            if self.line.len() + piece.trim_ascii_end().len() > limits::TRACE_LINE_BYTES {
                self.fail(
                    Code::Limit,
                    1,
                    "this line is longer than the limit of 16 MiB",
                    FORMAT,
                );
            }
            if !self.trace.errors.is_empty() {
                return false;
            }
            self.line.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
        self.trace.errors.is_empty()
    }

    fn end_line(&mut self) {
        let mut line = std::mem::take(&mut self.line);
        let content = line
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&line)
            .trim_ascii_end();
        // A lone CR is white space to JSON, so old Mac line ends read as a stream of values.
        let mut values = serde_json::Deserializer::from_slice(content).into_iter::<Line>();
        if content.trim_ascii_start().starts_with(b"[") {
            self.fail(
                Code::InvalidTrace,
                1,
                "this is a JSON array, not JSON Lines",
                "Convert it with `jq -c '.[]'`.",
            );
        }
        while let Some(value) = values.next().filter(|_| self.trace.errors.is_empty()) {
            match value.map(|line| self.add(&line)) {
                Ok(Ok(())) => {}
                Ok(Err((code, message))) => self.fail(code, 1, &message, FORMAT),
                Err(error) => {
                    let text = error.to_string();
                    let reason = quoted(
                        text.rsplit_once(" at line ")
                            .map_or(&*text, |(reason, _)| reason),
                    )
                    .replace('`', "");
                    self.fail(
                        Code::InvalidTrace,
                        error.column() as u32,
                        &format!("this is not a request: {reason}"),
                        FORMAT,
                    );
                }
            }
        }
        line.clear();
        self.line = line;
        self.done += 1;
    }

    fn add(&mut self, line: &Line) -> Result<(), (Code, String)> {
        let timestamp = number("timestamp", &line.timestamp)?;
        let tokens = |name: &str, value: &Value| match number(name, value)? {
            value if value < 0.0 || value.fract() != 0.0 => Err((
                Code::InvalidTrace,
                format!("`{name}` must be a whole number, 0 or more"),
            )),
            value if value > limits::PROMPT_TOKENS as f64 => Err((
                Code::Limit,
                format!(
                    "`{name}` passes the limit of {} (2^21) tokens in a request",
                    grouped(limits::PROMPT_TOKENS)
                ),
            )),
            value => Ok(value as u32),
        };
        let (input, output) = (
            tokens("input_length", &line.input_length)?,
            tokens("output_length", &line.output_length)?,
        );
        let ids: Option<Vec<u64>> = line.hash_ids.iter().map(id).collect();
        let ids = ids.ok_or((
            Code::InvalidTrace,
            "`hash_ids` must be whole numbers that fit in 64 bits".to_owned(),
        ))?;
        let (earliest, latest) = self.earliest_and_latest.unwrap_or((timestamp, timestamp));
        let (earliest, latest) = *self
            .earliest_and_latest
            .insert((earliest.min(timestamp), latest.max(timestamp)));
        if (latest - earliest) * 1e6 >= (Instant::END_OF_TIME - Instant::DEFAULT_START).0 as f64
            || timestamp.abs() > 9e15
        {
            let message = format!(
                "this `timestamp` takes the clock past its limit, the year {}; timestamps are \
                 in milliseconds",
                limits::LAST_YEAR
            );
            return Err((Code::Limit, message));
        }
        // An id stands for at least one token.
        self.trace.push(
            (timestamp * 1e3).round() as i64,
            input,
            output,
            &ids[..ids.len().min(input as usize)],
        );
        Ok(())
    }

    fn fail(&mut self, code: Code, column: u32, message: &str, help: &str) {
        if self.trace.errors.is_empty() {
            let place = Place {
                file: &self.name,
                line: self.done + 1,
                column: column.max(1),
            };
            let message = format!("line {} of the trace: {message}", place.line);
            self.trace
                .errors
                .push(Finding::new(code, Span::default(), message, help).error_at(place));
        }
    }

    fn finish(mut self) -> Trace {
        self.end_line();
        if self.trace.rows.is_empty() {
            self.done = 0;
            self.fail(Code::InvalidTrace, 1, "the trace is empty", FORMAT);
        }
        self.trace.settle()
    }
}
