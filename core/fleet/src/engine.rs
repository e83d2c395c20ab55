//! An engine's own KV cache: LRU, touched from a request's last block to its first.
//!
//! In that order a block is never less recent than those behind it, so the cache always holds
//! leading blocks, and the oldest request gives up its tail first. The cache is therefore kept per
//! trace id, as how many of that id's blocks each request still in the cache has touched.

use std::collections::VecDeque;

use cpol_input::replay::Setup;
use cpol_server::hash::BlockHash;
use cpol_traffic::Requests;
use hashbrown::HashMap;

/// The hashes of a request's blocks, at the fleet's block size.
pub(crate) fn chain_of<H: BlockHash>(trace: &Requests, request: usize, setup: &Setup) -> Vec<H> {
    trace.chain(request, setup.settings.block_size, setup.blocks_per_id())
}

#[derive(Clone, Copy)]
struct Touch {
    request: u32,
    blocks: u32,
}

pub(super) struct Engine<H> {
    /// In blocks. `None` is unlimited.
    room: Option<u64>,
    held: u64,
    /// By the hash of an id's first block. Oldest first, and each later touch covers fewer blocks.
    touches: HashMap<H, Vec<Touch>>,
    requests: VecDeque<u32>,
    /// What is left of the chain of the request that is being evicted.
    leaving: (u32, Vec<H>),
}

impl<H: BlockHash> Engine<H> {
    pub(crate) fn new(room: Option<u64>) -> Self {
        Self {
            room,
            held: 0,
            touches: HashMap::new(),
            requests: VecDeque::new(),
            leaving: (0, Vec::new()),
        }
    }

    pub(crate) fn fleet(setup: &Setup) -> Vec<Self> {
        let room =
            (setup.cache_tokens > 0).then(|| setup.cache_tokens / setup.settings.block_size as u64);
        (0..setup.replicas).map(|_| Self::new(room)).collect()
    }

    /// How many leading blocks of `chain` are cached.
    pub(crate) fn reusable(&self, chain: &[H], per_id: usize) -> usize {
        let mut reusable = 0;
        for blocks in chain.chunks(per_id) {
            let held = self
                .touches
                .get(&blocks[0])
                .map_or(0, |touches| touches[0].blocks as usize);
            reusable += held.min(blocks.len());
            if held < blocks.len() {
                break;
            }
        }
        reusable
    }

    pub(crate) fn touch(&mut self, request: usize, chain: &[H], per_id: usize) {
        for blocks in chain.chunks(per_id) {
            let touch = Touch {
                request: request as u32,
                blocks: blocks.len() as u32,
            };
            let touches = self
                .touches
                .entry(blocks[0].clone())
                .or_insert_with(|| Vec::with_capacity(1));
            self.held += u64::from(
                touch
                    .blocks
                    .saturating_sub(touches.first().map_or(0, |widest| widest.blocks)),
            );
            touches.retain(|earlier| earlier.blocks > touch.blocks);
            touches.push(touch);
        }
        self.requests.extend(self.room.map(|_| request as u32));
    }

    /// Drops the blocks that are over the room, least recent first, and returns them.
    pub(crate) fn make_room(&mut self, trace: &Requests, setup: &Setup) -> Vec<H> {
        let (mut dropped, per_id) = (Vec::new(), setup.blocks_per_id());
        while self.room.is_some_and(|room| self.held > room) {
            let (request, chain) = &mut self.leaving;
            let Some(last) = chain.len().checked_sub(1) else {
                let Some(oldest) = self.requests.pop_front() else {
                    break;
                };
                self.leaving = (oldest, chain_of(trace, oldest as usize, setup));
                continue;
            };
            let first = last - last % per_id;
            let Some(touches) = self
                .touches
                .get_mut(&chain[first])
                .filter(|touches| touches[0].request == *request)
            else {
                // A later request has touched these blocks, and so all before them.
                chain.clear();
                continue;
            };
            let still_needed = touches.get(1).map_or(0, |later| later.blocks);
            let excess = self.held - self.room.unwrap_or(0);
            let count = u64::from(touches[0].blocks - still_needed).min(excess) as u32;
            touches[0].blocks -= count;
            self.held -= u64::from(count);
            let kept = touches[0].blocks;
            if kept == still_needed {
                touches.remove(0);
            }
            if kept == 0 {
                self.touches.remove(&chain[first]);
            }
            dropped.extend(chain.drain(first + kept as usize..).rev());
            if kept == still_needed {
                chain.truncate(first);
            }
        }
        dropped
    }
}
