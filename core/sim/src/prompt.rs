//! The blocks of one request.

use cpol_server::hash::{BlockHash, chained, hash_pair};

/// A request's blocks. The first [`Self::known_blocks`] come from the trace's ids. Any later one is
/// the request's own: the rest of its input, and its output.
#[derive(Clone, Debug, Default)]
pub struct Prompt {
    pub request: usize,
    /// Those that the gateway looks up.
    pub blocks: usize,
    /// Those, and the ones that its answer fills, if a later prompt shows that.
    pub known_blocks: usize,
    /// The leading ones that every copy of the trace has.
    pub lasting_blocks: usize,
    pub blocks_per_id: usize,
    pub ids: Vec<u64>,
    /// Whether each id is the content hash of one block, as in a log.
    pub has_real_blocks: bool,
    /// The subscriber reports none of an adapter's blocks.
    pub is_for_adapter: bool,
    /// For each id, a hash of it and all before it.
    paths: Vec<u64>,
}

impl Prompt {
    pub fn new(request: usize, ids: Vec<u64>, blocks: usize, per_id: usize) -> Self {
        let mut path = 0;
        let extend_path = |id: &u64| {
            path = hash_pair(path, *id);
            path
        };
        let paths = ids.iter().map(extend_path).collect();
        Self {
            request,
            blocks,
            known_blocks: blocks,
            lasting_blocks: 0,
            blocks_per_id: per_id,
            ids,
            has_real_blocks: false,
            is_for_adapter: false,
            paths,
        }
    }

    /// Equal for two blocks just when their fingerprints are, and far cheaper to come by.
    pub fn key(&self, block: usize) -> u64 {
        let path = if block < self.known_blocks {
            self.paths[block / self.blocks_per_id]
        } else {
            hash_pair(self.own_id(), u64::MAX)
        };
        path.wrapping_add(block as u64)
    }

    /// How many of its blocks a cache `has`, which never keeps one without those before it.
    pub(crate) fn leading(&self, has: impl Fn(usize) -> bool) -> usize {
        let (mut least, mut most) = (0, self.blocks);
        while least < most {
            let middle = least.midpoint(most);
            if has(middle) {
                least = middle + 1;
            } else {
                most = middle;
            }
        }
        least
    }

    fn own_id(&self) -> u64 {
        u64::MAX - self.request as u64
    }

    /// The content hashes of the blocks from `first` on, without end.
    pub fn contents(&self, first: usize) -> impl Iterator<Item = u64> {
        let (mut id, mut part) = (first / self.blocks_per_id, first % self.blocks_per_id);
        (first..).map(move |block| {
            if block >= self.known_blocks {
                return hash_pair(self.own_id(), block as u64);
            }
            if self.has_real_blocks {
                return self.ids[block];
            }
            let content = hash_pair(self.ids[id], part as u64);
            (id, part) = if part + 1 == self.blocks_per_id {
                (id + 1, 0)
            } else {
                (id, part + 1)
            };
            content
        })
    }

    /// The fingerprints that the gateway looks up.
    pub fn chain<H: BlockHash>(&self, salt: u64) -> Vec<H> {
        let mut chain = Vec::with_capacity(self.blocks);
        let contents = self.contents(0).take(self.blocks);
        chain.extend(chained(contents.map(|it| it ^ salt)).map(H::from));
        chain
    }
}
