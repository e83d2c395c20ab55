//! One pass through the procedure: it asks for replays, and reads those that it has asked for.

use std::collections::HashMap;

use cpol_fleet::report::Baseline;
use cpol_fleet::study::{Batch, Experiment, Finished, Measured, Routed};
use cpol_fleet::{Digest, Plan, Twist, Variation};

use crate::report::{Figures, Objective};
use crate::score::{cost, figures};
use crate::space::{Point, Space};

/// A sketch keeps at least these, so that it still behaves as the plan does. It also keeps a
/// block for the usual shared prefix, on whose entries all matches hang.
const LEAST_BLOCKS: u64 = 100_000;
const LEAST_BLOCKS_IN_A_PROMPT: u64 = 8;
const LEAST_BLOCKS_IN_A_CACHE: u64 = 64;
const LEAST_ENTRIES: u64 = 500;
/// With less, a sketch saves too little to pay for checking it.
const LEAST_COARSENESS: usize = 4;

/// Of the work, which they are the start of.
pub(crate) const BASELINES_SHARE: f64 = 0.005;

/// The procedure stops at the first replays that have not been run.
pub(crate) type Pending<T> = Result<T, Box<Batch>>;

/// A policy, or round-robin.
pub(crate) type Routing = Option<Point>;

pub(crate) const EXACT: Variation = Variation::NONE;

pub(crate) fn with_luck(variation: Variation, luck: u32) -> Variation {
    Variation { luck, ..variation }
}

pub(crate) fn with_twist(variation: Variation, twist: Twist) -> Variation {
    Variation {
        twist: Some(twist),
        ..variation
    }
}

pub(crate) struct Tuner<'a> {
    pub plan: &'a Plan,
    pub space: &'a Space,
    pub objective: Objective,
    /// What the search replays. It is exact if the plan is small, or its blocks cannot grow.
    pub quick: Variation,
    /// Each policy that has met it, in that order.
    pub tried: Vec<Point>,
    finished: HashMap<&'a Experiment, &'a Measured>,
    /// Only what this pass has asked for, so that it takes the same turns as the earlier ones.
    asked: HashMap<(Routing, Variation), &'a Measured>,
    share: f64,
    stage_end: f64,
}

/// The largest factor for the server's blocks that the trace's ids allow, and that `fits`.
pub(crate) fn largest_factor(plan: &Plan, space: &Space, fits: impl Fn(u64, u64) -> bool) -> usize {
    let (per_id, block) = (space.profile.blocks_per_id, plan.setup.settings.block_size);
    let is_fit = |factor: &usize| {
        let tokens = (factor * block) as u64;
        per_id.is_multiple_of(*factor)
            && tokens * LEAST_BLOCKS_IN_A_CACHE <= plan.setup.fleet.cache_tokens
            && fits(*factor as u64, tokens)
    };
    (1..=per_id.min(1 << 16)).rfind(is_fit).unwrap_or(1)
}

impl<'a> Tuner<'a> {
    pub(crate) fn new(
        plan: &'a Plan,
        space: &'a Space,
        objective: Objective,
        finished: &'a [Finished],
    ) -> Self {
        let profile = &space.profile;
        let factor = largest_factor(plan, space, |factor, tokens| {
            profile.blocks / factor >= LEAST_BLOCKS
                && tokens * LEAST_BLOCKS_IN_A_PROMPT <= profile.median_prompt
                && (profile.usual_match == 0 || tokens <= profile.usual_match)
                && (profile.least_limit).is_none_or(|most| most / factor >= LEAST_ENTRIES)
        });
        Self {
            plan,
            space,
            objective,
            quick: Variation {
                coarseness: if factor < LEAST_COARSENESS { 1 } else { factor },
                ..EXACT
            },
            tried: Vec::new(),
            finished: finished.iter().map(|(it, run)| (it, run)).collect(),
            asked: HashMap::new(),
            share: BASELINES_SHARE,
            stage_end: BASELINES_SHARE,
        }
    }

    /// Begins a stage, which ends when this share of the work is done.
    pub(crate) fn work_towards(&mut self, share: f64) {
        self.share = std::mem::replace(&mut self.stage_end, share);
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
        // The slowest first, so that no core waits long for the last.
        experiments.sort_by_key(|it| {
            let has_larger_blocks = matches!(it.variation.twist, Some(Twist::LargerBlocks(_)));
            (
                it.variation.coarseness,
                has_larger_blocks,
                matches!(it.routed, Routed::Baseline(_)),
            )
        });
        Err(Box::new(Batch {
            experiments,
            shares,
            at_once: self.plan.at_once(),
        }))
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

/// Round-robin asks no server, so neither a warm-up nor a restart of the server touches it.
fn essence((routing, variation): (Routing, Variation)) -> (Routing, Variation) {
    let is_idle = |twist: &Twist| {
        routing.is_none() && matches!(twist, Twist::NoWarmup | Twist::RestartServer)
    };
    let twist = variation.twist.filter(|twist| !is_idle(twist));
    (routing, Variation { twist, ..variation })
}
