//! Holds a gateway's choice against what the engines really had.

use std::cmp::Reverse;

use cpol_server::index::ReplicaId;
use cpol_server::lookup::{Check, Dropped, Observer, Stage};

/// Why a request did not go to the replica that would have reused the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    Dropped(Stage),
    Outranked,
    NotFollowed,
}

impl Loss {
    /// Its key in `bestReplicaLostAt`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Dropped(stage) => stage.as_str(),
            Self::Outranked => "outranked",
            Self::NotFollowed => "notFollowed",
        }
    }
}

/// What a live replica has of a prompt, in leading blocks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Holding {
    pub on_gpu: usize,
    /// With those that follow them in the offload tiers.
    pub held: usize,
}

/// Hears the fate of the replica that would reuse the most.
pub(crate) struct Best {
    /// Among the holdings.
    pub place: usize,
    replica: Option<ReplicaId>,
    dropped_at: Option<Stage>,
}

impl Best {
    pub(crate) fn among(holdings: &[Holding], id_at: impl Fn(usize) -> Option<ReplicaId>) -> Self {
        let place = (0..holdings.len())
            .min_by_key(|place| Reverse(holdings[*place].held))
            .unwrap_or(0);
        Self {
            place,
            replica: id_at(place),
            dropped_at: None,
        }
    }

    /// How many blocks more it held than the one `chosen`, if any, and why it lost.
    pub(crate) fn missed(
        &self,
        holdings: &[Holding],
        chosen: usize,
        was_eligible: bool,
    ) -> Option<(u32, Loss)> {
        let loss = match self.dropped_at {
            Some(stage) => Loss::Dropped(stage),
            None if was_eligible => Loss::Outranked,
            None => Loss::NotFollowed,
        };
        let missed = holdings[self.place].held - holdings[chosen].held;
        (missed > 0).then_some((missed as u32, loss))
    }
}

impl<H: Clone> Observer<H> for Best {
    fn watched(&self) -> &[ReplicaId] {
        self.replica.as_slice()
    }

    fn dropped(&mut self, replica: ReplicaId, why: Dropped) {
        if self.replica == Some(replica) {
            self.dropped_at.get_or_insert(why.stage());
        }
    }

    fn dropped_all(&mut self, gate: Check) {
        self.dropped_at.get_or_insert(gate.stage());
    }
}
