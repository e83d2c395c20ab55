//! A tokenizer from a model's files.

use std::sync::Arc;

use cpol_base::clock::Instant;
use cpol_prompt::{Fault, Request, Template, Tokenizer};
use cpol_syntax::bytes::text_of;
use cpol_syntax::door::FileKind;
use serde_json::Value;

use crate::encoder::ModelEncoder;
use crate::{ChatTemplate, shortened};

const NAMED_TOKENS: [&str; 7] = [
    "bos_token",
    "eos_token",
    "unk_token",
    "sep_token",
    "pad_token",
    "cls_token",
    "mask_token",
];

/// The contents of a model's files.
#[derive(Clone, Copy, Debug)]
pub struct Files<'a> {
    /// `tokenizer.json`
    pub tokenizer: &'a [u8],
    /// `tokenizer_config.json`
    pub config: Option<&'a [u8]>,
    /// `chat_template.jinja`
    pub template: Option<&'a [u8]>,
}

/// A template that does not compile fails each chat, and not this: another may take its place.
pub fn load(name: &str, files: Files) -> Result<Tokenizer, Fault> {
    let config = files.config.map_or(Ok(Value::Null), |bytes| {
        object(bytes).map_err(|reason| unusable("tokenizer_config.json", &reason))
    })?;
    let named: Vec<_> = (NAMED_TOKENS.iter())
        .filter_map(|&key| {
            let text = config[key].as_str().or(config[key]["content"].as_str())?;
            Some((key.to_owned(), text.to_owned()))
        })
        .collect();
    let compile = |text: &str| ChatTemplate::new(text, &named);
    let templates = match (files.template, &config["chat_template"]) {
        (Some(bytes), _) => Some(Templates::only(compile(&text_of(bytes)))),
        (None, Value::Null) => None,
        (None, Value::String(text)) => Some(Templates::only(compile(text))),
        (None, list) => Some(Templates {
            default: listed(list, "default").map_or_else(|| Err(no_default()), compile),
            tool_use: listed(list, "tool_use").map(compile),
        }),
    };
    let encoder = object(files.tokenizer)
        .and_then(|json| ModelEncoder::new(&json, named))
        .map_err(|reason| unusable("tokenizer.json", &reason))?;
    let template = templates.map(|templates| Arc::new(templates) as Arc<dyn Template>);
    Ok(Tokenizer::new(name, template, Arc::new(encoder)))
}

fn object(bytes: &[u8]) -> Result<Value, String> {
    let text = text_of(bytes);
    match serde_json::from_str(&text) {
        Ok(object @ Value::Object(_)) => Ok(object),
        Ok(_) => Err("it is not a JSON object".to_owned()),
        Err(error) => Err(match FileKind::of(&text) {
            FileKind::Tokenizer | FileKind::TokenizerConfig | FileKind::Unknown => {
                format!("it is not JSON ({error})")
            }
            other => {
                let (what, help) = other.words();
                format!("it is {what}. {}", help.trim_end_matches('.'))
            }
        }),
    }
}

fn unusable(file: &str, reason: &str) -> Fault {
    Fault::new(
        format!("{file} cannot be used: {}", shortened(reason)),
        format!("Get the model's {file} again, whole and unchanged."),
    )
}

fn listed<'a>(list: &'a Value, name: &str) -> Option<&'a str> {
    let entry = list.as_array()?.iter().rfind(|it| it["name"] == name)?;
    entry["template"].as_str()
}

fn no_default() -> Fault {
    Fault::new(
        "`chat_template` in tokenizer_config.json has no template named `default`",
        "Add a chat_template.jinja with the template that the server uses.",
    )
}

struct Templates {
    default: Result<ChatTemplate, Fault>,
    tool_use: Option<Result<ChatTemplate, Fault>>,
}

impl Templates {
    fn only(default: Result<ChatTemplate, Fault>) -> Self {
        let tool_use = None;
        Self { default, tool_use }
    }
}

impl Template for Templates {
    fn render(&self, request: &Request, now: Instant) -> Result<String, Fault> {
        let tools = request.chat().and_then(|chat| chat.tools.as_ref());
        let for_tools = (self.tool_use.as_ref()).filter(|_| tools.is_some_and(|it| !it.is_empty()));
        let template = for_tools.unwrap_or(&self.default).as_ref();
        template.map_err(Fault::clone)?.render(request, now)
    }
}
