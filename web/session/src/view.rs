//! Everything that is on the screen for one query.

use std::rc::Rc;

use cpol_base::clock::Duration;
use cpol_explain::report::{Evaluation, Lookup};
use cpol_input::policy::Field;
use cpol_input::scenario::{Scenario, Tokenizers, Wants};
use cpol_syntax::diagnostic::Diagnostic;
use cpol_syntax::source::{Source, Sources};
use cpol_syntax::write::{expanded, outline};
use serde::{Deserialize, Serialize};

use crate::Query;
use crate::analysis::Analysis;
use crate::borrow::Writer;
use crate::cards::{
    self, Bands, Comparison, Forms, IndexView, Inputs, Introduction, Lanes, Partings, Timeline,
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
    /// What the Scenario's requests need. `None` if it has none.
    pub wants: Option<Wants>,
    /// Its requests were left unread, so it has only the title and the forms to go by.
    pub lacks_tokens: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub introduction: Rc<Introduction>,
    pub timeline: Rc<Timeline>,
    /// `None` if there is no lookup.
    pub lanes: Option<Rc<Lanes>>,
    /// `None` unless the Scenario has requests.
    pub partings: Option<Rc<Partings>>,
    /// How far the time slider goes.
    pub horizon: Duration,
    pub index: Option<Rc<IndexView>>,
    /// `None` if no baseline is pinned.
    pub comparison: Option<Rc<Comparison>>,
    /// What a replay would be run with. Empty unless the query is for one.
    pub inputs: Rc<Inputs>,
}

impl Query {
    pub fn is_short(&self) -> bool {
        self.text.len() <= QUICK_BYTES
    }
}

/// What it takes to show requests. A build that never calls [`Self::new`] links none of that.
#[derive(Clone, Copy)]
pub struct Prompting<'a> {
    tokenizers: Tokenizers<'a>,
    add_partings: fn(&mut View, &Analysis),
}

impl<'a> Prompting<'a> {
    pub fn new(tokenizers: Tokenizers<'a>) -> Self {
        Self {
            tokenizers,
            add_partings: View::add_partings,
        }
    }
}

pub fn view(query: &Query, tokenizers: Tokenizers) -> View {
    let analysis = Analysis::of(query, expanded, Some(tokenizers)).reviewed();
    let mut view = View::for_page(&analysis);
    view.add_partings(&analysis);
    view
}

/// `None` if running it is too much work for the main thread.
fn quick_analysis<'q>(
    query: &'q Query,
    write: Writer,
    tokenizers: Option<Tokenizers<'q>>,
) -> Option<Analysis<'q>> {
    let analysis = query
        .is_short()
        .then(|| Analysis::of(query, write, tokenizers))?;
    let work = analysis
        .scenario()
        .filter(|_| analysis.reading.is_ok())
        .map_or(0, |scenario| scenario.work);
    (work <= QUICK_WORK).then_some(analysis)
}

pub fn quick_view(query: &Query) -> Option<View> {
    Some(View::for_page(
        &quick_analysis(query, expanded, None)?.reviewed(),
    ))
}

/// The strips under the sliders. They take many lookups, so they are no part of a view.
pub fn bands(query: &Query, tokenizers: Tokenizers) -> Bands {
    Bands::of(
        &Analysis::of(query, expanded, Some(tokenizers)),
        Field::ALL,
        true,
    )
    .unwrap_or_default()
}

/// The strips under these knobs, for an embed, which has no worker. A large scenario gets none.
pub fn quick_bands(query: &Query, fields: &[Field], prompting: Option<Prompting>) -> Bands {
    quick_analysis(query, outline, prompting.map(|it| it.tokenizers))
        .filter(Analysis::can_run)
        .and_then(|analysis| Bands::of(&analysis, fields, false))
        .unwrap_or_default()
}

/// What an embed shows, together with what `evaluate` would return, from one run. There is no wait,
/// baseline or index in it.
pub fn evaluated_view(query: &Query, prompting: Option<Prompting>) -> (View, Evaluation) {
    evaluated(
        &Analysis::of(query, outline, prompting.map(|it| it.tokenizers)),
        prompting,
    )
}

/// The same for files, and one of their lookups from 1.
pub fn view_of_sources(sources: &[Source], lookup: usize, tokenizers: Tokenizers) -> View {
    let mut query = Query::default();
    query.viewpoint.lookup = Some(lookup);
    let analysis = Analysis::of_sources(&query, Sources::new(sources), tokenizers);
    evaluated(&analysis, Some(Prompting::new(tokenizers))).0
}

/// The forms alone, which take no run. `None` if the text is not YAML.
pub(crate) fn forms(query: &Query) -> Option<Forms> {
    let analysis = Analysis::of(query, expanded, None);
    let mut forms = View::of(&analysis, &Run::default(), None).forms?;
    forms.add_the_pages(&analysis);
    Some(forms)
}

fn evaluated(analysis: &Analysis, prompting: Option<Prompting>) -> (View, Evaluation) {
    let run = run(analysis, Explaining::All);
    let selected = analysis
        .selected()
        .and_then(|selected| run.lookups.get(selected.number - 1));
    let outcome = Outcome::of(analysis, &run, selected.cloned());
    let mut view = View::of(analysis, &run, outcome);
    if let Some(prompting) = prompting {
        (prompting.add_partings)(&mut view, analysis);
    }
    let (program, diagnostics) = (analysis.program(), view.diagnostics.clone());
    (
        view,
        cpol_explain::evaluation(program, diagnostics, run.lookups, run.totals),
    )
}

fn run(analysis: &Analysis, explaining: Explaining) -> Run {
    let scenario = analysis.scenario().filter(|_| analysis.can_run());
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
            forms.add_the_pages(analysis);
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
            lacks_tokens: analysis.scenario().is_some_and(Scenario::lacks_tokens),
            wants: (analysis.scenario()).and_then(|scenario| scenario.wants.clone()),
        }
    }

    fn add_partings(&mut self, analysis: &Analysis) {
        if let Some(outcome) = &mut self.outcome
            && let Some(lanes) = &outcome.lanes
        {
            outcome.partings = Partings::of(analysis, &lanes.lookup).map(Rc::new);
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
            .can_run()
            .then(|| analysis.scenario().map(of_scenario).unwrap_or_default())
    }
}
