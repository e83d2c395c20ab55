//! Where in a document a control writes.

use cpol_input::edit::Hop;
use cpol_input::kind::Kind;
use cpol_syntax::shape::Property;
use serde::{Deserialize, Serialize};

/// A value in the Scenario or the Replay, whether or not it is written yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub kind: Kind,
    pub path: Vec<Hop>,
}

impl Place {
    pub fn of(kind: Kind) -> Self {
        Self {
            kind,
            path: Vec::new(),
        }
    }

    fn then(&self, hop: Hop) -> Self {
        Self {
            kind: self.kind,
            path: self.path.iter().cloned().chain([hop]).collect(),
        }
    }

    pub fn field(&self, property: &Property) -> Self {
        self.key(property.name)
    }

    /// For a key that the user chose, such as a segment's name.
    pub fn key(&self, key: &str) -> Self {
        self.then(Hop::Key(key.to_owned()))
    }

    pub fn item(&self, at: usize) -> Self {
        self.then(Hop::Item(at))
    }
}
