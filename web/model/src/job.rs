//! What the page asks of its workers.

use cpol_fleet::Sweep;
use cpol_fleet::report::{ExplainedRequest, Replayed, Swept};
use cpol_fleet::study::{Finished, Step, Study};
use cpol_input::policy::Field;
use cpol_session::cards::{Bands, Inputs};
use cpol_session::{Query, View};
use cpol_syntax::source::Source;
use cpol_traffic::Trace;
use cpol_tune::report::{FleetSize, Objective, Tuned};
use cpol_tune::{Sizing, TuneOptions, Tuning};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Mix;
pub use crate::serving::WorkerState;
pub use crate::tokenizers::Scope;
use crate::tokenizers::{Kit, Toolbox};
pub use crate::worker::Worker;

pub trait Job: Serialize + DeserializeOwned {
    const WORKER: Worker;
    type Output: Serialize + DeserializeOwned;

    /// With the text that says how a log is read.
    fn traffic(&self) -> Option<(&str, &Mix)> {
        None
    }

    /// The tokenizers that it may use.
    fn kits(&self) -> &[Kit] {
        self.traffic()
            .map_or(&[], |(_, mix)| mix.tokenizer.as_slice())
    }

    /// `trace` is the one that [`Self::traffic`] names. `progress` hears the share that is done.
    fn run(&self, trace: &Trace, tools: &Toolbox, progress: &mut dyn FnMut(f64)) -> Self::Output;
}

/// What is studied, and how.
pub(crate) trait Subject: Clone + Serialize + DeserializeOwned {
    const WORKER: Worker;
    type Report: Serialize + DeserializeOwned;

    /// The text and the traffic.
    fn input(&self) -> (&str, &Mix);
    fn next(&self, trace: &Trace, finished: &[Finished]) -> Step<Self::Report>;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct JobId(pub u32);

#[derive(Serialize, Deserialize)]
pub(crate) enum Reply<T> {
    Progress(f64),
    Done(T),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ViewJob(pub Query, pub Vec<Kit>);

impl Job for ViewJob {
    const WORKER: Worker = Worker::Views;
    type Output = View;

    fn kits(&self) -> &[Kit] {
        &self.1
    }

    fn run(&self, _: &Trace, tools: &Toolbox, _: &mut dyn FnMut(f64)) -> View {
        tools.for_scenario(|tokenizers| cpol_session::view(&self.0, tokenizers))
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BandsJob(pub Query, pub Vec<Kit>);

impl Job for BandsJob {
    const WORKER: Worker = Worker::Bands;
    type Output = Bands;

    fn kits(&self) -> &[Kit] {
        &self.1
    }

    fn run(&self, _: &Trace, tools: &Toolbox, _: &mut dyn FnMut(f64)) -> Bands {
        tools.for_scenario(|tokenizers| cpol_session::bands(&self.0, tokenizers))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplayJob {
    pub text: String,
    pub baseline: Option<String>,
    pub traffic: Mix,
}

impl Job for ReplayJob {
    const WORKER: Worker = Worker::Replays;
    /// Of the text, and of the baseline.
    type Output = (Replayed, Option<Replayed>);

    fn traffic(&self) -> Option<(&str, &Mix)> {
        Some((&self.text, &self.traffic))
    }

    fn run(&self, trace: &Trace, _: &Toolbox, progress: &mut dyn FnMut(f64)) -> Self::Output {
        let runs = if self.baseline.is_some() { 2.0 } else { 1.0 };
        let mut run = |done: f64, text: &str| {
            cpol_fleet::replay(&sources(text), trace, &mut |share| {
                progress((done + share) / runs);
            })
        };
        (
            run(0.0, &self.text),
            self.baseline.as_ref().map(|baseline| run(1.0, baseline)),
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepJob {
    pub text: String,
    pub traffic: Mix,
    pub field: Field,
    pub values: Vec<String>,
}

impl Subject for SweepJob {
    const WORKER: Worker = Worker::Sweeps(0);
    /// With the values that it was run under.
    type Report = (Swept, Inputs);

    fn input(&self) -> (&str, &Mix) {
        (&self.text, &self.traffic)
    }

    fn next(&self, trace: &Trace, finished: &[Finished]) -> Step<Self::Report> {
        let (sources, field) = (sources(&self.text), self.field.as_str());
        match Sweep::prepare(&sources, trace, field, &self.values).next(finished) {
            Step::Run(batch) => Step::Run(batch),
            Step::Done(swept) => Step::Done((swept, Inputs::of_replayed(&self.text))),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TuneJob {
    pub text: String,
    pub traffic: Mix,
    pub objective: Objective,
    pub kept: Vec<Field>,
}

impl Subject for TuneJob {
    const WORKER: Worker = Worker::Tunings(0);
    type Report = Tuned;

    fn input(&self) -> (&str, &Mix) {
        (&self.text, &self.traffic)
    }

    fn next(&self, trace: &Trace, finished: &[Finished]) -> Step<Tuned> {
        let options = TuneOptions::default().objective(self.objective);
        let options = (self.kept.iter()).fold(options, |all, field| all.keep(field.as_str()));
        Tuning::prepare(&sources(&self.text), trace, &options).next(finished)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SizeJob {
    pub text: String,
    pub traffic: Mix,
    pub max_ttft: std::time::Duration,
}

impl Subject for SizeJob {
    const WORKER: Worker = Worker::Sizings(0);
    type Report = FleetSize;

    fn input(&self) -> (&str, &Mix) {
        (&self.text, &self.traffic)
    }

    fn next(&self, trace: &Trace, finished: &[Finished]) -> Step<FleetSize> {
        Sizing::prepare(&sources(&self.text), trace, self.max_ttft).next(finished)
    }
}

/// One request of a replay, to be shown in the lanes.
#[derive(Serialize, Deserialize)]
pub(crate) struct RequestJob {
    pub text: String,
    pub traffic: Mix,
    pub request: usize,
}

impl Job for RequestJob {
    const WORKER: Worker = Worker::Requests;
    type Output = Option<ExplainedRequest>;

    fn traffic(&self) -> Option<(&str, &Mix)> {
        Some((&self.text, &self.traffic))
    }

    fn run(
        &self,
        trace: &Trace,
        _: &Toolbox,
        progress: &mut dyn FnMut(f64),
    ) -> Option<ExplainedRequest> {
        cpol_fleet::explain_request(&sources(&self.text), trace, self.request, progress)
    }
}

pub(crate) fn sources(text: &str) -> [Source; 1] {
    [Source::new("", text)]
}
