//! Templates against Python's Jinja and vLLM's rules, and tokens against the library's own.

#![cfg(test)]

mod bad_input;
mod folders;
mod recordings;
mod rules;
mod sameness;

use std::sync::LazyLock;

use cpol_base::clock::Instant;
use cpol_prompt::{Fault, Request, Tokenizer};
use cpol_tokenizer::{Files, load, with_template};
use serde_json::{Value, json};

const HELLO: &str = r#"{"messages": [{"role": "user", "content": "Hello"}]}"#;

/// It is downloaded once, into the user's Hugging Face cache.
static SMOLLM2: LazyLock<cpol_hub::Fetched> = LazyLock::new(|| {
    let fetched = cpol_hub::fetch("HuggingFaceTB/SmolLM2-135M-Instruct", &mut |_, _, _, _| {});
    let fetched = fetched.unwrap_or_else(|error| panic!("SmolLM2's tokenizer: {error}"));
    fetched.keep().unwrap();
    fetched
});

fn smollm2() -> Tokenizer {
    let files = Files {
        contents: SMOLLM2.files(),
        listing: &[],
    };
    load("smollm2", files).unwrap()
}

/// A `tokenizer.json` with a token for each letter, and with `changes` in place of its parts.
fn tiny(changes: &Value) -> Value {
    let mut json = json!({"model": {
        "type": "BPE", "vocab": {"a": 0, "b": 1, "ab": 2, " ": 3}, "merges": ["a b"],
    }});
    for (key, value) in changes.as_object().unwrap() {
        json[key] = value.clone();
    }
    json
}

fn loaded(json: &Value, config: &Value, template: Option<&str>) -> Result<Tokenizer, Fault> {
    let (json, config) = (json.to_string(), config.to_string());
    let files = Files::main(
        json.as_bytes(),
        Some(config.as_bytes()),
        template.map(str::as_bytes),
    );
    load("tiny", files)
}

fn text(tokenizer: &Tokenizer, body: &str) -> Result<String, Fault> {
    tokenizer.text(&Request::parse(body).unwrap(), Instant::DEFAULT_START)
}

fn render(template: &str, body: &str) -> Result<String, Fault> {
    text(&with_template(&Tokenizer::estimate(), template)?, body)
}
