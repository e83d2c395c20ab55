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

/// As much of a file as was asked for.
#[derive(Clone, Debug)]
pub struct Contents {
    pub bytes: Vec<u8>,
    /// Those, unpacked and decoded.
    pub text: String,
}
