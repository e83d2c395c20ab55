//! Explains a scenario's lookups as a runner reaches them.

use crate::clock::Duration;
use crate::explain::{self, Claim};
use crate::manifest;
use crate::policy::Store;
use crate::program::Program;
use crate::report::{Lookup, PolicyRef};
use crate::scenario::{Action, LookupStep, Runner, Scenario};

pub struct Explainer<'p> {
    program: &'p Program,
    scenario: &'p Scenario,
    /// Whether a cap or a quota can bind, or the policy changes, so that a policy value can change which entries are left.
    is_history_fragile: bool,
    has_events: bool,
    later: Duration,
    lookups: Vec<Lookup>,
    claims: Vec<Claim>,
}

impl<'p> Explainer<'p> {
    /// `later` is how long the runner will have waited before each lookup, for a "what if?".
    pub fn new(program: &'p Program, scenario: &'p Scenario, later: Duration) -> Self {
        let has = |is_wanted: fn(&Action) -> bool| scenario.steps.iter().any(|step| is_wanted(&step.action));
        let cap = scenario.settings.max_entries;
        let has_quota = program.objects.iter().any(|object| object.tenant().is_some());
        let is_history_fragile = has_quota
            || (cap > 0 && scenario.reported_blocks > cap)
            || has(|action| matches!(action, Action::Apply(_) | Action::Delete { .. }));
        let has_events = has(|action| matches!(action, Action::Event(_)));
        Self {
            program,
            scenario,
            is_history_fragile,
            has_events,
            later,
            lookups: Vec::new(),
            claims: Vec::new(),
        }
    }

    pub fn run(&mut self, runner: &mut Runner, at: usize, step: &LookupStep) -> &Lookup {
        let policy = governing_policy(self.program, runner.server.store(), &step.keys.tenant);
        let mut explained = runner.explain(at, step, policy);
        runner.server.deliver(&mut explained.answer);
        self.claims.extend(
            explained
                .claims
                .into_iter()
                .filter(|claim| claim.needs_trial(self.is_history_fragile, self.has_events)),
        );
        self.lookups.push(explained.lookup);
        &self.lookups[self.lookups.len() - 1]
    }

    pub fn finish(mut self) -> Vec<Lookup> {
        explain::prove(self.program, self.scenario, self.later, &mut self.lookups, &self.claims);
        self.lookups
    }
}

/// The policy in force for the tenant, or else one to create, under a name that no step deletes.
pub fn governing_policy(program: &Program, store: &Store, tenant: &str) -> Option<PolicyRef> {
    if let Some(object) = store.policies_in(tenant).next() {
        return Some(PolicyRef::of(object));
    }
    manifest::is_namespace(tenant).then(|| {
        let is_deleted =
            |name: &String| program.scenario.as_ref().is_some_and(|scenario| scenario.deletes(tenant, name));
        let mut names =
            std::iter::once("default".to_owned()).chain((2..).map(|number| format!("default-{number}")));
        let name = names.find(|name| !is_deleted(name)).unwrap_or_default();
        PolicyRef { namespace: tenant.to_owned(), name, step: None, exists: false }
    })
}
