//! The steps in a line, each lookup with its verdict.

use cpol_input::scenario::{Action, Scenario, Step};
use cpol_server::lookup::ReasonCode;
use cpol_server::message::EventType;
use cpol_syntax::words::counted;
use serde::{Deserialize, Serialize};

use crate::analysis::Analysis;
use crate::run::Run;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub step: usize,
    pub label: String,
    pub detail: String,
    /// For a lookup: its number from 1, and its answer.
    pub lookup: Option<(usize, ReasonCode)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// The steps around the selected one.
    pub moments: Vec<Moment>,
    pub selected_step: usize,
    /// Of the selected lookup, from 1. 0 if there is none.
    pub lookup_number: usize,
    pub lookup_count: usize,
}

impl Timeline {
    pub(crate) fn of(analysis: &Analysis, scenario: &Scenario, run: &Run) -> Self {
        const MOMENTS: usize = 200;
        let first = run.selected_step.saturating_sub(MOMENTS / 2);
        let earlier = scenario
            .lookups()
            .take_while(|(step, _)| *step < first)
            .count();
        let mut codes = (1..).zip(run.codes.iter().copied()).skip(earlier);
        let moment = |(at, step): (usize, &Step)| {
            let is_lookup = matches!(step.action, Action::Lookup(_));
            Moment::new(at, step, is_lookup.then(|| codes.next()).flatten())
        };
        Self {
            moments: scenario
                .steps
                .iter()
                .enumerate()
                .skip(first)
                .take(MOMENTS)
                .map(moment)
                .collect(),
            selected_step: run.selected_step,
            lookup_number: analysis.selected().map_or(0, |selected| selected.number),
            lookup_count: run.codes.len(),
        }
    }
}

impl Moment {
    fn new(at: usize, step: &Step, lookup: Option<(usize, ReasonCode)>) -> Self {
        let (label, detail) = match &step.action {
            Action::Lookup(_) => ("lookup".to_owned(), String::new()),
            Action::Advance(duration) => (format!("+{duration}"), "the clock moves".to_owned()),
            Action::Report(report) => (
                "report".to_owned(),
                format!(
                    "{}: {}",
                    report.replica,
                    counted(report.prefixes.len(), "prefix")
                ),
            ),
            Action::Apply(object) => (
                "apply".to_owned(),
                format!("{} {}/{}", object.kind(), object.namespace, object.name),
            ),
            Action::Delete {
                kind,
                namespace,
                name,
            } => ("delete".to_owned(), format!("{kind} {namespace}/{name}")),
            Action::Event(event) => {
                let what = match event.kind {
                    EventType::PrefixEvicted => "PREFIX_EVICTED",
                    EventType::ReplicaUpdated => "REPLICA_UPDATED",
                    EventType::AllCleared => "ALL_CLEARED",
                    EventType::Ignored => "changes nothing",
                };
                ("event".to_owned(), format!("{}: {what}", event.replica))
            }
        };
        Self {
            step: at,
            label,
            detail,
            lookup,
        }
    }
}
