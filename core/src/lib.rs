//! Computes the answers of the inference-cache server offline, and says why. Text goes in and
//! explained answers come out: there is no I/O, no clock and no browser here.
//!
//! ```
//! use cpol_core::{ReasonCode, Source, Stage, evaluate};
//!
//! let result = evaluate(&[Source::new("scenario.yaml", "
//! apiVersion: cpol/v1
//! kind: Scenario
//! defaults: {tenantId: serving, modelId: llama, hashScheme: vllm}
//! segments: {system: 48}
//! replicas: [{id: vllm-0, holds: [{prompt: [system]}]}]
//! steps: [{lookup: {prompt: [system]}}]
//! ")]);
//! let lookup = &result.lookups[0];
//! assert_eq!(lookup.response.reason_code, ReasonCode::AffinityHint);
//! assert_eq!(lookup.candidates[0].dropped_at, Some(Stage::MinimumMatchedTokens));
//! ```
//!
//! What this documentation shows is the stable interface. The hidden modules serve the
//! workspace's other crates, and may change in any release.

mod api;
mod diagnostic;
mod explain;
mod named;
pub mod report;
#[cfg(feature = "wasm")]
mod wasm;

#[doc(hidden)]
pub mod clock;
#[doc(hidden)]
pub mod document;
#[doc(hidden)]
pub mod hash;
#[doc(hidden)]
pub mod index;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod lookup;
#[doc(hidden)]
pub mod manifest;
#[doc(hidden)]
pub mod message;
#[doc(hidden)]
pub mod playground;
#[doc(hidden)]
pub mod replay;
#[doc(hidden)]
pub mod server;
#[doc(hidden)]
pub mod settings;
#[doc(hidden)]
pub mod shape;
#[doc(hidden)]
pub mod words;

mod policy;
mod program;
mod scenario;

pub use api::{check, diff, evaluate, resolve, test};
pub use diagnostic::{Code, Diagnostic, Severity};
pub use document::Source;
pub use lookup::{ReasonCode, Stage};
pub use replay::{Trace, TraceReader, replay, sweep};
pub use shape::schema::schema;

/// The commit of inference-cache whose answers cpol gives.
pub const SERVER_COMMIT: &str = "77e7298";
