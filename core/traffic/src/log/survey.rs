//! The keys that a log's rows have, and which of them look like what cpol needs.

use std::collections::BTreeMap;

use cpol_base::log::LogField;
use cpol_prompt::{Fault, Json};
use cpol_syntax::words::{printable, quoted};

use super::body::{is_body, is_conversation};
use super::layout::{PLAIN, unpack};
use crate::time::is_like_a_date;

const MOST_KEYS: usize = 200;
const MOST_SHOWN: usize = 24;
const DEEPEST: usize = 6;

/// It holds no value of any row.
#[derive(Clone, Debug, Default)]
pub(crate) struct Survey {
    /// The path of each value, and of each object that is a request.
    pub keys: Vec<String>,
    pub suggested: BTreeMap<LogField, String>,
}

fn likely_field(path: &str, value: &Json) -> Option<LogField> {
    let name = path.to_ascii_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let is_count = has(&["tok", "usage"]) && !has(&["cache", "detail", "max", "first"]);
    let is_of_answer = has(&["response", "output", "answer", "choices"]);
    let is_tool = |it: &Json| it.given("function").or(it.given("name")).is_some();
    Some(match value {
        _ if (is_body(value) || is_conversation(value)) && !is_of_answer => LogField::Request,
        Json::List(items) if has(&["tool"]) && items.first().is_some_and(is_tool) => {
            LogField::Tools
        }
        Json::Text(_) | Json::Int(_) | Json::Float(_)
            if has(&[
                "ttft",
                "first_token",
                "firsttoken",
                "completionstart",
                "completion_start",
            ]) =>
        {
            LogField::FirstToken
        }
        Json::Int(_) if has(&["cached", "cache_read"]) => LogField::CachedTokens,
        Json::Text(text) if is_like_a_date(text) => LogField::Time,
        Json::Int(_) | Json::Float(_) if is_like_a_date(&value.compact()) => LogField::Time,
        Json::Int(_) if is_count && has(&["completion", "out", "generat"]) => {
            LogField::OutputTokens
        }
        Json::Int(_) if is_count && has(&["prompt", "in"]) => LogField::PromptTokens,
        Json::Int(_) | Json::Text(_) if has(&["status"]) => LogField::Status,
        Json::Text(_) if name.ends_with("model") && !is_of_answer => LogField::Model,
        _ => return None,
    })
}

impl Survey {
    pub(super) fn of(row: &mut Json) -> Self {
        let mut survey = Self::default();
        survey.enter(row, "", 0);
        survey
    }

    fn enter(&mut self, value: &mut Json, outer: &str, depth: usize) {
        let Json::Object(entries) = value else {
            return;
        };
        for (key, value) in entries {
            if self.keys.len() == MOST_KEYS {
                return;
            }
            let (path, value) = (format!("{outer}{key}"), unpack(value));
            let field = likely_field(&path, value);
            // Of several times, the start is the arrival.
            let is_start = ["start", "arriv", "receiv"]
                .iter()
                .any(|it| path.to_lowercase().contains(it));
            match field {
                Some(LogField::Time) if is_start => {
                    self.suggested.insert(LogField::Time, path.clone());
                }
                Some(field) => _ = self.suggested.entry(field).or_insert_with(|| path.clone()),
                None => {}
            }
            if field.is_none()
                && depth < DEEPEST
                && value.as_object().is_some_and(|it| !it.is_empty())
            {
                self.enter(value, &(path + "."), depth + 1);
            } else {
                self.keys.push(path);
            }
        }
    }

    pub(crate) fn suggests(&self, field: LogField) -> bool {
        self.suggested.contains_key(&field)
    }

    /// A row with a request says more than the lines around it.
    pub(super) fn add(&mut self, mut other: Self) {
        if other.suggests(LogField::Request) && !self.suggests(LogField::Request) {
            *self = std::mem::take(&mut other);
        }
        for (field, path) in other.suggested {
            self.suggested.entry(field).or_insert(path);
        }
        for key in other.keys {
            if self.keys.len() < MOST_KEYS && !self.keys.contains(&key) {
                self.keys.push(key);
            }
        }
    }

    /// The sentences that lead to a layout.
    pub(crate) fn advice(&self) -> String {
        let shown: Vec<_> = self
            .keys
            .iter()
            .take(MOST_SHOWN)
            .map(|it| quoted(it))
            .collect();
        let more = if self.keys.len() > MOST_SHOWN {
            " and more"
        } else {
            ""
        };
        let flag = |(field, path): (&LogField, &String)| {
            let path: String = path.chars().map(printable).collect();
            format!(
                "--log-field {field}={}",
                shlex::try_quote(&path).unwrap_or_default()
            )
        };
        let flags: Vec<String> = self.suggested.iter().map(flag).collect();
        let advice = match &flags[..] {
            [] => "Say where a field is, as in `--log-field time=a.b`".to_owned(),
            flags => format!("Try `{}`", flags.join(" ")),
        };
        format!(
            "The rows have {}{more}. {advice}, or the same under `trace.fields` in a Replay.",
            shown.join(", ")
        )
    }

    /// What rows lack in which no layout finds a request. `None` if they are not JSON objects.
    pub(super) fn lack(&self) -> Option<Fault> {
        let has = |names: &[&str]| {
            let mut keys = self.keys.iter().flat_map(|path| path.split('.'));
            keys.any(|key| names.contains(&key))
        };
        let has_counts = self.suggests(LogField::PromptTokens);
        let message = match self.keys[..] {
            [] => return None,
            _ if self.suggests(LogField::Request) => "no built-in layout fits this log",
            _ if has(&["resourceSpans", "spanId", "span_id", "spanID"]) => {
                "these are spans, which lack the requests' bodies: no prefix can be known from them"
            }
            _ if has_counts => {
                "this log has counts of tokens but no request bodies, so no prefix can be known"
            }
            _ => {
                "the file holds no request: no row has a body with `messages`, `input` or `prompt`"
            }
        };
        let setting = if self.suggests(LogField::Request) {
            ""
        } else {
            PLAIN.setting
        };
        Some(Fault::new(
            message,
            format!("{setting} {}", self.advice()).trim(),
        ))
    }
}
