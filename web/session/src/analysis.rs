//! A query's text, read once.

use cpol_input::parsed::Parsed;
use cpol_input::program::Program;
use cpol_input::replay::Setup;
use cpol_input::scenario::{LookupStep, Scenario};
use cpol_syntax::diagnostic::{Diagnostic, Finding, Findings, Layer};
use cpol_syntax::source::Sources;

use crate::Query;
use crate::borrow::{Borrowed, Writer, borrow};

pub(crate) struct Reading {
    pub parsed: Parsed,
    pub program: Program,
    pub findings: Findings,
}

impl Reading {
    pub(crate) fn of(text: &str) -> Self {
        let (sources, mut findings) = (Sources::text(text), Findings::new(Layer::Resolution));
        let parsed = Parsed::read(&sources, &mut findings);
        Self {
            program: Program::of(&parsed, &sources, &mut findings),
            parsed,
            findings,
        }
    }

    pub(crate) fn is_ok(&self) -> bool {
        self.findings.errors() == 0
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

    /// `picked` if the text governs it, or else the first that it does.
    pub(crate) fn tenant(&self, picked: Option<&str>) -> Option<&str> {
        self.tenants()
            .find(|tenant| Some(*tenant) == picked)
            .or_else(|| self.tenants().next())
    }

    pub(crate) fn replay_tenant(&self) -> String {
        let Program { replay, store, .. } = &self.program;
        replay.as_ref().map_or_else(
            || Setup::for_policies(store).tenant,
            |setup| setup.tenant.clone(),
        )
    }
}

pub(crate) struct Analysis<'q> {
    pub query: &'q Query,
    /// Of the text together with the scenario that it borrows.
    pub reading: Reading,
    pub borrowed: Option<Borrowed>,
    /// Of the text alone, which is all that the user can mend.
    findings: Findings,
}

/// The lookup that the lanes show.
#[derive(Clone, Copy)]
pub(crate) struct Selected<'a> {
    /// From 1.
    pub number: usize,
    pub step: usize,
    pub lookup: &'a LookupStep,
}

impl<'q> Analysis<'q> {
    pub(crate) fn of(query: &'q Query, write: Writer) -> Self {
        let mut reading = Reading::of(&query.text);
        let findings = reading.findings.clone();
        let viewpoint = &query.viewpoint;
        let wants_scenario =
            reading.is_ok() && reading.program.scenario.is_none() && !viewpoint.is_replay;
        let tenant = reading
            .tenant(viewpoint.namespace.as_deref())
            .filter(|_| wants_scenario);
        let borrowed = tenant.and_then(|tenant| borrow(&viewpoint.donor, tenant, write));
        if let Some(borrowed) = &borrowed {
            reading = Reading::of(&format!("{}{}", query.text, borrowed.suffix));
        }
        Self {
            query,
            reading,
            borrowed,
            findings,
        }
    }

    pub(crate) fn program(&self) -> &Program {
        &self.reading.program
    }

    /// The scenario to show, even if it has errors.
    pub(crate) fn scenario(&self) -> Option<&Scenario> {
        self.program()
            .scenario
            .as_ref()
            .filter(|_| !self.query.viewpoint.is_replay)
    }

    /// The last lookup up to the query's step or number, or else the first.
    pub(crate) fn selected(&self) -> Option<Selected<'_>> {
        let (scenario, query) = (self.scenario()?, self.query);
        let numbered = || {
            scenario
                .lookups()
                .zip(1..)
                .map(|((step, lookup), number)| Selected {
                    number,
                    step,
                    lookup,
                })
        };
        let is_reached = |it: &Selected| match query.viewpoint.step {
            Some(step) => it.step <= step,
            None => it.number <= query.viewpoint.lookup.unwrap_or(1),
        };
        numbered()
            .take_while(is_reached)
            .last()
            .or_else(|| numbered().next())
    }

    /// The text's faults, and as warnings the `unmet` expectations of a run.
    pub(crate) fn diagnostics(
        &self,
        unmet: Vec<Finding>,
        refusal: Option<Finding>,
    ) -> Vec<Diagnostic> {
        let mut findings = self.findings.clone();
        if let Some(refusal) = refusal {
            findings.error(refusal);
        }
        for failure in unmet {
            findings.warn(failure);
        }
        findings.locate(&Sources::text(&self.query.text))
    }
}
