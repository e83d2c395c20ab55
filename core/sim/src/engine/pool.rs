//! vLLM's block pool: a GPU cache with its free queue.
//!
//! Blocks without a hash are all alike, so they are only counted. Hashes come in runs, so they are
//! found a group at a time: one probe of a table serves up to [`WIDEST`] neighbouring blocks.
//! A block is kept in its hash's slot, so that a run lies together in memory. Only a second block
//! with the same hash needs a spare place.

use std::ops::Range;

use hashbrown::HashMap;

use crate::Prompt;

const WIDEST: usize = 32;
const NONE: u32 = u32::MAX;
/// The free queue is a ring through this block, which is no real one.
const ENDS: u32 = 0;

/// A small number that stands for a hash for as long as a block has it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Slot(u32);

impl Slot {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A block that has a hash.
#[derive(Clone, Copy, Debug)]
pub(super) struct BlockId(u32);

#[derive(Clone, Copy)]
struct Block {
    slot: Slot,
    users: u32,
    /// The next to have been given the same hash.
    twin: u32,
    /// Its neighbours in the free queue, while it has no user.
    previous: u32,
    next: u32,
    /// Of this place as a slot: the block that got its hash first.
    first: u32,
}

const VACANT: Block = Block {
    slot: Slot(0),
    users: 0,
    twin: NONE,
    previous: ENDS,
    next: ENDS,
    first: NONE,
};

#[derive(Clone, Copy, Default)]
struct Group {
    /// Of its first block.
    key: u64,
    /// A bit for each slot whose hash some block has.
    present: u32,
}

pub(super) struct Pool {
    /// The blocks in a group. It divides those in an id, so prompts part only between groups.
    width: usize,
    /// A slot is its group's number, then this many bits for its place in the group.
    shift: u32,
    /// Free and without a hash. They are at the head of the free queue.
    blank: u64,
    /// Free and with a hash.
    queued: u64,
    blocks: Vec<Block>,
    spare_blocks: Vec<u32>,
    groups: Vec<Group>,
    spare_groups: Vec<u32>,
    by_key: HashMap<u64, u32>,
}

impl Pool {
    pub(super) fn new(blocks: u64, blocks_per_id: usize) -> Self {
        let width = (1..=WIDEST)
            .rfind(|width| blocks_per_id.is_multiple_of(*width))
            .unwrap_or(1);
        let shift = width.next_power_of_two().ilog2();
        Self {
            width,
            shift,
            blank: blocks,
            queued: 0,
            blocks: vec![VACANT; 1 << shift],
            spare_blocks: Vec::new(),
            groups: vec![Group::default()],
            spare_groups: Vec::new(),
            by_key: HashMap::new(),
        }
    }

    pub(super) fn free(&self) -> u64 {
        self.blank + self.queued
    }

    pub(super) fn slot(&self, block: BlockId) -> Slot {
        self.blocks[block.0 as usize].slot
    }

    pub(super) fn is_free(&self, block: BlockId) -> bool {
        self.blocks[block.0 as usize].users == 0
    }

    /// The blocks of the group that `block` is in. A request's own blocks start a new one.
    fn group_around(&self, prompt: &Prompt, block: usize) -> Range<usize> {
        if block < prompt.known_blocks {
            let first = block - block % self.width;
            first..prompt.known_blocks.min(first + self.width)
        } else {
            let first = block - (block - prompt.known_blocks) % self.width;
            first..first + self.width
        }
    }

    /// Counts the leading blocks whose hashes are here, up to `most`. `found` hears their slots.
    fn walk(&self, prompt: &Prompt, most: usize, mut found: impl FnMut(Range<usize>)) -> usize {
        let mut held = 0;
        while held < most
            && let Some(&group) = self.by_key.get(&prompt.key(held))
        {
            let wanted = self.group_around(prompt, held).end.min(most) - held;
            let count = wanted.min(self.groups[group as usize].present.trailing_ones() as usize);
            let first = (group as usize) << self.shift;
            found(first..first + count);
            held += count;
            if count < wanted {
                break;
            }
        }
        held
    }

    /// Blocks are freed from last to first, so none outlasts those before it.
    pub(super) fn held(&self, prompt: &Prompt) -> usize {
        let held = prompt.leading(|block| {
            let first = self.group_around(prompt, block).start;
            let group = self.by_key.get(&prompt.key(first));
            group.is_some_and(|it| self.groups[*it as usize].present & 1 << (block - first) != 0)
        });
        debug_assert_eq!(held, self.walk(prompt, prompt.blocks, |_| {}));
        held
    }

