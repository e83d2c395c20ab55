//! Runs a Scenario, and says why each lookup gets its answer.
//!
//! - An explanation is built from what the one lookup told its observer. No decision is made again.
//! - The causes of misses come from a journal of the index, kept only for the hashes asked for.
//! - A remedy that could change earlier evictions is tried before it is promised.
//! - A run counts its work and its memory, and stops at the limits. See [`Runner::refusal`].
//! - Bad input gives `ok: false`, never a panic.

mod api;
mod diff;
mod expect;
mod explainer;
mod forecast;
mod history;
pub mod inquiry;
mod patch;
mod proof;
mod record;
pub mod report;
mod runner;
mod watched;
mod weight;
mod whole;

pub use api::{check, evaluate, evaluation, resolve, test};
pub use diff::{compare, diff};
pub use expect::judge;
pub use explainer::Explainer;
pub use history::History;
pub use patch::Patch;
pub use runner::Runner;
