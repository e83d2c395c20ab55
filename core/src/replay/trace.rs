//! A request trace, in compact rows.

use super::Setup;
use crate::Diagnostic;
use crate::clock::Duration;
use crate::hash::{BlockHash, chained, hash_pair};

#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// From the trace's own zero, until `Trace::settle` moves that to the first request.
    pub micros: i64,
    pub input_tokens: u32,
    pub output_tokens: u32,
    pub(super) first_id: u32,
    pub(super) id_count: u32,
}

/// Requests in time order. Make one with [`crate::TraceReader`].
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub(super) rows: Vec<Row>,
    pub(super) ids: Vec<u64>,
    /// What was wrong with it. A replay reports these and does not run.
    pub(super) errors: Vec<Diagnostic>,
}

impl Trace {
    /// How many requests it has.
    pub fn requests(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn push(&mut self, micros: i64, input_tokens: u32, output_tokens: u32, ids: &[u64]) {
        self.rows.push(Row {
            micros,
            input_tokens,
            output_tokens,
            first_id: self.ids.len() as u32,
            id_count: ids.len() as u32,
        });
        self.ids.extend_from_slice(ids);
    }

    /// Puts the rows in time order, ties in file order, and starts the clock at the first.
    pub(super) fn settle(mut self) -> Self {
        self.rows.sort_by_key(|row| row.micros);
        let zero = self.rows.first().map_or(0, |first| first.micros);
        self.rows.iter_mut().for_each(|row| row.micros -= zero);
        self
    }

    pub(super) fn duration(&self) -> Duration {
        Duration(self.rows.last().map_or(0, |last| last.micros.saturating_mul(1_000)))
    }

    /// The hashes of a request's blocks.
    pub(super) fn chain<H: BlockHash>(&self, request: usize, setup: &Setup) -> Vec<H> {
        let (row, per_id) = (self.rows[request], setup.blocks_per_id());
        let ids = &self.ids[row.first_id as usize..][..row.id_count as usize];
        let blocks =
            (row.input_tokens as usize / setup.settings.block_size).min(ids.len().saturating_mul(per_id));
        let contents = ids.iter().flat_map(|id| (0..per_id as u64).map(|part| hash_pair(*id, part)));
        let mut chain = Vec::with_capacity(blocks);
        chain.extend(chained(contents.take(blocks)).map(H::from));
        chain
    }
}
