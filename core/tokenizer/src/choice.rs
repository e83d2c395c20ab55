//! Which of a model's templates serves a request.

use std::sync::Arc;

use cpol_base::clock::Instant;
use cpol_base::model_files as file;
use cpol_prompt::request::Chat;
use cpol_prompt::{Fault, Template};
use cpol_syntax::bytes::text_of;
use serde_json::Value;

use crate::{ChatTemplate, Files};

pub(crate) struct Templates {
    default: Result<ChatTemplate, Fault>,
    tool_use: Option<Result<ChatTemplate, Fault>>,
}

impl Templates {
    /// `None` if the model has none.
    pub(crate) fn of(
        files: &Files,
        config: &Value,
        named: &[(String, String)],
    ) -> Result<Option<Arc<dyn Template>>, Fault> {
        let in_file = |name| files.get(name).map(text_of);
        let in_config = |name| listed(&config["chat_template"], name).map(str::to_owned);
        let of_processor = files.json(file::PROCESSOR_TEMPLATE)?;
        let of_processor = of_processor["chat_template"].as_str().map(str::to_owned);
        // vLLM asks a processor for its template only where there are no tools.
        let (default, tool_use) = match in_file(file::TEMPLATE) {
            Some(text) => (Some(text), None),
            None => (
                of_processor.or_else(|| in_config("default")),
                in_config("tool_use").or_else(|| in_config("default")),
            ),
        };
        let tool_use = in_file(file::TOOL_TEMPLATE).or(tool_use);
        if default.is_none() && tool_use.is_none() && config["chat_template"].is_null() {
            return Ok(None);
        }
        let compile = |text: String| ChatTemplate::new(&text, named);
        Ok(Some(Arc::new(Self {
            tool_use: tool_use
                .filter(|it| Some(it) != default.as_ref())
                .map(compile),
            default: default.map_or_else(|| Err(no_default()), compile),
        })))
    }
}

/// A config has one template, or a list of named ones.
fn listed<'a>(written: &'a Value, name: &str) -> Option<&'a str> {
    match written {
        Value::Array(list) => list.iter().rfind(|it| it["name"] == name)?["template"].as_str(),
        only => only.as_str(),
    }
}

fn no_default() -> Fault {
    Fault::new(
        "`chat_template` in tokenizer_config.json has no template named `default`",
        "Add a chat_template.jinja with the template that the server uses.",
    )
}

impl Template for Templates {
    fn render(&self, chat: &Chat, now: Instant) -> Result<String, Fault> {
        let has_tools = chat.tools.as_ref().is_some_and(|it| !it.is_empty());
        let for_tools = self.tool_use.as_ref().filter(|_| has_tools);
        let template = for_tools.unwrap_or(&self.default).as_ref();
        template.map_err(Fault::clone)?.render(chat, now)
    }
}
