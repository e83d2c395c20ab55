//! A text, read once.

use cpol_input::parsed::Parsed;
use cpol_input::program::Program;
use cpol_input::scenario::Tokenizers;
use cpol_syntax::diagnostic::{Layer, Problems};
use cpol_syntax::source::Sources;

pub(crate) struct Reading {
    pub parsed: Parsed,
    pub program: Program,
    pub problems: Problems,
}

impl Reading {
    /// Leaves a Scenario's requests unread.
    pub(crate) fn of(text: &str) -> Self {
        Self::with(text, None)
    }

    pub(crate) fn with(text: &str, tokenizers: Option<Tokenizers>) -> Self {
        Self::of_sources(&Sources::text(text), tokenizers)
    }

    pub(crate) fn of_sources(sources: &Sources, tokenizers: Option<Tokenizers>) -> Self {
        let mut problems = Problems::new(Layer::Resolution);
        let parsed = Parsed::read(sources, &mut problems);
        Self {
            program: Program::of(&parsed, sources, tokenizers, &mut problems),
            parsed,
            problems,
        }
    }

    pub(crate) fn is_ok(&self) -> bool {
        self.problems.errors() == 0
    }

    /// The tenants that the text's policies govern, or else its quotas, in file order.
    pub(crate) fn tenants(&self) -> impl Iterator<Item = &str> {
        let objects = &self.program.objects;
        let has_policy = objects.iter().any(|object| object.policy().is_some());
        let governing = objects
            .iter()
            .filter(move |object| object.policy().is_some() == has_policy);
        governing.map(|object| object.governed_tenant())
    }

    pub(crate) fn governs(&self, tenant: &str) -> bool {
        self.tenants().any(|it| it == tenant)
    }

    /// That of its Scenario's first lookup.
    pub(crate) fn first_tenant(&self) -> Option<&str> {
        let (_, first) = self.program.scenario.as_ref()?.lookups().next()?;
        Some(&first.keys.tenant)
    }

    /// `picked` if the text governs it, or else the first that it does.
    pub(crate) fn tenant(&self, picked: Option<&str>) -> Option<&str> {
        self.tenants()
            .find(|tenant| Some(*tenant) == picked)
            .or_else(|| self.tenants().next())
    }

    pub(crate) fn replay_tenant(&self) -> String {
        self.program.replay_tenant()
    }
}
