//! All that the model asks of the world outside it.

use crate::job::Worker;
use crate::{File, FileId};

/// What was sent to the clipboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Copied {
    Link,
    Manifest,
}

impl Copied {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Link => "link",
            Self::Manifest => "manifest",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Area {
    /// Local storage, which every tab shares.
    Shared,
    /// Session storage, which outlasts a reload but not its tab.
    Tab,
}

/// Any of these may be blocked. Those that take time answer later, with the message that they name.
pub trait Browser {
    /// Milliseconds since 1970.
    fn now(&self) -> f64;
    fn random(&self) -> u32;
    /// How many workers can run at once.
    fn cores(&self) -> usize;

    fn stored_keys(&self, area: Area) -> Vec<String>;
    fn stored(&self, area: Area, key: &str) -> Option<String>;
    /// Says whether it worked.
    fn store(&self, area: Area, key: &str, value: &str) -> bool;
    fn unstore(&self, area: Area, key: &str);

    /// Without the `#`.
    fn fragment(&self) -> String;
    /// Without adding to the history. Returns the new address.
    fn set_fragment(&self, fragment: &str) -> String;

    /// `Message::Paused`, unless this is called again before then.
    fn wait_for_pause(&self, millis: u32);
    /// `Message::Replied`, any number of times. It starts the worker if that is not running.
    fn post(&self, worker: Worker, job: &str, files: Vec<FileId>);
    fn stop(&self, worker: Worker);

    fn file_of(&self, name: &str, text: &str) -> File;
    /// `Message::FilesRead`, with up to so many bytes of each.
    fn read(&self, files: Vec<(File, u64)>);
    /// `Message::Copied`.
    fn copy(&self, what: Copied, text: String);
    fn download(&self, name: &str, media_type: &str, content: &str);
    fn run_errand(&self, errand: crate::tokenizers::Errand);
}
