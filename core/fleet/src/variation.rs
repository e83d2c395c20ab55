//! A plan under other conditions: other luck, coarser blocks, a mishap or another deployment.

use std::borrow::Cow;

use cpol_base::clock::Duration;
use cpol_input::replay::Event;
use cpol_server::hash::hash_pair;
use cpol_sim::{Action, Fallback, Traffic};
use cpol_syntax::diagnostic::{Code, Layer, Problems, Severity};
use cpol_traffic::{Format, Schedule};
use serde::{Deserialize, Serialize};

use crate::analysis::words::span_of;
use crate::anchors::said_at;
use crate::plan::terms;
use crate::{Plan, Stopped, budget, roster};

/// Requests trade places only with the next few, and never across more time than this.
const SHUFFLED_REQUESTS: i64 = 4;
const SHUFFLED_MICROS: i64 = 1_000_000;

/// One thing that is not as the Replay has it. An event comes a third of the way through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Twist {
    NoWarmup,
    /// By half, and by one replica at least.
    ScaleOut,
    /// The lowest-numbered live replica, which wins ties and so is often the busiest.
    ReplacePod,
    RestartServer,
    /// The same requests and events in two thirds of the time.
    MoreTraffic,
    ReportReuse,
    MaxInFlight(u64),
    LeastLoaded,
    /// So many times as large, under the same cap.
    LargerBlocks(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Variation {
    /// 0 is the trace as it is. Any other renames its ids, and lets close requests trade places.
    pub luck: u32,
    /// Blocks are so many times as large, and the cap and the quotas so many times smaller. That
    /// is a sketch of the plan, and as many times quicker.
    pub coarseness: usize,
    pub twist: Option<Twist>,
}

impl Variation {
    pub const NONE: Self = Self {
        luck: 0,
        coarseness: 1,
        twist: None,
    };
}

impl Plan {
    pub(crate) fn varied(&self, variation: Variation) -> Result<Cow<'_, Self>, Stopped> {
        if variation == Variation::NONE {
            return Ok(Cow::Borrowed(self));
        }
        let mut plan = self.clone();
        plan.ideal_blocks.take();
        let larger = match variation.twist {
            Some(Twist::LargerBlocks(factor)) => factor,
            _ => 1,
        };
        plan.enlarge_blocks(variation.coarseness * larger)?;
        plan.shrink_limits(variation.coarseness);
        if variation.luck > 0 {
            plan.shuffle(variation.luck);
        }
        if let Some(twist) = variation.twist {
            plan.twist(twist)?;
        }
        budget::admit(&plan)?;
        Ok(Cow::Owned(plan))
    }

    fn enlarge_blocks(&mut self, factor: usize) -> Result<(), Stopped> {
        self.setup.settings.block_size *= factor;
        let readings = &self.schedule.readings;
        if factor == 1 || readings.iter().all(|it| it.format != Format::Log) {
            self.schedule.enlarge_blocks(factor);
            return Ok(());
        }
        // A log's ids are made for one size, from its tokens.
        let (schedule, found) = Schedule::new(&self.trace, &terms(&self.setup));
        let error = found.into_iter().find(|it| it.severity == Severity::Error);
        self.schedule = schedule.ok_or_else(|| error.unwrap_or(self.anchors.replicas.clone()))?;
        Ok(())
    }

    fn shrink_limits(&mut self, factor: usize) {
        let quotas = self.rules.iter_mut().filter_map(|it| it.quota.as_mut());
        for most in quotas.chain([&mut self.setup.settings.max_entries]) {
            *most = most.div_ceil(factor as u64);
        }
    }

    /// New ids alone would change nothing for a policy that hashes no prompt and meets no cap.
    fn shuffle(&mut self, luck: u32) {
        self.salt = hash_pair(luck.into(), 0);
        let (schedule, count) = (&self.schedule, self.schedule.count());
        let reach = (self.sim().duration_micros() / count as i64).saturating_mul(SHUFFLED_REQUESTS);
        let reach = reach.clamp(2, SHUFFLED_MICROS) as u64;
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by_cached_key(|at| {
            schedule.request(*at).micros + (hash_pair(self.salt, *at as u64) % reach) as i64
        });
        let times = (0..count).map(|at| schedule.request(at).micros);
        self.schedule = schedule.retimed(order.into_iter().zip(times));
    }

    fn twist(&mut self, twist: Twist) -> Result<(), Stopped> {
        match twist {
            Twist::NoWarmup => self.setup.gateway.warmup = 0,
            Twist::ScaleOut => {
                let live = self.live_at_the_event().len();
                self.add_event(Action::ScaleTo(live + live.div_ceil(2)))?;
            }
            Twist::ReplacePod => self.add_event(Action::Replace(self.live_at_the_event()[0]))?,
            Twist::RestartServer => self.add_event(Action::RestartServer)?,
            Twist::MoreTraffic => {
                let sooner = |micros: i64| micros - micros / 3;
                let times = (0..self.schedule.count())
                    .map(|at| (at, sooner(self.schedule.request(at).micros)));
                self.schedule = self.schedule.retimed(times);
                for change in &mut self.roster.changes {
                    change.micros = sooner(change.micros);
                }
            }
            Twist::ReportReuse => self.setup.fleet.report_reuse = true,
            Twist::MaxInFlight(most) => self.setup.gateway.max_in_flight = most,
            Twist::LeastLoaded => self.setup.gateway.fallback = Fallback::LeastLoaded,
            // That comes before all else, since it may read the trace again.
            Twist::LargerBlocks(_) => {}
        }
        Ok(())
    }

    /// A third of the way through the requests of the Replay's tenant.
    pub(crate) fn event_micros(&self) -> i64 {
        let own = self.own_tenant();
        let times = || {
            let of_own = self.sim().served().filter(|(_, it)| Some(it.tenant) == own);
            of_own.map(|(_, request)| request.micros)
        };
        let micros = times().nth(times().count() / 3).unwrap_or(0);
        // As results show it, so that a Replay can repeat the event.
        span_of(micros).0 / 1_000
    }

    /// The numbers of that tenant's replicas then, in order. There is always one.
    pub(crate) fn live_at_the_event(&self) -> Vec<usize> {
        let (own, micros) = (self.own_tenant(), self.event_micros());
        let mut live: Vec<usize> = (0..self.setup.fleet.replicas).collect();
        for change in &self.roster.changes {
            if change.tenant == own && change.micros <= micros {
                live.retain(|replica| !change.stopping.contains(replica));
                live.extend(&change.starting);
            }
        }
        live.sort_unstable();
        live
    }

    /// The Replay's later events go if they name a replica that this one takes away.
    fn add_event(&mut self, action: Action) -> Result<(), Stopped> {
        let micros = self.event_micros();
        self.setup.events.push(Event {
            at: Duration(micros.saturating_mul(1_000)),
            action,
            action_site: self.setup.sites.replicas.clone(),
            tenant: None,
        });
        let roster = |plan: &Self| {
            let problems = &mut Problems::new(Layer::Resolution);
            roster::of(&plan.setup, &plan.schedule.tenants, problems)
        };
        let roster = roster(self).or_else(|| {
            self.setup.events.retain(|it| it.at.0 / 1_000 <= micros);
            roster(self)
        });
        self.roster = roster.ok_or_else(|| {
            let message = "more replicas would pass the limit on their number".to_owned();
            let help = "Model a part of the fleet.";
            Box::new(said_at(&self.anchors.replicas, Code::Limit, message, help))
        })?;
        self.anchors.events = vec![self.anchors.replicas.clone(); self.roster.changes.len()];
        Ok(())
    }
}
