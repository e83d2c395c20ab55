//! A request trace, in compact rows.

use cpol_base::clock::Duration;
use cpol_server::hash::{BlockHash, chained, hash_pair};
use cpol_syntax::diagnostic::Diagnostic;

#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// From the trace's own zero, until `Requests::settle` moves that to the first request.
    pub micros: i64,
    pub input_tokens: u32,
    pub output_tokens: u32,
    first_id: u32,
    id_count: u32,
}

/// Requests in time order. Make one with [`TraceReader`](crate::TraceReader).
#[derive(Clone, Debug, Default)]
pub struct Trace(Requests);

impl Trace {
    /// How many requests it has.
    pub fn requests(&self) -> usize {
        self.0.rows.len()
    }
}

/// The inside of a [`Trace`], which `cpol-core` keeps from its users.
#[derive(Clone, Debug, Default)]
pub struct Requests {
    pub rows: Vec<Row>,
    ids: Vec<u64>,
    /// What was wrong with the trace. A replay reports these and does not run.
    pub errors: Vec<Diagnostic>,
}

impl Requests {
    pub fn of(trace: &Trace) -> &Self {
        &trace.0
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
    pub(super) fn settle(mut self) -> Trace {
        self.rows.sort_by_key(|row| row.micros);
        let zero = self.rows.first().map_or(0, |first| first.micros);
        self.rows.iter_mut().for_each(|row| row.micros -= zero);
        Trace(self)
    }

    pub fn duration(&self) -> Duration {
        Duration(
            self.rows
                .last()
                .map_or(0, |last| last.micros.saturating_mul(1_000)),
        )
    }

    /// The hashes of a request's blocks, where each id stands for `per_id` of them.
    pub fn chain<H: BlockHash>(&self, request: usize, block_size: usize, per_id: usize) -> Vec<H> {
        let row = self.rows[request];
        let ids = &self.ids[row.first_id as usize..][..row.id_count as usize];
        let blocks = (row.input_tokens as usize / block_size).min(ids.len().saturating_mul(per_id));
        let contents = ids
            .iter()
            .flat_map(|id| (0..per_id as u64).map(|part| hash_pair(*id, part)));
        let mut chain = Vec::with_capacity(blocks);
        chain.extend(chained(contents.take(blocks)).map(H::from));
        chain
    }
}
