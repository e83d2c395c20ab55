//! What the page asks of its workers, and the workers' side of that.

use cpol_base::named_enum;
use cpol_fleet::report::{ExplainedRequest, Replayed, Swept};
use cpol_input::policy::Field;
use cpol_session::cards::{Bands, Inputs};
use cpol_session::{Query, View};
use cpol_syntax::source::Source;
use cpol_traffic::Trace;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{File, Mix, Traffic};

const WORKLOAD_SEED: u64 = 1;
/// The share of a job between two reports of progress.
const PROGRESS_STEP: f64 = 0.02;

named_enum! {
    /// One for each type of job, so that none holds up or cancels another.
    Worker {
        Views = "views",
        Bands = "bands",
        Replays = "replays",
        Sweeps = "sweeps",
        Requests = "requests",
    }
}

pub trait Job: Serialize + DeserializeOwned {
    const WORKER: Worker;
    type Output: Serialize + DeserializeOwned;

    fn traffic(&self) -> Option<&Mix> {
        None
    }

    /// `trace` is the one that [`Self::traffic`] names. `progress` hears the share that is done.
    fn run(&self, trace: &Trace, progress: &mut dyn FnMut(f64)) -> Self::Output;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct JobId(pub u32);

#[derive(Serialize, Deserialize)]
pub(crate) enum Reply<T> {
    Progress(f64),
    Done(T),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ViewJob(pub Query);

impl Job for ViewJob {
    const WORKER: Worker = Worker::Views;
    type Output = View;

    fn run(&self, _: &Trace, _: &mut dyn FnMut(f64)) -> View {
        cpol_session::view(&self.0)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BandsJob(pub Query);

impl Job for BandsJob {
    const WORKER: Worker = Worker::Bands;
    type Output = Bands;

    fn run(&self, _: &Trace, _: &mut dyn FnMut(f64)) -> Bands {
        cpol_session::bands(&self.0)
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

    fn traffic(&self) -> Option<&Mix> {
        Some(&self.traffic)
    }

    fn run(&self, trace: &Trace, progress: &mut dyn FnMut(f64)) -> Self::Output {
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

impl Job for SweepJob {
    const WORKER: Worker = Worker::Sweeps;
    /// With the values that it was run under.
    type Output = (Swept, Inputs);

    fn traffic(&self) -> Option<&Mix> {
        Some(&self.traffic)
    }

    fn run(&self, trace: &Trace, progress: &mut dyn FnMut(f64)) -> Self::Output {
        let (sources, field) = (sources(&self.text), self.field.as_str());
        (
            cpol_fleet::sweep(&sources, trace, field, &self.values, progress),
            Inputs::of_replayed(&self.text),
        )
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

    fn traffic(&self) -> Option<&Mix> {
        Some(&self.traffic)
    }

    fn run(&self, trace: &Trace, progress: &mut dyn FnMut(f64)) -> Option<ExplainedRequest> {
        cpol_fleet::explain_request(&sources(&self.text), trace, self.request, progress)
    }
}

fn sources(text: &str) -> [Source; 1] {
    [Source::new("", text)]
}

/// What a job needs of the worker that it runs in.
pub trait Scope {
    fn read_trace(&self, file: &File) -> Result<Trace, String>;
    fn post(&self, reply: &str);
}

/// A worker's memory: its next job usually has the same traffic as its last.
#[derive(Default)]
pub struct Desk {
    traces: Vec<(Traffic, Trace)>,
}

impl Desk {
    pub fn serve(&mut self, worker: Worker, job: &str, scope: &dyn Scope) -> Result<(), String> {
        match worker {
            Worker::Views => self.run::<ViewJob>(job, scope),
            Worker::Bands => self.run::<BandsJob>(job, scope),
            Worker::Replays => self.run::<ReplayJob>(job, scope),
            Worker::Sweeps => self.run::<SweepJob>(job, scope),
            Worker::Requests => self.run::<RequestJob>(job, scope),
        }
    }

    fn trace(&mut self, traffic: &Traffic, scope: &dyn Scope) -> Result<Trace, String> {
        if let Some((_, trace)) = self.traces.iter().find(|(known, _)| known == traffic) {
            return Ok(trace.clone());
        }
        let trace = match traffic {
            Traffic::Workload(workload) => workload.trace(WORKLOAD_SEED),
            Traffic::File(file) => scope.read_trace(file)?,
        };
        self.traces.push((traffic.clone(), trace.clone()));
        Ok(trace)
    }

    fn mixed(&mut self, mix: &Mix, scope: &dyn Scope) -> Result<Trace, String> {
        self.traces
            .retain(|(known, _)| mix.parts().any(|part| part == known));
        let own = self.trace(&mix.own, scope)?;
        mix.neighbours
            .iter()
            .try_fold(own, |all, (tenant, traffic)| {
                Ok(all.with_tenant(tenant, self.trace(traffic, scope)?))
            })
    }

    fn run<J: Job>(&mut self, job: &str, scope: &dyn Scope) -> Result<(), String> {
        let (id, job): (JobId, J) = serde_json::from_str(job).map_err(|error| error.to_string())?;
        let trace = job
            .traffic()
            .map_or(Ok(Trace::default()), |mix| self.mixed(mix, scope))?;
        let post = |reply: Reply<J::Output>| {
            scope.post(&serde_json::to_string(&(id, reply)).unwrap_or_default());
        };
        let mut told = 0.0;
        post(Reply::Done(job.run(&trace, &mut |share| {
            if share >= told + PROGRESS_STEP {
                told = share;
                post(Reply::Progress(share));
            }
        })));
        Ok(())
    }
}
