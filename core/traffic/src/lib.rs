//! Request traces and synthetic workloads, read into compact rows.
//!
//! - A file is read in pieces that may be cut anywhere, and is never held whole.
//! - A [`Trace`] is what the files say, in no unit. A [`Schedule`] is that with its units settled,
//!   in time order from zero, and it says how each was settled.
//! - A workload is the same on every run and every platform.

mod decode;
mod ids;
mod prefix_set;
mod prompt;
mod row;
mod schedule;
mod sniff;
mod split;
mod time;
mod trace;
mod trace_reader;
mod units;
mod workload;

pub use prefix_set::PrefixSet;
pub use prompt::Prompt;
pub use schedule::{Request, Schedule, Terms};
pub use sniff::is_trace;
pub use trace::{Format, Trace};
pub use trace_reader::TraceReader;
pub use units::{Origin, Reading};
pub use workload::Workload;
