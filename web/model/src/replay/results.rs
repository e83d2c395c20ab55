//! A replay's results, each with what it was made from.

use std::rc::Rc;

use cpol_fleet::report::{ExplainedRequest, Period, Replayed, Swept};
use cpol_session::cards::{Inputs, Lanes};
use cpol_session::{Action, LaneWindow, Session};

use super::Replay;
use crate::job::{ReplayJob, RequestJob, SweepJob};

#[derive(PartialEq)]
pub struct Run {
    pub(super) job: ReplayJob,
    pub current: Replayed,
    pub baseline: Option<Replayed>,
}

impl Run {
    /// A period with no request of its own falls back on the last one before it.
    pub(super) fn request_near(
        &self,
        period: usize,
        pick: fn(&Period) -> Option<usize>,
    ) -> Option<usize> {
        self.current
            .analysis
            .as_ref()?
            .timeline
            .get(..=period)?
            .iter()
            .rev()
            .find_map(pick)
    }

    pub(super) fn request_count(&self) -> usize {
        self.current.summary.as_ref().map_or(0, |summary| {
            (summary.requests + summary.refused.unwrap_or(0)) as usize
        })
    }

    pub(super) fn request_job(&self, request: usize) -> RequestJob {
        RequestJob {
            text: self.job.text.clone(),
            traffic: self.job.traffic.clone(),
            request,
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Sweep {
    pub(super) job: SweepJob,
    pub(super) inputs: Inputs,
    pub swept: Swept,
}

impl Sweep {
    /// For its text after a change that no replay notices.
    pub(crate) fn rewritten(&self, change: &dyn Fn(&str) -> String) -> Self {
        let mut sweep = self.clone();
        sweep.job.text = change(&self.job.text);
        sweep
    }
}

/// One request of a run, in the lanes.
#[derive(Clone, PartialEq)]
pub struct Request {
    pub whole: Rc<ExplainedRequest>,
    pub window: LaneWindow,
    pub lanes: Rc<Lanes>,
    pub lane: Option<String>,
}

impl Request {
    pub(super) fn new(explained: ExplainedRequest) -> Self {
        let window = LaneWindow::default();
        Self {
            lanes: Lanes::of(explained.lookup.clone(), &window).into(),
            whole: explained.into(),
            window,
            lane: None,
        }
    }

    /// What the replica really had, beside what the index says in its lane.
    pub fn truth(&self, replica: &str) -> String {
        let engine = self
            .whole
            .engines
            .iter()
            .find(|engine| engine.replica_id == replica);
        let brief = engine.map_or("this pod was gone", |engine| &engine.brief);
        if replica == self.whole.replica_id {
            format!("{brief}; it went here")
        } else {
            brief.to_owned()
        }
    }

    /// Whether the action only changes what is seen of the lanes.
    pub fn is_look(action: &Action) -> bool {
        matches!(
            action,
            Action::SelectLane(_) | Action::FilterLanes(_) | Action::MoreLanes
        )
    }

    pub(super) fn look(&mut self, action: Action) {
        match action {
            Action::SelectLane(lane) => return self.lane = Some(lane),
            Action::FilterLanes(filter) => self.window.filter = filter,
            _ => self.window.widen(),
        }
        self.lanes = Lanes::of(self.whole.lookup.clone(), &self.window).into();
    }
}

impl Replay {
    pub fn is_run_stale(&self, session: &Session) -> bool {
        self.run
            .as_ref()
            .is_some_and(|run| Some(&run.job) != self.job(session).as_ref())
    }

    /// Choosing one of a sweep's own values leaves it true.
    pub fn is_sweep_stale(&self, session: &Session) -> bool {
        let Some(Sweep { job, inputs, .. }) = self.sweep.as_deref() else {
            return false;
        };
        let now = session
            .outcome
            .as_ref()
            .filter(|_| !session.is_stale)
            .map(|outcome| &outcome.inputs);
        let owner = session
            .forms
            .policy
            .as_ref()
            .map(|form| Inputs::owner(&form.policy.namespace));
        let is_alike = now.is_some_and(|now| {
            inputs
                .differences(now)
                .iter()
                .all(|it| it.name == job.field.as_str() && Some(&it.owner) == owner.as_ref())
        });
        self.traffic(&session.query.viewpoint).as_ref() != Ok(&job.traffic)
            || !(is_alike || job.text == session.query.text)
    }
}
