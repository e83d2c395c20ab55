//! What a scenario says of itself.

use cpol_input::scenario::Scenario;
use serde::{Deserialize, Serialize};

use crate::Borrowed;
use crate::analysis::Analysis;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Introduction {
    pub title: String,
    pub description: String,
    pub borrowed: Option<Borrowed>,
}

impl Introduction {
    pub(crate) fn of(analysis: &Analysis, scenario: &Scenario) -> Self {
        Self {
            title: scenario.title.clone(),
            description: scenario.description.clone(),
            borrowed: analysis.borrowed.clone(),
        }
    }
}
