//! What a template is given of a request, whichever API that was written for.

use crate::Json;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chat {
    pub messages: Vec<Message>,
    /// Each as `type` and `function`.
    pub tools: Option<Vec<Json>>,
    pub documents: Option<Vec<Json>>,
    pub add_generation_prompt: bool,
    /// Whether the text ends where the last message's content does.
    pub continues: bool,
    /// The body's `chat_template_kwargs`, with its reasoning effort.
    pub kwargs: Vec<(String, Json)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    pub role: String,
    /// The texts of its content: one for a string, and none for null.
    pub parts: Vec<String>,
    /// With their arguments parsed.
    pub calls: Vec<Json>,
    pub reasoning: Option<String>,
    pub tool_call_id: Option<String>,
    pub name: Option<String>,
}

impl Message {
    pub fn new(role: &str, parts: Vec<String>) -> Self {
        Self {
            role: role.to_owned(),
            parts,
            ..Self::default()
        }
    }

    /// Its content for a template that takes a string.
    pub fn text(&self) -> String {
        self.parts.join("\n")
    }

    pub fn is_system(&self) -> bool {
        ["system", "developer"].contains(&&*self.role)
    }

    /// The part that has this byte of its text, and the byte within that.
    pub(crate) fn part_at(&self, mut offset: usize) -> (usize, usize) {
        for (at, part) in self.parts.iter().enumerate() {
            if offset <= part.len() {
                return (at, offset);
            }
            offset -= part.len() + 1;
        }
        (self.parts.len(), 0)
    }

    /// Roughly, of what a template writes of it.
    pub(crate) fn bytes(&self) -> usize {
        let texts = self.parts.iter().chain([&self.role]).chain(&self.reasoning);
        texts
            .map(String::len)
            .chain(self.calls.iter().map(Json::text_bytes))
            .sum()
    }

    fn to_json(&self) -> Json {
        let text = |text: &Option<String>| text.clone().map(Json::Text);
        let parts = self.parts.iter().cloned().map(Json::Text).collect();
        let calls = (!self.calls.is_empty()).then(|| Json::List(self.calls.clone()));
        let entries = [
            ("role", Some(self.role.as_str().into())),
            ("content", Some(Json::List(parts))),
            ("tool_calls", calls),
            ("reasoning", text(&self.reasoning)),
            ("tool_call_id", text(&self.tool_call_id)),
            ("name", text(&self.name)),
        ];
        Json::object((entries.into_iter()).filter_map(|(key, value)| Some((key, value?))))
    }

    fn from_json(json: &Json) -> Self {
        let text = |key| json.text_of(key).map(str::to_owned);
        let parts = json.items_of("content").iter().filter_map(Json::as_str);
        Self {
            role: text("role").unwrap_or_default(),
            parts: parts.map(str::to_owned).collect(),
            calls: json.items_of("tool_calls").to_vec(),
            reasoning: text("reasoning"),
            tool_call_id: text("tool_call_id"),
            name: text("name"),
        }
    }
}

impl Chat {
    /// In one spelling, so that two can be compared and edited value by value. Each content is a
    /// list of strings.
    pub fn to_json(&self) -> Json {
        let list = |items: &Option<Vec<Json>>| items.clone().map_or(Json::Null, Json::List);
        let messages = self.messages.iter().map(Message::to_json).collect();
        Json::object([
            ("messages", Json::List(messages)),
            ("tools", list(&self.tools)),
            ("documents", list(&self.documents)),
            (
                "add_generation_prompt",
                Json::Bool(self.add_generation_prompt),
            ),
            ("continue_final_message", Json::Bool(self.continues)),
            ("chat_template_kwargs", Json::Object(self.kwargs.clone())),
        ])
    }

    /// From what [`Self::to_json`] gives.
    pub fn from_json(json: &Json) -> Self {
        let list = |key| Some(json.get(key)?.as_list()?.to_vec());
        let is_on = |key| json.get(key) == Some(&Json::Bool(true));
        let kwargs = json.get("chat_template_kwargs").and_then(Json::as_object);
        Self {
            messages: (json.items_of("messages").iter().map(Message::from_json)).collect(),
            tools: list("tools"),
            documents: list("documents"),
            add_generation_prompt: is_on("add_generation_prompt"),
            continues: is_on("continue_final_message"),
            kwargs: kwargs.unwrap_or_default().to_vec(),
        }
    }
}
