//! Of the best policies, picks the smallest change that gets nearly all of the gain.

use cpol_fleet::Variation;

use crate::confirm::CLEAR_GAIN;
use crate::space::Axis::{Eviction, Ttl};
use crate::space::Point;
use crate::tuner::{Pending, Tuner};

/// The best of many single runs is partly the luckiest, so finalists get these too.
const LUCKS: [u32; 3] = [0, 1, 2];
const FIRST_NEW_LUCK: u32 = 50;
const FINALISTS: usize = 4;
/// One run that is further than this behind the best is not worth two more.
const IN_THE_RUNNING: f64 = 1.04;
/// In the figures that are reported, the choice must be this near the best.
const NEAR_THE_BEST: f64 = 1.02;
/// A change that gains less is not worth making.
const SLIGHT_GAIN: f64 = 1.015;

impl Tuner<'_> {
    pub(crate) fn lucks(&self) -> [Variation; LUCKS.len()] {
        LUCKS.map(|luck| self.quick.with_luck(luck))
    }

    pub(crate) fn run_for_score(&mut self, points: &[Point]) -> Pending<()> {
        self.run_points(points, &self.lucks())
    }

    /// Its mean cost over several runs. Infinite if it has not had them.
    pub(crate) fn score(&self, point: Point) -> f64 {
        let costs = self.lucks().map(|luck| self.cost(Some(point), luck));
        costs.iter().sum::<f64>() / costs.len() as f64
    }

    pub(crate) fn choose(&mut self) -> Pending<Point> {
        let mut point = self.best_finalist()?;
        // The best of many owes something to luck, so each field must earn its place on new runs.
        loop {
            let space = self.space;
            let backs: Vec<_> = space
                .changed(point)
                .map(|it| Some(space.put_back(point, it)))
                .collect();
            let gains = self.compare(point, &backs, self.quick.with_luck(FIRST_NEW_LUCK))?;
            let slight = backs
                .into_iter()
                .flatten()
                .zip(gains)
                .filter(|(_, it)| !it.is_real || it.gain < CLEAR_GAIN);
            match slight.min_by(|a, b| a.1.gain.total_cmp(&b.1.gain)) {
                Some((back, _)) => point = back,
                None => return Ok(point),
            }
        }
    }

    fn best_finalist(&mut self) -> Pending<Point> {
        let mut finalists = self.finalists();
        finalists.push(self.space.current);
        self.run_for_score(&finalists)?;
        let sketched = self.prune(self.quick)?;
        if self.quick == self.fine {
            return Ok(sketched);
        }
        self.work_towards(0.5);
        let mut scored = self.distinct(self.ranked(self.quick));
        scored.retain(|point| self.score(*point).is_finite() && *point != sketched);
        scored.sort_by(|a, b| self.score(*a).total_cmp(&self.score(*b)));
        scored.truncate(FINALISTS - 1);
        scored.push(sketched);
        self.run_points(&scored, &[self.fine])?;
        self.prune(self.fine)
    }

    /// Of policies that route every request alike, the first.
    pub(crate) fn distinct(&self, mut ranked: Vec<Point>) -> Vec<Point> {
        ranked.dedup_by_key(|point| self.figures(Some(*point), self.quick));
        ranked
    }

    /// The few best, and the best for each number of fields.
    fn finalists(&self) -> Vec<Point> {
        let limit = IN_THE_RUNNING * self.least_cost(self.quick);
        let mut fewest = usize::MAX;
        let is_finalist = |(place, point): &(usize, Point)| {
            let fields = self.space.distance(*point).0;
            let is_smaller = fields < fewest;
            fewest = fewest.min(fields);
            (*place < FINALISTS || is_smaller) && self.cost(Some(*point), self.quick) <= limit
        };
        let ranked = self
            .distinct(self.ranked(self.quick))
            .into_iter()
            .enumerate();
        ranked.filter(is_finalist).map(|(_, point)| point).collect()
    }

    /// Puts fields back for as long as that costs next to nothing.
    fn prune(&mut self, variation: Variation) -> Pending<Point> {
        let (space, mut pruned) = (self.space, Vec::new());
        loop {
            let pick = self.pick(variation);
            if pruned.contains(&pick) {
                return Ok(pick);
            }
            pruned.push(pick);
            let mut others: Vec<Point> = (space.changed(pick))
                .map(|axis| space.put_back(pick, axis))
                .collect();
            if variation == self.quick {
                let (ttl, now) = (pick.rung(Ttl), space.current.rung(Ttl));
                others.push(pick.with(Ttl, now.clamp(ttl.saturating_sub(1), ttl + 1)));
            } else if self.met_the_cap(pick, variation) {
                // The cap is what a sketch is least true to.
                others.push(space.flipped(pick, Eviction));
            }
            self.run_points(&others, &[variation, self.quick])?;
            let limit = IN_THE_RUNNING * self.least_cost(variation);
            others.retain(|it| self.cost(Some(*it), variation) <= limit);
            self.run_for_score(&others)?;
        }
    }

    fn pick(&self, variation: Variation) -> Point {
        let reach = if variation == self.fine {
            NEAR_THE_BEST
        } else {
            IN_THE_RUNNING
        };
        let mut near = self.ranked(variation);
        let limit = reach * self.least_cost(variation);
        near.retain(|it| self.cost(Some(*it), variation) <= limit);
        near.sort_by(|a, b| self.score(*a).total_cmp(&self.score(*b)));
        let current = self.space.current;
        let best = near.first().map_or(f64::INFINITY, |it| self.score(*it));
        near.retain(|it| self.score(*it) <= SLIGHT_GAIN * best);
        let smallest = near.into_iter().min_by_key(|it| self.space.distance(*it));
        smallest.unwrap_or(current)
    }
}
