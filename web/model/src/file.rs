//! One of the user's files, which stays with the browser.

use serde::{Deserialize, Serialize};

/// Tells one of the user's files from the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileId(pub usize);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub id: FileId,
    pub name: String,
    pub bytes: u64,
}
