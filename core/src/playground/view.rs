//! Everything that is on the screen for one text and one selection.

use serde::{Deserialize, Serialize};

use super::borrow::{Borrowed, borrow};
use super::form::{Forms, PolicyForm};
use super::index_view::IndexView;
use super::timeline::{Moment, Verdict};
use crate::api::{Explainer, compare, governing_policy, judge};
use crate::clock::Duration;
use crate::diagnostic::{Diagnostic, Findings, Layer};
use crate::document::{self, Sources};
use crate::explain::History;
use crate::lookup::Stage;
use crate::policy::Store;
use crate::program::{Program, recognise_all};
use crate::report::{Diff, Lookup, PolicyRef, results};
use crate::scenario::{Runner, Scenario};

/// Up to these, a view takes well under a frame and needs no worker.
const QUICK_BYTES: usize = 24 << 10;
const QUICK_WORK: u64 = 20_000;
/// With more candidates than this, each fate shows only its first few.
const ALL_LANES: usize = 40;
const LANES_PER_FATE: usize = 8;
const MOMENTS: usize = 200;
const MOST_CHANGES: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Query {
    pub text: String,
    /// A text with a Scenario, to lend one if `text` has none.
    pub donor: String,
    /// The selected step. Its lookup is the last one up to it, or else the first.
    pub step: Option<usize>,
    /// Selects by a lookup's number from 1, where `step` does not.
    pub lookup: Option<usize>,
    /// How far past its own time the lookup is sent.
    pub later: Duration,
    /// Edit the policy that governs the Replay, and run no Scenario.
    pub is_replay: bool,
    pub wants_index: bool,
    pub baseline: Option<String>,
    pub replica_page: usize,
    pub lane_filter: String,
    pub more_lanes: usize,
    /// The policy that the form showed last, to go on showing while the text has errors.
    pub policy: Option<PolicyRef>,
}

results! {
    pub struct View {
        pub diagnostics: Vec<Diagnostic>,
        /// `None` if the text is not YAML.
        pub forms: Option<Forms>,
        /// `None` if the text has errors.
        pub outcome: Option<Outcome>,
    }

    #[derive(Default)]
    pub struct Outcome {
        pub title: String,
        pub description: String,
        pub borrowed: Option<Borrowed>,
        /// The steps around the selected one.
        pub timeline: Vec<Moment>,
        pub selected_step: usize,
        pub lookup_number: usize,
        pub lookup_count: usize,
        pub lookup: Option<Lookup>,
        pub candidate_count: usize,
        /// How many lanes of each fate are left out of `lookup`.
        pub hidden_lanes: Vec<(Option<Stage>, usize)>,
        /// How far the time slider goes.
        pub horizon: Duration,
        pub index: Option<IndexView>,
        pub diff: Option<Diff>,
    }
}

pub fn view(query: &Query) -> View {
    view_within(query, u64::MAX).unwrap_or(View { diagnostics: Vec::new(), forms: None, outcome: None })
}

/// `None` if it is too much work for the main thread.
pub fn quick_view(query: &Query) -> Option<View> {
    (query.text.len() <= QUICK_BYTES).then(|| view_within(query, QUICK_WORK))?
}

/// The namespace in which to try a borrowed scenario, if the text needs one.
fn wants_scenario(program: &Program) -> Option<&str> {
    let first =
        program.objects.iter().find(|object| object.policy().is_some()).or(program.objects.first())?;
    program.scenario.is_none().then(|| first.tenant().map_or(&*first.namespace, |tenant| &tenant.tenant_id))
}

/// The program that the query runs, with a borrowed scenario if it needs one.
pub(super) fn program_of(query: &Query) -> Option<Program> {
    let read = |text: &str| {
        Some(Program::read(&Sources::text(text), Layer::Resolution))
            .filter(|(_, findings)| findings.errors() == 0)
    };
    let (program, _) = read(&query.text)?;
    match wants_scenario(&program).and_then(|namespace| borrow(&query.donor, namespace)) {
        Some(borrowed) => Some(read(&format!("{}{}", query.text, borrowed.suffix))?.0),
        None => Some(program),
    }
}

fn view_within(query: &Query, budget: u64) -> Option<View> {
    let (sources, mut findings) = (Sources::text(&query.text), Findings::new(Layer::Resolution));
    let tree = document::read(&sources, &mut findings);
    let is_yaml = findings.errors() == 0;
    let found = recognise_all(&tree, &sources, &mut findings);
    let program = Program::from_found(&found, &sources, &mut findings);
    let is_ok = findings.errors() == 0;

    if let Some(namespace) = wants_scenario(&program).filter(|_| is_ok && !query.is_replay)
        && let Some(borrowed) = borrow(&query.donor, namespace)
    {
        let joined = Query {
            text: format!("{}{}", query.text, borrowed.suffix),
            donor: String::new(),
            ..query.clone()
        };
        let view = view_within(&joined, budget)?;
        let outcome = view.outcome.map(|outcome| Outcome { borrowed: Some(borrowed), ..outcome });
        return Some(View { diagnostics: findings.locate(&sources), forms: view.forms, outcome });
    }

    let scenario = program.scenario.as_ref().filter(|_| !query.is_replay);
    let selection = scenario.and_then(|scenario| select(scenario, query));
    let (mut outcome, mut store) = (is_ok.then(Outcome::default), program.store.clone());
    if let Some(scenario) = scenario.filter(|_| is_ok) {
        if scenario.work > budget {
            return None;
        }
        outcome = Some(run(&program, scenario, query, &mut store, &mut findings));
    }
    let replay = program.replay.clone().unwrap_or_default();
    let tenant = match selection {
        Some((_, _, lookup)) => &*lookup.keys.tenant,
        None if query.is_replay => &replay.tenant,
        None => program.store.policies().next().map_or(&*replay.tenant, |policy| &policy.namespace),
    };
    let policy = if is_ok || query.policy.is_none() {
        governing_policy(&program, &store, tenant)
    } else {
        query.policy.clone()
    };
    let forms = is_yaml.then(|| Forms {
        // A policy that a bad value has just created exists in the text, though not in the store.
        policy: policy.map(|policy| {
            PolicyForm::new(PolicyRef { exists: policy.exists || !is_ok, ..policy }, &found, &store)
        }),
        ..Forms::read(&found, selection.map(|(_, step, _)| step), query.replica_page)
    });
    Some(View { diagnostics: findings.locate(&sources), forms, outcome })
}

