//! A plan under other conditions: traffic that goes on, other luck, coarser blocks, a mishap or
//! another deployment.

use std::borrow::Cow;

use cpol_hardware::report::FleetSource;
use cpol_input::replay::FleetField;
use cpol_server::hash::hash_pair;
use cpol_sim::{Fallback, Traffic};
use cpol_syntax::diagnostic::Severity;
use cpol_traffic::{Format, Schedule};
use serde::{Deserialize, Serialize};

use crate::plan::terms;
use crate::report::DrillKind;
use crate::{Plan, Stopped, budget};

/// Requests trade places only with the next few, and never across more time than this.
const SHUFFLED_REQUESTS: i64 = 4;
const SHUFFLED_MICROS: i64 = 1_000_000;

/// One thing that is deployed otherwise than the Replay has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Twist {
    ReportReuse,
    MaxInFlight(u64),
    LeastLoaded,
    /// So many times as large, under the same cap.
    LargerBlocks(usize),
    /// So many, from first to last, whose steps take so many hundredths of their time.
    Replicas {
        count: usize,
        pace: u64,
    },
}

/// What a replay is to find out, and how closely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Detail {
    /// What the trace as it is gives.
    Trace,
    /// What the fleet settles to, well enough to steer a search.
    Rough,
    /// The same, well enough to report.
    Settled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Variation {
    pub detail: Detail,
    /// Blocks are so many times as large, and the cap and the quotas so many times smaller. That
    /// is a sketch of the plan, and as many times quicker.
    pub coarseness: usize,
    /// Any but 0 renames the trace's ids, and lets close requests trade places.
    pub luck: u32,
    /// In the order in which they were added.
    pub twists: [Option<Twist>; 2],
    pub drill: Option<DrillKind>,
}

impl Variation {
    pub const NONE: Self = Self {
        detail: Detail::Trace,
        coarseness: 1,
        luck: 0,
        twists: [None; 2],
        drill: None,
    };

    pub fn with_luck(self, luck: u32) -> Self {
        Self { luck, ..self }
    }

    pub fn with_twist(self, twist: Twist) -> Self {
        Self {
            twists: self.twists[0].map_or([Some(twist), None], |first| [Some(first), Some(twist)]),
            // Those blocks are as large as any can be.
            coarseness: if matches!(twist, Twist::LargerBlocks(_)) {
                1
            } else {
                self.coarseness
            },
            ..self
        }
    }

    pub fn with_drill(self, kind: DrillKind) -> Self {
        Self {
            drill: Some(kind),
            ..self
        }
    }
}

impl Plan {
    pub(crate) fn varied(&self, variation: Variation) -> Result<Cow<'_, Self>, Stopped> {
        if variation == Variation::NONE {
            return Ok(Cow::Borrowed(self));
        }
        let mut plan = self.clone();
        plan.ideal_blocks.take();
        let twists = || variation.twists.into_iter().flatten();
        let larger = twists().fold(1, |so_far, twist| match twist {
            Twist::LargerBlocks(factor) => factor,
            _ => so_far,
        });
        plan.enlarge_blocks(variation.coarseness * larger)?;
        plan.shrink_limits(variation.coarseness);
        if variation.luck > 0 {
            plan.shuffle(variation.luck);
        }
        for twist in twists() {
            plan.twist(twist)?;
        }
        if let Some(kind) = variation.drill {
            plan.prepare_drill(kind)?;
        }
        budget::admit(&plan)?;
        if variation.detail != Detail::Trace && self.goes_on() {
            plan.go_on(variation.detail);
        }
        match variation.drill {
            Some(DrillKind::ColdStart) => plan.start_from_a_trickle(),
            Some(DrillKind::MoreTraffic) => plan.hurry(),
            _ => {}
        }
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
        self.apply_scale();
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
            Twist::ReportReuse => self.setup.fleet.report_reuse = true,
            Twist::MaxInFlight(most) => self.setup.gateway.max_in_flight = most,
            Twist::LeastLoaded => self.setup.gateway.fallback = Fallback::LeastLoaded,
            // That comes before all else, since it may read the trace again.
            Twist::LargerBlocks(_) => {}
            Twist::Replicas { count, pace } => {
                if (self.fleet_value(FleetField::Warmup))
                    .is_none_or(|it| it.source == FleetSource::Default)
                {
                    self.setup.gateway.warmup = count as u64;
                }
                self.setup.fleet.replicas = count;
                self.setup.fleet.step = self.setup.fleet.step.at_pace(pace);
                self.setup.events.clear();
                self.redo_roster()?;
            }
        }
        Ok(())
    }
}
