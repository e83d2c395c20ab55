//! The modelled server: its messages, its index and its lookup.
//!
//! - It gives the real server's answers bit for bit, so its arithmetic is Go's.
//! - It knows no YAML and no prose. A policy is typed values, and a dropped candidate is data.
//! - There is one lookup. It tells an observer what each stage decided.
//! - The index keeps no history. Whoever wants one passes a journal.

pub mod hash;
pub mod index;
pub mod lookup;
pub mod message;
mod policy;
mod server;
mod settings;

pub use policy::{Eviction, Policy, Rules};
pub use server::Server;
pub use settings::Settings;

/// The commit of inference-cache whose answers cpol gives.
pub const SERVER_COMMIT: &str = "77e7298";
