//! The promises made to users of each release. See README.md beside this file.

#![expect(clippy::unwrap_used, clippy::panic, reason = "a panic fails the test")]

#[path = "6335e94/api.rs"]
mod api_6335e94;
#[path = "de15983/api.rs"]
mod api_de15983;
mod results;
mod shapes;
