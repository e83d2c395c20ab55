//! A plan with one mishap.

use cpol_base::clock::Duration;
use cpol_input::replay::Event;
use cpol_sim::{Action, Traffic};

use crate::analysis::words::span_of;
use crate::report::DrillKind;
use crate::{Digest, Plan, Stopped, span};

/// Of two times, in a drill.
pub const MUCH_WORSE: f64 = 1.15;

/// The first requests after a cold start come this much further apart, so that one pod has
/// reported before the others have had any.
const TRICKLE_MICROS: i64 = 10_000_000;
const TRICKLED_REQUESTS: i64 = 8;

fn scaled_out(replicas: usize) -> usize {
    replicas + replicas.div_ceil(2)
}

impl Plan {
    pub fn drill_label(&self, kind: DrillKind) -> String {
        let (at, live) = (span(self.event_micros()), self.live_at_the_event().len());
        match kind {
            DrillKind::ColdStart => "a cold start with no warm-up".to_owned(),
            DrillKind::ScaleOut => {
                format!("a scale-out from {live} to {} at {at}", scaled_out(live))
            }
            DrillKind::ReplacedPod => format!("a pod replaced at {at}"),
            DrillKind::ServerRestart => format!("a restart of the server at {at}"),
            DrillKind::MoreTraffic => "half as much traffic again".to_owned(),
        }
    }

    /// Before the traffic is continued.
    pub(crate) fn prepare_drill(&mut self, kind: DrillKind) -> Result<(), Stopped> {
        match kind {
            DrillKind::ColdStart => self.setup.gateway.warmup = 0,
            DrillKind::ScaleOut => {
                self.add_event(Action::ScaleTo(scaled_out(self.live_at_the_event().len())))?;
            }
            // The lowest-numbered wins ties, and so is often the busiest.
            DrillKind::ReplacedPod => {
                self.add_event(Action::Replace(self.live_at_the_event()[0]))?;
            }
            DrillKind::ServerRestart => self.add_event(Action::RestartServer)?,
            DrillKind::MoreTraffic => {}
        }
        Ok(())
    }

    /// What is measured comes in two thirds of its time, events and all.
    pub(crate) fn hurry(&mut self) {
        let start = self.schedule.request(self.shortcut.first_counted).micros;
        let sooner = |micros: i64| micros - (micros - start).max(0) / 3;
        let times =
            (0..self.schedule.count()).map(|at| (at, sooner(self.schedule.request(at).micros)));
        self.schedule = self.schedule.retimed(times);
        for change in &mut self.roster.changes {
            change.micros = sooner(change.micros);
        }
    }

    pub(crate) fn start_from_a_trickle(&mut self) {
        let (own, mut earlier) = (self.own_tenant(), 0);
        let times = (0..self.schedule.count()).map(|at| {
            let request = self.schedule.request(at);
            let delay = earlier.min(TRICKLED_REQUESTS) * TRICKLE_MICROS;
            earlier += i64::from(Some(request.tenant) == own);
            (at, request.micros + delay)
        });
        self.schedule = self.schedule.retimed(times);
    }

    /// A third of the way through what is measured.
    fn event_micros(&self) -> i64 {
        let own = self.own_tenant();
        let times = || {
            let of_own = self.sim().served().filter(|(_, it)| Some(it.tenant) == own);
            of_own.map(|(_, request)| request.micros)
        };
        let micros = if self.goes_on() {
            let last = self.last_stretch();
            last.start + (last.end - last.start) / 3
        } else {
            times().nth(times().count() / 3).unwrap_or(0)
        };
        // As results show it, so that a Replay can repeat the event.
        span_of(micros).0 / 1_000
    }

    /// The numbers of that tenant's replicas then, in order. There is always one.
    fn live_at_the_event(&self) -> Vec<usize> {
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
        self.redo_roster().or_else(|_| {
            self.setup.events.retain(|it| it.at.0 / 1_000 <= micros);
            self.redo_roster()
        })
    }
}

impl Digest {
    /// A fleet that has got over a bad start by the horizon has still had it.
    pub(crate) fn remember_a_bad_start(&mut self) {
        let start = self.course[0];
        if start.ttft_micros.mean as f64 > MUCH_WORSE * self.own.ttft_micros.mean as f64 {
            self.own.ttft_micros = start.ttft_micros;
            self.own.reused_tokens = (start.reuse * self.own.input_tokens as f64) as u64;
            self.own.loaded_tokens = self.own.loaded_tokens.min(self.own.reused_tokens);
        }
    }
}
