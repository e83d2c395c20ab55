//! Sends a request trace through the same index and lookup, with a model of the gateway and the
//! engines. `cpol/v2`'s engines are vLLM's, step for step; `cpol/v1`'s never queue.
//!
//! - A replay is a pure function of a [`Plan`], which holds its trace, and a policy. Both are
//!   `Send + Sync`.
//! - Round-robin asks no server, so one baseline serves every policy.
//! - It keeps no history. To explain one request, it is run again up to that request.
//! - Every verdict, warning and sentence is decided here. The page and the command only show them.

mod analysis;
mod api;
mod budget;
mod csv;
mod explain;
mod gateway;
mod immediate;
mod lru;
mod outcome;
mod plan;
mod profile;
mod queueing;
pub mod report;
mod roster;
mod run;
pub mod study;
mod sweep;
mod variation;
mod world;

pub use analysis::digest::{Causes, Digest};
pub use analysis::words::{listed, percent, reuse, span, time};
pub use api::replay;
pub use csv::{sweep_csv, timeline_csv};
pub use explain::explain_request;
pub use gateway::Loss;
pub use outcome::{Fate, Outcome};
pub use plan::{Plan, Stopped};
pub use profile::Profile;
pub use sweep::{Sweep, sweep, usual_values};
pub use variation::{Twist, Variation};
