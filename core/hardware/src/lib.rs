//! Turns a Replay, and the files that describe a real fleet, into the numbers that are simulated.
//!
//! Read `resolve.rs` first, then `formula.rs`. GPUs and models are rows in `gpus.rs` and
//! `model/table.rs`.
//!
//! - What is written wins, then what was measured, then what is worked out, then the default. Each
//!   value keeps where it came from.
//! - What a file says of the fleet is used or named, and is never passed over.

mod accuracy;
mod files;
mod formula;
mod gpus;
mod model;
mod print;
pub mod report;
mod resolve;
pub mod series;
mod setup;
mod values;
mod work_out;

pub use accuracy::{Accuracy, LONGEST_MEASURED};
pub use files::{Part, Scraped, essence, parts_in};
pub use gpus::gpu_names;
pub use model::{is_built_in, model_names};
pub use resolve::{Beside, check, fleet, read};
pub use setup::{Setup, Sites};
