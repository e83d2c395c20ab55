//! The steps in a line, each lookup with its verdict.

use cpol_base::clock::Duration;
use cpol_input::scenario::{Action, LookupStep, Scenario, Step};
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
    pub step_count: usize,
    /// The lookups around the selected one.
    pub choices: Vec<Choice>,
}

impl Timeline {
    /// Without its moments, which only the page shows.
    pub(crate) fn of(analysis: &Analysis, scenario: &Scenario, run: &Run) -> Self {
        let lookup_number = analysis.selected().map_or(0, |selected| selected.number);
        Self {
            moments: Vec::new(),
            selected_step: run.selected_step,
            lookup_number,
            lookup_count: run.codes.len(),
            step_count: scenario.steps.len(),
            choices: choices(scenario, &run.codes, lookup_number),
        }
    }

    pub(crate) fn add_moments(&mut self, scenario: &Scenario, run: &Run) {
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
        let steps = scenario.steps.iter().enumerate();
        self.moments = steps.skip(first).take(MOMENTS).map(moment).collect();
    }
}

/// A lookup in a menu.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// From 1.
    pub number: usize,
    /// What it asks and when, and its answer.
    pub label: String,
}

/// The first, the last, and those near the selected one; picking a far one brings its neighbours.
fn choices(scenario: &Scenario, codes: &[ReasonCode], selected: usize) -> Vec<Choice> {
    const NEIGHBOURS: usize = 100;
    let (mut choices, mut elapsed, mut codes) =
        (Vec::new(), Duration::ZERO, (1..).zip(codes).peekable());
    for step in &scenario.steps {
        match &step.action {
            Action::Advance(by) => elapsed.0 = elapsed.0.saturating_add(by.0),
            Action::Lookup(lookup) => {
                let Some((number, code)) = codes.next() else {
                    break;
                };
                if number == 1 || codes.peek().is_none() || selected.abs_diff(number) <= NEIGHBOURS
                {
                    let when = if elapsed == Duration::ZERO {
                        String::new()
                    } else {
                        format!(" at +{elapsed}")
                    };
                    choices.push(Choice {
                        number,
                        label: format!("{}{when} → {code}", asked(lookup)),
                    });
                }
            }
            _ => {}
        }
    }
    choices
}

fn asked(lookup: &LookupStep) -> String {
    const LONGEST: usize = 48;
    let Some(shorthand) = &lookup.payload.shorthand else {
        return "wire fields".to_owned();
    };
    let names = shorthand
        .prompt
        .0
        .iter()
        .enumerate()
        .flat_map(|(at, piece)| [if at == 0 { "" } else { " + " }, &piece.name]);
    let mut words: String = names.flat_map(str::chars).take(LONGEST + 1).collect();
    if words.chars().count() > LONGEST {
        words.pop();
        words.push('…');
    }
    if words.is_empty() {
        "an empty prompt".to_owned()
    } else {
        words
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
