//! Each field of each kind is described once, as data. Validation, the JSON Schema, completion,
//! hover help and the page's form all read these descriptions. Readers name a field by its
//! [`Property`], never by a string, so a misspelt one does not compile.

mod advice;
mod check;
mod description;
pub mod read;
pub mod schema;

pub use check::{Dialect, check, check_property};
pub use description::{Property, Shape, Type, dotted, is_snake_case_of, property};
pub use read::is_score;
