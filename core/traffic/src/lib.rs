//! Request traces, logs and synthetic workloads, read into compact rows.
//!
//! - A file is read in pieces that may be cut anywhere, and is never held whole. What is kept grows
//!   with what is new in it.
//! - A [`Trace`] is what the files say, in no unit. A [`Schedule`] is one fleet's part of that with
//!   its units settled, in time order from zero, and it says how each was settled.
//! - A request of a log is replayed, or is another model's, or is counted among those left out.
//! - Nothing that is said of a log quotes its prompts, unless [`LogOptions::excerpts`] asks.
//! - A workload is the same on every run and every platform.

mod curl;
mod decode;
mod export;
mod ids;
mod left_out;
mod log;
mod measured;
mod models;
mod options;
mod prefix_set;
mod prompt_reader;
mod reader;
mod refusal;
pub mod report;
mod row;
mod scan;
mod schedule;
mod screen;
mod split;
mod time;
mod trace;
mod units;
mod workload;
mod zstd;

pub use curl::{next_object, without_curl};
pub use export::{export, export_rows};
pub use log::entry::{Glimpse, glimpse};
pub use measured::Measured;
pub use options::LogOptions;
pub use prefix_set::PrefixSet;
pub use prompt_reader::PromptReader;
pub use reader::{TraceReader, trace_reader};
pub use schedule::Schedule;
pub use screen::{breakers, choices};
pub use trace::{Format, Hints, Outlook, Trace, for_model_of, hints, outlook};
pub use units::{Origin, Reading, Terms};
pub use workload::Workload;
