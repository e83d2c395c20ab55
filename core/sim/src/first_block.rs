//! What becomes of the blocks that prompts start with. No match is found without one, and an engine
//! that keeps using it never reports it again.

use cpol_server::index::Evictions;

/// Why the index no longer has a block that engines hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gone {
    Expired,
    Cap,
    Quota,
    Restart,
}

/// The server at one lookup. Times are on its clock, since the start.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sighting {
    pub request: usize,
    pub micros: i64,
    /// Of the block's newest entry, if that is fresh.
    pub reported_micros: Option<i64>,
    pub ttl_micros: i64,
    pub evictions: Evictions,
    pub restarts: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Lost {
    pub cause: Gone,
    pub micros: i64,
    /// The first that missed it.
    pub request: usize,
}

#[derive(Clone, Debug, Default)]
pub struct FirstBlock {
    pub lookups: u64,
    /// Those since it was last reported, or since it was lost.
    pub lookups_since: u64,
    pub lost: Option<Lost>,
    /// The last at which the index had it.
    had: Sighting,
}

impl FirstBlock {
    pub fn reported_micros(&self) -> Option<i64> {
        self.had.reported_micros
    }

    pub(crate) fn note(&mut self, now: Sighting, do_engines_hold_it: bool) {
        if now.reported_micros.is_some() {
            if now.reported_micros != self.had.reported_micros {
                self.lookups_since = 0;
            }
            (self.had, self.lost) = (now, None);
        } else if !do_engines_hold_it {
            (self.had, self.lost) = (now, None);
        } else if self.lost.is_none() {
            (self.lost, self.lookups_since) = (self.loss(now), 0);
        }
        self.lookups += 1;
        self.lookups_since += 1;
    }

    fn loss(&self, now: Sighting) -> Option<Lost> {
        let (had, expiry) = (
            self.had,
            self.had.reported_micros?.saturating_add(now.ttl_micros),
        );
        let causes = [
            (Gone::Expired, expiry <= now.micros),
            (Gone::Restart, now.restarts > had.restarts),
            (Gone::Quota, now.evictions.quota > had.evictions.quota),
            (Gone::Cap, now.evictions.cap > had.evictions.cap),
        ];
        Some(Lost {
            cause: causes.into_iter().find(|(_, is_so)| *is_so)?.0,
            micros: expiry.min(now.micros),
            request: now.request,
        })
    }
}
