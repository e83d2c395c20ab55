//! Turns an engine's events into the server's messages.
//!
//! Nothing but those events touches its table, so it works as the step starts, and holds the
//! messages back until the step ends.

use cpol_server::hash::{BlockHash, hash_pair};

use super::pool::Slot;
use crate::control_plane::ControlPlane;
use crate::{Mode, Pod, Probe};

#[derive(Clone, Copy, PartialEq)]
enum News {
    Stored,
    Removed,
}

pub(super) struct Subscriber<H> {
    /// The fingerprint of each of the engine's hashes.
    table: Vec<Option<u64>>,
    hashes: Vec<H>,
    /// Runs of `hashes` with the same news, and where each starts.
    runs: Vec<(News, usize)>,
}

impl<H: BlockHash> Subscriber<H> {
    pub(super) fn new() -> Self {
        Self {
            table: Vec::new(),
            hashes: Vec::new(),
            runs: Vec::new(),
        }
    }

    pub(super) fn has_news(&self) -> bool {
        !self.runs.is_empty()
    }

    fn begin(&mut self, news: News) {
        if self.runs.last().is_none_or(|(last, _)| *last != news) {
            self.runs.push((news, self.hashes.len()));
        }
    }

    /// `blocks` has the hash and the content of one block or more.
    pub(super) fn stored(
        &mut self,
        parent: Option<Slot>,
        blocks: impl Iterator<Item = (Slot, u64)>,
    ) {
        self.begin(News::Stored);
        let mut previous = parent.and_then(|parent| self.table[parent.index()]);
        for (slot, content) in blocks {
            let fingerprint = previous.map_or(content, |previous| hash_pair(previous, content));
            previous = Some(fingerprint);
            if slot.index() >= self.table.len() {
                self.table.resize(slot.index() + 1, None);
            }
            self.table[slot.index()] = previous;
            self.hashes.push(fingerprint.into());
        }
    }

    pub(super) fn removed(&mut self, slot: Slot) {
        if let Some(fingerprint) = self.table.get_mut(slot.index()).and_then(Option::take) {
            self.begin(News::Removed);
            self.hashes.push(fingerprint.into());
        }
    }

    pub(super) fn deliver<P: Probe<Hash = H>>(&mut self, pod: Pod, plane: &mut ControlPlane<P>) {
        for (at, &(news, start)) in self.runs.iter().enumerate() {
            let end = self
                .runs
                .get(at + 1)
                .map_or(self.hashes.len(), |(_, next)| *next);
            let hashes = &mut self.hashes[start..end];
            match (news, plane.sim.fleet.mode) {
                (News::Stored, _) => plane.report_stored(pod, hashes),
                (News::Removed, Mode::EventsOnly) => plane.report_evicted(pod, hashes),
                (News::Removed, Mode::Offload) => {
                    // Chains leave from their ends, and the index is quickest with them in order.
                    hashes.reverse();
                    plane.report_offloaded(pod, hashes);
                }
            }
            plane.note_index();
        }
        self.hashes.clear();
        self.runs.clear();
    }
}
