//! Tells gain from luck, on runs that had no part in the choice.

use cpol_fleet::Variation;

use crate::space::Point;
use crate::tuner::{Pending, Routing, Tuner};

const FIRST_UNSEEN_LUCK: u32 = 100;
const FEW_RUNS: u32 = 3;
const MANY_RUNS: u32 = 8;
/// A gain of this much in each of a few runs needs no more.
const PLAIN_GAIN: f64 = 0.08;
/// A smaller one is not worth a deployment.
const TELLING_GAIN: f64 = 0.02;
pub(crate) const CLEAR_GAIN: f64 = 0.03;
/// In standard errors.
const BEYOND_LUCK: f64 = 2.0;

#[derive(Clone, Copy)]
pub(crate) struct Comparison {
    pub runs: u32,
    /// As a share of the other's cost.
    pub gain: f64,
    pub is_real: bool,
}

fn lucks(first: Variation, runs: u32) -> impl Iterator<Item = Variation> {
    (0..runs).map(move |run| first.with_luck(first.luck + run))
}

fn mean_and_deviation(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|it| (it - mean) * (it - mean)).sum();
    (mean, (squares / (count - 1.0).max(1.0)).sqrt())
}

impl Tuner<'_> {
    /// 0 if either passed a limit.
    fn gain(&self, point: Point, other: Routing, variation: Variation) -> f64 {
        let (ours, theirs) = (
            self.cost(Some(point), variation),
            self.cost(other, variation),
        );
        if (ours + theirs).is_finite() {
            1.0 - ours / theirs
        } else {
            0.0
        }
    }

    fn gains(&self, point: Point, other: Routing, first: Variation, runs: u32) -> Vec<f64> {
        lucks(first, runs)
            .map(|it| self.gain(point, other, it))
            .collect()
    }

    /// Against each of the others, on a few runs from this luck on, or more if that leaves a doubt.
    pub(crate) fn compare(
        &mut self,
        point: Point,
        others: &[Routing],
        first: Variation,
    ) -> Pending<Vec<Comparison>> {
        let both = |(other, runs): (Routing, u32)| {
            lucks(first, runs).flat_map(move |it| [(Some(point), it), (other, it)])
        };
        self.run(others.iter().map(|it| (*it, FEW_RUNS)).flat_map(both))?;
        let enough = |other: &Routing| {
            let gains = self.gains(point, *other, first, FEW_RUNS);
            let is_plain = gains.iter().all(|gain| *gain > PLAIN_GAIN)
                || gains.iter().all(|gain| *gain < TELLING_GAIN);
            (*other, if is_plain { FEW_RUNS } else { MANY_RUNS })
        };
        let runs: Vec<_> = others.iter().map(enough).collect();
        self.run(runs.iter().copied().flat_map(both))?;
        let comparison = |(other, runs): (Routing, u32)| {
            let (gain, deviation) = mean_and_deviation(&self.gains(point, other, first, runs));
            Comparison {
                runs,
                gain,
                is_real: gain >= TELLING_GAIN
                    && gain > BEYOND_LUCK * deviation / f64::from(runs).sqrt(),
            }
        };
        Ok(runs.into_iter().map(comparison).collect())
    }

    /// Against the current policy, and against round-robin. The run that is reported must agree.
    pub(crate) fn confirm(&mut self, point: Point) -> Pending<[Comparison; 2]> {
        let others = [Some(self.space.current), None];
        self.run_all(&[Some(point), others[0], others[1]], &[self.fine])?;
        let all = self.compare(point, &others, self.fine.with_luck(FIRST_UNSEEN_LUCK))?;
        Ok([0, 1].map(|at| Comparison {
            is_real: all[at].is_real && self.gain(point, others[at], self.fine) > 0.0,
            ..all[at]
        }))
    }

    /// How its cost varies over the fine runs that it has had, as a share.
    pub(crate) fn noise(&self, point: Point) -> f64 {
        let all = lucks(self.fine.with_luck(FIRST_UNSEEN_LUCK), MANY_RUNS).chain([self.fine]);
        let costs = all.map(|variation| self.cost(Some(point), variation));
        let costs: Vec<f64> = costs.filter(|cost| cost.is_finite()).collect();
        let (mean, deviation) = mean_and_deviation(&costs);
        deviation / mean
    }
}
