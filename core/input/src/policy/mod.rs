//! A CachePolicy's `spec`, in typed values. Text is only how it is read and written.

mod field;
mod setting;
mod spec;

pub use field::{Field, FieldExt};
pub use setting::{Setting, Spelt};
pub use spec::{PolicySpec, ValueSource};
