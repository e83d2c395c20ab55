//! Explains a scenario's lookups as a runner reaches them.

use cpol_base::clock::Duration;
use cpol_input::program::Program;
use cpol_input::scenario::{LookupStep, Scenario};

use crate::Runner;
use crate::case::Explained;
use crate::proof::{Claim, Doubts, prove};
use crate::report::Lookup;

pub struct Explainer<'p> {
    program: &'p Program,
    scenario: &'p Scenario,
    doubts: Doubts,
    later: Duration,
    lookups: Vec<Lookup>,
    claims: Vec<Claim>,
}

impl<'p> Explainer<'p> {
    /// `later` is how long the runner will have waited before each lookup, for a "what if?".
    pub fn new(program: &'p Program, scenario: &'p Scenario, later: Duration) -> Self {
        let doubts = Doubts::of(program, scenario);
        Self {
            program,
            scenario,
            doubts,
            later,
            lookups: Vec::new(),
            claims: Vec::new(),
        }
    }

    /// Runs the lookup. Its remedies are not proved until [`Self::finish`].
    pub fn run(&mut self, runner: &mut Runner, at: usize, step: &LookupStep) -> &Lookup {
        let policy = self
            .program
            .governing_policy(&runner.store, &step.keys.tenant);
        let Explained {
            lookup,
            mut answer,
            claims,
        } = runner.explain(at, step, policy);
        runner.server.deliver(&mut answer);
        self.claims
            .extend(claims.into_iter().filter(|claim| self.doubts.touch(claim)));
        self.lookups.push_mut(lookup)
    }

    pub fn finish(mut self) -> Vec<Lookup> {
        prove(
            self.program,
            self.scenario,
            self.later,
            &mut self.lookups,
            &self.claims,
        );
        self.lookups
    }
}
