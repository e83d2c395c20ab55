//! What is replayed: a workload or a trace, and those of the neighbours.

use cpol_session::{Outlook, TrafficName};
use cpol_traffic::Workload;
use serde::{Deserialize, Serialize};

use crate::File;
use crate::tokenizers::Kit;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Traffic {
    Workload(Workload),
    /// Those of one trace or one log. The files themselves travel beside the job.
    Files(Vec<File>),
}

impl Traffic {
    pub fn name(&self) -> TrafficName {
        match self {
            Self::Workload(workload) => TrafficName::Workload(workload.to_string()),
            Self::Files(_) => TrafficName::File(self.title()),
        }
    }

    pub fn title(&self) -> String {
        match self {
            Self::Workload(workload) => workload.title().to_owned(),
            Self::Files(files) => files
                .iter()
                .map(|it| &*it.name)
                .collect::<Vec<_>>()
                .join(" + "),
        }
    }

    /// In the order of their names, so that the same files are the same traffic after a reload.
    pub fn of(mut files: Vec<File>) -> Option<Self> {
        files.sort_by(|a, b| a.name.cmp(&b.name));
        (!files.is_empty()).then_some(Self::Files(files))
    }

    pub(crate) fn files(&self) -> &[File] {
        match self {
            Self::Workload(_) => &[],
            Self::Files(files) => files,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mix {
    pub own: Traffic,
    /// Each with its tenant.
    pub neighbours: Vec<(String, Traffic)>,
    pub outlook: Outlook,
    /// For any that is a log. With none, the estimate.
    pub tokenizer: Option<Kit>,
}

impl Mix {
    /// The command's flags for the same traffic.
    pub(crate) fn flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        let mut add = |flag: &str, value: String| flags.extend([flag.to_owned(), value]);
        match &self.own {
            Traffic::Workload(workload) => add("--workload", workload.to_string()),
            Traffic::Files(files) => files.iter().for_each(|it| add("--trace", it.name.clone())),
        }
        for (tenant, traffic) in &self.neighbours {
            // The command has no workloads for neighbours, so there it takes a file of that name.
            let name = traffic
                .files()
                .first()
                .map_or_else(|| String::from(traffic.name()), |it| it.name.clone());
            add("--tenant-trace", format!("{tenant}={name}"));
        }
        if let Some(kit) = &self.tokenizer {
            add("--tokenizer", kit.name.clone());
        }
        self.outlook
            .scale
            .into_iter()
            .for_each(|it| add("--scale", it.to_string()));
        self.outlook
            .horizon
            .into_iter()
            .for_each(|it| add("--horizon", it.to_string()));
        flags
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &File> {
        self.parts().flat_map(Traffic::files)
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = &Traffic> {
        [&self.own]
            .into_iter()
            .chain(self.neighbours.iter().map(|(_, traffic)| traffic))
    }
}
