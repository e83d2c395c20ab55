//! One projection of an analysis for each card on the screen. Each is plain data, bounded in size.

mod bands;
mod compare;
mod fleet;
mod forms;
mod index;
mod inputs;
mod introduction;
mod lanes;
mod partings;
mod policy;
mod section;
mod timeline;
mod victims;

pub use bands::{Band, Bands, Verdict};
pub use compare::{Comparison, Cut};
pub use fleet::{EventForm, FleetForm, Follow};
pub use forms::{
    Forms, HoldForm, REPLICAS_PER_PAGE, ReplicaForm, Replicas, RequestForm, SegmentForm, Segments,
};
pub use index::{IndexRow, IndexView, Limit, Victim};
pub use inputs::{Difference, Inputs};
pub use introduction::Introduction;
pub(crate) use introduction::title;
pub use lanes::Lanes;
pub use partings::{Parted, Partings, Passage, Side};
pub use policy::{Knob, PolicyForm};
pub use section::Control;
pub use timeline::{Choice, Moment, Timeline};
