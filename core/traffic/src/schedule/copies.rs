//! More of the same traffic: copies of a trace, side by side or one after another.
//!
//! A copy has fresh ids, but for those that last: a system prompt or a popular document is there
//! tomorrow too, and a conversation is not.

use std::collections::BTreeMap;

use cpol_server::hash::hash_pair;
use cpol_sim::Traffic;
use hashbrown::{HashMap, HashSet};

use super::{Arrival, Schedule};

/// From a copy's last request to the next one's first.
const PAUSE_MICROS: i64 = 1_000_000;

impl Schedule {
    fn last_micros(&self) -> i64 {
        self.arrivals.last().map_or(0, |last| last.micros)
    }

    /// From the start of one copy to that of the next.
    pub fn period_micros(&self) -> i64 {
        self.last_micros() + PAUSE_MICROS
    }

    /// An id lasts if its first and last use are over four fifths of the trace apart.
    fn mark_lasting_ids(&mut self) {
        if std::mem::replace(&mut self.has_marks, true) {
            return;
        }
        let apart = self.last_micros() / 5 * 4;
        let (mut first_uses, mut lasting) = (HashMap::new(), HashSet::new());
        for (at, &Arrival { micros, tenant, .. }) in self.arrivals.iter().enumerate() {
            if micros + apart < self.last_micros() {
                for id in self.prompt(at).ids {
                    first_uses.entry((tenant, id)).or_insert(micros);
                }
            } else if micros > apart {
                let ids = self.prompt(at).ids.into_iter().map(|id| (tenant, id));
                lasting.extend(
                    ids.filter(|id| first_uses.get(id).is_some_and(|it| micros - it > apart)),
                );
            }
        }
        for at in 0..self.count() {
            let (ids, tenant) = (self.prompt(at).ids, self.arrivals[at].tenant);
            let leading = ids
                .iter()
                .take_while(|id| lasting.contains(&(tenant, **id)));
            self.arrivals[at].lasting_ids = leading.count() as u32;
        }
    }

    /// Adds copies, one after another, and keeps the requests that come before this time.
    pub fn go_on_until(&mut self, end_micros: i64) {
        self.mark_lasting_ids();
        let period = self.period_micros();
        let copies = (0..).flat_map(|copy| {
            self.arrivals.iter().map(move |it| Arrival {
                micros: it.micros + copy * period,
                copy: it.copy + copy as u64,
                ..*it
            })
        });
        self.arrivals = copies.take_while(|it| it.micros < end_micros).collect();
    }

    /// Whole conversations that make up about this share of each tenant's requests, and one at
    /// least.
    fn conversations(&self, share: f64) -> Vec<Arrival> {
        let mut by_key = BTreeMap::<_, Vec<Arrival>>::new();
        let mut room = vec![0.0; self.tenants.len()];
        for (at, arrival) in self.arrivals.iter().enumerate() {
            let (prompt, request) = (self.prompt(at), self.request(at));
            // With no session, it is known by the first block that is its own.
            let key = request
                .session
                .unwrap_or_else(|| prompt.key(prompt.lasting_blocks));
            by_key
                .entry((request.tenant, hash_pair(key, 0)))
                .or_default()
                .push(*arrival);
            room[request.tenant] += share;
        }
        let (mut kept, mut last_tenant) = (Vec::new(), None);
        for ((tenant, _), turns) in by_key {
            let is_first = last_tenant.replace(tenant) != Some(tenant);
            if is_first || turns.len() as f64 <= room[tenant].round() {
                room[tenant] -= turns.len() as f64;
                kept.extend(turns);
            }
        }
        kept
    }

    /// So many times the users: copies laid over each other, each shifted round the trace's length.
    pub fn scale(&mut self, factor: f64) {
        self.mark_lasting_ids();
        let (layers, length, mut all) = (factor.ceil() as i64, self.last_micros() + 1, Vec::new());
        for layer in 0..layers {
            let mut arrivals = match factor - layer as f64 {
                share @ ..1.0 => self.conversations(share),
                _ => self.arrivals.clone(),
            };
            for it in arrivals.iter_mut().filter(|_| layer > 0) {
                let micros = it.micros + length / layers * layer;
                // What is shifted past the end comes first, as the rest of the copy before.
                it.copy = (layer as u64) << 32 | u64::from(micros < length);
                it.micros = micros % length;
            }
            all.append(&mut arrivals);
        }
        self.arrivals = all;
        self.start_the_clock();
    }
}
