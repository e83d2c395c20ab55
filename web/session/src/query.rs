//! A text, and what the reader has chosen to see of it.

use cpol_base::clock::Duration;
use cpol_input::store::PolicyRef;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Query {
    pub text: String,
    /// A text with a Scenario, to lend one if `text` has none.
    pub donor: String,
    /// The selected step. Its lookup is the last one up to it, or else the first.
    pub step: Option<usize>,
    /// Selects by a lookup's number from 1, where `step` does not.
    pub lookup: Option<usize>,
    /// How far past its own time the lookup is sent.
    pub later: Duration,
    /// Edit the policy that governs the Replay, and run no Scenario.
    pub is_replay: bool,
    pub wants_index: bool,
    pub baseline: Option<String>,
    pub replica_page: usize,
    pub lane_filter: String,
    pub more_lanes: usize,
    /// The policy that the form showed last, to go on showing while the text has errors.
    pub policy: Option<PolicyRef>,
}
