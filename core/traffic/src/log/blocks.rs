//! A log's tokens, which become ids once a Replay says how long a block is.

use std::sync::{Arc, Mutex, PoisonError};

use cpol_base::limits;
use cpol_prompt::history::Tokens;
use cpol_server::hash::{content_hash, hash_pair};

use crate::ids::{Ids, Stored};
use crate::trace::Row;

/// With each row's, and how many of those are its answer's.
pub(crate) type Cut = (Arc<Ids>, Arc<[(Stored, u32)]>);

#[derive(Debug)]
pub(crate) struct Blocks {
    pub(super) tokens: Tokens,
    /// For each row, a hash of its salt.
    pub(super) salts: Vec<Option<u64>>,
    /// See [`super::answers::find`].
    pub(super) answers: Vec<Option<usize>>,
    /// The last result of [`Self::cut`], which every run of a sweep asks for again.
    pub(super) last: Mutex<Option<(usize, Cut)>>,
}

impl Blocks {
    /// An id for each block, a prompt's last one too: the hash of its tokens. `None` if they are
    /// too many to keep.
    pub(crate) fn cut(&self, rows: &[Row], size: usize) -> Option<Cut> {
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, cut)) = last.as_ref().filter(|(known, _)| *known == size) {
            return Some(cut.clone());
        }
        let (mut all, mut stored) = (Ids::default(), Vec::with_capacity(rows.len()));
        for (at, row) in rows.iter().enumerate() {
            let (input, output) = (row.input_tokens as usize, row.output_tokens as usize);
            let tokens = self.tokens.of(self.answers[at].unwrap_or(at)).into_iter();
            let tokens: Vec<_> = tokens.take(input + output).map(u32::to_le_bytes).collect();
            let ids = |first: usize, blocks: &mut dyn Iterator<Item = &[[u8; 4]]>| {
                let mut ids: Vec<u64> = blocks.map(content_hash).collect();
                // Each later block is chained to the first.
                if let (0, Some(id), Some(salt)) = (first, ids.first_mut(), self.salts[at]) {
                    *id = hash_pair(*id, salt);
                }
                ids
            };
            let first = input / size;
            let answer = ids(first, &mut tokens[first * size..].chunks_exact(size));
            let count = answer.len() as u32;
            let whole = [ids(0, &mut tokens[..input].chunks(size)), answer].concat();
            stored.push((all.push(&whole), count));
            if 2 * all.bytes() > limits::KEPT_BYTES {
                return None;
            }
        }
        Some(last.insert((size, (all.into(), stored.into()))).1.clone())
    }
}
