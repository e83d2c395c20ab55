//! Evicting a large share of the index at once. The order among entries that all go makes no
//! difference, so they need no sorting: only a hash that parts them from those that stay.

use super::batch::offsets;
use super::queue::{Queue, Stock};

/// Fewer than this are quick enough in order.
const FEWEST: u64 = 1_024;
/// It looks at all that ties, which may be the whole index, so it must evict this share of that.
const SHARE: u64 = 32;
const SAMPLES: u64 = 4_096;

/// Batches' slots, each with a bit for each entry.
pub(super) type Taken = Vec<(u32, u64)>;

pub(super) fn is_worthwhile(excess: u64, entries: u64) -> bool {
    excess >= FEWEST.max(entries / SHARE)
}

fn count(entries: &Taken) -> u64 {
    let counts = entries.iter().map(|(_, mask)| u64::from(mask.count_ones()));
    counts.sum()
}

fn those(mask: u64, is_wanted: impl Fn(usize) -> bool) -> u64 {
    offsets(mask).fold(0, |kept, offset| {
        kept | u64::from(is_wanted(offset)) << offset
    })
}

impl<H: Ord + Clone> Queue<H> {
    /// Takes up to `most` of the first entries out of the order, and usually nearly that many.
    pub(super) fn take_in_bulk(&mut self, most: u64, stock: &Stock<H>) -> Taken {
        let (uses, mut tied) = self.take_cohort(stock);
        for (slot, mask) in &mut tied {
            let used = those(*mask, |at| stock.uses(&stock.batches[*slot], at) > uses);
            self.postpone(*slot, used, uses.saturating_add(1), stock);
            *mask &= !used;
        }
        if count(&tied) <= most {
            return tied;
        }
        let taken = lowest(&tied, most, stock);
        for ((slot, mask), (_, taken)) in tied.iter().zip(&taken) {
            self.postpone(*slot, mask & !taken, uses, stock);
        }
        if count(&taken) == 0 {
            Vec::new()
        } else {
            taken
        }
    }
}

/// Of more than `most` entries, at most that many with the lowest hashes. No batch is left out.
fn lowest<H: Ord + Clone>(tied: &Taken, most: u64, stock: &Stock<H>) -> Taken {
    let total = count(tied);
    let hashes = (tied.iter())
        .flat_map(|(slot, mask)| offsets(*mask).map(|at| &stock.batches[*slot].hashes[at]));
    // An odd stride, so that it does not fall in step with the batches.
    let mut sample: Vec<&H> = hashes.step_by((total / SAMPLES) as usize | 1).collect();
    let mut rank = (sample.len() as u64 * most / total) as usize;
    loop {
        rank -= rank.div_ceil(64);
        let bound = *sample.select_nth_unstable(rank).1;
        let below = tied.iter().map(|&(slot, mask)| {
            let hashes = &stock.batches[slot].hashes;
            (slot, those(mask, |at| rank > 0 && hashes[at] < *bound))
        });
        let below = below.collect();
        match count(&below) {
            found if found <= most => return below,
            found => rank = (rank as u64 * most / found).min(rank as u64 * 7 / 8) as usize,
        }
    }
}
