//! Sends a request trace through the same index and lookup, with a simple model of the gateway and
//! the engines. It measures reuse and balance; it does not predict latency.
//!
//! - A replay is a pure function of a [`Plan`], a trace and a policy, all `Send + Sync`.
//! - It keeps no history. To explain one request, it is run again up to that request.

mod api;
mod csv;
mod engine;
mod gateway;
mod plan;
pub mod report;
mod sweep;
mod tally;

pub use api::{explain_request, replay};
pub use csv::{sweep_csv, timeline_csv};
pub use gateway::Loss;
pub use plan::Plan;
pub use sweep::{sweep, usual_values};
