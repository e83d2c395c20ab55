//! One request of a trace, from its JSON. Formats that cannot be replayed are told what they lack.

use std::borrow::Cow;

use cpol_base::limits;
use cpol_server::hash::hash_pair;
use cpol_syntax::diagnostic::Code;
use cpol_syntax::door::CSV_COLUMNS;
use cpol_syntax::words::{grouped, quoted};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::Format;
use crate::measured::{Latency, Logged};
use crate::refusal::{Position, Refusal, Spot};
use crate::split::Outcome;
use crate::time::Time;
use crate::trace::{Builder, Row};

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
struct Written<'a> {
    #[serde(borrow)]
    timestamp: Option<&'a RawValue>,
    input_length: Option<&'a RawValue>,
    output_length: Option<&'a RawValue>,
    hash_ids: Option<&'a RawValue>,
    tenant_id: Option<&'a RawValue>,
    session_id: Option<&'a RawValue>,
    answer_ids: Option<&'a RawValue>,
    model_number: Option<&'a RawValue>,
    cached_tokens: Option<&'a RawValue>,
    ttft_us: Option<&'a RawValue>,
    for_adapter: bool,
    tokens_estimated: bool,
    output_assumed: bool,
    chat_id: Present,
    parent_chat_id: Present,
    conversations: Present,
    hash_id_scope: Present,
    delay: Present,
}

/// Whether a key is there, even with null.
#[derive(Clone, Copy, Default)]
struct Present(bool);

impl<'de> Deserialize<'de> for Present {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        serde::de::IgnoredAny::deserialize(deserializer).map(|_| Self(true))
    }
}

pub(crate) fn add(builder: &mut Builder, text: &[u8], spot: Spot) -> Outcome {
    let start = spot.position;
    // A lone CR is white space to JSON, so old Mac line ends read as a stream of values.
    for written in serde_json::Deserializer::from_slice(text).into_iter::<Written>() {
        let written = written.map_err(|error| (within(start, &error), unreadable(text, &error)))?;
        let row = written.read(builder, spot).map_err(|it| (start, it))?;
        builder.recording.rows.push(row);
    }
    Ok(())
}

/// The place in its file of an error in a row that starts here.
pub(crate) fn within((line, column): Position, error: &serde_json::Error) -> Position {
    let down = error.line().saturating_sub(1) as u32;
    let indent = if down == 0 { column - 1 } else { 0 };
    (
        line.saturating_add(down),
        indent.saturating_add(error.column() as u32),
    )
}

impl<'a> Written<'a> {
    fn read(&self, builder: &mut Builder, spot: Spot) -> Result<Row, Refusal> {
        if let Some(lack) = self.lack() {
            return Err(Refusal::invalid(lack));
        }
        let required = |name: &str, value: Option<&'a RawValue>| {
            value.ok_or_else(|| {
                Refusal::invalid(format!("this is not a request: it has no `{name}`"))
            })
        };
        let timestamp = required("timestamp", self.timestamp)?;
        let time = Time::parse(&text(timestamp)).ok_or_else(|| {
            let written = quoted(timestamp.get());
            Refusal::invalid(format!(
                "`timestamp` must be a number or an ISO 8601 time, but is {written}"
            ))
        })?;
        let count = |name, value| tokens(name, required(name, value)?);
        let input_tokens = count("input_length", self.input_length)?;
        let output_tokens = count("output_length", self.output_length)?;
        let input = ids("hash_ids", required("hash_ids", self.hash_ids)?)?;
        let answer = self
            .answer_ids
            .map(|it| ids("answer_ids", it))
            .transpose()?;
        let answer = answer.unwrap_or_default();
        let recording = &mut builder.recording;
        match recording.rows.last() {
            None if self.chat_id.0 && self.parent_chat_id.0 => recording.format = Format::Bailian,
            Some(last)
                if last.spot.file != spot.file
                    && matches!((time, &input[..]), (Time::Whole(0), [0, ..])) =>
            {
                let message = "this trace counts its times and its blocks from 0 again, so it is \
                    no part of the one before";
                let help = "Give all their logs to one `cpol trace`, or this one as a neighbour.";
                return Err(Refusal::new(Code::Conflict, message).with_help(help));
            }
            _ => {}
        }
        let name = |value: Option<&'a RawValue>| value.map(text).filter(|it| !it.is_empty());
        Ok(Row {
            time,
            input_tokens,
            output_tokens,
            answer_ids: answer.len() as u32,
            ids: builder.ids.push(&[input, answer].concat()),
            tenant: name(self.tenant_id).map(|it| builder.tenant(&it)),
            model: name(self.model_number).map(|it| builder.model(&it)),
            session: name(self.session_id).map(|it| builder.session(&it)),
            spot,
            logged: Logged {
                prompt_tokens: None,
                cached_tokens: name(self.cached_tokens).and_then(|it| it.parse().ok()),
                first_token: name(self.ttft_us).and_then(|it| Latency::read("ttft_us", &it, None)),
            },
            is_for_adapter: self.for_adapter,
            are_tokens_estimated: self.tokens_estimated,
            is_output_assumed: self.output_assumed,
        })
    }

    fn lack(&self) -> Option<&'static str> {
        if self.hash_id_scope.0 {
            Some("this is a kv-cache-tester trace, whose conversations have no common clock")
        } else if self.delay.0 && self.timestamp.is_none() {
            Some(
                "this is a session file: a `delay` counts from the turn before, so there is no \
                 common clock",
            )
        } else if self.conversations.0 && self.hash_ids.is_none() {
            Some("this is a ShareGPT data set, which has no times")
        } else if self.hash_ids.is_some_and(|ids| ids.get().starts_with('{')) {
            Some("this is a RAGPulse trace, whose ids stand for passages of unequal length")
        } else {
            None
        }
    }
}

