//! Block hashes, and the fingerprint that makes them from tokens.

use std::cmp::Ordering;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

const SEED: u64 = 1337;

/// A token id as it is hashed: little-endian.
pub type Token = [u8; 4];

/// What the index keys on. It orders as its bytes do. A fingerprint is a plain `u64`, which keeps
/// a replay small and fast; a scenario needs [`WireHash`], because a message may carry any bytes.
pub trait BlockHash: Clone + Ord + std::hash::Hash + From<u64> {
    /// The hash of no bytes, if the type can hold it.
    fn empty() -> Option<Self>;
    fn with_bytes<R>(&self, read: impl FnOnce(&[u8]) -> R) -> R;
}

impl BlockHash for u64 {
    fn empty() -> Option<Self> {
        None
    }

    fn with_bytes<R>(&self, read: impl FnOnce(&[u8]) -> R) -> R {
        read(&self.to_be_bytes())
    }
}

/// Opaque bytes of any length. Eight of them are always a `Word`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum WireHash {
    Word(u64),
    Other(Arc<[u8]>),
}

impl WireHash {
    pub fn new(bytes: &[u8]) -> Self {
        bytes.try_into().map_or_else(
            |_| Self::Other(bytes.into()),
            |word| Self::Word(u64::from_be_bytes(word)),
        )
    }
}

impl From<u64> for WireHash {
    fn from(word: u64) -> Self {
        Self::Word(word)
    }
}

impl BlockHash for WireHash {
    fn empty() -> Option<Self> {
        Some(Self::new(&[]))
    }

    fn with_bytes<R>(&self, read: impl FnOnce(&[u8]) -> R) -> R {
        match self {
            Self::Word(word) => word.with_bytes(read),
            Self::Other(bytes) => read(bytes),
        }
    }
}

impl Ord for WireHash {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Word(mine), Self::Word(theirs)) => mine.cmp(theirs),
            _ => self.with_bytes(|mine| other.with_bytes(|theirs| mine.cmp(theirs))),
        }
    }
}

impl PartialOrd for WireHash {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

pub fn hash_pair(first: u64, second: u64) -> u64 {
    xxh3_64_with_seed(
        &(u128::from(second) << 64 | u128::from(first)).to_le_bytes(),
        SEED,
    )
}

/// Each block's hash covers its content and every block before it.
pub fn chained(contents: impl Iterator<Item = u64>) -> impl Iterator<Item = u64> {
    let mut previous = None;
    contents.map(move |content| {
        *previous.insert(previous.map_or(content, |previous| hash_pair(previous, content)))
    })
}

/// Of one block, before it is chained.
pub fn content_hash(block: &[Token]) -> u64 {
    xxh3_64_with_seed(block.as_flattened(), SEED)
}

/// The hashes of the full blocks of `tokens`.
pub fn fingerprint<H: BlockHash>(tokens: &[Token], block_size: usize) -> Vec<H> {
    let contents = tokens.chunks_exact(block_size).map(content_hash);
    chained(contents).map(H::from).collect()
}
