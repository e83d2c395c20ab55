//! What is replayed: a workload or a trace, and those of the neighbours.

use cpol_session::TrafficName;
use cpol_traffic::Workload;
use serde::{Deserialize, Serialize};

use crate::File;
use crate::tokenizers::Kit;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Traffic {
    Workload(Workload),
    /// The file itself travels beside the job.
    File(File),
}

impl Traffic {
    pub fn name(&self) -> TrafficName {
        match self {
            Self::Workload(workload) => TrafficName::Workload(workload.to_string()),
            Self::File(file) => TrafficName::File(file.name.clone()),
        }
    }

    pub fn title(&self) -> &str {
        match self {
            Self::Workload(workload) => workload.title(),
            Self::File(file) => &file.name,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mix {
    pub own: Traffic,
    /// Each with its tenant.
    pub neighbours: Vec<(String, Traffic)>,
    /// For any that is a log. With none, the estimate.
    pub tokenizer: Option<Kit>,
}

impl Mix {
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Traffic> {
        [&self.own]
            .into_iter()
            .chain(self.neighbours.iter().map(|(_, traffic)| traffic))
    }
}
