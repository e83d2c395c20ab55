//! What each replica has for each block of a request.

use cpol_base::cost::work;
use hashbrown::HashMap;

use super::{Inquiry, Record};
use crate::report::{BlockState, BlockStretch};

#[derive(Clone, Default)]
struct Strip {
    stretches: Vec<BlockStretch>,
    blocks: usize,
}

impl Strip {
    fn extend_to(&mut self, end: usize, state: BlockState) {
        let blocks = end - self.blocks;
        match self.stretches.last_mut() {
            _ if blocks == 0 => {}
            Some(last) if last.state == state => last.blocks += blocks,
            _ => self.stretches.push(BlockStretch { state, blocks }),
        }
        self.blocks = end;
    }
}

/// By replica id. It visits the entries that exist, not every block of every replica.
pub(super) fn strips(inquiry: &Inquiry, record: &Record) -> Vec<Vec<BlockStretch>> {
    if record.serving().is_none() {
        return vec![Vec::new(); record.candidates.len()];
    }
    let (index, ttl) = (
        &inquiry.server.index,
        inquiry.server.policy(inquiry.request.keys.tenant).ttl,
    );
    let mut strips = vec![Strip::default(); record.candidates.len()];
    let mut shortest_run = usize::MAX;
    // How many runs end before each block. A block that only the others hold has nothing new.
    let mut ending = HashMap::<u32, u32>::new();
    for (strip, scored) in strips.iter_mut().zip(&record.scores) {
        strip.extend_to(
            scored.map_or(0, |scored| scored.run.blocks),
            BlockState::Matched,
        );
        shortest_run = shortest_run.min(strip.blocks);
        *ending.entry(strip.blocks as u32).or_default() += 1;
    }
    if let Some(partition) = index.locate(inquiry.request.keys).partition {
        let mut running = strips.len();
        for (block, hash) in record.hashes.iter().enumerate().skip(shortest_run) {
            running -= ending.get(&(block as u32)).map_or(0, |runs| *runs as usize);
            let holders = index.holder_count(partition, hash);
            if holders == running {
                continue;
            }
            inquiry
                .history
                .spend(holders as u64 * work::BLOCK_OF_A_STRIP);
            for batch in index
                .holders(partition, hash)
                .map(|entry| index.batch(entry))
            {
                let strip = &mut strips[batch.replica.index()];
                if block >= strip.blocks {
                    strip.extend_to(block, BlockState::Missing);
                    strip.extend_to(
                        block + 1,
                        if inquiry.server.now() - batch.seen < ttl {
                            BlockState::Stranded
                        } else {
                            BlockState::Stale
                        },
                    );
                }
            }
        }
    }
    // A copy has no spare room, and there may be millions.
    let finish = |mut strip: Strip| {
        strip.extend_to(record.hashes.len(), BlockState::Missing);
        strip.stretches.clone()
    };
    strips.into_iter().map(finish).collect()
}
