//! A text and a trace that are fit to replay, and their runs.

use std::sync::OnceLock;

use cpol_hardware::Setup;
use cpol_hardware::report::FleetValue;
use cpol_input::policy::PolicySpec;
use cpol_input::replay::FleetField;
use cpol_input::store::PolicyRef;
use cpol_server::{Policy, Rules};
use cpol_sim::{Baseline, Outcome, Roster, Shortcut, Simulation, Steering, Traffic};
use cpol_syntax::diagnostic::{Code, Diagnostic};
use cpol_traffic::{PrefixSet, Schedule, Terms, Trace};

use crate::anchors::{Anchors, Stopped, said_at};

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
    /// How long pods and the server live between restarts.
    pub horizon_micros: i64,
    /// These two are set once the traffic has been continued: see `horizon.rs`.
    pub(crate) shortcut: Shortcut,
    pub(crate) stride: usize,
    pub(crate) ideal_blocks: OnceLock<Vec<u32>>,
    pub(crate) salt: u64,
    pub(crate) anchors: Anchors,
}

impl Plan {
    pub(crate) fn sim(&self) -> Simulation<'_> {
        Simulation {
            traffic: &self.schedule,
            server: self.setup.settings,
            fleet: &self.setup.fleet,
            gateway: &self.setup.gateway,
            roster: &self.roster,
            shortcut: &self.shortcut,
            salt: self.salt,
        }
    }

    pub fn fleet_value(&self, field: FleetField) -> Option<&FleetValue> {
        (self.setup.resolved.values.iter()).find(|it| it.field == field.as_str())
    }

    /// `None` if the traffic is as it was recorded.
    pub(crate) fn scale(&self) -> Option<f64> {
        let scale = cpol_traffic::outlook(&self.trace).scale;
        scale.filter(|it| it.total_cmp(&1.0).is_ne())
    }

    pub(crate) fn apply_scale(&mut self) {
        if let Some(factor) = self.scale() {
            self.schedule.scale(factor);
        }
    }

    /// When its last request comes, on the server's clock.
    pub(crate) fn end_micros(&self) -> i64 {
        match self.shortcut.period_micros {
            0 => self.sim().duration_micros(),
            _ => self.horizon_micros,
        }
    }

    pub(crate) fn block_size(&self) -> usize {
        self.setup.settings.block_size
    }

    /// For each request, the blocks that one unlimited cache would have had.
    pub(crate) fn ideal_blocks(&self) -> &[u32] {
        self.ideal_blocks.get_or_init(|| self.find_ideal_blocks())
    }

    fn find_ideal_blocks(&self) -> Vec<u32> {
        let mut caches = vec![PrefixSet::default(); self.schedule.tenants.len()];
        let mut blocks = vec![0; self.schedule.count()];
        for (at, request) in self.sim().served() {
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

    /// Replays the trace with `policy` in place of that of the Replay's tenant.
    pub fn run(&self, policy: &Policy, progress: &mut dyn FnMut(f64)) -> Result<Outcome, Stopped> {
        let mut rules = self.rules.clone();
        if let Some(tenant) = self.own_tenant() {
            rules[tenant].policy = *policy;
        }
        let outcome = self.sim().run(Steering::Server(rules), &mut (), progress);
        outcome.map_err(|overrun| self.anchors.error(overrun).into())
    }

    /// Those that there is a point in, round-robin first.
    pub fn baselines(&self) -> Vec<Baseline> {
        let has_sessions = self.sim().served().any(|(_, it)| it.session.is_some());
        let all = Baseline::ALL.iter().copied();
        all.filter(|it| has_sessions || *it != Baseline::Sticky)
            .collect()
    }

    /// Replays the trace on the same fleet, with no server.
    pub fn baseline(
        &self,
        baseline: Baseline,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Outcome, Stopped> {
        let outcome = self.sim().run(Steering::Alone(baseline), &mut (), progress);
        outcome.map_err(|overrun| self.anchors.error(overrun).into())
    }
}

pub(crate) fn terms(setup: &Setup) -> Terms<'_> {
    Terms {
        block_size: setup.trace_block_size,
        time_unit: setup.time_unit,
        fields: &setup.log.fields,
        served: &setup.log.served,
        keeps_all_models: false,
        server_block_size: setup.settings.block_size,
        tenant: &setup.tenant,
        prefill_tokens_per_second: setup.fleet.replicas as f64
            * setup.fleet.step.tokens_per_second as f64,
    }
}
