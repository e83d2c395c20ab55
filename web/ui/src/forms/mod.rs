//! The controls. Each one asks the session for an edit of the text.

mod controls;
mod knobs;
mod prompt;
mod replicas;
mod slider;

pub use controls::{Rows, cells};
pub use knobs::Knobs;
pub use prompt::Prompt;
pub use replicas::ReplicaTable;
pub use slider::Slider;
