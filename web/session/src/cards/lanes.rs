//! One lookup, with as many of its candidates as a screen can take.

use cpol_explain::report::{Candidate, Lookup};
use cpol_server::lookup::Stage;
use serde::{Deserialize, Serialize};

use crate::LaneWindow;

/// With more candidates than this, each fate shows only its first few.
const ALL_LANES: usize = 40;
const LANES_PER_FATE: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lanes {
    pub lookup: Lookup,
    pub candidate_count: usize,
    /// How many lanes of each fate are left out of `lookup`.
    pub hidden: Vec<(Option<Stage>, usize)>,
}

impl Lanes {
    pub fn of(lookup: Lookup, window: &LaneWindow) -> Self {
        let mut lanes = Self {
            candidate_count: lookup.candidates.len(),
            lookup,
            hidden: Vec::new(),
        };
        if lanes.are_grouped() {
            lanes.group(window.filter.trim(), LANES_PER_FATE + window.more);
        }
        lanes
    }

    pub fn are_grouped(&self) -> bool {
        self.candidate_count > ALL_LANES
    }

    /// The dropped candidate that got furthest, which is the one worth explaining unasked.
    pub fn near_miss(&self) -> Option<&Candidate> {
        let nearness = |it: &&Candidate| (it.dropped_at, it.strip.len(), it.cause);
        self.lookup.candidates.iter().rev().max_by_key(nearness)
    }

    fn group(&mut self, filter: &str, room: usize) {
        let Lookup {
            response,
            candidates,
            ..
        } = &mut self.lookup;
        response.replica_scores.truncate(ALL_LANES);
        candidates.retain(|candidate| candidate.replica_id.contains(filter));
        // Those who got furthest come first, and the best among them.
        let score = |candidate: &Candidate| candidate.run.as_ref().map_or(0.0, |run| run.score);
        let reach =
            |candidate: &Candidate| candidate.dropped_at.map_or(u8::MAX, |stage| stage as u8);
        candidates.sort_unstable_by(|a, b| {
            let by_fate = reach(b).cmp(&reach(a)).then(score(b).total_cmp(&score(a)));
            by_fate.then_with(|| a.replica_id.cmp(&b.replica_id))
        });
        let mut shown = Vec::new();
        for fate in candidates.chunk_by(|a, b| a.dropped_at == b.dropped_at) {
            shown.extend(fate.iter().take(room).cloned());
            self.hidden
                .extend((fate.len() > room).then(|| (fate[0].dropped_at, fate.len() - room)));
        }
        *candidates = shown;
    }
}
