//! A text, and what the reader has chosen to see of it.

use std::rc::Rc;

use cpol_base::clock::Duration;
use cpol_input::store::PolicyRef;
use serde::{Deserialize, Serialize};

/// All besides the text that changes what is shown as true. It travels with the text into drafts,
/// links and undo. Drafts store it, so its fields keep their names and meanings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Viewpoint {
    /// A text with a Scenario, to lend one if the text has none.
    pub donor: Rc<str>,
    /// Whose policy a borrowed scenario is tried on, if the text has several.
    pub namespace: Option<String>,
    /// The selected step. Its lookup is the last one up to it, or else the first.
    pub step: Option<usize>,
    /// Selects by a lookup's number from 1, where `step` does not.
    pub lookup: Option<usize>,
    /// How far past its own time the lookup is sent.
    #[serde(rename = "laterNanos")]
    pub later: Duration,
    pub baseline: Option<Rc<str>>,
    /// Edit the policy that governs the Replay, and run no Scenario.
    pub is_replay: bool,
    /// What is replayed, named as a [`Neighbour`]'s traffic is, if not the usual workload.
    pub traffic: Option<String>,
    pub neighbours: Vec<Neighbour>,
}

/// What a trace's name follows in the name of some traffic.
pub const FILE: &str = "file:";

impl Viewpoint {
    /// The name of the file that is replayed, if it is one.
    pub fn trace(&self) -> Option<&str> {
        self.traffic.as_deref()?.strip_prefix(FILE)
    }
}

/// Another tenant's traffic in a replay.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neighbour {
    pub tenant: String,
    /// A workload's name, or `file:` and a trace's.
    pub traffic: String,
}

/// Which lanes are shown when there are too many for all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LaneWindow {
    pub filter: String,
    /// Beyond the usual number for each fate.
    pub more: usize,
}

impl LaneWindow {
    pub fn widen(&mut self) {
        self.more = 2 * self.more + 64;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Query {
    pub text: String,
    pub viewpoint: Viewpoint,
    pub wants_index: bool,
    pub replica_page: usize,
    pub lanes: LaneWindow,
    /// The policy that the form showed last, to go on showing while the text has errors.
    pub policy: Option<PolicyRef>,
}
