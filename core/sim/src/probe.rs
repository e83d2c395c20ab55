//! A way to watch a run.

use cpol_server::Server;
use cpol_server::hash::BlockHash;
use cpol_server::index::Journal;
use cpol_server::message::Request;

use crate::{Outcome, Routing};

/// Watches a run. `()` sees nothing, for free.
pub trait Probe {
    type Hash: BlockHash;
    type Journal: Journal<Self::Hash>;

    /// Hears the index's next change, which comes after the arrival of `request`.
    fn journal(&mut self, request: usize, server: &Server<Self::Hash>) -> &mut Self::Journal;
    fn before_lookup(
        &mut self,
        _request: usize,
        _server: &Server<Self::Hash>,
        _lookup: &Request<Self::Hash>,
    ) {
    }
    fn routed(&mut self, _request: usize, _routing: &Routing) {}
    fn has_seen_enough(&self, _outcome: &Outcome) -> bool {
        false
    }
}

impl Probe for () {
    type Hash = u64;
    type Journal = Self;

    fn journal(&mut self, _: usize, _: &Server<u64>) -> &mut Self {
        self
    }
}
