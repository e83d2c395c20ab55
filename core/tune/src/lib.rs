//! Searches for a better policy, tells its gain from luck, and tries to break it.
//!
//! - A tuning is a [`cpol_fleet::study::Study`], and its only state is the replays that have ended.
//!   Each step goes through the whole procedure again, until it meets replays that have not. So the
//!   result cannot depend on who ran them, or in what order.
//! - Coarse replays only steer the search. What is reported comes from the fleet as it was given,
//!   but for the trials that say that they are rough.
//! - A change is recommended only if it holds on runs that the search did not see.

mod advise;
mod api;
mod choose;
mod confirm;
mod cures;
mod drills;
mod manifest;
mod reasons;
pub mod report;
mod scatter;
mod score;
mod search;
mod space;
mod trials;
mod tuner;
mod warnings;

pub use api::{TuneOptions, Tuning, tune};
pub use score::{best_trial, pair, pair_units, share_of};
pub use space::tuned_fields;
pub use trials::trials;
