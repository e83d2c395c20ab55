//! Work that takes many replays, such as a sweep. A study says which to run next, as plain data,
//! so that its host only maps them over threads or workers.
//!
//! A replay goes out as a few values and comes back as a digest, so threads share one plan, and
//! workers need only the text and the trace. No more run at once than fit in 768 MiB.

use std::ops::Range;

use cpol_input::policy::{Field, FieldExt, Setting};
use cpol_input::store::PolicyRef;
use cpol_sim::Baseline;
use cpol_syntax::diagnostic::{Code, Diagnostic, Problem, Severity};
use cpol_syntax::source::{Sources, Span};
use cpol_syntax::words::{nearest, one_of, quoted};
use serde::{Deserialize, Serialize};

use crate::report::DrillKind;
use crate::{Digest, Plan, Stopped, Variation};

/// For all the replays that run at once.
const MEMORY_BYTES: u64 = 768 << 20;

/// One replay of a plan.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Experiment {
    pub routed: Routed,
    pub variation: Variation,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Routed {
    /// The plan's, but for these values.
    Policy(Vec<(Field, String)>),
    Baseline(Baseline),
}

impl Routed {
    /// The policy that was given.
    pub const AS_GIVEN: Self = Self::Policy(Vec::new());

    pub fn under(self, variation: Variation) -> Experiment {
        Experiment {
            routed: self,
            variation,
        }
    }
}

pub type Measured = Result<Digest, Stopped>;
pub type Finished = (Experiment, Measured);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    /// One or more, to be run in any order.
    pub experiments: Vec<Experiment>,
    /// The share of the study that is done before them, and after them.
    pub shares: Range<f64>,
    /// How many may run at once, for the sake of memory.
    pub at_once: usize,
    /// A rough answer, in a sentence, from the replays before them.
    pub so_far: Option<String>,
}

impl Batch {
    /// The share of the study that is done when so many of these are.
    pub fn share_at(&self, done: f64) -> f64 {
        let Range { start, end } = self.shares;
        start + (end - start) * done / self.experiments.len() as f64
    }
}

#[derive(Serialize, Deserialize)]
pub enum Step<Report> {
    Run(Batch),
    Done(Report),
}

pub trait Study: Sync {
    type Report;

    /// `None` after an error, and then there is nothing to run.
    fn plan(&self) -> Option<&Plan>;
    /// `finished` has every experiment of the earlier batches, in their order.
    fn next(&self, finished: &[Finished]) -> Step<Self::Report>;

    /// Runs it to its end. `run_batch` returns each experiment's result, in their order.
    fn conduct(&self, mut run_batch: impl FnMut(&Plan, &Batch) -> Vec<Measured>) -> Self::Report {
        let mut finished = Vec::new();
        loop {
            match self.next(&finished) {
                Step::Done(report) => return report,
                Step::Run(batch) => {
                    let results = self.plan().map(|plan| run_batch(plan, &batch));
                    finished.extend(
                        batch
                            .experiments
                            .into_iter()
                            .zip(results.unwrap_or_default()),
                    );
                }
            }
        }
    }

    /// The same, a replay at a time. `progress` hears the share that is done.
    fn conduct_in_turn(&self, progress: &mut dyn FnMut(f64)) -> Self::Report {
        let report = self.conduct(|plan, batch| {
            let run = |(at, experiment)| {
                plan.measure(experiment, &mut |share| {
                    progress(batch.share_at(at as f64 + share));
                })
            };
            batch.experiments.iter().enumerate().map(run).collect()
        });
        progress(1.0);
        report
    }
}

impl Plan {
    pub fn measure(&self, experiment: &Experiment, progress: &mut dyn FnMut(f64)) -> Measured {
        let Experiment { routed, variation } = experiment;
        let mut plan = self.varied(*variation)?;
        let mut outcome = match routed {
            Routed::Policy(changes) => {
                let read = |(field, text): &(Field, String)| Setting::read(*field, text);
                let settings: Vec<Setting> = changes.iter().filter_map(read).collect();
                plan.run(&plan.spec.with(&settings).resolve(), progress)
            }
            Routed::Baseline(baseline) => plan.baseline(*baseline, progress),
        }?;
        plan.add_skipped_waits(&mut outcome);
        if variation.coarseness > 1 {
            let cap = self.setup.settings.max_entries;
            plan.to_mut().setup.settings.max_entries = cap;
            outcome.magnify(variation.coarseness as u64, cap);
        }
        let mut digest = plan.digest(&outcome);
        if variation.drill == Some(DrillKind::ColdStart) {
            digest.remember_a_bad_start();
        }
        Ok(digest)
    }

    /// How many of its replays fit in memory together. Two always do.
    pub fn at_once(&self) -> usize {
        (MEMORY_BYTES / self.run_bytes()).max(2) as usize
    }

    /// An error if the Replay's tenant has no request that is served.
    pub fn own_requests(&self) -> Result<(), Stopped> {
        let own = self.own_tenant();
        if self.sim().served().any(|(_, it)| Some(it.tenant) == own) {
            return Ok(());
        }
        let message = format!(
            "the trace has no request of the tenant {}, which is to be judged",
            quoted(&self.setup.tenant)
        );
        let help = format!(
            "Give the Replay a `tenantId` such as {}.",
            one_of(self.schedule.tenants.iter().take(12).map(String::as_str))
        );
        Err(Box::new(refusal(Code::InvalidValue, message, help)))
    }

    /// That of the Replay's tenant. An error if it can have none, or has no traffic.
    pub fn policy_to_vary(&self) -> Result<&PolicyRef, Stopped> {
        let policy = self.policy.as_ref().ok_or_else(|| {
            let tenant = quoted(&self.setup.tenant);
            let message =
                format!("no policy can govern the tenant {tenant}, which is not a valid namespace");
            Box::new(refusal(
                Code::InvalidName,
                message,
                "Give the Replay another `tenantId`.".to_owned(),
            ))
        })?;
        self.own_requests().map(|()| policy)
    }
}

/// An error in what a study was asked for, which has no place in the text.
pub fn refusal(code: Code, message: String, help: String) -> Diagnostic {
    Problem::new(code, Span::default(), message, help).locate(Severity::Error, &Sources::text(""))
}

/// The policy field of this name.
pub fn field_named(name: &str) -> Result<Field, Stopped> {
    Field::find(name).ok_or_else(|| {
        let keys = || Field::ALL.iter().map(|field| field.key());
        let help = nearest(name, keys()).map_or_else(
            || format!("Use {}.", one_of(keys())),
            |known| format!("Did you mean `{known}`?"),
        );
        let message = format!("a CachePolicy has no field {}", quoted(name));
        Box::new(refusal(Code::UnknownField, message, help))
    })
}
