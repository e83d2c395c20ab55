//! Tells gain from luck, on runs that had no part in the choice.

use cpol_fleet::Variation;

use crate::space::Point;
use crate::tuner::{EXACT, Pending, Routing, Tuner, with_luck};

const FIRST_UNSEEN_LUCK: u32 = 100;
const FEW_RUNS: u32 = 3;
const MANY_RUNS: u32 = 8;
/// A gain of this much in each of a few runs needs no more.
const PLAIN_GAIN: f64 = 0.08;
/// A smaller one is not worth a deployment, unless the trace as it is shows a clear one.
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

fn unseen(runs: u32) -> Vec<Variation> {
    let luck = |run| with_luck(EXACT, FIRST_UNSEEN_LUCK + run);
    (0..runs).map(luck).collect()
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

    fn gains(&self, point: Point, other: Routing, runs: u32) -> Vec<f64> {
        let gain = |variation| self.gain(point, other, variation);
        unseen(runs).into_iter().map(gain).collect()
    }

    /// Against the current policy, and against round-robin.
    pub(crate) fn confirm(&mut self, point: Point) -> Pending<[Comparison; 2]> {
        let others = [Some(self.space.current), None];
        let all = [Some(point), others[0], others[1]];
        self.run_all(&all, &unseen(FEW_RUNS))?;
        let runs = others.map(|other| {
            let gains = self.gains(point, other, FEW_RUNS);
            let is_plain = gains.iter().all(|gain| *gain > PLAIN_GAIN)
                || gains.iter().all(|gain| *gain < -PLAIN_GAIN)
                || gains.iter().all(|gain| *gain == 0.0);
            (other, if is_plain { FEW_RUNS } else { MANY_RUNS })
        });
        let both = |(other, runs): (Routing, u32)| {
            (unseen(runs).into_iter()).flat_map(move |it| [(Some(point), it), (other, it)])
        };
        self.run(runs.into_iter().flat_map(both))?;
        Ok(runs.map(|(other, runs)| {
            let (gain, deviation) = mean_and_deviation(&self.gains(point, other, runs));
            let as_it_is = self.gain(point, other, EXACT);
            let is_telling = gain >= TELLING_GAIN || as_it_is >= CLEAR_GAIN;
            let is_beyond_luck = gain > BEYOND_LUCK * deviation / f64::from(runs).sqrt();
            Comparison {
                runs,
                gain,
                is_real: is_telling && is_beyond_luck && as_it_is > 0.0,
            }
        }))
    }

    /// How its cost varies over the exact runs that it has had, as a share.
    pub(crate) fn noise(&self, point: Point) -> f64 {
        let all = unseen(MANY_RUNS).into_iter().chain([EXACT]);
        let costs = all.map(|variation| self.cost(Some(point), variation));
        let costs: Vec<f64> = costs.filter(|cost| cost.is_finite()).collect();
        let (mean, deviation) = mean_and_deviation(&costs);
        deviation / mean
    }
}
