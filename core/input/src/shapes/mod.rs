//! Every field of every kind, described once.

pub mod manifest;
pub mod replay;
pub mod scenario;
pub mod server;
