//! What the playground knows and does: opening, drafts, views, replays and the workers' jobs.
//!
//! - There is no DOM here. All that it needs of a browser is the [`Browser`] trait.
//! - Everything that happens is a [`Message`]. The page only draws the [`Model`].
//! - No action, in any tab, destroys text that the user made. Only Delete removes a draft.
//! - Each worker runs one type of job, and a reply names its job, so a late one is never shown.

mod browser;
pub mod cluster;
mod drafts;
mod evaluator;
mod examples;
mod file;
mod files;
pub mod fleet;
pub mod job;
mod keeping;
mod model;
mod opening;
mod pasting;
mod pool;
pub mod reference;
mod remote;
pub mod replay;
mod requests;
mod samples;
mod serving;
mod tab;
pub mod tokenizers;
mod traffic;
mod worker;

pub use browser::{Area, Browser, Copied};
pub use drafts::{Draft, DraftId};
pub use examples::{EXAMPLES, Example};
pub use file::{Contents, File, FileId};
pub use keeping::Origin;
pub use model::{Message, Model, Screen};
pub use pasting::{PasteTarget, opens_paste};
pub use samples::{SAMPLES, Sample};
pub use traffic::{Mix, Traffic};
