//! A request's tokens at one time.

use std::hash::{Hash, Hasher};

#[derive(Debug)]
pub struct RealTokens {
    /// Among those of its Scenario.
    pub(super) number: usize,
    /// Its first differs from the real one where it must share no block with other segments.
    pub(super) ids: Vec<u32>,
}

impl PartialEq for RealTokens {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Eq for RealTokens {}

impl Hash for RealTokens {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}
