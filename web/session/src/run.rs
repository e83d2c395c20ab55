//! One pass over a scenario's steps, keeping what the cards need.

use cpol_base::clock::Duration;
use cpol_explain::report::Lookup;
use cpol_explain::{Explainer, History, Runner, judge};
use cpol_input::scenario::{LookupStep, Scenario};
use cpol_input::store::Store;
use cpol_server::Server;
use cpol_server::hash::WireHash;
use cpol_server::index::IndexTotals;
use cpol_server::lookup::ReasonCode;
use cpol_syntax::diagnostic::Problem;

use crate::analysis::Analysis;

#[derive(Default)]
pub(crate) struct Run {
    pub selected_step: usize,
    /// Of every lookup, in order. The selected one's is for the time at which it is sent.
    pub codes: Vec<ReasonCode>,
    pub unmet: Vec<Problem>,
    /// The limit at which it stopped. Nothing else in it is then to be shown.
    pub refusal: Option<Problem>,
    /// Those that were to be explained, in order.
    pub lookups: Vec<Lookup>,
    /// After the last step.
    pub totals: IndexTotals,
    /// The objects in force at the selected lookup.
    pub store: Option<Store>,
    pub horizon: Duration,
    /// If the query wants the index: after the selected step and the wait.
    pub server: Option<Server<WireHash>>,
}

/// Which lookups a run explains.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Explaining {
    Selected,
    /// Each at its own time.
    All,
}

/// Long enough for whatever is there now to expire and be swept.
pub(crate) fn horizon(server: &Server<WireHash>, step: &LookupStep) -> Duration {
    const YEAR: i64 = 31_536_000;
    let seconds = |duration: Duration| (duration.0 / Duration::SECOND.0).clamp(1, YEAR);
    let ttl = server.policy(&step.keys.tenant).ttl;
    Duration::seconds(seconds(ttl) + 2 * seconds(server.settings.sweep_interval))
}

impl Run {
    pub(crate) fn of(analysis: &Analysis, scenario: &Scenario, explaining: Explaining) -> Self {
        let (query, program) = (analysis.query, analysis.program());
        let later = if explaining == Explaining::All {
            Duration::ZERO
        } else {
            query.viewpoint.later
        };
        let selected = analysis.selected().map(|selected| selected.step);
        let picked = query
            .viewpoint
            .step
            .filter(|step| *step < scenario.steps.len());
        let mut run = Self {
            selected_step: picked.or(selected).unwrap_or(0),
            ..Self::default()
        };
        let mut runner = Runner::new(scenario, &program.objects, None, History::of(scenario));
        let mut explainer = Explainer::new(program, scenario, later);
        for end in [run.selected_step + 1, usize::MAX] {
            while let Some((at, step)) = runner.next_lookup_before(end) {
                let is_selected = selected == Some(at);
                if is_selected {
                    (run.store, run.horizon) =
                        (Some(runner.store.clone()), horizon(&runner.server, step));
                }
                let delayed = (is_selected && later != Duration::ZERO).then(|| {
                    let mut delayed = runner.after(later);
                    let code = explainer.run(&mut delayed, at, step).response.reason_code;
                    if query.wants_index && at == run.selected_step {
                        run.server = Some(delayed.server);
                    }
                    code
                });
                let code = if delayed.is_none() && (is_selected || explaining == Explaining::All) {
                    let lookup = explainer.run(&mut runner, at, step);
                    run.unmet.extend(judge(step, lookup));
                    lookup.response.reason_code
                } else {
                    if !step.expect.is_empty() {
                        let when = delayed.map_or("", |_| "at its own time, ");
                        for mut failure in judge(step, &runner.explain(at, step, None).lookup) {
                            failure.message.insert_str(0, when);
                            run.unmet.push(failure);
                        }
                    }
                    runner.lookup(step, &mut ()).code
                };
                run.codes.push(delayed.unwrap_or(code));
            }
            if query.wants_index && run.server.is_none() {
                run.server = Some(match later {
                    Duration::ZERO => runner.server.clone(),
                    later => runner.after(later).server,
                });
            }
        }
        if let Some(refusal) = runner.refusal() {
            return Self {
                refusal: Some(refusal.clone()),
                ..Self::default()
            };
        }
        Self {
            lookups: explainer.finish(),
            totals: runner.server.index.totals(),
            ..run
        }
    }
}
