//! Simulates a gateway, vLLM's engines and the server between them. Typed values go in and numbers
//! come out: there is no YAML here, no place in a text and no sentence.
//!
//! Read `simulation.rs` first, then `step.rs` (how long a step lasts) and `router.rs` (how a
//! gateway picks).
//!
//! - A run is a pure function of a [`Simulation`] and the tenants' rules.
//! - A router sees what a real one could. Only `judge.rs` looks into the engines' caches.
//! - A run keeps no history. A [`Probe`] can watch one as it goes.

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
