//! JSON as Python holds it: keys in the user's order, and integers apart from floats.

mod parse;
mod print;

pub use parse::SyntaxError;
pub use print::Style;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Json {
    #[default]
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    Text(String),
    List(Vec<Json>),
    /// No key is repeated.
    Object(Vec<(String, Json)>),
}

impl Json {
    pub fn object<'a>(entries: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        let owned = |(key, value): (&str, Self)| (key.to_owned(), value);
        Self::Object(entries.into_iter().map(owned).collect())
    }

    /// The value of an object's key, which may be null.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let found = self.as_object()?.iter().find(|(name, _)| name == key);
        found.map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        let Self::Object(entries) = self else {
            return None;
        };
        let found = entries.iter_mut().find(|(name, _)| name == key);
        found.map(|(_, value)| value)
    }

    /// The value of an object's key, unless it is absent or null.
    pub fn given(&self, key: &str) -> Option<&Self> {
        self.get(key).filter(|value| !matches!(value, Self::Null))
    }

    pub fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// None, unless the key holds a list.
    pub fn items_of(&self, key: &str) -> &[Self] {
        self.get(key).and_then(Self::as_list).unwrap_or_default()
    }

    /// Gives an object's key this value, in its place or else last.
    pub fn put(&mut self, key: &str, value: Self) {
        if let Some(place) = self.get_mut(key) {
            *place = value;
        } else if let Self::Object(entries) = self {
            entries.push((key.to_owned(), value));
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Self]> {
        match self {
            Self::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_object(&self) -> Option<&[(String, Self)]> {
        match self {
            Self::Object(entries) => Some(entries),
            _ => None,
        }
    }

    /// Roughly its length when written.
    pub(crate) fn text_bytes(&self) -> usize {
        match self {
            Self::Text(text) => text.len() + 2,
            Self::List(items) => items.iter().map(Self::text_bytes).sum(),
            Self::Object(entries) => entries
                .iter()
                .map(|(key, it)| key.len() + 4 + it.text_bytes())
                .sum(),
            _ => 4,
        }
    }

    /// Its type, as a message names it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Int(_) | Self::Float(_) => "a number",
            Self::Text(_) => "a string",
            Self::List(_) => "a list",
            Self::Object(_) => "an object",
        }
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}
