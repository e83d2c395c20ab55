//! The entry points.

use cpol_fleet::study::{Finished, Step, Study, field_named};
use cpol_fleet::{Plan, Stopped};
use cpol_syntax::diagnostic::Diagnostic;
use cpol_syntax::source::Source;
use cpol_traffic::Trace;

use crate::manifest::Manifest;
use crate::report::{Objective, Tuned};
use crate::space::Space;
use crate::trials;
use crate::tuner::Tuner;

/// What [`tune`] aims for, and what it leaves alone. By default that is the lowest mean time to
/// first token, and nothing.
#[derive(Clone, Debug, Default)]
pub struct TuneOptions {
    objective: Objective,
    kept: Vec<String>,
}

impl TuneOptions {
    /// Aims for this.
    pub fn objective(self, objective: Objective) -> Self {
        Self { objective, ..self }
    }

    /// Leaves this policy field as it is, too.
    pub fn keep(mut self, field: &str) -> Self {
        self.kept.push(field.to_owned());
        self
    }
}

/// Searches for the policy under which the Replay's tenant settles best, confirms it and drills it.
/// That takes a few hundred replays, on this thread. `progress` hears roughly the share that is
/// done.
pub fn tune(
    sources: &[Source],
    trace: &Trace,
    options: &TuneOptions,
    progress: &mut dyn FnMut(f64),
) -> Tuned {
    Tuning::prepare(sources, trace, options).conduct_in_turn(progress)
}

/// A tuning whose replays are still to be run.
pub struct Tuning {
    /// What is known before them.
    tuned: Tuned,
    /// `None` after an error.
    ready: Option<(Plan, Space, Manifest)>,
}

impl Tuning {
    pub fn prepare(sources: &[Source], trace: &Trace, options: &TuneOptions) -> Self {
        let (plan, mut diagnostics) = Plan::read(sources, trace);
        let ready = plan.and_then(|plan| {
            let ready = get_ready(plan, sources, options);
            ready.map_err(|error| diagnostics.insert(0, *error)).ok()
        });
        diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
        let tuned = Tuned {
            diagnostics,
            objective: options.objective,
            ..Tuned::default()
        };
        Self { tuned, ready }
    }

    fn failed(&self, error: Diagnostic) -> Tuned {
        let mut tuned = self.tuned.clone();
        tuned.diagnostics.insert(0, error);
        tuned
    }
}

fn get_ready(
    plan: Plan,
    sources: &[Source],
    options: &TuneOptions,
) -> Result<(Plan, Space, Manifest), Stopped> {
    let kept = options.kept.iter().map(|name| field_named(name.trim()));
    let kept = kept.collect::<Result<Vec<_>, _>>()?;
    let manifest = Manifest::find(sources, plan.policy_to_vary()?);
    manifest.with(&[])?;
    let space = Space::of(&plan, &kept);
    Ok((plan, space, manifest))
}

impl Study for Tuning {
    type Report = Tuned;

    fn plan(&self) -> Option<&Plan> {
        self.ready.as_ref().map(|(plan, ..)| plan)
    }

    fn next(&self, finished: &[Finished]) -> Step<Tuned> {
        let Some((plan, space, manifest)) = &self.ready else {
            return Step::Done(self.tuned.clone());
        };
        let mut tuner = Tuner::new(plan, space, self.tuned.objective, finished);
        let findings = match tuner.find() {
            Ok(findings) => findings,
            Err(batch) => return Step::Run(*batch),
        };
        let tuned = Tuned {
            trials: trials(finished.iter().map(|(it, run)| (it, run))),
            replays: finished.len() as u64,
            ..self.tuned.clone()
        };
        let report = findings.and_then(|findings| tuner.report(findings, manifest, tuned));
        Step::Done(report.unwrap_or_else(|error| self.failed(*error)))
    }
}
