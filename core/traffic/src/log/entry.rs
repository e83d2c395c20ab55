//! One row of a request log, read by its layout.

use cpol_base::limits;
use cpol_base::log::LogField;
use cpol_prompt::{Fault, Json};

use super::body::{self, is_body, is_conversation, take_own_keys};
use super::layout::{self, Count, Layout, PLAIN, Paths, at, unpack};
use super::survey::Survey;
use crate::left_out::{Lack, Reason};
use crate::time::is_like_a_date;

pub(super) struct Entry {
    pub layout: &'static Layout,
    /// Its own keys, and those as compact JSON.
    pub body: Result<(Json, String), Lack>,
    pub model: Option<String>,
    /// Its path, and what is there.
    pub time: Option<(String, String)>,
    pub prompt_tokens: Option<u32>,
    pub output_tokens: Option<u32>,
    pub cached_tokens: Option<u32>,
    /// As `time` is.
    pub first_token: Option<(String, String)>,
    pub session: Option<String>,
    pub tenant: Option<String>,
    /// If the user has said where that is.
    pub owner: Option<String>,
}

/// A row, with what the user has said of the layout.
pub(super) struct Row<'a> {
    pub json: &'a mut Json,
    layout: &'static Layout,
    fields: &'a [(LogField, String)],
    /// Those of `fields` that it has.
    pub found: Vec<LogField>,
}

pub(crate) fn looks_like_request(text: &str) -> bool {
    let is_key = |key: &str| {
        let mut ends = text.match_indices(key).map(|(at, _)| text.split_at(at));
        ends.any(|(before, rest)| {
            before.ends_with(['"', '\'']) && rest[key.len()..].starts_with(['"', '\'', '\\'])
        })
    };
    ["messages", "prompt", "input"].into_iter().any(is_key)
}

/// A name or a number. Envoy writes `-` for none.
fn scalar(value: &Json) -> Option<String> {
    match value {
        Json::Text(text) if !["", "-"].contains(&&**text) => Some(text.clone()),
        Json::Int(_) | Json::Float(_) | Json::Bool(_) => Some(value.compact()),
        _ => None,
    }
}

fn number(value: &Json) -> Option<u32> {
    let count: f64 = scalar(value)?.parse().ok()?;
    let is_count = (0.0..=limits::PROMPT_TOKENS as f64).contains(&count) && count.fract() == 0.0;
    is_count.then_some(count as u32)
}

/// A count of the body's own, such as `n`.
pub(super) fn count_in(body: &Json, keys: &[&str]) -> Option<u32> {
    keys.iter()
        .find_map(|key| number(body.get(key)?))
        .filter(|it| *it > 0)
}

fn has_failed(path: &str, value: &Json) -> bool {
    let word = scalar(value).unwrap_or_default().to_ascii_lowercase();
    if path.ends_with("error") {
        return value.as_object().is_some_and(|it| !it.is_empty())
            || !["", "false", "none", "null", "0"].contains(&&*word);
    }
    let code = word.split(' ').next().and_then(|it| it.parse::<f64>().ok());
    code.is_some_and(|code| !(0.0..400.0).contains(&code))
        || ["fail", "error"].iter().any(|it| word.starts_with(it))
}

impl<'a> Row<'a> {
    pub(super) fn new(json: &'a mut Json, fields: &'a [(LogField, String)]) -> Self {
        Self {
            layout: layout::of(json),
            json,
            fields,
            found: Vec::new(),
        }
    }

