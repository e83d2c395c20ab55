//! All that is around the simulator: it reads a Replay and a trace into a [`Plan`], and adds up,
//! judges and words what a run of it gives.
//!
//! - A replay is a pure function of a [`Plan`], which holds its trace, and a policy. Both are
//!   `Send + Sync`.
//! - A baseline asks no server, so one run of each serves every policy.
//! - It keeps no history. To explain one request, it is run again up to that request.
//! - Every verdict, warning and sentence is decided here. The page and the command only show them.

mod analysis;
mod anchors;
mod api;
mod budget;
mod csv;
mod drill;
mod explain;
mod horizon;
mod plan;
mod prices;
mod profile;
mod read;
pub mod report;
mod roster;
pub mod study;
mod sweep;
mod targets;
mod variation;

pub use analysis::digest::{Causes, Digest};
pub use analysis::words::{listed, percent, reuse, span, time};
pub use anchors::Stopped;
pub use api::{fleet, log_options, replay, replay_spread};
pub use csv::{sweep_csv, timeline_csv};
pub use drill::MUCH_WORSE;
pub use explain::explain_request;
pub use horizon::{USUAL_HORIZON_HOURS, scale_in};
pub use plan::Plan;
pub use prices::{REPORT_REUSE, price_fixes, price_fixes_spread};
pub use profile::Profile;
pub use sweep::{Sweep, sweep, values_in};
pub use targets::{Targets, suggested_targets};
pub use variation::{Detail, Twist, Variation};
