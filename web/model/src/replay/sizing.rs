//! The search for the fewest replicas, with its points as they come in.

use std::rc::Rc;

use cpol_base::clock::Duration;
use cpol_fleet::report::Baseline;
use cpol_session::Session;
use cpol_syntax::words::quoted;
use cpol_tune::report::{FleetSize, SizePoint};
use cpol_tune::size_points;

use super::{Replay, Stop};
use crate::Browser;
use crate::job::{ReplayJob, SizeJob};

/// The target while none is typed.
pub const USUAL_TARGET: &str = "4s";

/// A sizing that is running, has ended or was cancelled.
#[derive(Clone, PartialEq)]
pub struct Sizing {
    pub(super) job: Rc<SizeJob>,
    /// For the policy, and for each baseline.
    pub curves: Vec<(Option<Baseline>, Vec<SizePoint>)>,
    pub so_far: Option<String>,
    /// `None` until it has run to its end.
    pub sized: Option<Rc<FleetSize>>,
}

impl Sizing {
    pub fn target_micros(&self) -> u64 {
        self.job.max_ttft.as_micros() as u64
    }

    /// For its text after a change that no replay notices.
    pub(crate) fn rewritten(mut self, change: &dyn Fn(&str) -> String) -> Self {
        Rc::make_mut(&mut self.job).text = change(&self.job.text);
        self
    }
}

impl Replay {
    fn size_job(&self, session: &Session) -> Option<SizeJob> {
        let ReplayJob { text, traffic, .. } = self.job(session)?;
        let typed = Some(self.target.trim()).filter(|it| !it.is_empty());
        let max_ttft = Duration::length(&typed.unwrap_or(USUAL_TARGET).replace(' ', ""))?;
        Some(SizeJob {
            text,
            traffic,
            max_ttft,
        })
    }

    pub fn is_sizing_stale(&self, session: &Session) -> bool {
        (self.sizing.as_ref()).is_some_and(|it| Some(&*it.job) != self.size_job(session).as_ref())
    }

    pub(super) fn size(&mut self, session: &Session, browser: &dyn Browser) {
        let Some(job) = self.size_job(session) else {
            let words = format!(
                "{} is no target. Write a time with its unit, such as 2.5s or 800ms.",
                quoted(&self.target)
            );
            self.stop = Some(Stop::Failed(words));
            return;
        };
        self.stop = None;
        self.sizings.start(job.clone(), browser);
        self.sizing = Some(Sizing {
            job: job.into(),
            curves: Vec::new(),
            so_far: None,
            sized: None,
        });
    }

    pub(crate) fn receive_sizing(
        &mut self,
        number: usize,
        reply: Result<String, String>,
        browser: &dyn Browser,
    ) {
        let ended = self.sizings.receive(number, reply, browser);
        let ended = self.output(ended);
        let Some(sizing) = &mut self.sizing else {
            return;
        };
        if let Some((_, sized)) = ended {
            sizing.curves = sized
                .routings
                .iter()
                .map(|it| (it.baseline, it.points.clone()))
                .collect();
            sizing.sized = Some(sized.into());
        } else if self.sizings.progress().is_some() {
            let routings = [None]
                .into_iter()
                .chain(Baseline::ALL.iter().copied().map(Some));
            sizing.curves = routings
                .map(|it| (it, size_points(it, self.sizings.finished())))
                .collect();
            sizing.curves.retain(|(_, points)| !points.is_empty());
            sizing.so_far = self.sizings.so_far();
        }
    }
}
