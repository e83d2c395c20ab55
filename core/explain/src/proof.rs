//! A policy value acts on every step before the lookup too: a longer TTL or another LFU credit can
//! change what is evicted. Where that is possible, a remedy is tried before it is promised.

use std::sync::Arc;

use cpol_base::clock::Duration;
use cpol_base::limits;
use cpol_input::program::Program;
use cpol_input::scenario::{Action, Scenario};
use cpol_server::lookup::{Dropped, Stage};
use hashbrown::HashMap;

use crate::record::Record;
use crate::report::{Lookup, Remedy};
use crate::{Patch, Runner};

/// For all trial runs together, in the units of [`cpol_base::cost`].
const BUDGET: u64 = 600_000_000;
const MOST_TRIALS: usize = 256;

/// What the scenario's own run says about trials of it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Allowance {
    /// The work that it has left for them.
    left: u64,
    /// What one is likely to take.
    each: u64,
}

impl Allowance {
    pub(crate) fn note(&mut self, runner: &Runner, has_claims: bool) {
        let cost = runner.cost();
        let work = limits::WORK.saturating_sub(cost.all_work());
        self.left = BUDGET
            .min(work)
            .min(limits::MEMORY_BYTES.saturating_sub(cost.bytes));
        if has_claims {
            self.each = runner.work_of_a_rerun();
        }
    }
}

/// That a patch takes one candidate past the stage that dropped it.
pub(crate) struct Claim {
    pub patch: Arc<Patch>,
    pub step: usize,
    /// Among the lookup's candidates.
    pub position: usize,
    pub dropped: Dropped,
    /// It needs an entry that might not have lasted under the patch, so it is not promised untried.
    pub is_guess: bool,
    pub fallback: &'static str,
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
    mut allowance: Allowance,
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
                Some(Remedy::advice(claim.fallback.to_owned()));
        }
    };
    for (number, claims) in trials.iter().enumerate() {
        let mut untried = &claims[..];
        if number < MOST_TRIALS && allowance.each <= allowance.left {
            // A value can make a run far dearer, so the runner must stop when the allowance is
            // gone.
            let mut runner =
                Runner::trial(scenario, &program.objects, &claims[0].patch, allowance.left);
            for claims in claims.chunk_by(|a, b| a.step == b.step) {
                let Some(record) = try_lookup(&mut runner, claims[0].step, later) else {
                    break;
                };
                untried = &untried[claims.len()..];
                claims
                    .iter()
                    .filter(|claim| !claim.is_borne_out_by(&record))
                    .for_each(|claim| withdraw(claim));
            }
            // Long keys and prompts are counted with the scenario, but are paid for by each run.
            let spent = runner.work_of_a_rerun() + scenario.cost.work;
            allowance.left = allowance.left.saturating_sub(spent);
        }
        untried
            .iter()
            .filter(|claim| claim.is_guess)
            .for_each(|claim| withdraw(claim));
    }
}

fn try_lookup(runner: &mut Runner, step: usize, later: Duration) -> Option<Record> {
    runner.run_until(step);
    let (_, lookup) = runner.next_lookup()?;
    runner.wait(later);
    let mut record = Record::new(&runner.server.index);
    runner.lookup(lookup, &mut record);
    Some(record)
}
