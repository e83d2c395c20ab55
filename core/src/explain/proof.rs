//! A policy value acts on every step before the lookup too: a longer TTL or another LFU credit can
//! change what is evicted. Where that is possible, a remedy is tried before it is promised.

use hashbrown::HashMap;

use super::{History, Record};
use crate::clock::Duration;
use crate::lookup::{Dropped, Stage};
use crate::manifest::{Field, Value};
use crate::program::Program;
use crate::report::{Lookup, PolicyRef, Remedy};
use crate::scenario::{Patch, Runner, Scenario};

/// For all trial runs together, in the units of [`Scenario::work`]: about a second.
const BUDGET: u64 = 4_000_000;
const MOST_TRIALS: u64 = 256;

/// That a patch takes one candidate past the stage that dropped it.
pub struct Claim {
    patch: Patch,
    step: usize,
    /// Among the lookup's candidates.
    position: usize,
    dropped: Dropped,
    /// The entry is gone, and might not have lasted even under a longer TTL.
    is_guess: bool,
    fallback: String,
}

impl Claim {
    pub(super) fn new(
        policy: PolicyRef,
        change: &(Field, Value),
        place: (usize, usize),
        dropped: Dropped,
        is_guess: bool,
        fallback: &str,
    ) -> Self {
        let (patch, (step, position)) = (Patch { policy, field: change.0, value: change.1.clone() }, place);
        Self { patch, step, position, dropped, is_guess, fallback: fallback.to_owned() }
    }

    /// Gates read only the request and the policy. An event may have been meant for a swept entry.
    pub fn needs_trial(&self, is_history_fragile: bool, has_events: bool) -> bool {
        (self.is_guess && has_events) || (is_history_fragile && !matches!(self.dropped, Dropped::Gate(_)))
    }

    fn is_borne_out_by(&self, record: &Record) -> bool {
        let stage = if self.is_guess { Stage::Freshness } else { self.dropped.stage() };
        match record.drops[record.candidates[self.position] as usize] {
            Some(Dropped::Gate(_)) => false,
            Some(Dropped::NoTokens { .. }) => stage <= Stage::Freshness,
            other => other.is_none_or(|dropped| dropped.stage() > stage),
        }
    }
}

/// Takes the value out of each remedy that does not work. `lookups` and `claims` are in step order.
pub fn prove(
    program: &Program,
    scenario: &Scenario,
    later: Duration,
    lookups: &mut [Lookup],
    claims: &[Claim],
) {
    let (mut numbers, mut trials) = (HashMap::new(), Vec::<Vec<&Claim>>::new());
    for claim in claims {
        let number = *numbers.entry(&claim.patch).or_insert(trials.len());
        trials.resize(trials.len().max(number + 1), Vec::new());
        trials[number].push(claim);
    }
    let mut withdraw = |claim: &Claim| {
        if let Ok(at) = lookups.binary_search_by_key(&claim.step, |lookup| lookup.step) {
            lookups[at].candidates[claim.position].remedy = Some(Remedy::advice(claim.fallback.clone()));
        }
    };
    let (tried, untried) =
        trials.split_at(trials.len().min((BUDGET / scenario.work.max(1)).min(MOST_TRIALS) as usize));
    untried.iter().flatten().filter(|claim| claim.is_guess).for_each(|claim| withdraw(claim));
    for claims in tried {
        let mut runner = Runner::new(scenario, &program.objects, Some(&claims[0].patch), History::default());
        for claims in claims.chunk_by(|a, b| a.step == b.step) {
            runner.run_until(claims[0].step);
            let Some((_, lookup)) = runner.next_lookup() else { break };
            runner.server.advance_to(runner.server.now() + later, &mut ());
            let mut record = Record::new(&runner.server.index);
            runner.lookup(lookup, &mut record);
            claims.iter().filter(|claim| !claim.is_borne_out_by(&record)).for_each(|claim| withdraw(claim));
        }
    }
}
