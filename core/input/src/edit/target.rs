//! The object that an edit is for.

use crate::kind::Kind;
use crate::store::PolicyRef;

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Only(Kind),
    Policy(&'a PolicyRef),
}
