//! Simulates a gateway, vLLM's engines and the server between them. Typed values go in and numbers
//! come out: there is no YAML here, no place in a text and no sentence.
//!
//! Read `simulation.rs` first, then `step.rs` (how long a step lasts) and `router.rs` (how a
//! gateway picks).
//!
//! - A run is a pure function of a [`Simulation`] and the tenants' rules.
//! - A router sees what a real one could. Only `judge.rs` looks into the engines' caches.
//! - A run keeps no history. A [`Probe`] can watch one as it goes.
//!
//! The blocks of one trace id move together, so caches find and count them together. Steps that
//! only decode are taken at once, up to the next full block or arrival. Reports of evicted blocks
//! go as one wherever that sets off no eviction in the index. `tests/native/fleet_model.rs` holds
//! all this to engines that take no short cut.

mod control_plane;
mod engine;
mod engines;
mod first_block;
mod judge;
mod outcome;
mod probe;
mod prompt;
mod roster;
mod router;
mod run;
mod simulation;
mod skip;
mod step;

pub use first_block::{FirstBlock, Gone, Lost};
pub use judge::{Holding, Loss};
pub use outcome::{Fate, Outcome, Overrun, PeriodLog, Pod, ReplicaLog, Routing};
pub use probe::Probe;
pub use prompt::Prompt;
pub use roster::{Action, Change, Misfit, Roster, replica_name, replica_number};
pub use router::{Baseline, Endpoint, Fallback, Gateway};
pub use run::Steering;
pub use simulation::{Fleet, Mode, Request, STATS_MICROS, Simulation, Traffic};
pub use skip::{Shortcut, Skip};
pub use step::StepCost;
