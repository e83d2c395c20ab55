//! A policy value acts on every step before the lookup too: a longer TTL or another LFU credit can
//! change what is evicted. Where that is possible, a remedy is tried before it is promised.

use std::borrow::Cow;

use cpol_base::clock::Duration;
use cpol_input::program::Program;
use cpol_input::scenario::{Action, Scenario};
use cpol_server::lookup::{Dropped, Stage};
use hashbrown::HashMap;

use crate::record::Record;
use crate::report::{Lookup, Remedy};
use crate::{History, Patch, Runner};

/// For all trial runs together, in the units of [`Scenario::work`]: about a second.
const BUDGET: u64 = 4_000_000;
const MOST_TRIALS: u64 = 256;

/// That a patch takes one candidate past the stage that dropped it.
pub(crate) struct Claim {
    pub patch: Patch,
    pub step: usize,
    /// Among the lookup's candidates.
    pub position: usize,
    pub dropped: Dropped,
    /// It needs an entry that might not have lasted under the patch, so it is not promised untried.
    pub is_guess: bool,
    pub fallback: Cow<'static, str>,
}

/// What in a scenario can make a claim false.
#[derive(Clone, Copy)]
pub(crate) struct Doubts {
    /// A cap or a quota can bind, or the policy changes, so a value can change what is left.
    is_history_fragile: bool,
    /// An event may have been meant for a swept entry.
    has_events: bool,
}

impl Doubts {
    pub(crate) fn of(program: &Program, scenario: &Scenario) -> Self {
        let has = |is_wanted: fn(&Action) -> bool| {
            scenario.steps.iter().any(|step| is_wanted(&step.action))
        };
        let cap = scenario.settings.max_entries;
        Self {
            is_history_fragile: program
                .objects
                .iter()
                .any(|object| object.tenant().is_some())
                || (cap > 0 && scenario.reported_blocks > cap)
                || has(|action| matches!(action, Action::Apply(_) | Action::Delete { .. })),
            has_events: has(|action| matches!(action, Action::Event(_))),
        }
    }

    /// Gates read only the request and the policy.
    pub(crate) fn touch(self, claim: &Claim) -> bool {
        (claim.is_guess && self.has_events)
            || (self.is_history_fragile && !matches!(claim.dropped, Dropped::Gate(_)))
    }
}

impl Claim {
    fn is_borne_out_by(&self, record: &Record) -> bool {
        let stage = if self.is_guess {
            Stage::Freshness
        } else {
            self.dropped.stage()
        };
        match record.drops[record.candidates[self.position].index()] {
            Some(Dropped::Gate(_)) => false,
            Some(Dropped::NoTokens { .. }) => stage <= Stage::Freshness,
            other => other.is_none_or(|dropped| dropped.stage() > stage),
        }
    }
}

/// Takes the value out of each remedy that does not work. `lookups` and `claims` are in step order.
pub(crate) fn prove(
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
            lookups[at].candidates[claim.position].remedy =
                Some(Remedy::advice(claim.fallback.to_string()));
        }
    };
    let (tried, untried) = trials.split_at(
        trials
            .len()
            .min((BUDGET / scenario.work.max(1)).min(MOST_TRIALS) as usize),
    );
    untried
        .iter()
        .flatten()
        .filter(|claim| claim.is_guess)
        .for_each(|claim| withdraw(claim));
    for claims in tried {
        let mut runner = Runner::new(
            scenario,
            &program.objects,
            Some(&claims[0].patch),
            History::default(),
        );
        for claims in claims.chunk_by(|a, b| a.step == b.step) {
            runner.run_until(claims[0].step);
            let Some((_, lookup)) = runner.next_lookup() else {
                break;
            };
            runner.wait(later);
            let mut record = Record::new(&runner.server.index);
            runner.lookup(lookup, &mut record);
            claims
                .iter()
                .filter(|claim| !claim.is_borne_out_by(&record))
                .for_each(|claim| withdraw(claim));
        }
    }
}