    pub(super) fn find_hit(&self, prompt: &Prompt, most: usize, hit: &mut Vec<BlockId>) {
        self.walk(prompt, most, |slots| {
            hit.extend(self.blocks[slots].iter().map(|slot| BlockId(slot.first)));
        });
    }

    pub(super) fn share(&mut self, hit: &[BlockId]) {
        for &BlockId(block) in hit {
            if self.blocks[block as usize].users == 0 {
                self.dequeue(block);
            }
            self.blocks[block as usize].users += 1;
        }
    }

    fn dequeue(&mut self, block: u32) {
        let Block { previous, next, .. } = self.blocks[block as usize];
        self.blocks[previous as usize].next = next;
        self.blocks[next as usize].previous = previous;
        self.queued -= 1;
    }

    /// Takes blocks from the head of the free queue. `removed` hears of each hash that is lost.
    pub(super) fn take(&mut self, count: u64, mut removed: impl FnMut(Slot)) {
        let blank = count.min(self.blank);
        self.blank -= blank;
        for _ in blank..count {
            let block = self.blocks[ENDS as usize].next;
            self.dequeue(block);
            let slot = self.unhash(block);
            removed(slot);
            if slot.0 != block {
                self.spare_blocks.push(block);
            }
        }
    }

    #[inline]
    fn unhash(&mut self, block: u32) -> Slot {
        let Block { slot, twin, .. } = self.blocks[block as usize];
        let mut earlier = self.blocks[slot.index()].first;
        if earlier != block {
            while self.blocks[earlier as usize].twin != block {
                earlier = self.blocks[earlier as usize].twin;
            }
            self.blocks[earlier as usize].twin = twin;
            return slot;
        }
        self.blocks[slot.index()].first = twin;
        if twin == NONE {
            let number = slot.0 >> self.shift;
            let group = &mut self.groups[number as usize];
            group.present &= !(1 << (slot.0 - (number << self.shift)));
            if group.present == 0 {
                self.by_key.remove(&group.key);
                self.spare_groups.push(number);
            }
        }
        slot
    }

    /// Gives hashes to blocks that the request has taken, until it has `count` with one.
    pub(super) fn hash(&mut self, prompt: &Prompt, count: usize, hashed: &mut Vec<BlockId>) {
        while hashed.len() < count {
            let around = self.group_around(prompt, hashed.len());
            let group = self.group(prompt.key(around.start));
            for place in hashed.len() - around.start..around.end.min(count) - around.start {
                self.groups[group as usize].present |= 1 << place;
                hashed.push(self.add_block(Slot((group << self.shift) + place as u32)));
            }
        }
    }

    fn group(&mut self, key: u64) -> u32 {
        if let Some(&number) = self.by_key.get(&key) {
            return number;
        }
        let number = self.unused_group();
        self.groups[number as usize].key = key;
        self.by_key.insert(key, number);
        number
    }

    fn unused_group(&mut self) -> u32 {
        self.spare_groups.pop().unwrap_or_else(|| {
            self.groups.push(Group::default());
            self.blocks.resize(self.groups.len() << self.shift, VACANT);
            self.groups.len() as u32 - 1
        })
    }

    fn add_block(&mut self, slot: Slot) -> BlockId {
        let mut last = self.blocks[slot.index()].first;
        if last == NONE {
            self.blocks[slot.index()] = Block {
                slot,
                users: 1,
                first: slot.0,
                ..VACANT
            };
            return BlockId(slot.0);
        }
        let id = self.spare_blocks.pop().unwrap_or_else(|| {
            let first = self.unused_group() << self.shift;
            self.spare_blocks
                .extend(first + 1..first + (1 << self.shift));
            first
        });
        self.blocks[id as usize] = Block {
            slot,
            users: 1,
            ..VACANT
        };
        while self.blocks[last as usize].twin != NONE {
            last = self.blocks[last as usize].twin;
        }
        self.blocks[last as usize].twin = id;
        BlockId(id)
    }

    /// Lets go of a request's blocks, from last to first. `unhashed` is how many more it had.
    pub(super) fn release(&mut self, hashed: &[BlockId], unhashed: u64) {
        self.blank += unhashed;
        let mut tail = self.blocks[ENDS as usize].previous;
        for &BlockId(id) in hashed.iter().rev() {
            let block = &mut self.blocks[id as usize];
            block.users -= 1;
            if block.users == 0 {
                block.previous = tail;
                self.blocks[tail as usize].next = id;
                tail = id;
                self.queued += 1;
            }
        }
        self.blocks[tail as usize].next = ENDS;
        self.blocks[ENDS as usize].previous = tail;
    }
}
