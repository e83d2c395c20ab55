//! What the playground knows and does: opening, drafts, views, replays and the workers' jobs.
//!
//! - There is no DOM here. All that it needs of a browser is the [`Browser`] trait.
//! - Everything that happens is a [`Message`]. The page only draws the [`Model`].
//! - Each worker runs one type of job, and a reply names its job, so a late one is never shown.

mod browser;
mod drafts;
mod evaluator;
mod examples;
pub mod job;
mod model;
mod opening;
pub mod reference;
mod remote;
pub mod replay;

pub use browser::{Browser, Copied, File, FileId};
pub use drafts::{Draft, DraftId};
pub use examples::{EXAMPLES, Example};
pub use model::{Message, Model, Screen};
pub use opening::Origin;
