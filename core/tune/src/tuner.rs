//! One pass through the procedure: it asks for replays, and reads those that it has asked for.

use std::collections::HashMap;
use std::ops::Range;

use cpol_fleet::report::{Baseline, DrillKind};
use cpol_fleet::study::{Batch, Experiment, Finished, Measured, Routed};
use cpol_fleet::{Digest, Plan, Twist, Variation};

use crate::report::{Figures, Objective};
use crate::score::{cost, figures, measure, reading};
use crate::space::{Point, Space};

/// The procedure stops at the first replays that have not been run.
pub(crate) type Pending<T> = Result<T, Box<Batch>>;

/// A policy, or round-robin.
pub(crate) type Routing = Option<Point>;

#[derive(Clone)]
pub(crate) struct Tuner<'a> {
    pub plan: &'a Plan,
    pub space: &'a Space,
    pub objective: Objective,
    /// What the search replays, and what is reported. They are the same if the plan is small.
    pub quick: Variation,
    pub fine: Variation,
    /// Each policy that has met the quick one, in that order.
    pub tried: Vec<Point>,
    finished: HashMap<&'a Experiment, &'a Measured>,
    /// Only what this pass has asked for, so that it takes the same turns as the earlier ones.
    asked: HashMap<(Routing, Variation), &'a Measured>,
    /// Its part of all the work.
    shares: Range<f64>,
    share: f64,
    stage_end: f64,
}

impl<'a> Tuner<'a> {
    pub(crate) fn new(
        plan: &'a Plan,
        space: &'a Space,
        objective: Objective,
        finished: &'a [Finished],
    ) -> Self {
        let [quick, fine] = plan.rough_and_settled(&space.profile);
        Self {
            plan,
            space,
            objective,
            quick,
            fine,
            tried: Vec::new(),
            finished: finished.iter().map(|(it, run)| (it, run)).collect(),
            asked: HashMap::new(),
            shares: 0.0..1.0,
            share: 0.0,
            stage_end: 0.0,
        }
    }

    /// One that starts afresh, for the fleet with this change.
    pub(crate) fn under(&self, twist: Twist) -> Self {
        Self {
            quick: self.quick.with_twist(twist),
            fine: self.fine.with_twist(twist),
            tried: Vec::new(),
            asked: HashMap::new(),
            ..self.clone()
        }
    }

    /// The stages that follow make up this part of all the work.
    pub(crate) fn work_within(&mut self, shares: Range<f64>) {
        (self.share, self.stage_end) = (shares.start, shares.start);
        self.shares = shares;
    }

    /// Begins a stage, which ends when this share of that part is done.
    pub(crate) fn work_towards(&mut self, share: f64) {
        let Range { start, end } = self.shares;
        self.share = std::mem::replace(&mut self.stage_end, start + (end - start) * share);
    }

    /// Asks for each routing under each variation.
    pub(crate) fn run_all(&mut self, routings: &[Routing], all: &[Variation]) -> Pending<()> {
        let under_each = |routing: &Routing| {
            let routing = *routing;
            all.iter().map(move |variation| (routing, *variation))
        };
        self.run(routings.iter().flat_map(under_each))
    }

    pub(crate) fn run_points(&mut self, points: &[Point], all: &[Variation]) -> Pending<()> {
        self.run_all(&points.iter().copied().map(Some).collect::<Vec<_>>(), all)
    }

    pub(crate) fn run(&mut self, runs: impl Iterator<Item = (Routing, Variation)>) -> Pending<()> {
        let (mut experiments, asked_before) = (Vec::new(), self.asked.len());
        for (routing, variation) in runs.map(essence) {
            let experiment = Experiment {
                routed: routing.map_or(Routed::Baseline(Baseline::RoundRobin), |point| {
                    Routed::Policy(self.space.changes(point))
                }),
                variation,
            };
            if let Some(measured) = self.finished.get(&experiment) {
                let is_new = self.asked.insert((routing, variation), measured).is_none();
                (self.tried).extend(routing.filter(|_| is_new && variation == self.quick));
            } else if !experiments.contains(&experiment) {
                experiments.push(experiment);
            }
        }
        // How many batches a stage will take is not known, so each takes half of what is left.
        let shares = self.share..self.share.midpoint(self.stage_end);
        if experiments.is_empty() {
            if self.asked.len() > asked_before {
                self.share = shares.end;
            }
            return Ok(());
        }
        Err(self.batch(experiments, shares).into())
    }

