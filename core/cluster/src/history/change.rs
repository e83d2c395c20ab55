//! Where a share of lookups changes by more than chance would give.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::Steps;
use super::tally::Tally;

/// Fewer lookups than this say little about how much a share wavers.
const TELLING_LOOKUPS: u64 = 30;
const TELLING_PAIRS: usize = 8;
/// Of the chi-squared distribution with one degree of freedom.
const MEDIAN_BY_CHANCE: f64 = 0.455;

/// So many of so many lookups.
#[derive(Clone)]
pub(crate) struct Stretch {
    pub steps: Steps,
    pub part: u64,
    pub whole: u64,
}

impl Stretch {
    pub(crate) fn of(part: &Tally, whole: &Tally, steps: Steps) -> Self {
        Self {
            part: part.over(&steps),
            whole: whole.over(&steps),
            steps,
        }
    }

    pub(crate) fn share(&self) -> f64 {
        self.part as f64 / self.whole.max(1) as f64
    }

    /// Whether its share is less than the other's by over one part in so many. In whole numbers, so
    /// that exactly half is not over half.
    pub(crate) fn is_below(&self, other: &Self, parts: u64) -> bool {
        let product =
            |a: u64, b: u64, c: u64| (u128::from(a) * u128::from(b)).saturating_mul(c.into());
        product(self.part, other.whole, parts) < product(other.part, self.whole, parts - 1)
    }

    fn and(&self, later: &Self) -> Self {
        Self {
            steps: self.steps.start..later.steps.end,
            part: self.part.saturating_add(later.part),
            whole: self.whole.saturating_add(later.whole),
        }
    }

    /// Twice the logarithm of how much likelier two shares make the counts than one does.
    pub(crate) fn contrast(&self, later: &Self) -> f64 {
        let fit = |it: &Self| {
            let counts = [it.part, it.whole.saturating_sub(it.part)].map(|it| it as f64);
            let each = counts.map(|count| count * (count.max(1.0) / it.whole.max(1) as f64).ln());
            each[0] + each[1]
        };
        (2.0 * (fit(self) + fit(later) - fit(&self.and(later)))).max(0.0)
    }
}

/// Makes one of each that `belongs` to the one before.
pub(crate) fn joined(
    all: impl IntoIterator<Item = Stretch>,
    belongs: impl Fn(&Stretch, &Stretch) -> bool,
) -> Vec<Stretch> {
    let mut joined: Vec<Stretch> = Vec::new();
    for next in all {
        match joined.last_mut() {
            Some(last) if belongs(last, &next) => *last = last.and(&next),
            _ => joined.push(next),
        }
    }
    joined
}

/// The stretches over which the share holds, and the least contrast that is no chance.
pub(crate) fn stretches(part: &Tally, whole: &Tally, steps: &Steps) -> (Vec<Stretch>, f64) {
    let stretch = |steps| Stretch::of(part, whole, steps);
    let busy = whole.within(steps).filter(|it| it.1 > 0);
    let each: Vec<Stretch> = busy.map(|(step, _)| stretch(step..step + 1)).collect();
    // Four standard deviations, and more for the many places in which a change is looked for.
    let least = wavering(&each) * (16.0 + 3.0 * (each.len().max(1) as f64).ln());
    let mut all = merged(each, least);
    // Merging the likest first may leave a border a few steps off.
    for at in 1..all.len() {
        let both = all[at - 1].steps.start..all[at].steps.end;
        let borders = whole.within(&both).skip(1).map(|it| it.0);
        let halves = borders.map(|border| [stretch(both.start..border), stretch(border..both.end)]);
        if let Some(best) = halves.max_by_key(|[earlier, later]| earlier.contrast(later).to_bits())
        {
            all[at - 1..=at].clone_from_slice(&best);
        }
    }
    (all, least)
}

/// Lookups come in bursts, so neighbouring steps differ by so many times more than coins would.
fn wavering(each: &[Stretch]) -> f64 {
    let telling = joined(each.iter().cloned(), |it, _| it.whole < TELLING_LOOKUPS);
    let mut contrasts: Vec<f64> = telling
        .windows(2)
        .map(|it| it[0].contrast(&it[1]))
        .collect();
    contrasts.sort_by(f64::total_cmp);
    let median = contrasts
        .get(contrasts.len() / 2)
        .filter(|_| contrasts.len() >= TELLING_PAIRS);
    median.map_or(1.0, |it| (it / MEDIAN_BY_CHANCE).max(1.0))
}

/// Merges the two likest neighbours, until all differ by `least`. So a short dip survives, which
/// halving a long history would miss.
fn merged(each: Vec<Stretch>, least: f64) -> Vec<Stretch> {
    let pair = |a: &Stretch, b: &Stretch| {
        Reverse((
            a.contrast(b).to_bits(),
            a.steps.start,
            b.steps.start,
            b.steps.end,
        ))
    };
    let mut pairs: BinaryHeap<_> = each.windows(2).map(|it| pair(&it[0], &it[1])).collect();
    let mut all: BTreeMap<usize, Stretch> =
        each.into_iter().map(|it| (it.steps.start, it)).collect();
    while let Some(Reverse((_, first, second, end))) =
        pairs.pop().filter(|it| f64::from_bits(it.0.0) < least)
    {
        let later = all.get(&second).filter(|it| it.steps.end == end);
        let Some(both) = all.get(&first).zip(later).map(|(a, b)| a.and(b)) else {
            continue;
        };
        all.remove(&second);
        pairs.extend(all.range(..first).next_back().map(|it| pair(it.1, &both)));
        pairs.extend(all.range(second..).next().map(|it| pair(&both, it.1)));
        all.insert(first, both);
    }
    all.into_values().collect()
}
