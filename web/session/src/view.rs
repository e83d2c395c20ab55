//! Everything that is on the screen for one query.

use std::rc::Rc;

use cpol_base::clock::Duration;
use cpol_explain::report::Diff;
use cpol_input::scenario::Scenario;
use cpol_syntax::diagnostic::Diagnostic;
use serde::{Deserialize, Serialize};

use crate::Query;
use crate::analysis::Analysis;
use crate::cards::{self, Bands, Forms, IndexView, Introduction, Lanes, Timeline};
use crate::run::Run;

/// Up to these, a view takes well under a frame and needs no worker.
const QUICK_BYTES: usize = 24 << 10;
const QUICK_WORK: u64 = 20_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub diagnostics: Vec<Diagnostic>,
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
    pub diff: Option<Rc<Diff>>,
}

pub fn view(query: &Query) -> View {
    View::of(&Analysis::of(query))
}

/// `None` if it is too much work for the main thread.
pub fn quick_view(query: &Query) -> Option<View> {
    let analysis = (query.text.len() <= QUICK_BYTES).then(|| Analysis::of(query))?;
    let work = analysis
        .scenario()
        .filter(|_| analysis.reading.is_ok())
        .map_or(0, |scenario| scenario.work);
    (work <= QUICK_WORK).then(|| View::of(&analysis))
}

/// The strips under the sliders. They take many lookups, so they are no part of a view.
pub fn bands(query: &Query) -> Bands {
    Bands::of(&Analysis::of(query)).unwrap_or_default()
}

impl View {
    fn of(analysis: &Analysis) -> Self {
        let is_ok = analysis.reading.is_ok();
        let scenario = analysis.scenario().filter(|_| is_ok);
        let mut run = scenario
            .map(|scenario| Run::of(analysis, scenario))
            .unwrap_or_default();
        let outcome = scenario.map(|scenario| Outcome::of(analysis, scenario, &mut run));
        let store = run.store.as_ref().unwrap_or(&analysis.program().store);
        Self {
            forms: analysis
                .reading
                .parsed
                .is_well_formed
                .then(|| Forms::of(analysis, store)),
            outcome: is_ok.then(|| outcome.unwrap_or_default()),
            diagnostics: analysis.diagnostics(run.unmet),
        }
    }
}

impl Outcome {
    fn of(analysis: &Analysis, scenario: &Scenario, run: &mut Run) -> Self {
        let tenant = analysis
            .selected()
            .map_or("", |selected| &selected.lookup.keys.tenant);
        Self {
            introduction: Introduction::of(analysis, scenario).into(),
            timeline: Timeline::of(analysis, scenario, run).into(),
            lanes: run
                .lookup
                .take()
                .map(|lookup| Lanes::of(lookup, analysis.query).into()),
            horizon: run.horizon,
            index: run
                .server
                .as_ref()
                .map(|server| IndexView::of(server, scenario, tenant).into()),
            diff: cards::compare(analysis, scenario).map(Rc::new),
        }
    }
}
