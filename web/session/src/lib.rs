//! What the playground and the embed know about one text: what to show, and how controls change it.
//!
//! - There is no DOM, no clock and no replay here.
//! - The text is the only state that matters. A control is a function from text to text.
//! - A text is analysed once, and each card is a small projection of that analysis.

mod analysis;
pub mod assist;
mod axis;
mod borrow;
pub mod cards;
pub mod edit;
pub mod link;
mod query;
mod reading;
mod run;
mod session;
mod undo;
mod view;

pub use axis::Axis;
pub use borrow::Borrowed;
pub use cpol_input::edit::manifest;
pub use query::{LaneWindow, Neighbour, Outlook, Query, TrafficName, Viewpoint};
pub use session::{Action, Changed, Notice, Reveal, Session, Tab};
pub use undo::DocumentId;
pub use view::{
    Outcome, Prompting, View, bands, evaluated_view, quick_bands, quick_view, view, view_of_sources,
};
