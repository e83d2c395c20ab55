//! What a query asks of its text.

use cpol_input::program::Program;
use cpol_input::scenario::{LookupStep, Scenario, Tokenizers};
use cpol_syntax::diagnostic::{Diagnostic, Problem, Problems};
use cpol_syntax::source::Sources;

use crate::Query;
use crate::borrow::{Borrowed, Writer, borrow};
use crate::reading::Reading;

pub(crate) struct Analysis<'q> {
    pub query: &'q Query,
    /// Of the text together with the scenario that it borrows.
    pub reading: Reading,
    pub borrowed: Option<Borrowed>,
    /// `None` where requests are left unread, or no Scenario is run.
    pub tokenizers: Option<Tokenizers<'q>>,
    /// Of the text alone, if it borrows.
    own: Option<Reading>,
    sources: Sources<'q>,
    /// Of the text alone, which is all that the user can mend.
    problems: Problems,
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
    pub(crate) fn of(query: &'q Query, write: Writer, tokenizers: Option<Tokenizers<'q>>) -> Self {
        let viewpoint = &query.viewpoint;
        let tokenizers = tokenizers.filter(|_| !viewpoint.is_replay);
        let mut reading = Reading::with(&query.text, tokenizers);
        let problems = reading.problems.clone();
        let wants_scenario =
            reading.is_ok() && reading.program.scenario.is_none() && !viewpoint.is_replay;
        let tenant = reading
            .tenant(viewpoint.namespace.as_deref())
            .filter(|_| wants_scenario);
        let borrowed = tenant.and_then(|tenant| borrow(&viewpoint.donor, &reading, tenant, write));
        let own = borrowed.as_ref().map(|borrowed| {
            let whole = format!("{}{}", query.text, borrowed.suffix);
            std::mem::replace(&mut reading, Reading::with(&whole, tokenizers))
        });
        Self {
            query,
            reading,
            borrowed,
            tokenizers,
            own,
            sources: Sources::text(&query.text),
            problems,
        }
    }

    /// Of files, in place of the query's text. Nothing is borrowed.
    pub(crate) fn of_sources(
        query: &'q Query,
        sources: Sources<'q>,
        tokenizers: Tokenizers<'q>,
    ) -> Self {
        let reading = Reading::of_sources(&sources, Some(tokenizers));
        Self {
            query,
            problems: reading.problems.clone(),
            reading,
            borrowed: None,
            tokenizers: Some(tokenizers),
            own: None,
            sources,
        }
    }

    /// Without what is borrowed.
    pub(crate) fn own(&self) -> &Reading {
        self.own.as_ref().unwrap_or(&self.reading)
    }

    /// With the warnings of `check`, which the embed leaves out.
    pub(crate) fn reviewed(mut self) -> Self {
        let Reading {
            parsed, program, ..
        } = &self.reading;
        cpol_input::manifest::warn_of_harm(parsed, program, &mut self.problems);
        self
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

    /// Whether there is an outcome to show.
    pub(crate) fn can_run(&self) -> bool {
        self.reading.is_ok() && !self.scenario().is_some_and(Scenario::lacks_tokens)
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
        unmet: Vec<Problem>,
        refusal: Option<Problem>,
    ) -> Vec<Diagnostic> {
        let mut problems = self.problems.clone();
        if let Some(refusal) = refusal {
            problems.error(refusal);
        }
        for failure in unmet {
            problems.warn(failure);
        }
        problems.locate(&self.sources)
    }
}
