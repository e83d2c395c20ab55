//! One projection of an analysis for each card on the screen. Each is plain data, bounded in size.

mod bands;
mod compare;
mod forms;
mod index;
mod introduction;
mod lanes;
mod policy;
mod timeline;

pub use bands::{Band, Bands, Verdict};
pub(crate) use compare::compare;
pub use forms::{Control, Forms, HoldForm, REPLICAS_PER_PAGE, ReplicaForm, Replicas, SegmentForm};
pub use index::{IndexRow, IndexView, Victim};
pub use introduction::Introduction;
pub use lanes::Lanes;
pub use policy::{Knob, PolicyForm};
pub use timeline::{Moment, Timeline};
