//! A text and a trace that are fit to replay, and their runs.

use std::sync::OnceLock;

use cpol_input::policy::PolicySpec;
use cpol_input::program::Program;
use cpol_input::replay::{Setup, Site, Version};
use cpol_input::store::PolicyRef;
use cpol_server::{Policy, Rules};
use cpol_syntax::diagnostic::{Code, Diagnostic, Findings, Layer, Severity, no_errors};
use cpol_syntax::source::{Source, Sources};
use cpol_syntax::words::{counted, grouped};
use cpol_traffic::{PrefixSet, Request, Schedule, Terms, Trace};

use crate::roster::Roster;
use crate::{Outcome, budget, run};

/// Roughly how much of a replay's time its baseline takes.
pub(crate) const BASELINE_SHARE: f64 = 0.15;

/// The error of a run that passed a limit which could not be counted beforehand.
pub type Stopped = Box<Diagnostic>;

#[derive(Clone, Debug)]
pub struct Plan {
    pub setup: Setup,
    /// The policy that governs the replay's tenant. `None` if none can.
    pub policy: Option<PolicyRef>,
    /// What that policy says.
    pub spec: PolicySpec,
    pub(crate) trace: Trace,
    pub(crate) schedule: Schedule,
    /// For each of the schedule's tenants.
    pub(crate) rules: Vec<Rules>,
    /// For each of them, as [`Self::policy`] is.
    pub(crate) policies: Vec<Option<PolicyRef>>,
    pub(crate) roster: Roster,
    /// By replica number.
    pub(crate) names: Vec<String>,
    pub(crate) ideal_blocks: OnceLock<Vec<u32>>,
    /// Mixed into each block's content, which is as good as renaming the trace's ids.
    pub(crate) salt: u64,
    pub(crate) anchors: Anchors,
}

/// The places of what only a run can show, as diagnostics that still lack their words.
#[derive(Clone, Debug)]
pub(crate) struct Anchors {
    pub replicas: Diagnostic,
    pub max_entries: Diagnostic,
    /// For each tenant.
    pub policies: Vec<Diagnostic>,
    /// For each of the roster's changes.
    pub events: Vec<Diagnostic>,
}

impl Plan {
    /// `None` if the sources or the trace have an error.
    pub fn read(sources: &[Source], trace: &Trace) -> (Option<Self>, Vec<Diagnostic>) {
        let sources = Sources::new(sources);
        let (mut program, findings) = Program::read(&sources, Layer::Resolution);
        let setup = program
            .replay
            .take()
            .unwrap_or_else(|| Setup::for_policies(&program.store));
        let mut of_text = findings.locate(&sources);
        let (schedule, mut diagnostics) = Schedule::new(trace, &terms(&setup));
        let mut findings = Findings::new(Layer::Resolution);
        let plan = schedule
            .filter(|_| no_errors(&of_text))
            .and_then(|schedule| {
                // Only the trace can say which policies govern nothing.
                of_text.retain(|found| found.code != Code::UnusedPolicy);
                program.scenario = None;
                program.warn_of_policies_outside(&schedule.tenants, &mut findings);
                let roster = Roster::of(&setup, &schedule.tenants, &mut findings)?;
                let plan = Self::new(&program, setup, (trace, schedule), roster, &sources);
                plan.review(&program, &mut findings);
                diagnostics.extend(plan.refusals());
                diagnostics.extend(budget::admit(&plan).err().map(|error| *error));
                Some(plan)
            });
        diagnostics.extend(of_text);
        diagnostics.extend(findings.locate(&sources));
        diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
        (plan.filter(|_| no_errors(&diagnostics)), diagnostics)
    }

    fn new(
        program: &Program,
        setup: Setup,
        (trace, schedule): (&Trace, Schedule),
        roster: Roster,
        sources: &Sources,
    ) -> Self {
        let store = &program.store;
        let anchor = |site: &Site| {
            site.finding(Code::Limit, "", "")
                .locate(Severity::Error, sources)
        };
        let of_policy = |tenant: &String| match store.policies_in(tenant).next() {
            Some(policy) => policy
                .finding(Code::Limit, "", "")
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
            names: roster.names(),
            ideal_blocks: OnceLock::new(),
            salt: 0,
            anchors: Anchors {
                replicas: anchor(&setup.sites.replicas),
                max_entries: anchor(&setup.sites.max_entries),
                policies: schedule.tenants.iter().map(of_policy).collect(),
                events: roster
                    .changes
                    .iter()
                    .map(|change| anchor(&change.site))
                    .collect(),
            },
            setup,
            trace: trace.clone(),
            schedule,
            roster,
        }
    }

