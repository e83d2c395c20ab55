//! One pass over a scenario's steps, keeping what the cards need.

use cpol_base::clock::Duration;
use cpol_explain::report::Lookup;
use cpol_explain::{Explainer, History, Runner, judge};
use cpol_input::scenario::{LookupStep, Scenario};
use cpol_input::store::Store;
use cpol_server::Server;
use cpol_server::hash::WireHash;
use cpol_server::lookup::ReasonCode;
use cpol_syntax::diagnostic::Finding;

use crate::analysis::Analysis;

#[derive(Default)]
pub(crate) struct Run {
    pub selected_step: usize,
    /// Of every lookup, in order.
    pub codes: Vec<ReasonCode>,
    pub unmet: Vec<Finding>,
    /// The selected lookup, sent as late as the query says.
    pub lookup: Option<Lookup>,
    /// The objects in force at it.
    pub store: Option<Store>,
    pub horizon: Duration,
    /// After the selected step and the query's wait, if the query wants the index.
    pub server: Option<Server<WireHash>>,
}

/// Long enough for whatever is there now to expire and be swept.
pub(crate) fn horizon(server: &Server<WireHash>, step: &LookupStep) -> Duration {
    const YEAR: i64 = 31_536_000;
    let seconds = |duration: Duration| (duration.0 / Duration::SECOND.0).clamp(1, YEAR);
    let ttl = server.policy(&step.keys.tenant).ttl;
    Duration::seconds(seconds(ttl) + 2 * seconds(server.settings.sweep_interval))
}

impl Run {
    pub(crate) fn of(analysis: &Analysis, scenario: &Scenario) -> Self {
        let (query, program) = (analysis.query, analysis.program());
        let selected = analysis.selected().map(|selected| selected.step);
        let picked = query.step.filter(|step| *step < scenario.steps.len());
        let mut run = Self {
            selected_step: picked.or(selected).unwrap_or(0),
            ..Self::default()
        };
        let mut runner = Runner::new(scenario, &program.objects, None, History::of(scenario));
        let mut explainer = Explainer::new(program, scenario, query.later);
        for end in [run.selected_step + 1, usize::MAX] {
            while let Some((at, step)) = runner.next_lookup_before(end) {
                if selected == Some(at) {
                    (run.store, run.horizon) =
                        (Some(runner.store.clone()), horizon(&runner.server, step));
                    if query.later == Duration::ZERO {
                        let lookup = explainer.run(&mut runner, at, step);
                        run.unmet.extend(judge(step, lookup));
                        run.codes.push(lookup.response.reason_code);
                        continue;
                    }
                    explainer.run(&mut runner.after(query.later), at, step);
                }
                if !step.expect.is_empty() {
                    run.unmet
                        .extend(judge(step, &runner.explain(at, step, None).lookup));
                }
                run.codes.push(runner.lookup(step, &mut ()).code);
            }
            if query.wants_index && run.server.is_none() {
                run.server = Some(runner.after(query.later).server);
            }
        }
        Self {
            lookup: explainer.finish().pop(),
            ..run
        }
    }
}
