//! Where luck hides the slope, steps of one field stop short. So this tries mixes from all over the
//! ground that the good policies cover.

use cpol_server::hash::hash_pair;

use crate::space::Axis::{self, Ttl};
use crate::space::{FILTERS, Point};
use crate::tuner::{Pending, Tuner};

const WIDE_LUCK: f64 = 1.03;
/// A trial within luck of the best may be as good. That is taken as no less and no more than this.
const GOOD: (f64, f64) = (1.08, 1.25);
const MIXES: usize = 32;
const MOST_DRAWS: u64 = 1_000;

impl Tuner<'_> {
    pub(crate) fn scatter(&mut self) -> Pending<()> {
        let mut good = self.ranked(self.quick);
        good.retain(|it| self.gives_hints(*it));
        let mut leaders = self.distinct(good.clone());
        leaders.truncate(2);
        self.run_for_score(&leaders)?;
        let luck = (leaders.iter().map(|it| self.spread(*it))).fold(1.0, f64::max);
        let limit = luck.clamp(GOOD.0, GOOD.1) * self.least_cost(self.quick);
        good.retain(|it| self.cost(Some(*it), self.quick) <= limit);
        if luck < WIDE_LUCK || good.is_empty() {
            return Ok(());
        }
        let mut mixes = Vec::new();
        for mix in (0..MOST_DRAWS).map(|draw| self.mix(&good, draw)) {
            if mixes.len() < MIXES && !mixes.contains(&mix) && !self.tried.contains(&mix) {
                mixes.push(mix);
            }
        }
        self.run_points(&mixes, &[self.quick])
    }

    /// Its unluckiest run over its luckiest.
    fn spread(&self, point: Point) -> f64 {
        let costs = self.lucks().map(|luck| self.cost(Some(point), luck));
        costs.into_iter().fold(0.0, f64::max) / costs.into_iter().fold(f64::MAX, f64::min)
    }

    /// The best of `good`, with a TTL and filters from among theirs. Half the time a filter is left
    /// at its default, since a lower one hides behind a higher.
    fn mix(&self, good: &[Point], draw: u64) -> Point {
        let vary = |point: Point, axis: Axis| {
            let rungs = || good.iter().map(|it| it.rung(axis));
            let (mut low, high) = (rungs().min().unwrap_or(0), rungs().max().unwrap_or(0));
            let dice = hash_pair(draw, axis as u64);
            if axis != Ttl {
                low = self.space.default_rung(axis).min(high);
                if dice >> 63 == 0 {
                    return point.with(axis, low);
                }
            }
            point.with(axis, low + (dice % (high - low + 1) as u64) as usize)
        };
        FILTERS.into_iter().chain([Ttl]).fold(good[0], vary)
    }
}
