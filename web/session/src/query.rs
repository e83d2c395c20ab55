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
    /// What is replayed, if not the usual workload.
    pub traffic: Option<TrafficName>,
    pub neighbours: Vec<Neighbour>,
    #[serde(skip_serializing_if = "Outlook::is_plain")]
    pub outlook: Outlook,
}

/// How the traffic is taken further than it was recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outlook {
    pub scale: Option<f64>,
    #[serde(rename = "horizonNanos")]
    pub horizon: Option<Duration>,
}

impl Outlook {
    fn is_plain(&self) -> bool {
        *self == Self::default()
    }
}

/// Links and drafts store it as a workload's name, or as `file:` and a trace's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum TrafficName {
    Workload(String),
    File(String),
}

const FILE: &str = "file:";

impl From<String> for TrafficName {
    fn from(stored: String) -> Self {
        match stored.strip_prefix(FILE) {
            Some(name) => Self::File(name.to_owned()),
            None => Self::Workload(stored),
        }
    }
}

impl From<TrafficName> for String {
    fn from(traffic: TrafficName) -> Self {
        match traffic {
            TrafficName::Workload(name) => name,
            TrafficName::File(name) => format!("{FILE}{name}"),
        }
    }
}

impl Viewpoint {
    /// The name of the file that is replayed, if it is one.
    pub fn trace(&self) -> Option<&str> {
        match self.traffic.as_ref()? {
            TrafficName::File(name) => Some(name),
            TrafficName::Workload(_) => None,
        }
    }
}

/// Another tenant's traffic in a replay.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neighbour {
    pub tenant: String,
    pub traffic: TrafficName,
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
