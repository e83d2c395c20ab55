//! From one line of a log to its tokenized requests. Lines are prepared side by side.

use cpol_base::log::LogField;
use cpol_prompt::history::{Arrival, Circumstances};
use cpol_prompt::request::PREVIOUS_RESPONSE;
use cpol_prompt::{Fault, Json, Request, Tokenizer};
use cpol_syntax::words::quoted;

use super::answers::Turns;
use super::entry::{Entry, Row, count_in, looks_like_request};
use super::layout::{PLAIN, unpack};
use super::survey::Survey;
use crate::LogOptions;
use crate::left_out::{Lack, Reason};
use crate::measured::{Latency, Logged};
use crate::refusal::Spot;
use crate::row::{within, without_position};
use crate::time::Time;

pub(crate) const ASSUMED_OUTPUT_TOKENS: u32 = 256;

pub(super) struct Prepared {
    pub spot: Spot,
    pub fate: Fate,
    pub layout: &'static str,
    pub model: Option<String>,
    pub survey: Option<Survey>,
    pub found_fields: Vec<LogField>,
}

pub(super) enum Fate {
    /// Such as a health check.
    NoRequest,
    OtherModel,
    LeftOut(Lack),
    /// The tokenizer or its template has failed on it.
    Untokenized(Fault),
    Kept(Box<Kept>),
}

pub(super) struct Kept {
    pub arrival: Arrival,
    pub time: Time,
    pub has_named_time: bool,
    pub logged: Logged,
    /// Or else what is assumed.
    pub output_tokens: Result<u32, u32>,
    pub session: Option<String>,
    pub tenant: Option<String>,
    /// For a replay.
    pub turns: Option<Turns>,
}

pub(super) struct Preparer<'a> {
    pub tokenizer: &'a Tokenizer,
    pub options: &'a LogOptions,
    pub is_replayed: bool,
    /// Whether the keys beside a request are wanted too.
    pub is_surveying: bool,
}

impl Prepared {
    fn bare(spot: Spot, fate: Fate) -> Self {
        Self {
            spot,
            fate,
            layout: PLAIN.name,
            model: None,
            survey: None,
            found_fields: Vec::new(),
        }
    }
}

