//! Reads a text and a trace into a plan.

use std::sync::OnceLock;

use cpol_hardware::{Beside, Setup};
use cpol_input::program::Program;
use cpol_input::replay::Site;
use cpol_sim::{Roster, Shortcut, Traffic};
use cpol_syntax::diagnostic::{Code, Diagnostic, Layer, Problems, Severity, no_errors};
use cpol_syntax::source::{Source, Sources};
use cpol_syntax::words::{counted, grouped};
use cpol_traffic::{Schedule, Trace};

use crate::anchors::Anchors;
use crate::plan::{Plan, terms};
use crate::{budget, horizon, roster};

pub(crate) fn beside(trace: &Trace) -> Beside<'_> {
    let hints = cpol_traffic::hints(trace);
    Beside {
        tokenizer: hints.tokenizer,
        logged_models: hints.logged_models,
        has_named_models: hints.has_named_models,
    }
}

impl Plan {
    /// `None` if the sources or the trace have an error.
    pub fn read(sources: &[Source], trace: &Trace) -> (Option<Self>, Vec<Diagnostic>) {
        let sources = Sources::new(sources);
        let (mut program, setup, problems) = cpol_hardware::read(&sources, &beside(trace));
        // The trace's own faults are still worth hearing.
        let setup = setup.unwrap_or_default();
        let mut of_text = problems.locate(&sources);
        let (schedule, mut diagnostics) = Schedule::new(trace, &terms(&setup));
        let mut problems = Problems::new(Layer::Resolution);
        let plan = schedule
            .filter(|_| no_errors(&of_text))
            .and_then(|schedule| {
                let horizon = horizon::admit(cpol_traffic::outlook(trace), schedule.count());
                let horizon = horizon.map_err(|error| diagnostics.push(*error)).ok()?;
                // Only the trace can say which policies govern nothing.
                of_text.retain(|found| found.code != Code::UnusedPolicy);
                program.scenario = None;
                program.warn_of_policies_outside(&schedule.tenants, &mut problems);
                let roster = roster::of(&setup, &schedule.tenants, &mut problems)?;
                let mut plan = Self::new(
                    &program,
                    setup,
                    (trace, schedule, horizon),
                    roster,
                    &sources,
                );
                plan.apply_scale();
                plan.review(&program, &mut problems);
                diagnostics.extend(plan.refusals());
                diagnostics.extend(budget::admit(&plan).err().map(|error| *error));
                Some(plan)
            });
        diagnostics.extend(of_text);
        diagnostics.extend(problems.locate(&sources));
        diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
        (plan.filter(|_| no_errors(&diagnostics)), diagnostics)
    }

    fn new(
        program: &Program,
        setup: Setup,
        (trace, schedule, horizon_micros): (&Trace, Schedule, i64),
        roster: Roster,
        sources: &Sources,
    ) -> Self {
        let store = &program.store;
        let anchor = |site: &Site| {
            site.problem(Code::Limit, "", "")
                .locate(Severity::Error, sources)
        };
        let of_policy = |tenant: &String| match store.policies_in(tenant).next() {
            Some(policy) => policy
                .problem(Code::Limit, "", "")
                .locate(Severity::Error, sources),
            None => anchor(&setup.sites.version),
        };
        Self {
            policy: program.governing_policy(store, &setup.tenant),
            spec: store.spec_in(&setup.tenant),
            rules: schedule
                .tenants
                .iter()
                .map(|tenant| store.rules_of(tenant))
                .collect(),
            policies: schedule
                .tenants
                .iter()
                .map(|tenant| program.governing_policy(store, tenant))
                .collect(),
            ideal_blocks: OnceLock::new(),
            horizon_micros,
            shortcut: Shortcut::default(),
            stride: 1,
            salt: 0,
            anchors: Anchors {
                replicas: anchor(&setup.sites.replicas),
                max_entries: anchor(&setup.sites.max_entries),
                scrape: setup.scraped.as_ref().map(|it| anchor(&it.site)),
                policies: schedule.tenants.iter().map(of_policy).collect(),
                events: roster::in_order(&setup)
                    .iter()
                    .map(|it| anchor(&it.action_site))
                    .collect(),
            },
            setup,
            trace: trace.clone(),
            schedule,
            roster,
        }
    }

    fn review(&self, program: &Program, problems: &mut Problems) {
        for (tenant, rules) in self.schedule.tenants.iter().zip(&self.rules) {
            if let Some(policy) = program.store.policies_in(tenant).next()
                && !rules.policy.chain_matching
            {
                let message = "chain matching is disabled and a replay sends chains, so every \
                     request is NO_HINT";
                let help = "Remove `enableChainMatching: false`.";
                problems.warn(policy.problem(Code::ChainMatchingOff, message, help));
            }
        }
        if let Some(fact) = self.mostly_warmup() {
            let help =
                "No hint is followed until then. Replay a longer trace, or lower `gateway.warmup`.";
            problems.add(
                Severity::Note,
                self.setup
                    .sites
                    .warmup
                    .problem(Code::MostlyWarmup, fact, help),
            );
        }
        if let Some((most, site)) = &self.setup.longest_request
            && let count @ 1.. = (self.sim().served())
                .filter(|(_, it)| u64::from(it.input_tokens) > *most)
                .count()
        {
            let message = format!(
                "the trace has {} past `--max-model-len` {}, which these engines would refuse",
                counted(count, "request"),
                grouped(most)
            );
            let help = "They are replayed all the same. Check that this is this fleet's traffic.";
            problems.warn(site.problem(Code::NotModelled, message, help));
        }
    }

    /// What there is to say of requests that no engine would take.
    fn refusals(&self) -> Option<Diagnostic> {
        let all = self.schedule.count();
        let mut refused = (0..all).filter(|at| !self.sim().is_served(*at));
        let (first, count) = (refused.next()?, refused.count() + 1);
        let message = format!(
            "the engines refuse {} of {}: each has no input, or with its output is longer than \
             the {} of a GPU cache",
            grouped(count),
            counted(all, "request"),
            counted(self.sim().longest_request(), "token"),
        );
        let help =
            "Raise `fleet.cacheTokens`, or leave such rows out. They take no part in the results.";
        let mut found = self
            .schedule
            .error_at(first, Code::RefusedRequests, &message, help);
        if count < all {
            found.severity = Severity::Warning;
        }
        Some(found)
    }
}
