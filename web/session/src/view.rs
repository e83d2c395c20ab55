//! Everything that is on the screen for one query.

use std::rc::Rc;

use cpol_base::clock::Duration;
use cpol_explain::report::{Evaluation, Lookup};
use cpol_input::policy::Field;
use cpol_input::scenario::Scenario;
use cpol_syntax::diagnostic::Diagnostic;
use cpol_syntax::write::{expanded, outline};
use serde::{Deserialize, Serialize};

use crate::Query;
use crate::analysis::Analysis;
use crate::borrow::Writer;
use crate::cards::{
    self, Bands, Comparison, Forms, IndexView, Inputs, Introduction, Lanes, Timeline,
};
use crate::run::{Explaining, Run};

/// Up to these, a view takes well under a frame and needs no worker.
const QUICK_BYTES: usize = 24 << 10;
const QUICK_WORK: u64 = 20_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub diagnostics: Vec<Diagnostic>,
    /// What to call the text, if it says.
    pub title: Option<String>,
    /// `None` if the text is not YAML.
    pub forms: Option<Forms>,
    /// `None` if the text has errors.
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub introduction: Rc<Introduction>,
    pub timeline: Rc<Timeline>,
    /// `None` if there is no lookup.
    pub lanes: Option<Rc<Lanes>>,
    /// How far the time slider goes.
    pub horizon: Duration,
    pub index: Option<Rc<IndexView>>,
    /// `None` if no baseline is pinned.
    pub comparison: Option<Rc<Comparison>>,
    /// What a replay would be run with. Empty unless the query is for one.
    pub inputs: Rc<Inputs>,
}

pub fn view(query: &Query) -> View {
    View::for_page(&Analysis::of(query, expanded))
}

/// `None` if running it is too much work for the main thread.
fn quick_analysis(query: &Query, write: Writer) -> Option<Analysis<'_>> {
    let analysis = (query.text.len() <= QUICK_BYTES).then(|| Analysis::of(query, write))?;
    let work = analysis
        .scenario()
        .filter(|_| analysis.reading.is_ok())
        .map_or(0, |scenario| scenario.work);
    (work <= QUICK_WORK).then_some(analysis)
}

pub fn quick_view(query: &Query) -> Option<View> {
    Some(View::for_page(&quick_analysis(query, expanded)?))
}

/// The strips under the sliders. They take many lookups, so they are no part of a view.
pub fn bands(query: &Query) -> Bands {
    Bands::of(&Analysis::of(query, expanded), Field::ALL, true).unwrap_or_default()
}

/// The strips under these knobs, for an embed, which has no worker. A large scenario gets none.
pub fn quick_bands(query: &Query, fields: &[Field]) -> Bands {
    quick_analysis(query, outline)
        .and_then(|analysis| Bands::of(&analysis, fields, false))
        .unwrap_or_default()
}

/// What an embed shows, together with what `evaluate` would return, from one run. There is no wait,
/// baseline or index in it.
pub fn evaluated_view(query: &Query) -> (View, Evaluation) {
    let analysis = Analysis::of(query, outline);
    let run = run(&analysis, Explaining::All);
    let selected = analysis
        .selected()
        .and_then(|selected| run.lookups.get(selected.number - 1));
    let outcome = Outcome::of(&analysis, &run, selected.cloned());
    let view = View::of(&analysis, &run, outcome);
    let (program, diagnostics) = (analysis.program(), view.diagnostics.clone());
    (
        view,
        cpol_explain::evaluation(program, diagnostics, run.lookups, run.totals),
    )
}

fn run(analysis: &Analysis, explaining: Explaining) -> Run {
    let scenario = analysis.scenario().filter(|_| analysis.reading.is_ok());
    scenario
        .map(|scenario| Run::of(analysis, scenario, explaining))
        .unwrap_or_default()
}

impl View {
    fn for_page(analysis: &Analysis) -> Self {
        let mut run = run(analysis, Explaining::Selected);
        let lookup = run.lookups.pop();
        let outcome = Outcome::of(analysis, &run, lookup).map(|mut outcome| {
            if let Some(scenario) = analysis.scenario() {
                Rc::make_mut(&mut outcome.timeline).add_moments(scenario, &run);
            }
            let tenant = analysis
                .selected()
                .map_or("", |selected| &selected.lookup.keys.tenant);
            let index = run.server.as_ref().zip(analysis.scenario());
            let is_replay = analysis.query.viewpoint.is_replay;
            Outcome {
                index: index
                    .map(|(server, scenario)| IndexView::of(server, scenario, tenant).into()),
                comparison: Comparison::of(analysis).map(Rc::new),
                inputs: if is_replay {
                    Inputs::for_replay(&analysis.reading)
                } else {
                    Inputs::default()
                }
                .into(),
                ..outcome
            }
        });
        let mut view = Self::of(analysis, &run, outcome);
        view.title = cards::title(analysis);
        if let Some(forms) = &mut view.forms {
            forms.add_request(analysis);
            let is_replay = analysis.query.viewpoint.is_replay;
            forms.fleet = is_replay.then(|| cards::FleetForm::of(analysis).into());
        }
        view
    }

    fn of(analysis: &Analysis, run: &Run, outcome: Option<Outcome>) -> Self {
        let store = run.store.as_ref().unwrap_or(&analysis.program().store);
        let is_yaml = analysis.reading.parsed.is_well_formed;
        Self {
            diagnostics: analysis.diagnostics(run.unmet.clone(), run.refusal.clone()),
            title: None,
            forms: is_yaml.then(|| Forms::of(analysis, store)),
            outcome,
        }
    }
}

impl Outcome {
    /// The cards that the page and the embed share. `None` if the text has errors.
    fn of(analysis: &Analysis, run: &Run, lookup: Option<Lookup>) -> Option<Self> {
        if run.refusal.is_some() {
            return None;
        }
        let of_scenario = |scenario: &Scenario| Self {
            introduction: Introduction::of(analysis, scenario).into(),
            timeline: Timeline::of(analysis, scenario, run).into(),
            lanes: lookup.map(|lookup| Lanes::of(lookup, &analysis.query.lanes).into()),
            horizon: run.horizon,
            ..Self::default()
        };
        analysis
            .reading
            .is_ok()
            .then(|| analysis.scenario().map(of_scenario).unwrap_or_default())
    }
}
