//! Manifests, Scenarios and Replays, read into typed plans.
//!
//! - A manifest is admitted or refused as `kubectl apply` would, with the same stored object.
//! - Each field is described once, in [`shapes`].
//! - Reading goes on past a fault, to report them all. A plan is fit to run only if there was none.
//! - Limits come before work: a prompt is hashed only when it is run, after all has been counted.
//! - A plan holds no text to parse again, and is `Send + Sync`.

pub mod coverage;
pub mod edit;
pub mod helm;
pub mod kind;
pub mod manifest;
pub mod parsed;
pub mod policy;
pub mod program;
mod recognise;
pub mod replay;
pub mod response;
pub mod review;
pub mod scenario;
mod schema;
mod settings;
pub mod shapes;
pub mod store;

pub use recognise::is_model_config;
pub use schema::schema;
