//! Why a request has no tokens.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What is wrong with a request, a template or a tokenizer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    /// Within the request, such as `messages[0].content`. Empty for the whole of it.
    pub path: String,
    pub message: String,
    pub help: String,
}

impl Fault {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            path: String::new(),
            message: message.into(),
            help: help.into(),
        }
    }

    /// The same fault, seen from further out: `outer` is a key, or an index in brackets.
    pub fn within(mut self, outer: &str) -> Self {
        let joins = !(outer.is_empty() || self.path.is_empty() || self.path.starts_with('['));
        self.path = format!("{outer}{}{}", if joins { "." } else { "" }, self.path);
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Fault {}