    fn review(&self, program: &Program, findings: &mut Findings) {
        for (tenant, rules) in self.schedule.tenants.iter().zip(&self.rules) {
            if let Some(policy) = program.store.policies_in(tenant).next()
                && !rules.policy.chain_matching
            {
                let message = "chain matching is disabled and a replay sends chains, so every \
                     request is NO_HINT";
                let help = "Remove `enableChainMatching: false`.";
                findings.warn(policy.finding(Code::ChainMatchingOff, message, help));
            }
        }
        if !self.is_queueing() {
            let message = "in `cpol/v1` engines never queue and the subscriber is in \
                 `EventsOnly` mode, so it cannot show what a policy costs";
            let help = "Write `apiVersion: cpol/v2` for vLLM's scheduler, the default `Offload` \
                 mode and times to first token.";
            findings.add(
                Severity::Note,
                self.setup
                    .sites
                    .version
                    .finding(Code::OlderModel, message, help),
            );
        }
    }

    /// What there is to say of requests that no engine would take.
    fn refusals(&self) -> Option<Diagnostic> {
        let all = self.schedule.count();
        let mut refused = (0..all).filter(|at| !self.is_served(&self.schedule.request(*at)));
        let (first, count) = (refused.next()?, refused.count() + 1);
        let message = format!(
            "the engines refuse {} of {}: each has no input, or with its output is longer than \
             the {} of a GPU cache",
            grouped(count),
            counted(all, "request"),
            counted(self.longest_request(), "token"),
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

    pub(crate) fn is_queueing(&self) -> bool {
        self.setup.version == Version::V2
    }

    pub(crate) fn block_size(&self) -> usize {
        self.setup.settings.block_size
    }

    pub(crate) fn blocks_in(&self, tokens: u64) -> u64 {
        tokens / self.block_size() as u64
    }

    fn longest_request(&self) -> u64 {
        self.blocks_in(self.setup.fleet.cache_tokens) * self.block_size() as u64
    }

    pub(crate) fn is_served(&self, request: &Request) -> bool {
        let tokens = u64::from(request.input_tokens + request.output_tokens.max(1));
        !self.is_queueing() || (request.input_tokens > 0 && tokens <= self.longest_request())
    }

    /// The requests that are not refused, with their numbers.
    pub(crate) fn served(&self) -> impl DoubleEndedIterator<Item = (usize, Request)> {
        let all = (0..self.schedule.count()).map(|at| (at, self.schedule.request(at)));
        all.filter(|(_, request)| self.is_served(request))
    }

    /// When the last of them arrives.
    pub(crate) fn duration_micros(&self) -> i64 {
        self.served().next_back().map_or(0, |(_, last)| last.micros)
    }

    /// For each request, the blocks that one unlimited cache would have had.
    pub(crate) fn ideal_blocks(&self) -> &[u32] {
        self.ideal_blocks.get_or_init(|| self.find_ideal_blocks())
    }

    fn find_ideal_blocks(&self) -> Vec<u32> {
        let mut caches = vec![PrefixSet::default(); self.schedule.tenants.len()];
        let mut blocks = vec![0; self.schedule.count()];
        for (at, request) in self.served() {
            blocks[at] =
                caches[request.tenant].insert(&self.schedule.prompt(at), &self.schedule) as u32;
        }
        blocks
    }

    /// A diagnostic at the policy of the Replay's tenant.
    pub fn said_of_policy(&self, code: Code, message: String, help: &str) -> Diagnostic {
        let own = self.own_tenant().map(|own| &self.anchors.policies[own]);
        said_at(own.unwrap_or(&self.anchors.replicas), code, message, help)
    }

    /// The place of the Replay's own tenant among the schedule's.
    pub(crate) fn own_tenant(&self) -> Option<usize> {
        self.schedule.tenants.binary_search(&self.setup.tenant).ok()
    }

    pub(crate) fn rules_under(&self, policy: &Policy) -> Vec<Rules> {
        let mut rules = self.rules.clone();
        if let Some(tenant) = self.own_tenant() {
            rules[tenant].policy = *policy;
        }
        rules
    }

    /// Replays the trace with `policy` in place of that of the Replay's tenant.
    pub fn run(&self, policy: &Policy, progress: &mut dyn FnMut(f64)) -> Result<Outcome, Stopped> {
        run::run(self, Some(self.rules_under(policy)), &mut (), progress)
    }

    /// Replays the trace round-robin on the same fleet.
    pub fn baseline(&self, progress: &mut dyn FnMut(f64)) -> Result<Outcome, Stopped> {
        run::run(self, None, &mut (), progress)
    }
}

pub(crate) fn terms(setup: &Setup) -> Terms<'_> {
    Terms {
        block_size: setup.trace_block_size,
        time_unit: setup.time_unit,
        server_block_size: setup.settings.block_size,
        tenant: &setup.tenant,
        is_for_v1: setup.version == Version::V1,
        prefill_tokens_per_second: setup.fleet.replicas as f64
            * setup.fleet.prefill_tokens_per_second as f64,
    }
}

/// Gives an anchor its words.
pub(crate) fn said_at(anchor: &Diagnostic, code: Code, message: String, help: &str) -> Diagnostic {
    let mut diagnostic = anchor.clone();
    (diagnostic.code, diagnostic.message, diagnostic.help) = (code, message, help.to_owned());
    diagnostic
}
