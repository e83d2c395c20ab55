//! A CachePolicy's `spec`, in typed values. Text is only how it is read and written.

mod field;
mod scale;
mod setting;
mod spec;

pub use field::{Field, FieldExt, Group};
pub use scale::Scale;
pub use setting::{Setting, Spelt};
pub use spec::{PolicySpec, ValueSource};
