//! Finds the best policies: first every mix of the fields that work only together, and then steps
//! from the best so far.

use crate::space::Axis::{self, Affinity, Eviction, Floor, Matched, Prefix, Ttl};
use crate::space::{FILTERS, Point, Space};
use crate::tuner::{Pending, Tuner};

const MOST_ROUNDS: usize = 4;
/// A round that gains less is taken for luck, and is the last.
const TELLING_STEP: f64 = 1.01;

impl Tuner<'_> {
    pub(crate) fn search(&mut self) -> Pending<()> {
        let (space, quick) = (self.space, self.quick);
        let corners = space.corners();
        self.run_points(&corners, &[quick])?;
        let at_the_cap = corners.iter().filter(|it| self.met_the_cap(**it, quick));
        let twins: Vec<Point> = at_the_cap.map(|it| space.flipped(*it, Eviction)).collect();
        self.run_points(&twins, &[quick])?;

        let off = space.without_hints();
        for _ in 0..MOST_ROUNDS {
            // With no hints every field does nothing, so there is no slope to follow from there.
            let ranked = self.ranked(quick);
            let hinting = ranked.iter().find(|it| self.gives_hints(**it));
            let from = *hinting.unwrap_or(&ranked[0]);
            let mut steps = space.steps(from);
            steps.extend(
                self.met_the_cap(from, quick)
                    .then(|| space.flipped(from, Eviction)),
            );
            steps.push(off);
            self.run_points(&steps, &[quick])?;
            let before = self.cost(Some(from), quick);
            let is_better = |it: &Point| TELLING_STEP * self.cost(Some(*it), quick) < before;
            if !steps
                .iter()
                .any(|it| self.gives_hints(*it) && is_better(it))
            {
                break;
            }
        }
        self.scatter()
    }

    pub(crate) fn gives_hints(&self, point: Point) -> bool {
        (self.digest(Some(point), self.quick)).is_some_and(|it| it.causes.matches > 0)
    }
}

impl Space {
    pub(crate) fn flipped(&self, point: Point, axis: Axis) -> Point {
        point.with(axis, self.rungs(axis) - 1 - point.rung(axis))
    }

    /// The current policy first. Its filters may hide what the other fields do, so the rest have
    /// the default ones, and then one that keeps a shared prefix from drawing every request.
    fn corners(&self) -> Vec<Point> {
        let reset = |point: Point, axis| point.with(axis, self.default_rung(axis));
        let plain = FILTERS.into_iter().fold(self.current, reset);
        let (without, with) = (
            plain.with(Affinity, 0),
            plain.with(Affinity, self.rungs(Affinity) - 1),
        );
        let short = self.rung_at(Ttl, self.profile.duration_micros as f64 / 12e6);
        let mut corners = vec![self.current, self.flipped(self.current, Affinity)];
        for ttl in [self.current.rung(Ttl), self.rungs(Ttl) - 1, short] {
            let others = [without, with, self.guarded(without)];
            corners.extend(others.map(|point| point.with(Ttl, ttl)));
        }
        corners
    }

    /// The policy that does well most often, where matches last.
    pub(crate) fn likely(&self) -> Point {
        let point = FILTERS.into_iter().fold(self.current, |point, axis| {
            point.with(axis, self.default_rung(axis))
        });
        self.guarded(
            point
                .with(Affinity, 0)
                .with(Eviction, 0)
                .with(Ttl, self.default_rung(Ttl)),
        )
    }

    /// As near to round-robin as a policy comes.
    fn without_hints(&self) -> Point {
        let point = self.current.with(Affinity, 0);
        let free = FILTERS.into_iter().find(|axis| self.rungs(*axis) > 1);
        free.map_or(point, |axis| point.with(axis, self.rungs(axis) - 1))
    }

    /// A few rungs across the range in which a filter starts to bite.
    fn probes(&self, axis: Axis) -> Vec<usize> {
        let shares: &[f64] = match axis {
            Matched => &[0.25, 0.5, 1.0, 2.0],
            Floor => &[0.06, 0.25, 0.5, 1.0],
            Prefix => &[0.5, 1.0, 2.0],
            Affinity | Eviction | Ttl => &[],
        };
        let median = self.profile.median_prompt.next_power_of_two() as f64;
        let rung = |share: &f64| self.rung_at(axis, share * median);
        shares.iter().map(rung).collect()
    }

    /// The policies one move away.
    pub(crate) fn steps(&self, from: Point) -> Vec<Point> {
        let mut steps = vec![self.flipped(from, Affinity)];
        let around = |axis: Axis, reach: usize| {
            let rung = from.rung(axis);
            rung.saturating_sub(reach)..(rung + reach + 1).min(self.rungs(axis))
        };
        let ttls = around(Ttl, 2).chain([self.rungs(Ttl) - 1]);
        steps.extend(ttls.map(|rung| from.with(Ttl, rung)));
        let is_raised = |axis: Axis| from.rung(axis) > self.default_rung(axis);
        for axis in FILTERS {
            let mut rungs = self.probes(axis);
            if is_raised(axis) {
                rungs.extend(around(axis, 1).chain([self.default_rung(axis)]));
            } else if axis != Prefix && self.goes_lower(from, axis) {
                rungs.push(0);
            }
            steps.extend(rungs.into_iter().map(|rung| from.with(axis, rung)));
        }
        // The two floors stand in for each other, and the higher hides the other.
        for (raised, other) in [(Matched, Floor), (Floor, Matched)] {
            if is_raised(raised) && !is_raised(other) {
                let lowered = from.with(raised, self.default_rung(raised));
                let sizes = [0.5, 1.0].map(|share| share * self.size(from, raised));
                steps.extend(sizes.map(|size| lowered.with(other, self.rung_at(other, size))));
            }
        }
        // No prompt matches more than it has, so a lower gate on its length changes nothing.
        steps.retain(|it| {
            it.rung(Prefix) <= from.rung(Prefix) || self.size(*it, Prefix) > self.size(*it, Matched)
        });
        steps
    }

    /// Whether going below the default could let anything more through.
    fn goes_lower(&self, from: Point, axis: Axis) -> bool {
        axis == Floor || self.size(from, axis) > self.block_size as f64
    }
}
