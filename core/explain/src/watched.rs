//! The hashes that lookups ask for, as a Bloom filter: a set of them would outweigh the index.

use cpol_server::hash::{BlockHash, WireHash};

const HASHES_IN_A_WORD: usize = 4;

#[derive(Clone)]
pub(crate) struct Watched(Vec<u64>);

impl Watched {
    pub(crate) fn of(chains: &[&[WireHash]]) -> Self {
        let count: usize = chains.iter().map(|chain| chain.len()).sum();
        let mut watched = Self(vec![0; count / HASHES_IN_A_WORD + 1]);
        for hash in chains.iter().copied().flatten() {
            let (word, bits) = watched.place(hash);
            watched.0[word] |= bits;
        }
        watched
    }

    /// True for every one of them, and for about one in a hundred others.
    pub(crate) fn may_have(&self, hash: &WireHash) -> bool {
        let (word, bits) = self.place(hash);
        self.0[word] & bits == bits
    }

    /// Reads the words that these hashes are about to need, so that their cache misses overlap.
    pub(crate) fn warm<'a>(&self, hashes: impl Iterator<Item = &'a WireHash>) {
        std::hint::black_box(hashes.fold(0, |sum, hash| sum ^ self.0[self.place(hash).0]));
    }

    fn place(&self, hash: &WireHash) -> (usize, u64) {
        let start = match hash {
            WireHash::Word(word) => *word,
            WireHash::Other(_) => hash.with_bytes(|bytes| {
                let first = bytes.iter().take(8);
                first.fold(0, |word, byte| word << 8 | u64::from(*byte))
            }),
        };
        let mixed = (start ^ start >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let word = ((mixed >> 32) * self.0.len() as u64) >> 32;
        let bit = |shift: u32| 1 << (mixed >> shift & 63);
        (word as usize, bit(14) | bit(20) | bit(26))
    }
}
