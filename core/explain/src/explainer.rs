//! Explains a scenario's lookups as a runner reaches them.

use cpol_base::clock::Duration;
use cpol_base::cost::Cost;
use cpol_input::program::Program;
use cpol_input::scenario::{LookupStep, Scenario};

use crate::inquiry::Explained;
use crate::proof::{Allowance, Claim, Doubts, prove};
use crate::report::Lookup;
use crate::{Runner, weight};

pub struct Explainer<'p> {
    program: &'p Program,
    scenario: &'p Scenario,
    doubts: Doubts,
    later: Duration,
    lookups: Vec<Lookup>,
    claims: Vec<Claim>,
    allowance: Allowance,
    bytes: u64,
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
            allowance: Allowance::default(),
            bytes: 0,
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
        let earlier = self.claims.len();
        self.claims
            .extend(claims.into_iter().filter(|claim| self.doubts.touch(claim)));
        let claims = self.claims.len() - earlier;
        let bytes = weight::of_lookup(&lookup) + (claims * size_of::<Claim>()) as u64;
        self.bytes += bytes;
        runner.spend(Cost {
            work: answer.work,
            bytes,
        });
        self.allowance.note(runner, claims > 0);
        self.lookups.push_mut(lookup)
    }

    /// The memory that the lookups so far have taken.
    pub(crate) fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Drops the lookups so far.
    pub(crate) fn forget(&mut self) {
        self.lookups.clear();
        self.claims.clear();
    }

    pub fn finish(mut self) -> Vec<Lookup> {
        prove(
            self.program,
            self.scenario,
            self.later,
            &mut self.lookups,
            &self.claims,
            self.allowance,
        );
        self.lookups
    }
}
