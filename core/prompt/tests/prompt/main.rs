//! Requests, the estimate, and where two prompts part.
#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod causes;
mod dialects;
mod fixes;
mod requests;
mod templates;

use cpol_base::clock::Instant;
use cpol_prompt::report::Parting;
use cpol_prompt::{Json, Request, Sent, Tokenizer, part};

const NOW: Instant = Instant::DEFAULT_START;
const RULES: &str = "You answer questions about parcels. Be brief, name the depot that holds the \
    parcel, and never promise a day of delivery that the carrier has not confirmed.";

fn message(role: &str, content: &str) -> Json {
    Json::object([("role", role.into()), ("content", content.into())])
}

fn chat(messages: &[(&str, &str)]) -> Request {
    let messages = messages.iter().map(|(role, text)| message(role, text));
    Request::new(Json::object([("messages", Json::List(messages.collect()))])).unwrap()
}

fn with_system(text: &str) -> Request {
    chat(&[("system", text), ("user", "Where is my parcel?")])
}

fn parting_by(tokenizer: &Tokenizer, earlier: &Request, later: &Request) -> Parting {
    let sent = |request| Sent { request, now: NOW };
    part(tokenizer, sent(earlier), sent(later), 16).unwrap()
}

fn parting(earlier: &Request, later: &Request) -> Parting {
    parting_by(&Tokenizer::estimate(), earlier, later)
}

fn tokens(request: &Request) -> u64 {
    let tokenized = Tokenizer::estimate().tokenize(request, NOW).unwrap();
    tokenized.ids.len() as u64
}
