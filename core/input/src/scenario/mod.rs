//! A Scenario: its shorthand expanded to steps.

mod budget;
mod excess;
mod json;
mod pairs;
mod payload;
mod plan;
mod read;
mod read_payload;
mod read_requests;
mod read_step;
mod real_tokens;
mod requests;
mod step;

pub use excess::{out_of_memory, refusal};
pub use json::json_of;
pub use pairs::{Asked, Pair};
pub use payload::{Form, Payload, Piece, Prompt, Shorthand, Wire};
pub use read::read;
pub use requests::{PartingWords, Requests, Tokenizers, Wants};

pub use plan::Scenario;
pub(crate) use plan::USUAL_NAME;
pub use step::{
    Action, EventStep, Expectation, Expected, HeldItem, LookupStep, OwnedKeys, ReportStep, Step,
};
