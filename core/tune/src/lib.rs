//! Advice on a fleet that has settled. It searches for a better policy, tells its gain from luck,
//! and tries to break it; it finds how many replicas a target takes; and it words what to change in
//! prompts.
//!
//! - A tuning is a [`cpol_fleet::study::Study`], and its only state is the replays that have ended.
//!   Each step goes through the whole procedure again, until it meets replays that have not. So the
//!   result cannot depend on who ran them, or in what order.
//! - Rough replays only steer a search. What is reported comes from finer ones, but for the trials
//!   that say that they are rough.
//! - A change is recommended only if it holds on runs that the search did not see.

mod advise;
mod api;
mod choose;
mod conclusion;
mod confirm;
mod cures;
mod decide;
mod drills;
mod manifest;
pub mod markdown;
pub mod notes;
mod reasons;
pub mod report;
mod scatter;
mod score;
mod search;
mod size;
mod space;
pub mod tables;
mod trials;
mod tuner;
mod warnings;

pub use api::{TuneOptions, Tuning, tune};
pub use score::{best_trial, pair, pair_units, share_of};
pub use size::{Sizing, size, size_points};
pub use space::tuned_fields;
pub use trials::trials;
