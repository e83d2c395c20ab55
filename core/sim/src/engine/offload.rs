//! An offload tier: an LRU of the prompt blocks that lie in whole chunks, touched from a request's
//! last block to its first.
//!
//! In that order a block is never less recent than those behind it, so the cache always holds
//! leading blocks, and the oldest request gives up its tail first. The cache is therefore kept per
//! trace id, as how many of that id's blocks each request still in the cache has touched.

use std::collections::VecDeque;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use crate::{Prompt, Simulation, Traffic};

#[derive(Clone, Copy)]
struct Touch {
    request: u32,
    blocks: u32,
}

/// The oldest touch is the widest, and each later one covers fewer blocks.
struct Touches {
    oldest: Touch,
    later: Vec<Touch>,
}

#[derive(Default)]
pub(crate) struct Lru {
    /// In blocks, as the next two are.
    room: u64,
    chunk: usize,
    held: u64,
    /// By the key of an id's first block.
    touches: HashMap<u64, Touches>,
    requests: VecDeque<u32>,
    /// The request that is being evicted, and how many of its blocks are left.
    leaving: (Prompt, usize),
}

impl Lru {
    pub(crate) fn new(sim: Simulation, tokens: u64) -> Self {
        Self {
            room: sim.blocks_in(tokens),
            chunk: sim.chunk_blocks(),
            ..Self::default()
        }
    }

    fn in_whole_chunks(&self, blocks: usize) -> usize {
        blocks - blocks % self.chunk
    }

    /// How many of a prompt's first `most` blocks it can give.
    pub(super) fn loadable(&self, prompt: &Prompt, most: usize) -> usize {
        self.in_whole_chunks(self.held(prompt).min(most))
    }

    fn held(&self, prompt: &Prompt) -> usize {
        prompt.leading(|block| {
            let within = block % prompt.blocks_per_id;
            let touches = self.touches.get(&prompt.key(block - within));
            touches.is_some_and(|it| within < it.oldest.blocks as usize)
        })
    }

    pub(super) fn store(&mut self, prompt: &Prompt, traffic: &dyn Traffic) {
        if self.room == 0 {
            return;
        }
        let blocks = self.in_whole_chunks(prompt.blocks);
        for first in (0..blocks).step_by(prompt.blocks_per_id) {
            let touch = Touch {
                request: prompt.request as u32,
                blocks: (blocks - first).min(prompt.blocks_per_id) as u32,
            };
            let untouched = || Touches {
                oldest: Touch { blocks: 0, ..touch },
                later: Vec::new(),
            };
            let touches = self
                .touches
                .entry(prompt.key(first))
                .or_insert_with(untouched);
            touches
                .later
                .retain(|earlier| earlier.blocks > touch.blocks);
            if let Some(more) = touch.blocks.checked_sub(touches.oldest.blocks) {
                self.held += u64::from(more);
                touches.oldest = touch;
            } else {
                touches.later.push(touch);
            }
        }
        self.requests.push_back(prompt.request as u32);
        self.trim(traffic);
    }

    /// Drops the blocks that are over the room, least recent first.
    fn trim(&mut self, traffic: &dyn Traffic) {
        while self.held > self.room {
            let (prompt, left) = &mut self.leaving;
            let Some(last) = left.checked_sub(1) else {
                let Some(oldest) = self.requests.pop_front() else {
                    break;
                };
                *prompt = traffic.prompt(oldest as usize);
                *left = prompt.blocks - prompt.blocks % self.chunk;
                continue;
            };
            let first = last - last % prompt.blocks_per_id;
            let mut entry = match self.touches.entry(prompt.key(first)) {
                Entry::Occupied(entry) if entry.get().oldest.request as usize == prompt.request => {
                    entry
                }
                // A later request has touched these blocks, and so all before them.
                _ => {
                    *left = 0;
                    continue;
                }
            };
            let Touches { oldest, later } = entry.get_mut();
            let still_needed = later.first().map_or(0, |touch| touch.blocks);
            let count = u64::from(oldest.blocks - still_needed).min(self.held - self.room);
            oldest.blocks -= count as u32;
            self.held -= count;
            let kept = first + oldest.blocks as usize;
            *left = if oldest.blocks > still_needed {
                kept
            } else {
                first
            };
            if oldest.blocks == 0 {
                entry.remove();
            } else if oldest.blocks == still_needed {
                *oldest = later.remove(0);
            }
        }
    }
}
