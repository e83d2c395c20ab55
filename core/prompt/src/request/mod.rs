//! The body of a call, checked, and rewritten as vLLM does before it looks at the template.

mod anthropic;
mod chat;
mod conversation;
mod openai;
mod remarks;
mod responses;
mod value;

pub use chat::{Chat, Message};
use conversation::Conversation;
pub(crate) use conversation::{Origin, Slot};
pub use remarks::Remark;
use value::Value;

use crate::{Fault, Json};

pub const PREVIOUS_RESPONSE: &str = "previous_response_id";
const BODY_HELP: &str = "Give the JSON body of a chat, completions, Responses or Messages call.";

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    body: Json,
    prompt: Prompt,
    origins: Vec<Origin>,
    media: Vec<u64>,
    has_foreign_tool: bool,
    /// Whether the tokenizer puts its own tokens around the text.
    pub(crate) has_special_tokens: bool,
    /// How many of its tokens are kept, at most.
    pub(crate) most_tokens: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Prompt {
    Chat(Chat),
    Text(String),
    Ids(Vec<u32>),
}

impl Request {
    pub fn new(body: Json) -> Result<Self, Fault> {
        let (root, mut read) = (Value::root(&body), Conversation::default());
        // In a Responses body, `prompt` is an object that names a stored text.
        let completion = root.get("prompt").filter(|it| it.object().is_err());
        let prompt = match (root.get("messages"), completion, root.get("input")) {
            (Some(_), Some(_), _) => {
                return Err(Fault::new(
                    "the request has both `messages` and `prompt`",
                    "Keep `messages` for a chat call, or `prompt` for a completions call.",
                ));
            }
            (None, None, None) => {
                let message = "the request has neither `messages` nor `prompt` nor `input`";
                return Err(Fault::new(message, BODY_HELP));
            }
            (None, Some(prompt), _) => text_or_ids(&prompt)?,
            (Some(list), ..) | (.., Some(list)) => Prompt::Chat(chat(&root, &list, &mut read)?),
        };
        for key in ["model", "cache_salt"] {
            root.text_of(key)?;
        }
        let is_text = matches!(prompt, Prompt::Text(_));
        Ok(Self {
            has_special_tokens: root.flag_of("add_special_tokens")?.unwrap_or(is_text),
            most_tokens: most_tokens(&root)?,
            origins: read.origins,
            media: read.media,
            has_foreign_tool: read.has_foreign_tool,
            body,
            prompt,
        })
    }

    pub fn parse(text: &str) -> Result<Self, Fault> {
        Self::new(Json::parse(text).map_err(|error| {
            let (message, line, column) = (error.message, error.line, error.column);
            Fault::new(
                format!("the request is not JSON: {message} at line {line}, column {column}"),
                BODY_HELP,
            )
        })?)
    }

    /// A chat of one `user` message.
    pub fn from_user(text: &str) -> Result<Self, Fault> {
        let message = Json::object([("role", "user".into()), ("content", text.into())]);
        Self::new(Json::object([("messages", Json::List(vec![message]))]))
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

    pub fn model(&self) -> Option<&str> {
        self.body.text_of("model")
    }

    pub fn salt(&self) -> Option<&str> {
        self.body.text_of("cache_salt")
    }

    /// The key for whose sake the two share no block, whatever their tokens.
    pub fn apart_from(&self, other: &Self) -> Option<&'static str> {
        let differs = |key: &&str| self.body.text_of(key) != other.body.text_of(key);
        ["model", "cache_salt"].into_iter().find(differs)
    }

    /// The hash of each of its images and sounds.
    pub fn media(&self) -> &[u64] {
        &self.media
    }

    /// Whether its tokens are vLLM's own, if the tokenizer is.
    pub fn is_exact(&self) -> bool {
        self.media.is_empty() && !self.has_foreign_tool
    }

    /// The pieces of the chat at this place, in order.
    pub(crate) fn origins(&self, slot: Slot) -> impl Iterator<Item = &Origin> {
        self.origins.iter().filter(move |it| it.slot == slot)
    }

    /// Where in the body its prose is written, each with its message's role.
    pub fn passages(&self) -> impl Iterator<Item = (&str, &str)> {
        self.origins.iter().filter_map(|origin| match origin.slot {
            Slot::Part(at, _) | Slot::Reasoning(at) => {
                Some((&*origin.path, &*self.chat()?.messages[at].role))
            }
            _ => None,
        })
    }

    pub(crate) fn truncate<T>(&self, tokens: &mut Vec<T>) {
        match self.most_tokens {
            Some(most) if self.body.text_of("truncation_side") == Some("right") => {
                tokens.truncate(most);
            }
            Some(most) => drop(tokens.drain(..tokens.len().saturating_sub(most))),
            None => {}
        }
    }
}

/// `list` is its `messages`, or else its `input`.
fn chat(body: &Value, list: &Value, into: &mut Conversation) -> Result<Chat, Fault> {
    let effort_in = |key| body.get(key).and_then(|it| it.get("effort"));
    let effort = if list.path == "input" {
        responses::read(body, into)?;
        effort_in("reasoning")
    } else if anthropic::is_shown_by(body.json) && !anthropic::is_ruled_out_by(body.json) {
        anthropic::read(body, into)?;
        effort_in("output_config")
    } else {
        openai::read(body, into)?;
        body.get("reasoning_effort")
    };
    if into.chat.messages.is_empty() {
        let help = "Add one, such as {\"role\": \"user\", \"content\": \"Hello\"}.";
        return Err(list.fault("the request has no messages", help));
    }
    let written = body.get("chat_template_kwargs").map(|it| it.object());
    let mut kwargs = written.transpose()?.unwrap_or_default().to_vec();
    if let Some(effort) = effort {
        let effort = effort.text()?;
        if kwargs.iter().all(|(key, _)| key != "enable_thinking") {
            kwargs.push(("enable_thinking".to_owned(), Json::Bool(effort != "none")));
        }
        kwargs.retain(|(key, _)| key != "reasoning_effort");
        kwargs.push(("reasoning_effort".to_owned(), effort.into()));
    }
    let chat = std::mem::take(&mut into.chat);
    Ok(Chat { kwargs, ..chat })
}

/// A negative number stands for the model's own limit.
fn most_tokens(body: &Value) -> Result<Option<usize>, Fault> {
    match body.get("truncate_prompt_tokens") {
        None => Ok(None),
        Some(Value {
            json: Json::Int(most),
            ..
        }) => Ok(usize::try_from(*most).ok()),
        Some(other) => Err(other.expected("a whole number")),
    }
}

fn text_or_ids(prompt: &Value) -> Result<Prompt, Fault> {
    let id = |(at, item): (usize, &Json)| {
        let id = match item {
            Json::Int(id) => u32::try_from(*id).ok(),
            _ => None,
        };
        id.ok_or_else(|| {
            let help = "A token id is a whole number from 0 to 4,294,967,295.";
            Fault::new("this is not a token id", help).within(&format!("{}[{at}]", prompt.path))
        })
    };
    match prompt.json {
        Json::Text(text) => Ok(Prompt::Text(text.clone())),
        Json::List(items) => match &items[..] {
            [Json::Text(_) | Json::List(_)] => text_or_ids(&prompt.items()?[0]),
            [Json::Text(_) | Json::List(_), ..] => Err(prompt.fault(
                "the request is a batch of several prompts",
                "Give each prompt a request of its own.",
            )),
            _ => (items.iter().enumerate().map(id))
                .collect::<Result<_, _>>()
                .map(Prompt::Ids),
        },
        _ => Err(prompt.expected("a string or a list of token ids")),
    }
}