    /// Those that the search has no use for, such as the other baselines.
    pub(crate) fn run_others(
        &self,
        mut experiments: Vec<Experiment>,
    ) -> Pending<Vec<&'a Measured>> {
        let all: Option<_> = experiments
            .iter()
            .map(|it| self.finished.get(it).copied())
            .collect();
        all.ok_or_else(|| {
            experiments.retain(|it| !self.finished.contains_key(it));
            self.batch(experiments, self.share..self.stage_end).into()
        })
    }

    fn batch(&self, mut experiments: Vec<Experiment>, shares: Range<f64>) -> Batch {
        // The slowest first, so that no core waits long for the last.
        experiments.sort_by_key(|it| {
            (
                it.variation.coarseness,
                matches!(it.routed, Routed::Baseline(_)),
            )
        });
        Batch {
            experiments,
            shares,
            at_once: self.plan.at_once(),
            so_far: self.so_far(),
        }
    }

    fn so_far(&self) -> Option<String> {
        let read = |routing| Some(reading(self.objective, self.figures(routing, self.quick)?));
        let under = if self.quick.twists[0].is_some() {
            "No policy lasts by itself, so a change outside it is being tried. With that, roughly"
        } else {
            "Roughly"
        };
        Some(format!(
            "{under}, the best policy so far has a {} of {}, against {} for yours and {} for \
             round-robin.",
            measure(self.objective),
            read(Some(*self.ranked(self.quick).first()?))?,
            read(Some(self.space.current))?,
            read(None)?,
        ))
    }

    pub(crate) fn measured(&self, routing: Routing, variation: Variation) -> Option<&'a Measured> {
        self.asked.get(&essence((routing, variation))).copied()
    }

    /// `None` if it has not been asked for, or passed a limit.
    pub(crate) fn digest(&self, routing: Routing, variation: Variation) -> Option<&'a Digest> {
        self.measured(routing, variation)?.as_ref().ok()
    }

    pub(crate) fn figures(&self, routing: Routing, variation: Variation) -> Option<Figures> {
        Some(figures(&self.digest(routing, variation)?.own))
    }

    /// Infinite if there is no digest.
    pub(crate) fn cost(&self, routing: Routing, variation: Variation) -> f64 {
        let figures = self.figures(routing, variation);
        figures.map_or(f64::INFINITY, |figures| cost(self.objective, figures))
    }

    /// The policies that have been tried, the best first, and of equals the smallest change.
    pub(crate) fn ranked(&self, variation: Variation) -> Vec<Point> {
        let mut points = self.tried.clone();
        points.sort_by_key(|point| self.space.distance(*point));
        let cost = |point: &Point| self.cost(Some(*point), variation);
        points.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        points
    }

    pub(crate) fn least_cost(&self, variation: Variation) -> f64 {
        let costs = self.tried.iter().map(|it| self.cost(Some(*it), variation));
        costs.fold(f64::INFINITY, f64::min)
    }

    /// Without that, `eviction` makes no difference.
    pub(crate) fn met_the_cap(&self, point: Point, variation: Variation) -> bool {
        (self.digest(Some(point), variation)).is_some_and(|it| it.summary.index.evictions.cap > 0)
    }
}

/// Round-robin asks no server and has no fallback, so much does not touch it.
fn essence((routing, mut variation): (Routing, Variation)) -> (Routing, Variation) {
    if routing.is_none() {
        variation
            .drill
            .take_if(|it| *it == DrillKind::ServerRestart);
        let larger = variation
            .twists
            .into_iter()
            .flatten()
            .find(|it| matches!(it, Twist::LargerBlocks(_)));
        variation.twists = [larger, None];
    }
    (routing, variation)
}
