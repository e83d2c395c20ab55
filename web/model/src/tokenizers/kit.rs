//! A tokenizer's files, and what the browser is asked to do with them.

use cpol_base::model_files::Each;
use serde::{Deserialize, Serialize};

use crate::File;

/// A tokenizer's files. Its name tells it from any other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kit {
    pub name: String,
    pub files: Each<File>,
}

impl Kit {
    pub fn bytes(&self) -> u64 {
        self.files.iter().flatten().map(|file| file.bytes).sum()
    }
}

/// What the browser is asked to do. Each is answered with the message that it names.
#[derive(Clone, Debug, PartialEq)]
pub enum Errand {
    /// [`Message::Listed`].
    List,
    /// [`Message::Stored`].
    Keep(Box<Kit>),
    /// [`Message::Stored`].
    Forget(String),
    /// [`Message::Received`] any number of times, and then [`Message::Downloaded`].
    Download(Vec<String>),
    /// The download says no more.
    Cancel,
}
