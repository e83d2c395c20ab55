//! A worker's side of its jobs.

use cpol_traffic::{LogOptions, Trace};

use crate::job::{
    BandsJob, Job, JobId, ReplayJob, Reply, RequestJob, SizeJob, SweepJob, TuneJob, ViewJob,
    Worker, sources,
};
use crate::pool::StudyJob;
use crate::tokenizers::{CheckJob, Kit, Loaded, Scope, Toolbox};
use crate::{Mix, Traffic};

const WORKLOAD_SEED: u64 = 1;
/// The share of a job between two reports of progress.
const PROGRESS_STEP: f64 = 0.02;
/// The share of a job that goes to a file which is slow to read, as a log is.
const READING: f64 = 0.8;

/// A worker's memory: its next job usually has the same traffic and tokenizers as its last.
#[derive(Default)]
pub struct WorkerState {
    traces: Traces,
    loaded: Loaded,
}

#[derive(Default)]
struct Traces {
    read: Vec<(Traffic, Trace)>,
    /// What they were read with.
    terms: (Option<Kit>, LogOptions),
}

impl Traces {
    fn mixed(
        &mut self,
        (text, mix): (&str, &Mix),
        tools: &Toolbox,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Trace, String> {
        // With every model read, picking another takes no second reading.
        let options = cpol_fleet::log_options(&sources(text)).of_any_model();
        let terms = (mix.tokenizer.clone(), options.with_examples());
        let is_alike = self.terms == terms;
        (self.read).retain(|(known, _)| is_alike && mix.parts().any(|part| part == known));
        self.terms = terms;
        let mut trace = |traffic: &Traffic| -> Result<Trace, String> {
            if let Some((_, trace)) = self.read.iter().find(|(known, _)| known == traffic) {
                return Ok(trace.clone());
            }
            let trace = match traffic {
                Traffic::Workload(workload) => workload.trace(WORKLOAD_SEED),
                Traffic::Files(files) => tools.read_trace(files, &self.terms.1, progress)?,
            };
            self.read.push((traffic.clone(), trace.clone()));
            Ok(trace)
        };
        let own = trace(&mix.own)?;
        let horizon = mix
            .outlook
            .horizon
            .map(|it| std::time::Duration::from_nanos(it.0.max(0).cast_unsigned()));
        let own = mix.outlook.scale.into_iter().fold(own, Trace::with_scale);
        let own = horizon.into_iter().fold(own, Trace::with_horizon);
        (mix.neighbours.iter()).try_fold(own, |all, (tenant, traffic)| {
            Ok(all.with_tenant(tenant, trace(traffic)?))
        })
    }
}

impl WorkerState {
    pub fn serve(&mut self, worker: Worker, job: &str, scope: &dyn Scope) -> Result<(), String> {
        match worker {
            Worker::Views => self.run::<ViewJob>(job, scope),
            Worker::Bands => self.run::<BandsJob>(job, scope),
            Worker::Replays => self.run::<ReplayJob>(job, scope),
            Worker::Sweeps(_) => self.run::<StudyJob<SweepJob>>(job, scope),
            Worker::Tunings(_) => self.run::<StudyJob<TuneJob>>(job, scope),
            Worker::Sizings(_) => self.run::<StudyJob<SizeJob>>(job, scope),
            Worker::Requests => self.run::<RequestJob>(job, scope),
            Worker::Shares => self.run::<crate::replay::ShareJob>(job, scope),
            Worker::Tokenizers => self.run::<CheckJob>(job, scope),
            Worker::Diagnoses => self.run::<crate::cluster::DiagnosisJob>(job, scope),
        }
    }

    fn run<J: Job>(&mut self, job: &str, scope: &dyn Scope) -> Result<(), String> {
        let (id, job): (JobId, J) = serde_json::from_str(job).map_err(|error| error.to_string())?;
        let post = |reply: Reply<J::Output>| {
            scope.post(&serde_json::to_string(&(id, reply)).unwrap_or_default());
        };
        let (mut told, mut start) = (0.0, 0.0);
        let mut tell = |share| {
            if share >= told + PROGRESS_STEP {
                told = share;
                post(Reply::Progress(share));
            }
        };
        let tools = self.loaded.toolbox(job.kits(), scope);
        let trace = job.traffic().map_or(Ok(Trace::default()), |input| {
            self.traces.mixed(input, &tools, &mut |share| {
                start = READING;
                tell(READING * share);
            })
        })?;
        let output = job.run(&trace, &tools, &mut |share| {
            tell(start + (1.0 - start) * share);
        });
        post(Reply::Done(output));
        Ok(())
    }
}
