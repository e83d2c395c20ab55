//! A chat as it is put together, with where in the user's body each piece was written.

use super::value::Value;
use super::{Chat, Message};
use crate::{Fault, Json, media};

/// A place in a [`Chat`]. The first number is a message's or a tool's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Slot {
    Message(usize),
    Part(usize, usize),
    Reasoning(usize),
    /// A call's arguments.
    Call(usize, usize),
    Tool(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Origin {
    pub slot: Slot,
    /// Where in the slot's text the piece starts, as several may be joined into one.
    pub offset: usize,
    /// In the body.
    pub path: String,
}

/// What is added goes to the last message.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Conversation {
    pub chat: Chat,
    pub origins: Vec<Origin>,
    /// The hash of each image or sound.
    pub media: Vec<u64>,
    /// Whether it has a tool that vLLM writes with keys of its own.
    pub has_foreign_tool: bool,
}

impl Conversation {
    fn note(&mut self, slot: Slot, offset: usize, from: &Value) {
        let path = from.path.clone();
        self.origins.push(Origin { slot, offset, path });
    }

    pub(super) fn open(&mut self, role: &str, from: &Value) -> &mut Message {
        self.note(Slot::Message(self.chat.messages.len()), 0, from);
        self.chat.messages.push_mut(Message::new(role, Vec::new()))
    }

    /// With its number.
    fn last(&mut self) -> (usize, &mut Message) {
        let at = self.chat.messages.len() - 1;
        (at, &mut self.chat.messages[at])
    }

    pub(super) fn add_part(&mut self, text: &str, from: &Value) {
        let (at, message) = self.last();
        let slot = Slot::Part(at, message.parts.len());
        message.parts.push(text.to_owned());
        self.note(slot, 0, from);
    }

    pub(super) fn add_text(&mut self, text: &Value) -> Result<(), Fault> {
        self.add_part(text.text()?, text);
        Ok(())
    }

    /// Joins it to the message's one part.
    pub(super) fn append(&mut self, joint: &str, text: &Value) -> Result<(), Fault> {
        let (at, message) = self.last();
        let Some(part) = message.parts.last_mut() else {
            return self.add_text(text);
        };
        let offset = part.len() + joint.len();
        part.extend([joint, text.text()?]);
        self.note(Slot::Part(at, 0), offset, text);
        Ok(())
    }

    /// `source` is the address or the bytes.
    pub(super) fn add_medium(&mut self, source: &str, from: &Value) {
        let hash = media::hash(source);
        self.media.push(hash);
        self.add_part(&media::marker(hash), from);
    }

    pub(super) fn add_reasoning(&mut self, text: &str, from: &Value) {
        let (at, message) = self.last();
        let reasoning = message.reasoning.get_or_insert_default();
        let offset = reasoning.len();
        reasoning.push_str(text);
        self.note(Slot::Reasoning(at), offset, from);
    }

    /// In the order of the types that vLLM validates a call into. `key` is that of the arguments.
    pub(super) fn add_call(
        &mut self,
        (id, kind): (Option<&str>, Option<&str>),
        name: &str,
        (call, key): (&Value, &str),
    ) -> Result<(), Fault> {
        let written = call.get(key);
        let function = Json::object([
            ("arguments", arguments(written.as_ref())?),
            ("name", name.into()),
        ]);
        let entries = [
            id.map(|id| ("id", id.into())),
            Some(("function", function)),
            kind.map(|kind| ("type", kind.into())),
        ];
        let (at, message) = self.last();
        let slot = Slot::Call(at, message.calls.len());
        (message.calls).push(Json::object(entries.into_iter().flatten()));
        self.note(slot, 0, written.as_ref().unwrap_or(call));
        Ok(())
    }

    pub(super) fn add_tool(&mut self, tool: Json, from: &Value) {
        let tools = self.chat.tools.get_or_insert_default();
        let slot = Slot::Tool(tools.len());
        tools.push(tool);
        self.note(slot, 0, from);
    }
}

fn arguments(written: Option<&Value>) -> Result<Json, Fault> {
    let none = || Json::Object(Vec::new());
    let Some(written) = written else {
        return Ok(none());
    };
    match written.json {
        Json::Text(text) if text.is_empty() => Ok(none()),
        Json::Text(text) => match Json::parse(text) {
            Ok(Json::Null) => Ok(none()),
            Ok(parsed) => Ok(parsed),
            Err(error) => Err(written.fault(
                format!("the arguments are not JSON: {}", error.message),
                "vLLM refuses such a call. Write JSON in the string, such as \"{}\".",
            )),
        },
        parsed @ (Json::Object(_) | Json::List(_)) => Ok(parsed.clone()),
        _ => Err(written.expected("a string of JSON")),
    }
}
