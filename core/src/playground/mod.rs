//! All that the page and the embed need to know or decide. They only draw it.

pub mod assist;
mod bands;
mod borrow;
mod edit;
mod form;
mod index_view;
mod job;
mod lexer;
pub mod link;
mod scale;
mod splice;
mod timeline;
mod view;
mod write;

pub use bands::{Band, Bands, bands};
pub use borrow::Borrowed;
pub use edit::{Edit, Entry, Hop, Place, has_scenario};
pub use form::{Control, Forms, HoldForm, Knob, PolicyForm, REPLICAS_PER_PAGE, ReplicaForm, SegmentForm};
pub use index_view::{IndexRow, IndexView, Victim};
pub use job::{Job, Reply, TraceChoice};
pub use scale::Scale;
pub use timeline::{Moment, Verdict};
pub use view::{Outcome, Query, View, quick_view, view};
pub(crate) use write::manifest_text;