impl Preparer<'_> {
    /// A lone CR is white space to JSON, so with old Mac line ends one line is many values.
    pub(super) fn line(&self, text: &[u8], spot: Spot) -> Vec<Prepared> {
        let mut values = serde_json::Deserializer::from_slice(text).into_iter::<Json>();
        let (mut all, mut done) = (Vec::new(), 0);
        while let Some(value) = values.next() {
            match value {
                Ok(value) => all.extend(rows(value).into_iter().map(|it| self.row(it, spot))),
                Err(error) if looks_like_request(&String::from_utf8_lossy(&text[done..])) => {
                    let fault = Fault::new(
                        format!("the request is not JSON: {}", without_position(&error)),
                        "Give each request as whole JSON. If lines are cut short, raise the limit \
                         on their length.",
                    );
                    let position = within(spot.position, &error);
                    let fate = Fate::LeftOut((Reason::Unreadable, fault));
                    all.push(Prepared::bare(Spot { position, ..spot }, fate));
                }
                Err(_) if all.is_empty() => all.push(Prepared::bare(spot, Fate::NoRequest)),
                Err(_) => {}
            }
            done = values.byte_offset();
        }
        all
    }

    fn row(&self, mut json: Json, spot: Spot) -> Prepared {
        let mut row = Row::new(&mut json, &self.options.fields);
        if row.is_another_route() {
            return Prepared::bare(spot, Fate::NoRequest);
        }
        let Some(entry) = row.entry() else {
            let survey = Survey::of(row.json);
            let fault = Fault::new("no built-in layout fits its row", "");
            let fate = if survey.suggests(LogField::Request) {
                Fate::LeftOut((Reason::UnknownLayout, fault))
            } else {
                Fate::NoRequest
            };
            return Prepared {
                survey: Some(survey),
                ..Prepared::bare(spot, fate)
            };
        };
        let served = &self.options.served;
        let is_other = entry.model.as_ref().is_some_and(|name| {
            !(served.models.is_empty()
                || served.models.contains(name)
                || served.adapters.contains(name))
        });
        Prepared {
            spot,
            layout: entry.layout.name,
            model: entry.model.clone(),
            survey: self.is_surveying.then(|| Survey::of(row.json)),
            found_fields: row.found,
            fate: if is_other {
                Fate::OtherModel
            } else {
                self.request(entry).unwrap_or_else(Fate::LeftOut)
            },
        }
    }

    fn request(&self, entry: Entry) -> Result<Fate, Lack> {
        let (mut body, mut text) = entry.body?;
        // Several names of one model share their blocks.
        let served = &self.options.served;
        if let Some(first) = served
            .models
            .first()
            .filter(|it| Some(*it) != entry.model.as_ref())
            && entry
                .model
                .as_ref()
                .is_none_or(|it| served.models.contains(it))
        {
            body.put("model", first.as_str().into());
            text = body.compact();
        }
        let choices = count_in(&body, &["n"]).unwrap_or(1);
        let most = count_in(
            &body,
            &["max_completion_tokens", "max_output_tokens", "max_tokens"],
        );
        let request = Request::new(body).map_err(|fault| match &*fault.path {
            PREVIOUS_RESPONSE => (Reason::PreviousResponse, fault),
            _ => (Reason::Unreadable, fault),
        })?;
        let time = entry.time.as_ref().and_then(|(_, text)| Time::parse(text));
        if time.is_none() && self.is_replayed {
            let message = entry.time.map_or("it has no time".to_owned(), |(path, _)| {
                format!("{} must be a number or an ISO 8601 time", quoted(&path))
            });
            let help = "A replay needs each request's time of arrival; `cpol prompts` by itself \
                needs none.";
            return Err((Reason::NoTime, Fault::new(message, help)));
        }
        let circumstances = Circumstances {
            time: time.and_then(Time::date),
            tenant: entry.tenant.clone().filter(|_| self.is_replayed),
            owner: entry.owner,
            tokens: entry.prompt_tokens,
        };
        let arrival = match Arrival::new(self.tokenizer, (request, text), circumstances) {
            Ok(arrival) => arrival,
            Err(failure) => return Ok(Fate::Untokenized(self.discreet(failure.0, &failure.1))),
        };
        let assumed = most.map_or(ASSUMED_OUTPUT_TOKENS, |it| it.min(ASSUMED_OUTPUT_TOKENS));
        Ok(Fate::Kept(Box::new(Kept {
            turns: (self.is_replayed)
                .then(|| Turns::of(&arrival.request, arrival.request.chat(), self.tokenizer)),
            arrival,
            time: time.unwrap_or_default(),
            has_named_time: entry.time.is_some_and(|(path, _)| path != "time"),
            logged: Logged {
                prompt_tokens: entry.prompt_tokens,
                cached_tokens: entry.cached_tokens,
                first_token: (entry.first_token)
                    .and_then(|(path, text)| Latency::read(&path, &text, time)),
            },
            output_tokens: entry
                .output_tokens
                .map(|it| it.div_ceil(choices))
                .ok_or(assumed),
            session: entry.session,
            tenant: entry.tenant,
        })))
    }

    /// A template's refusal may repeat the prompt.
    fn discreet(&self, fault: Fault, request: &Request) -> Fault {
        if !self.is_replayed || self.options.has_excerpts || !quotes(&fault.message, request.body())
        {
            return fault;
        }
        let help = "Those are shown with `--excerpts`, and by `cpol prompts`.";
        Fault::new("the chat template refuses it, in words that quote it", help)
    }
}

/// An API's answer or a batch holds many rows, and an export may hold a row as a string.
fn rows(mut value: Json) -> Vec<Json> {
    let is_batch = |it: &&mut Json| {
        it.as_list()
            .is_some_and(|all| all.iter().all(|it| it.given("role").is_none()))
    };
    let batch = unpack(&mut value)
        .get_mut("data")
        .filter(is_batch)
        .map(std::mem::take);
    match (batch, value) {
        (Some(Json::List(rows)), _) | (_, Json::List(rows)) if !rows.is_empty() => rows,
        (_, row) => vec![row],
    }
}

/// Whether `words` repeat the start of any of the value's texts.
fn quotes(words: &str, value: &Json) -> bool {
    const TELLING: usize = 8;
    match value {
        Json::Text(text) => {
            let text = text.trim();
            text.len() >= TELLING && words.contains(&text[..text.ceil_char_boundary(TELLING)])
        }
        Json::List(items) => items.iter().any(|it| quotes(words, it)),
        Json::Object(entries) => (entries.iter())
            .any(|(key, it)| !["role", "type"].contains(&&**key) && quotes(words, it)),
        _ => false,
    }
}
