//! Many rows' ids, with each long start that they share kept once. A chat sends its earlier turns
//! again in every request.

use cpol_server::hash::hash_pair;
use hashbrown::HashMap;

const CHUNK: usize = 64;

/// A list's whole chunks, and then the rest of it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stored {
    last_chunk: Option<u32>,
    /// Where the rest starts in [`Ids::all`].
    start: u32,
    pub count: u32,
}

#[derive(Clone, Copy, Debug)]
struct Chunk {
    previous: Option<u32>,
    start: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Ids {
    all: Vec<u64>,
    chunks: Vec<Chunk>,
    /// By a hash of its ids and of all before them.
    by_path: HashMap<u64, u32>,
}

impl Ids {
    pub(crate) fn bytes(&self) -> u64 {
        size_of::<u64>() as u64 * self.all.len() as u64
    }

    pub(crate) fn push(&mut self, ids: &[u64]) -> Stored {
        let (chunks, rest) = ids.as_chunks::<CHUNK>();
        let (mut path, mut last_chunk) = (0, None);
        for chunk in chunks {
            path = chunk.iter().copied().fold(path, hash_pair);
            last_chunk = Some(*self.by_path.entry(path).or_insert_with(|| {
                self.chunks.push(Chunk {
                    previous: last_chunk,
                    start: self.all.len() as u32,
                });
                self.all.extend(chunk);
                self.chunks.len() as u32 - 1
            }));
        }
        let start = self.all.len() as u32;
        self.all.extend(rest);
        Stored {
            last_chunk,
            start,
            count: ids.len() as u32,
        }
    }

    pub(crate) fn get(&self, stored: Stored) -> Vec<u64> {
        let mut ids = vec![0; stored.count as usize];
        let (chunks, rest) = ids.as_chunks_mut::<CHUNK>();
        rest.copy_from_slice(&self.all[stored.start as usize..][..rest.len()]);
        let kept = |at: Option<u32>| Some(self.chunks[at? as usize]);
        let backwards = std::iter::successors(kept(stored.last_chunk), |it| kept(it.previous));
        for (chunk, kept) in chunks.iter_mut().rev().zip(backwards) {
            chunk.copy_from_slice(&self.all[kept.start as usize..][..CHUNK]);
        }
        ids
    }
}
