//! Request traces, logs and synthetic workloads, read into compact rows.
//!
//! - A file is read in pieces that may be cut anywhere, and is never held whole.
//! - A [`Trace`] is what the files say, in no unit. A [`Schedule`] is that with its units settled,
//!   in time order from zero, and it says how each was settled.
//! - A log keeps its tokens, and of its text only the pairs that its breakers show.
//! - A workload is the same on every run and every platform.

mod curl;
mod decode;
mod export;
mod ids;
mod log;
mod prefix_set;
mod prompt_reader;
mod refusal;
pub mod report;
mod row;
mod scan;
mod schedule;
mod split;
mod time;
mod trace;
mod trace_reader;
mod units;
mod workload;

pub use curl::without_curl;
pub use export::export;
pub use log::entry::{body_in, names_a_time};
pub use prefix_set::PrefixSet;
pub use prompt_reader::{PromptFile, PromptReader, PromptSink};
pub use schedule::Schedule;
pub use trace::{Format, Trace, breakers};
pub use trace_reader::{TraceReader, trace_reader};
pub use units::{Origin, Reading, Terms};
pub use workload::Workload;
