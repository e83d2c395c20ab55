//! The observer that writes everything down.

use cpol_server::hash::WireHash;
use cpol_server::index::{Index, ReplicaId};
use cpol_server::lookup::{Check, Dropped, Observer, Prefix, Scored, Stage, State};

pub(crate) struct Record {
    /// By name.
    pub candidates: Vec<ReplicaId>,
    pub checks: Vec<(Check, State)>,
    /// The resolved prefix.
    pub hashes: Vec<WireHash>,
    pub tokens: i32,
    pub is_chain: bool,
    /// The first gate that fired.
    pub gate: Option<Check>,
    /// By replica id.
    pub drops: Vec<Option<Dropped>>,
    pub scores: Vec<Option<Scored>>,
}

impl Record {
    pub(crate) fn new(index: &Index<WireHash>) -> Self {
        let candidates: Vec<ReplicaId> = index.replicas().collect();
        let (drops, scores) = (vec![None; candidates.len()], vec![None; candidates.len()]);
        Self {
            candidates,
            checks: Vec::new(),
            hashes: Vec::new(),
            tokens: 0,
            is_chain: false,
            gate: None,
            drops,
            scores,
        }
    }

    pub(crate) fn dropped_at(&self, replica: ReplicaId) -> Option<Stage> {
        self.drops[replica.index()].map(|dropped| dropped.stage())
    }

    /// How many replicas serve the scope, if the lookup reached the index.
    pub(crate) fn serving(&self) -> Option<usize> {
        self.checks.iter().find_map(|(check, _)| {
            if let Check::Runs { serving } = check {
                Some(*serving)
            } else {
                None
            }
        })
    }
}

impl Observer<WireHash> for Record {
    fn watched(&self) -> &[ReplicaId] {
        &self.candidates
    }

    fn checked(&mut self, check: Check, state: State) {
        self.checks.push((check, state));
    }

    fn resolved(&mut self, prefix: &Prefix<WireHash>) {
        (self.hashes, self.tokens, self.is_chain) =
            (prefix.hashes().to_vec(), prefix.tokens(), prefix.is_chain());
    }

    fn scored(&mut self, scored: &Scored) {
        self.scores[scored.run.replica.index()] = Some(*scored);
    }

    fn dropped(&mut self, replica: ReplicaId, why: Dropped) {
        self.drops[replica.index()].get_or_insert(why);
    }

    fn dropped_all(&mut self, gate: Check) {
        self.drops
            .fill(Some(Dropped::Gate(*self.gate.get_or_insert(gate))));
    }
}
