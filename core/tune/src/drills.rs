//! Tries to break a policy, and looks for a near-equal one that holds.

use cpol_fleet::{MUCH_WORSE, Variation};

use crate::report::{Drill, DrillKind, Figures};
use crate::score::{cost, judged_by, reading};
use crate::space::Point;
use crate::tuner::{Pending, Routing, Tuner};

/// What holding in a drill may cost on an ordinary day, beyond the noise.
const NEAR_EQUAL: f64 = 1.03;
const MOST_RIVALS: usize = 12;
const MOST_VETTED: usize = 3;

/// A policy that took the place of a faster one.
#[derive(Clone, Copy)]
pub(crate) struct Safeguard {
    pub point: Point,
    pub fragile: Point,
    /// Where they differ most.
    pub drill: DrillKind,
}

fn each(variation: Variation, kinds: &[DrillKind]) -> Vec<Variation> {
    kinds
        .iter()
        .map(|kind| variation.with_drill(*kind))
        .collect()
}

impl Tuner<'_> {
    /// How many times as long one routing takes as another. 1 if either passed a limit.
    fn slowdown(&self, ours: (Routing, Variation), theirs: (Routing, Variation)) -> f64 {
        let time = |figures: Figures| cost(judged_by(self.objective), figures);
        let [ours, theirs] =
            [ours, theirs].map(|(routing, it)| self.figures(routing, it).map(time));
        ours.zip(theirs).map_or(1.0, |(ours, theirs)| ours / theirs)
    }

    fn against(&self, point: Point, other: Routing, variation: Variation) -> f64 {
        self.slowdown((Some(point), variation), (other, variation))
    }

    fn fails(&self, point: Point, kind: DrillKind) -> bool {
        let others = [Some(self.space.current), None];
        (others.iter())
            .any(|other| self.against(point, *other, self.fine.with_drill(kind)) > MUCH_WORSE)
    }

    /// Whether the drill takes away much of its lead over round-robin, or it fails outright.
    fn suffers(&self, point: Point, kind: DrillKind) -> bool {
        let in_the_drill = self.against(point, None, self.fine.with_drill(kind));
        in_the_drill > MUCH_WORSE * self.against(point, None, self.fine) || self.fails(point, kind)
    }

    pub(crate) fn run_drills(&mut self, point: Point) -> Pending<()> {
        let all = [Some(point), Some(self.space.current), None];
        self.run_all(&all, &each(self.fine, DrillKind::ALL))
    }

    /// Near-equal policies. Those that route alike on an ordinary day may not in a drill.
    fn rivals(&mut self, fragile: Point) -> Pending<Vec<Point>> {
        let (space, quick) = (self.space, self.quick);
        let mut steps = vec![space.guarded(fragile)];
        steps.extend(space.steps(fragile));
        self.run_points(&steps, &[quick])?;
        let limit = (NEAR_EQUAL + 2.0 * self.noise(fragile)) * self.cost(Some(fragile), quick);
        let mut all = self.ranked(quick);
        all.retain(|it| *it != fragile && self.cost(Some(*it), quick) <= limit);
        all.sort_by_key(|it| (*it != steps[0], *it != space.current, !steps.contains(it)));
        all.truncate(MOST_RIVALS);
        Ok(all)
    }

    pub(crate) fn safeguard(&mut self, fragile: Point) -> Pending<Option<Safeguard>> {
        self.run_drills(fragile)?;
        let mut weak = DrillKind::ALL.to_vec();
        weak.retain(|kind| self.suffers(fragile, *kind));
        if weak.is_empty() {
            return Ok(None);
        }
        let (quick, mut rivals) = (self.quick, self.rivals(fragile)?);
        let trials = each(quick, &weak);
        self.run_points(&[&rivals[..], &[fragile]].concat(), &trials)?;
        let lead = |tuner: &Self, rival, it: &Variation| tuner.against(fragile, Some(rival), *it);
        let total = |rival: Point| {
            trials
                .iter()
                .map(|it| lead(self, rival, it))
                .product::<f64>()
        };
        rivals.retain(|rival| trials.iter().any(|it| lead(self, *rival, it) > MUCH_WORSE));
        // Of those that hold about as well as any, the smallest change comes first.
        let most = rivals.iter().map(|it| total(*it)).fold(0.0, f64::max);
        rivals.sort_by_key(|it| (total(*it) * MUCH_WORSE < most, self.space.distance(*it)));
        for point in rivals.into_iter().take(MOST_VETTED) {
            let lead_in = |kind: &DrillKind| lead(self, point, &quick.with_drill(*kind));
            let drill = weak
                .iter()
                .copied()
                .max_by(|a, b| lead_in(a).total_cmp(&lead_in(b)));
            let Some(drill) = drill else { break };
            let safeguard = Safeguard {
                point,
                fragile,
                drill,
            };
            if self.holds(safeguard)? {
                return Ok(Some(safeguard));
            }
        }
        Ok(None)
    }

    /// Whether it is near-equal, its lead in the drill is no luck, and it is nowhere much worse.
    fn holds(
        &mut self,
        Safeguard {
            point,
            fragile,
            drill,
        }: Safeguard,
    ) -> Pending<bool> {
        let (again, all) = (
            self.quick.with_drill(drill).with_luck(1),
            each(self.quick, DrillKind::ALL),
        );
        self.run_for_score(&[point, fragile])?;
        self.run_points(&[point, fragile], &[&all[..], &[again]].concat())?;
        let near_equal = NEAR_EQUAL + self.noise(fragile);
        if self.score(point) > near_equal * self.score(fragile)
            || self.against(fragile, Some(point), again) <= MUCH_WORSE
            || (all.iter()).any(|it| self.against(point, Some(fragile), *it) > MUCH_WORSE)
        {
            return Ok(false);
        }
        let in_the_drill = self.fine.with_drill(drill);
        self.run_points(&[point], &[self.fine, in_the_drill])?;
        Ok(self.cost(Some(point), self.fine)
            <= (near_equal + self.noise(fragile)) * self.cost(Some(fragile), self.fine)
            && self.against(fragile, Some(point), in_the_drill) > MUCH_WORSE)
    }

    /// One that gives up all of the gain is a change only for safety, so it must be much safer than
    /// the current policy too. If it is not, that policy stays, unless it is too far from the best.
    pub(crate) fn worth_a_change(&mut self, safeguard: Safeguard) -> Pending<Option<Safeguard>> {
        let (current, Safeguard { point, drill, .. }) = (self.space.current, safeguard);
        if point == current || self.confirm(point)?[0].is_real {
            return Ok(Some(safeguard));
        }
        if self.against(current, Some(point), self.fine.with_drill(drill)) > MUCH_WORSE {
            return Ok(Some(Safeguard {
                fragile: current,
                ..safeguard
            }));
        }
        let keeping = Safeguard {
            point: current,
            ..safeguard
        };
        Ok(self.holds(keeping)?.then_some(keeping))
    }

    /// The time that a drill is judged by.
    pub(crate) fn read_in(&self, point: Point, kind: DrillKind) -> String {
        let figures = self.figures(Some(point), self.fine.with_drill(kind));
        figures.map_or(String::new(), |it| reading(judged_by(self.objective), it))
    }

    /// `None` if one of its runs passed a limit.
    pub(crate) fn drill(&self, point: Point, kind: DrillKind) -> Option<Drill> {
        let of = |routing| self.figures(routing, self.fine.with_drill(kind));
        Some(Drill {
            kind,
            label: self.plan.drill_label(kind),
            current: of(Some(self.space.current))?,
            recommended: of(Some(point))?,
            round_robin: of(None)?,
            failed: self.fails(point, kind),
        })
    }
}
