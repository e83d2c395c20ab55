//! One request of a trace, from its JSON. Formats that cannot be replayed are told what they lack.

use std::borrow::Cow;

use cpol_base::limits;
use cpol_server::hash::hash_pair;
use cpol_syntax::door::CSV_COLUMNS;
use cpol_syntax::words::{grouped, quoted};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::refusal::Refusal;
use crate::time::Time;

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
pub(crate) struct Written<'a> {
    #[serde(borrow)]
    timestamp: Option<&'a RawValue>,
    input_length: Option<&'a RawValue>,
    output_length: Option<&'a RawValue>,
    hash_ids: Option<&'a RawValue>,
    tenant_id: Option<&'a RawValue>,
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

pub(crate) struct Parsed<'a> {
    pub time: Time,
    pub tokens: (u32, u32),
    pub ids: Vec<u64>,
    pub tenant: Option<Cow<'a, str>>,
    pub is_bailian: bool,
}

impl<'a> Written<'a> {
    pub(crate) fn parse(&self) -> Result<Parsed<'a>, Refusal> {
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
                "`timestamp` must be a number or an RFC 3339 time, but is {written}"
            ))
        })?;
        let count = |name, value| tokens(name, required(name, value)?);
        let tokens = (
            count("input_length", self.input_length)?,
            count("output_length", self.output_length)?,
        );
        let ids =
            serde_json::from_str::<Vec<&RawValue>>(required("hash_ids", self.hash_ids)?.get());
        let ids = ids.ok().and_then(|ids| ids.into_iter().map(id).collect());
        Ok(Parsed {
            time,
            tokens,
            ids: ids.ok_or_else(|| {
                Refusal::invalid("`hash_ids` must be a list of whole numbers or strings")
            })?,
            tenant: self.tenant_id.map(text).filter(|tenant| !tenant.is_empty()),
            is_bailian: self.chat_id.0 && self.parent_chat_id.0,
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
pub(crate) fn unreadable(content: &[u8], error: &serde_json::Error) -> Refusal {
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
        let word = |bytes: &[u8]| {
            bytes
                .iter()
                .fold(0, |word, byte| word << 8 | u64::from(*byte))
        };
        return Some(
            written
                .as_bytes()
                .chunks(8)
                .map(word)
                .fold(written.len() as u64, hash_pair),
        );
    }
    // Past 2^53, a number with a point may already have lost digits.
    let number = written.parse::<f64>().ok()?;
    (number.fract() == 0.0 && number.abs() < 9e15).then(|| (number as i64).cast_unsigned())
}
