//! What the page asks of its worker.

use serde::{Deserialize, Serialize};

use super::{Bands, Outcome, Query, View, bands, view};
use crate::document::Source;
use crate::replay::{self, Trace, Workload};
use crate::report::{Replayed, Swept};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TraceChoice {
    Workload(Workload),
    /// The file travels beside the job. The number tells one upload from the next.
    File {
        name: String,
        number: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    View(Query),
    Bands(Query),
    /// One replay for each text.
    Replay {
        texts: Vec<String>,
        trace: TraceChoice,
    },
    Sweep {
        text: String,
        trace: TraceChoice,
        field: String,
        values: Vec<String>,
    },
    Explain {
        text: String,
        trace: TraceChoice,
        request: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// The share that is done; more follows.
    Progress(f64),
    View(Box<View>),
    Bands(Bands),
    Replayed(Vec<Replayed>),
    Swept(Swept),
    Explained(Box<Outcome>),
    Failed(String),
}

impl Job {
    pub fn trace(&self) -> Option<&TraceChoice> {
        match self {
            Self::View(_) | Self::Bands(_) => None,
            Self::Replay { trace, .. } | Self::Sweep { trace, .. } | Self::Explain { trace, .. } => {
                Some(trace)
            }
        }
    }

    /// `trace` is the one that [`Self::trace`] names.
    pub fn run(&self, trace: &Trace, progress: &mut dyn FnMut(f64)) -> Reply {
        let sources = |text: &str| [Source::new("", text)];
        match self {
            Self::View(query) => Reply::View(view(query).into()),
            Self::Bands(query) => Reply::Bands(bands(query)),
            Self::Replay { texts, .. } => {
                let run = |(done, text): (usize, &String)| {
                    replay::replay(&sources(text), trace, &mut |share| {
                        progress((done as f64 + share) / texts.len() as f64)
                    })
                };
                Reply::Replayed(texts.iter().enumerate().map(run).collect())
            }
            Self::Sweep { text, field, values, .. } => {
                Reply::Swept(replay::sweep(&sources(text), trace, field, values, progress))
            }
            Self::Explain { text, request, .. } => {
                match replay::explain_request(&sources(text), trace, *request, progress) {
                    Some(lookup) => Reply::Explained(Outcome::of_lookup(lookup).into()),
                    None => {
                        Reply::Failed("That request is not in the trace. Run the replay again.".to_owned())
                    }
                }
            }
        }
    }
}
