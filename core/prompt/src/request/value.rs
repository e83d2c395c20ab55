//! A value of a body with its path, read as the type that it must have.

use crate::{Fault, Json};

#[derive(Clone)]
pub(super) struct Value<'a> {
    pub json: &'a Json,
    /// Such as `messages[0].content`.
    pub path: String,
}

impl<'a> Value<'a> {
    pub(super) fn root(json: &'a Json) -> Self {
        let path = String::new();
        Self { json, path }
    }

    pub(super) fn fault(&self, message: impl Into<String>, help: impl Into<String>) -> Fault {
        Fault::new(message, help).within(&self.path)
    }

    pub(super) fn expected(&self, kind: &str) -> Fault {
        self.fault(
            format!("expected {kind}, found {}", self.json.kind()),
            format!("Write {kind} here, as the API takes it."),
        )
    }

    /// Unless it is absent or null.
    pub(super) fn get(&self, key: &str) -> Option<Self> {
        let dot = if self.path.is_empty() { "" } else { "." };
        Some(Self {
            json: self.json.given(key)?,
            path: [&self.path, dot, key].concat(),
        })
    }

    pub(super) fn required(&self, key: &str) -> Result<Self, Fault> {
        self.object()?;
        self.get(key).ok_or_else(|| {
            let help = format!("Add `{key}`, as the API takes it.");
            self.fault(format!("`{key}` is missing"), help)
        })
    }

    pub(super) fn object(&self) -> Result<&'a [(String, Json)], Fault> {
        (self.json.as_object()).ok_or_else(|| self.expected("an object"))
    }

    pub(super) fn text(&self) -> Result<&'a str, Fault> {
        self.json.as_str().ok_or_else(|| self.expected("a string"))
    }

    pub(super) fn items(&self) -> Result<Vec<Self>, Fault> {
        let item = |(at, json)| Self {
            json,
            path: format!("{}[{at}]", self.path),
        };
        let items = self.json.as_list().ok_or_else(|| self.expected("a list"))?;
        Ok(items.iter().enumerate().map(item).collect())
    }

    /// The parts of a content. A string is its own only part.
    pub(super) fn parts(&self) -> Result<Vec<Self>, Fault> {
        match self.json {
            Json::Text(_) => Ok(vec![self.clone()]),
            Json::List(_) => self.items(),
            _ => Err(self.expected("a string or a list of parts")),
        }
    }

    /// None, if the key is absent.
    pub(super) fn items_of(&self, key: &str) -> Result<Vec<Self>, Fault> {
        self.get(key).map_or(Ok(Vec::new()), |list| list.items())
    }

    pub(super) fn text_of(&self, key: &str) -> Result<Option<&'a str>, Fault> {
        self.get(key).map(|value| value.text()).transpose()
    }

    pub(super) fn flag_of(&self, key: &str) -> Result<Option<bool>, Fault> {
        let flag = |value: Self| match value.json {
            Json::Bool(flag) => Ok(*flag),
            _ => Err(value.expected("a boolean")),
        };
        self.get(key).map(flag).transpose()
    }

    /// Its `type`, or nothing.
    pub(super) fn kind(&self) -> &'a str {
        self.json.text_of("type").unwrap_or_default()
    }
}