fn first_value(content: &[u8]) -> Option<Written<'_>> {
    serde_json::Deserializer::from_slice(content)
        .into_iter()
        .next()?
        .ok()
}

pub(crate) fn has_ids(content: &[u8]) -> bool {
    first_value(content).is_some_and(|row| row.hash_ids.is_some())
}

/// Whether it is a row of a known format, sound or not, and so no stray line of a log. A key such
/// as `delay` is in logs too, so it counts only after `many` rows with no request.
pub(crate) fn is_recognised(content: &[u8], many: bool) -> bool {
    match first_value(content) {
        Some(row) => {
            row.hash_ids.is_some() || row.input_length.is_some() || (many && row.lack().is_some())
        }
        None => whose_csv(content).is_some(),
    }
}

fn whose_csv(content: &[u8]) -> Option<&'static str> {
    let start = String::from_utf8_lossy(&content[..content.len().min(200)]);
    let found = CSV_COLUMNS
        .iter()
        .find(|(column, _)| start.contains(column));
    found.map(|(_, whose)| *whose)
}

/// Its position is within the row, and not the file.
pub(crate) fn without_position(error: &serde_json::Error) -> String {
    let mut text = error.to_string();
    text.truncate(text.rfind(" at line ").unwrap_or(text.len()));
    text
}

/// Why text that is not JSON is no request.
fn unreadable(content: &[u8], error: &serde_json::Error) -> Refusal {
    Refusal::invalid(if let Some(whose) = whose_csv(content) {
        format!("this is {whose} CSV, which has lengths but no prefixes, so it cannot show reuse")
    } else {
        let reason = quoted(&without_position(error)).replace('`', "");
        format!("this is not a request: {reason}")
    })
}

/// A string's content, or any other value as it is written. Exports put numbers in quotes too.
fn text(value: &RawValue) -> Cow<'_, str> {
    let written = value.get();
    match written
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    {
        Some(inner) if inner.contains('\\') => {
            serde_json::from_str(written).map_or(inner.into(), Cow::Owned)
        }
        inner => inner.unwrap_or(written).into(),
    }
}

fn tokens(name: &str, value: &RawValue) -> Result<u32, Refusal> {
    match text(value).parse::<f64>() {
        Ok(count) if count.is_finite() && count > limits::PROMPT_TOKENS as f64 => {
            Err(Refusal::limit(format!(
                "`{name}` passes the limit of {} (2^21) tokens in a request",
                grouped(limits::PROMPT_TOKENS)
            )))
        }
        Ok(count) if count >= 0.0 && count.fract() == 0.0 => Ok(count as u32),
        _ => Err(Refusal::invalid(format!(
            "`{name}` must be a whole number, 0 or more, but is {}",
            quoted(value.get())
        ))),
    }
}

fn ids(name: &str, list: &RawValue) -> Result<Vec<u64>, Refusal> {
    let items = serde_json::from_str::<Vec<&RawValue>>(list.get()).ok();
    (items.and_then(|items| items.into_iter().map(id).collect())).ok_or_else(|| {
        Refusal::invalid(format!(
            "`{name}` must be a list of whole numbers or strings"
        ))
    })
}

/// A number of 64 bits is itself, in quotes or not. A longer one, or any other string, is hashed.
fn id(value: &RawValue) -> Option<u64> {
    let written = text(value);
    if let Some(id) = written
        .parse()
        .ok()
        .or_else(|| written.parse().ok().map(i64::cast_unsigned))
    {
        return Some(id);
    }
    let is_whole = written
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte == b'-');
    if is_whole || value.get().starts_with('"') {
        return Some(hash_of(&written));
    }
    // Past 2^53, a number with a point may already have lost digits.
    let number = written.parse::<f64>().ok()?;
    (number.fract() == 0.0 && number.abs() < 9e15).then(|| (number as i64).cast_unsigned())
}

pub(crate) fn hash_of(text: &str) -> u64 {
    let word = |bytes: &[u8]| (bytes.iter()).fold(0, |word, byte| word << 8 | u64::from(*byte));
    (text.as_bytes().chunks(8).map(word)).fold(text.len() as u64, hash_pair)
}
