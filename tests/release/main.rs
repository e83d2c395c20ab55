//! The promises made to users of a release. See README.md beside this file.

#![expect(clippy::unwrap_used, clippy::panic, reason = "a panic fails the test")]

mod api;
mod results;