    /// The user's path for it, if this row has that.
    fn written(&mut self, field: LogField) -> Option<&'a str> {
        let (_, path) = self.fields.iter().rfind(|(it, _)| *it == field)?;
        let path = path.trim_start_matches('.');
        at(self.json, path)?;
        self.found.push(field);
        Some(path)
    }

    /// The user's, or else those of the layout's that this row has, or else the plain ones.
    fn paths(&mut self, field: LogField, column: fn(&Layout) -> Paths) -> Vec<&'a str> {
        if let Some(path) = self.written(field) {
            return vec![path];
        }
        let own = column(self.layout);
        let has_own = own.iter().any(|path| at(self.json, path).is_some());
        (if has_own { own } else { column(&PLAIN) }).to_vec()
    }

    fn text(&mut self, paths: &[&str]) -> Option<String> {
        paths.iter().find_map(|path| scalar(at(self.json, path)?))
    }

    fn time(&mut self) -> Option<(String, String)> {
        let paths = self.paths(LogField::Time, |it| it.time);
        let given = |path: &str| Some((path.to_owned(), scalar(at(self.json, path)?)?));
        // A number that is no date counts from the log's start, unless it is a duration.
        (paths.into_iter().filter_map(given)).min_by_key(|(path, text)| {
            !is_like_a_date(text) && (path == "time" || text.parse::<f64>().is_err())
        })
    }

    fn first_token(&mut self) -> Option<(String, String)> {
        let (paths, end) = (
            self.paths(LogField::FirstToken, |it| it.first_token),
            self.text(layout::END),
        );
        let given = |path: &str| Some((path.to_owned(), scalar(at(self.json, path)?)?));
        paths
            .into_iter()
            .find_map(given)
            .filter(|it| Some(&it.1) != end.as_ref())
    }

    fn count(&mut self, field: LogField, names: &[Count]) -> Option<u32> {
        let mut sum = |prefix: &str, (name, beside): &Count| {
            let mut part = |name: &str| number(at(self.json, &[prefix, name].concat())?);
            Some(part(name)? + beside.iter().filter_map(|it| part(it)).sum::<u32>())
        };
        let written = self.fields.iter().rfind(|(it, _)| *it == field);
        let written = written.and_then(|(_, path)| {
            let path = path.trim_start_matches('.');
            let known = names
                .iter()
                .find_map(|it| Some((path.strip_suffix(it.0)?, it)));
            let (prefix, count) = known.unwrap_or((path, &("", &[])));
            sum(prefix, count)
        });
        self.found.extend(written.map(|_| field));
        let mut prefixes = self.layout.counts.iter().chain(PLAIN.counts);
        written.or_else(|| prefixes.find_map(|prefix| names.iter().find_map(|it| sum(prefix, it))))
    }

    /// Its own keys and its session. The error is for one in a string that is not JSON.
    fn request(&mut self) -> Option<Result<(Json, Option<String>), Lack>> {
        let (written, mut damaged) = (self.written(LogField::Request), None);
        let built_in = self.layout.request.iter().chain(PLAIN.request).copied();
        for path in written.into_iter().chain(built_in) {
            let Some(value) = at(self.json, path).map(unpack) else {
                continue;
            };
            let mut keys = layout::SESSION_IN_BODY.iter();
            let session = keys.find_map(|key| scalar(value.get(key)?));
            let mut body = Json::Object(Vec::new());
            if is_body(value) {
                take_own_keys(value, &mut body);
            } else if is_conversation(value) {
                let messages = std::mem::take(value);
                body = self.around(messages);
            } else if let Json::Text(text) = value
                && text.trim_start().starts_with(['{', '['])
            {
                let is_meant = looks_like_request(text) || text.contains("\"role\"");
                damaged = damaged.or(is_meant.then(|| not_json(path, text)));
                continue;
            } else if Some(path) == written && matches!(value, Json::Text(_) | Json::List(_)) {
                body.put("prompt", std::mem::take(value));
            } else {
                continue;
            }
            if let Some(path) = self.written(LogField::Tools) {
                body.put("tools", at(self.json, path).map(std::mem::take)?);
            }
            for path in self.layout.parameters {
                if let Some(parameters) = at(self.json, path) {
                    take_own_keys(parameters, &mut body);
                }
            }
            return Some(Ok((body, session)));
        }
        damaged.map(Err)
    }

    /// The body of a list of messages, whose other keys are at the top of the row.
    fn around(&mut self, messages: Json) -> Json {
        let mut items = messages.as_list().into_iter().flatten();
        let has_instructions = (self.layout.parameters.iter().chain(&[""]))
            .any(|path| at(self.json, path).is_some_and(|it| it.given("instructions").is_some()));
        let is_responses = has_instructions || items.any(|it| it.given("role").is_none());
        let mut body = Json::object([(if is_responses { "input" } else { "messages" }, messages)]);
        // Here it names the text that the messages were made from.
        self.json.get_mut("prompt").map(std::mem::take);
        take_own_keys(self.json, &mut body);
        body
    }

    pub(super) fn is_another_route(&mut self) -> bool {
        let mut routes = layout::ROUTE.iter();
        routes.any(|path| {
            self.text(&[path])
                .is_some_and(|it| layout::is_another_route(&it))
        })
    }

    /// Why no engine ran it.
    fn never_ran(&mut self) -> Option<Lack> {
        let statuses = self.paths(LogField::Status, |it| it.status);
        let fails = |path: &&str| at(self.json, path).is_some_and(|it| has_failed(path, it));
        let help = "It put nothing in an engine's cache.";
        if statuses.iter().any(fails) {
            return Some((Reason::Failed, Fault::new("it failed", help)));
        }
        let hit = self.text(self.layout.cache_hit)?.to_ascii_lowercase();
        let fault = Fault::new("the gateway answered it from its own cache", help);
        ["true", "hit"]
            .contains(&&*hit)
            .then_some((Reason::GatewayCache, fault))
    }

    /// It takes the request out of the row. `None` if the row is about none.
    pub(super) fn entry(&mut self) -> Option<Entry> {
        let chosen = self
            .written(LogField::Model)
            .and_then(|it| self.text(&[it]));
        let (model, time) = (self.text(self.layout.model), self.time());
        let prompt_tokens = self.count(LogField::PromptTokens, layout::PROMPT_COUNTS);
        let output_tokens = self.count(LogField::OutputTokens, layout::OUTPUT_COUNTS);
        let cached_tokens = self.count(LogField::CachedTokens, layout::CACHED_COUNTS);
        let first_token = self.first_token();
        let session = self.paths(LogField::Session, |_| layout::SESSION);
        let tenant = self.paths(LogField::Tenant, |_| layout::TENANT);
        let (session, tenant) = (self.text(&session), self.text(&tenant));
        let is_asked = self.fields.iter().any(|(it, _)| *it == LogField::Owner);
        let owner = self
            .written(LogField::Owner)
            .and_then(|it| self.text(&[it]));
        let owner = owner.or_else(|| is_asked.then(|| "(none)".to_owned()));
        let user = self.text(layout::SESSION_IN_BODY);
        let no_body = Fault::new("its row has no body", self.layout.setting);
        let of_vendor = (!self.layout.marks.is_empty()).then_some(Err((Reason::NoBody, no_body)));
        let request = self.request().or(of_vendor)?;
        let (body, own_session) = request.map_or_else(|it| (Err(it), None), |it| (Ok(it.0), it.1));
        let named = body.as_ref().ok().and_then(|it| scalar(it.get("model")?));
        let model = chosen.or(named).or(model);
        let body = self.never_ran().map_or(body, Err);
        Some(Entry {
            layout: self.layout,
            body: body.and_then(|mut body| {
                if let Some(name) = &model {
                    body.put("model", name.as_str().into());
                }
                body::whole(body)
            }),
            model,
            time,
            // A stream that sent no counts is logged with zeros.
            output_tokens: output_tokens.filter(|it| *it > 0 || prompt_tokens != Some(0)),
            prompt_tokens: prompt_tokens.filter(|it| *it > 0),
            cached_tokens: cached_tokens.filter(|_| prompt_tokens != Some(0)),
            first_token,
            session: session.or(own_session).or(user),
            tenant,
            owner,
        })
    }
}

fn not_json(path: &str, text: &str) -> Lack {
    let error = Json::parse(text).err().map(|it| it.message);
    let message = format!("the string is not JSON: {}", error.unwrap_or_default());
    let help = "If the gateway cuts long bodies short, raise its limit.";
    (Reason::Unreadable, Fault::new(message, help).within(path))
}

/// A row's request, for those who only show it.
pub struct Glimpse {
    /// Its own keys.
    pub body: Result<Json, Fault>,
    /// Whether the row has a time anywhere, readable or not.
    pub has_time: bool,
}

/// `None` unless a built-in layout finds a request in the row.
pub fn glimpse(mut json: Json) -> Option<Glimpse> {
    let mut row = Row::new(&mut json, &[]);
    let entry = (!row.is_another_route()).then(|| row.entry())??;
    Some(Glimpse {
        has_time: entry.time.is_some() || Survey::of(row.json).suggests(LogField::Time),
        body: entry.body.map(|it| it.0).map_err(|it| it.1),
    })
}
