//! The body of a chat or completions call, checked, and rewritten as vLLM does before it
//! looks at the template.

mod fields;
mod message;
mod tool;

pub use message::Message;

use crate::{Fault, Json};
use fields::{expected, list, object};

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    body: Json,
    prompt: Prompt,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Prompt {
    Chat(Chat),
    Text(String),
    Ids(Vec<u32>),
}

/// What a template is given of a request.
#[derive(Clone, Debug, PartialEq)]
pub struct Chat {
    /// One for each of the body's.
    pub messages: Vec<Message>,
    /// Each as `type`, `function: {name, description, parameters}` and perhaps `strict`.
    pub tools: Option<Vec<Json>>,
    pub documents: Option<Vec<Json>>,
    pub add_generation_prompt: bool,
    /// The body's `chat_template_kwargs`.
    pub kwargs: Vec<(String, Json)>,
}

impl Request {
    pub fn new(body: Json) -> Result<Self, Fault> {
        let prompt = match (body.given("messages"), body.given("prompt")) {
            (Some(_), None) => Prompt::Chat(chat(&body)?),
            (None, Some(prompt)) => completion(prompt).map_err(|fault| fault.within("prompt"))?,
            (Some(_), Some(_)) => {
                return Err(Fault::new(
                    "the request has both `messages` and `prompt`",
                    "Keep `messages` for a chat call, or `prompt` for a completions call.",
                ));
            }
            (None, None) => {
                return Err(Fault::new(
                    "the request has neither `messages` nor `prompt`",
                    "Give the JSON body of an OpenAI chat or completions call.",
                ));
            }
        };
        Ok(Self { body, prompt })
    }

    pub fn parse(text: &str) -> Result<Self, Fault> {
        Self::new(Json::parse(text).map_err(|error| {
            let (message, line, column) = (error.message, error.line, error.column);
            Fault::new(
                format!("the request is not JSON: {message} at line {line}, column {column}"),
                "Give the JSON body of an OpenAI chat or completions call.",
            )
        })?)
    }

    /// A chat of one `user` message.
    pub fn from_user(text: &str) -> Self {
        let message = Json::object([("role", "user".into()), ("content", text.into())]);
        Self {
            body: Json::object([("messages", Json::List(vec![message]))]),
            prompt: Prompt::Chat(Chat {
                messages: vec![Message::new("user", vec![text.to_owned()])],
                tools: None,
                documents: None,
                add_generation_prompt: true,
                kwargs: Vec::new(),
            }),
        }
    }

    /// As it was given.
    pub fn body(&self) -> &Json {
        &self.body
    }

    pub fn prompt(&self) -> &Prompt {
        &self.prompt
    }

    pub fn chat(&self) -> Option<&Chat> {
        match &self.prompt {
            Prompt::Chat(chat) => Some(chat),
            _ => None,
        }
    }
}

fn chat(body: &Json) -> Result<Chat, Fault> {
    let messages = list(body, "messages", message::read)?.unwrap_or_default();
    if messages.is_empty() {
        let help = "Add one, such as {\"role\": \"user\", \"content\": \"Hello\"}.";
        return Err(Fault::new("the request has no messages", help).within("messages"));
    }
    let add_generation_prompt = match body.given("add_generation_prompt") {
        None => true,
        Some(Json::Bool(flag)) => *flag,
        Some(other) => return Err(expected("a boolean", other).within("add_generation_prompt")),
    };
    let kwargs = match body.given("chat_template_kwargs") {
        None => Vec::new(),
        Some(Json::Object(entries)) => entries.clone(),
        Some(other) => return Err(expected("an object", other).within("chat_template_kwargs")),
    };
    Ok(Chat {
        messages,
        tools: list(body, "tools", tool::definition)?,
        documents: list(body, "documents", |document| object(document).cloned())?,
        add_generation_prompt,
        kwargs,
    })
}

fn completion(prompt: &Json) -> Result<Prompt, Fault> {
    let id = |(at, item): (usize, &Json)| {
        let id = match item {
            Json::Int(id) => u32::try_from(*id).ok(),
            _ => None,
        };
        let help = "A token id is a whole number from 0 to 4,294,967,295.";
        id.ok_or_else(|| Fault::new("this is not a token id", help).within(&format!("[{at}]")))
    };
    match prompt {
        Json::Text(text) => Ok(Prompt::Text(text.clone())),
        Json::List(items) => match &items[..] {
            [only @ (Json::Text(_) | Json::List(_))] => completion(only),
            [Json::Text(_) | Json::List(_), ..] => Err(Fault::new(
                "the request is a batch of several prompts",
                "Give each prompt a request of its own.",
            )),
            _ => (items.iter().enumerate().map(id))
                .collect::<Result<_, _>>()
                .map(Prompt::Ids),
        },
        other => Err(expected("a string or a list of token ids", other)),
    }
}