/// The selected lookup: its number from 1, its step and itself.
pub(super) fn select<'s>(
    scenario: &'s Scenario,
    query: &Query,
) -> Option<(usize, usize, &'s crate::scenario::LookupStep)> {
    let numbered = || scenario.lookups().enumerate().map(|(at, (step, lookup))| (at + 1, step, lookup));
    let is_reached = |(number, step, _): &(usize, usize, _)| {
        query.step.map_or(*number <= query.lookup.unwrap_or(1), |selected| *step <= selected)
    };
    numbered().take_while(is_reached).last().or_else(|| numbered().next())
}

/// Leaves in `store` the objects that are in force at the selected lookup.
fn run(
    program: &Program,
    scenario: &Scenario,
    query: &Query,
    store: &mut Store,
    findings: &mut Findings,
) -> Outcome {
    let selection = select(scenario, query);
    let selected_step = query
        .step
        .filter(|step| *step < scenario.steps.len())
        .or(selection.map(|(_, step, _)| step))
        .unwrap_or(0);
    let mut outcome = Outcome {
        title: scenario.title.clone(),
        description: scenario.description.clone(),
        selected_step,
        ..Outcome::default()
    };
    let first_shown = selected_step.saturating_sub(MOMENTS / 2);
    let mut verdicts = vec![None; MOMENTS];
    let mut runner = Runner::new(scenario, &program.objects, None, History::of(scenario));
    while let Some((at, step)) = runner.next_lookup() {
        outcome.lookup_count += 1;
        if !step.expect.is_empty() {
            judge(step, &runner.explain(at, step, None).lookup).for_each(|failure| findings.warn(failure));
        }
        if selection.is_some_and(|(_, selected, _)| selected == at) {
            store.clone_from(runner.server.store());
            outcome.lookup_number = outcome.lookup_count;
            outcome.horizon = super::bands::horizon(&runner.server, step);
            let mut explainer = Explainer::new(program, scenario, query.later);
            explainer.run(&mut runner.fork(query.later), at, step);
            outcome.lookup = explainer.finish().pop();
        }
        let answer = runner.lookup(step, &mut ());
        if let Some(verdict) = at.checked_sub(first_shown).and_then(|shown| verdicts.get_mut(shown)) {
            *verdict = Some((outcome.lookup_count, Verdict::of(&runner.server, &answer)));
        }
    }
    let shown = scenario.steps.iter().enumerate().skip(first_shown).zip(verdicts);
    outcome.timeline = shown.map(|((at, step), verdict)| Moment::new(at, step, verdict)).collect();
    outcome.window_lanes(query);
    let tenant = selection.map_or("", |(_, _, lookup)| &lookup.keys.tenant);
    outcome.index =
        query.wants_index.then(|| IndexView::at(program, scenario, selected_step, query.later, tenant));
    outcome.diff = query.baseline.as_deref().map(|baseline| {
        let mut diff =
            compare(&Program::read(&Sources::text(baseline), Layer::Resolution).0, program, scenario);
        diff.lookups.truncate(MOST_CHANGES);
        diff.lookups.iter_mut().for_each(|change| change.replicas.truncate(MOST_CHANGES));
        diff
    });
    outcome
}

impl Outcome {
    /// A lookup of a replay, to be shown in the same lanes.
    pub fn of_lookup(lookup: Lookup) -> Self {
        let mut outcome = Self { lookup: Some(lookup), ..Self::default() };
        outcome.window_lanes(&Query::default());
        outcome
    }

    fn window_lanes(&mut self, query: &Query) {
        let Some(lookup) = &mut self.lookup else { return };
        self.candidate_count = lookup.candidates.len();
        if self.candidate_count <= ALL_LANES {
            return;
        }
        lookup.response.replica_scores.truncate(ALL_LANES);
        lookup.candidates.retain(|candidate| candidate.replica_id.contains(query.lane_filter.trim()));
        // Those who got furthest come first, and the best among them.
        let score =
            |candidate: &crate::report::Candidate| candidate.run.as_ref().map_or(0.0, |run| run.score);
        let reach = |stage: Option<Stage>| stage.map_or(u8::MAX, |stage| stage as u8);
        lookup.candidates.sort_by(|a, b| {
            reach(b.dropped_at).cmp(&reach(a.dropped_at)).then(score(b).total_cmp(&score(a)))
        });
        let mut seen: Vec<(Option<Stage>, usize)> = Vec::new();
        let room = LANES_PER_FATE + query.more_lanes;
        lookup.candidates.retain(|candidate| {
            match seen.last_mut().filter(|(fate, _)| *fate == candidate.dropped_at) {
                Some((_, count)) => std::mem::replace(count, *count + 1) < room,
                None => {
                    seen.push((candidate.dropped_at, 1));
                    true
                }
            }
        });
        self.hidden_lanes = seen
            .into_iter()
            .filter(|(_, count)| *count > room)
            .map(|(fate, count)| (fate, count - room))
            .collect();
    }

    pub fn has_many_lanes(&self) -> bool {
        self.candidate_count > ALL_LANES
    }
}
