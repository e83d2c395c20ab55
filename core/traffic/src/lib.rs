//! Request traces and synthetic workloads, read into compact rows.
//!
//! - A file is read in pieces that may be cut anywhere, and is never held whole.
//! - Rows are in time order, and the first is at time zero.
//! - A workload is the same on every run and every platform.

mod decode;
mod sniff;
mod trace;
mod trace_reader;
mod workload;

pub use sniff::is_trace;
pub use trace::{Requests, Row, Trace};
pub use trace_reader::TraceReader;
pub use workload::Workload;
