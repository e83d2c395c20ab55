//! Reads JSON Lines in Mooncake's format, a piece at a time.

use cpol_base::clock::Instant;
use cpol_base::limits;
use cpol_syntax::diagnostic::{Code, Finding};
use cpol_syntax::source::{Place, Span};
use cpol_syntax::words::{grouped, quoted};
use serde::Deserialize;
use serde_json::Value;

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

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    /// Fewer than two bytes have come.
    Unknown,
    Utf8,
    /// The position of a unit's low byte.
    Utf16(usize),
}

/// Builds a [`Trace`] from pieces of a file of any size, cut anywhere.
pub struct TraceReader {
    name: String,
    trace: Requests,
    encoding: Encoding,
    undecoded: Vec<u8>,
    line: Vec<u8>,
    lines_done: u32,
    bytes: u64,
    earliest_and_latest: Option<(f64, f64)>,
}

impl TraceReader {
    /// `name` is what diagnostics call the file.
    pub fn new(name: impl Into<String>) -> Self {
        let (name, trace) = (name.into(), Requests::default());
        Self {
            name,
            trace,
            encoding: Encoding::Unknown,
            undecoded: Vec::new(),
            line: Vec::new(),
            lines_done: 0,
            bytes: 0,
            earliest_and_latest: None,
        }
    }

    /// Refuses a file that is too large, before any of it is read.
    pub fn expect_bytes(&mut self, bytes: u64) {
        if bytes > limits::TRACE_BYTES {
            self.fail(
                Code::Limit,
                1,
                "the trace is larger than the limit of 1 GiB",
                "Replay a shorter stretch of it.",
            );
        }
    }

    /// Returns `false` once the trace has an error, when there is no use in reading on.
    pub fn push(&mut self, bytes: &[u8]) -> bool {
        self.bytes += bytes.len() as u64;
        self.expect_bytes(self.bytes);
        if self.encoding == Encoding::Utf8 {
            self.push_utf8(bytes);
        } else {
            self.undecoded.extend_from_slice(bytes);
            self.decode();
        }
        self.trace.errors.is_empty()
    }

    fn decode(&mut self) {
        let bytes = std::mem::take(&mut self.undecoded);
        let (encoding, rest) = match (self.encoding, &bytes[..]) {
            (Encoding::Unknown, [] | [_]) => return self.undecoded = bytes,
            (Encoding::Unknown, [0xff, 0xfe, rest @ ..]) => (Encoding::Utf16(0), rest),
            (Encoding::Unknown, [0xfe, 0xff, rest @ ..]) => (Encoding::Utf16(1), rest),
            (Encoding::Unknown, rest) => (Encoding::Utf8, rest),
            known => known,
        };
        self.encoding = encoding;
        let Encoding::Utf16(low) = encoding else {
            return self.push_utf8(rest);
        };
        // Whatever is not ASCII can only be in a field that is not read.
        let (units, odd_byte) = rest.as_chunks::<2>();
        let ascii: Vec<u8> = units
            .iter()
            .map(|unit| {
                if unit[1 - low] == 0 && unit[low].is_ascii() {
                    unit[low]
                } else {
                    b'?'
                }
            })
            .collect();
        self.undecoded = odd_byte.to_vec();
        self.push_utf8(&ascii);
    }

    fn push_utf8(&mut self, bytes: &[u8]) {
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
                return;
            }
            self.line.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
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
        self.lines_done += 1;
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
                line: self.lines_done + 1,
                column: column.max(1),
            };
            let message = format!("line {} of the trace: {message}", place.line);
            self.trace
                .errors
                .push(Finding::new(code, Span::default(), message, help).error_at(place));
        }
    }

    /// A fault in the trace is reported by the replay that is given it.
    pub fn finish(mut self) -> Trace {
        if self.encoding == Encoding::Unknown {
            self.line = std::mem::take(&mut self.undecoded);
        }
        self.end_line();
        if self.trace.rows.is_empty() {
            self.lines_done = 0;
            self.fail(Code::InvalidTrace, 1, "the trace is empty", FORMAT);
        }
        self.trace.settle()
    }
}
