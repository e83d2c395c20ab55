//! The Replay screen's state. Each of its tasks has its own workers, so they go on side by side.
//! Every result remembers what it was made from, and is stale when that has changed.

mod choosing;
mod event;
mod export;
mod reading;
mod results;
mod sharing;
mod sizing;
mod tuning;

use std::rc::Rc;

pub use choosing::{NeighbourChange, OutlookChange};
use cpol_input::policy::Field;
use cpol_session::{Action, Session};
use cpol_syntax::words::{grouped, quoted};
use cpol_tune::report::Objective;
pub use export::Export;
pub use reading::LogChoice;
pub use results::{Request, Run, Sweep};
pub(crate) use sharing::ShareJob;
pub use sizing::{Sizing, USUAL_TARGET};
pub use tuning::{TuneMessage, Tuning};

use crate::job::{ReplayJob, RequestJob, SizeJob, SweepJob, TuneJob};
use crate::pool::Pool;
use crate::remote::Remote;
use crate::{Browser, Traffic};

#[derive(Clone, Debug)]
pub enum Message {
    Run,
    Cancel,
    /// Moves the cursor on the plots to a period.
    Point(usize),
    /// The request of a period that missed the most reuse.
    Explain(usize),
    ExplainSlowest(usize),
    /// By its number from 1, as typed.
    ExplainNumber(String),
    /// In the lanes of the explained request.
    Look(Action),
    /// By the name of what it does.
    AddEvent(String),
    SweepField(Field),
    SweepValues(String),
    Sweep,
    Tune(TuneMessage),
    /// For the next sizing, as typed.
    Target(String),
    Size,
    Download(Export),
    /// Downloads the replayed log as a trace with no text.
    ShareTrace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Run,
    Sweep,
    Tuning,
    Sizing,
    Request,
    Share,
}

impl Task {
    pub fn doing(self) -> &'static str {
        match self {
            Self::Run => "Replaying",
            Self::Sweep => "Sweeping",
            Self::Tuning => "Finding a better policy",
            Self::Sizing => "Counting replicas",
            Self::Request => "Replaying up to the request",
            Self::Share => "Writing the trace",
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Run => "the replay",
            Self::Sweep => "the sweep",
            Self::Tuning => "the search for a policy",
            Self::Sizing => "the count of replicas",
            Self::Request => "the request's explanation",
            Self::Share => "the writing of the trace",
        }
    }
}

/// Why something that was started has no result.
#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    Cancelled(String),
    Failed(String),
}

pub struct Replay {
    runs: Remote<ReplayJob>,
    sweeps: Pool<SweepJob>,
    tunings: Pool<TuneJob>,
    sizings: Pool<SizeJob>,
    requests: Remote<RequestJob>,
    shares: Remote<ShareJob>,
    /// The traces that have been opened, one of each name.
    pub files: Vec<Traffic>,
    pub(crate) tokenizer: Option<crate::tokenizers::Kit>,
    pub stop: Option<Stop>,
    pub run: Option<Rc<Run>>,
    pub period: Option<usize>,
    pub request: Option<Request>,
    pub sweep_field: Field,
    pub sweep_values: String,
    pub sweep: Option<Rc<Sweep>>,
    /// For the next tuning.
    pub objective: Objective,
    pub kept: Vec<Field>,
    pub tuning: Option<Tuning>,
    pub target: String,
    pub sizing: Option<Sizing>,
    /// That of a text which has been left, in case it comes back.
    put_aside: Option<Tuning>,
}

impl Default for Replay {
    fn default() -> Self {
        Self {
            runs: Remote::default(),
            sweeps: Pool::default(),
            tunings: Pool::default(),
            sizings: Pool::default(),
            requests: Remote::default(),
            shares: Remote::default(),
            files: Vec::new(),
            tokenizer: None,
            stop: None,
            run: None,
            period: None,
            request: None,
            sweep_field: Field::EvictionTtl,
            sweep_values: String::new(),
            sweep: None,
            objective: Objective::default(),
            kept: Vec::new(),
            tuning: None,
            target: String::new(),
            sizing: None,
            put_aside: None,
        }
    }
}

impl Replay {
    /// Each with the share of it that is done.
    pub fn running(&self) -> Vec<(Task, f64)> {
        let all = [
            (Task::Run, self.runs.progress()),
            (Task::Sweep, self.sweeps.progress()),
            (Task::Tuning, self.tunings.progress()),
            (Task::Sizing, self.sizings.progress()),
            (Task::Request, self.requests.progress()),
            (Task::Share, self.shares.progress()),
        ];
        all.into_iter()
            .filter_map(|(task, share)| Some((task, share?)))
            .collect()
    }

    /// For new traffic. A run follows, and a sweep or a tuning stays, as stale.
    fn forget_run(&mut self, browser: &dyn Browser) {
        self.runs.cancel(browser);
        self.cancel(", which was for what you had before", browser);
        (self.run, self.period, self.request) = (None, None, None);
    }

    /// For another document, which has this text.
    pub(crate) fn turn_to(&mut self, text: &str, browser: &dyn Browser) {
        self.forget_run(browser);
        (self.sweep, self.sizing) = (None, None);
        self.put_aside = self.tuning.take().or(self.put_aside.take());
        self.tuning = self.put_aside.take_if(|it| it.knows(text));
    }

    fn cancel(&mut self, why: &str, browser: &dyn Browser) {
        let tasks: Vec<&str> = self
            .running()
            .into_iter()
            .map(|(task, _)| task.noun())
            .collect();
        self.stop = (!tasks.is_empty())
            .then(|| Stop::Cancelled(format!("Cancelled {}{why}.", tasks.join(" and "))));
        self.runs.cancel(browser);
        self.sweeps.cancel(browser);
        self.tunings.cancel(browser);
        self.sizings.cancel(browser);
        self.shares.cancel(browser);
        self.requests.cancel(browser);
    }

    /// `None` if the traffic cannot be had, which the screen says all along.
    fn job(&self, session: &Session) -> Option<ReplayJob> {
        let viewpoint = &session.query.viewpoint;
        Some(ReplayJob {
            text: session.query.text.clone(),
            baseline: viewpoint.baseline.as_deref().map(str::to_owned),
            traffic: self.traffic(viewpoint).ok()?,
        })
    }

    pub(crate) fn run_if_never_run(&mut self, session: &Session, browser: &dyn Browser) {
        if let Some(job) = self
            .job(session)
            .filter(|_| self.run.is_none() && !self.runs.is_busy())
        {
            self.runs.start(job, browser);
        }
    }

    /// Returns what is to be done to the text, if anything is.
    pub(crate) fn update(
        &mut self,
        message: Message,
        session: &Session,
        browser: &dyn Browser,
    ) -> Option<Action> {
        match message {
            Message::Run => {
                self.stop = None;
                self.job(session)
                    .into_iter()
                    .for_each(|job| self.runs.start(job, browser));
            }
            Message::Cancel => self.cancel("", browser),
            Message::Point(period) => self.period = Some(period),
            Message::Explain(period) => {
                self.period = Some(period);
                self.explain(
                    |run| run.request_near(period, |it| it.telling_request),
                    browser,
                );
            }
            Message::ExplainSlowest(period) => {
                self.period = Some(period);
                self.explain(
                    |run| run.request_near(period, |it| it.slowest_request),
                    browser,
                );
            }
            Message::ExplainNumber(typed) => self.explain_number(&typed, browser),
            Message::Look(action) => self
                .request
                .iter_mut()
                .for_each(|request| request.look(action.clone())),
            Message::AddEvent(action) => {
                let edit = event::new_event(action, &session.query.text, self.run.as_deref());
                return edit.map(Action::Edit);
            }
            Message::SweepField(field) => {
                (self.sweep_field, self.sweep_values) = (field, String::new());
            }
            Message::SweepValues(values) => self.sweep_values = values,
            Message::Sweep => {
                let ReplayJob { text, traffic, .. } = self.job(session)?;
                let values = cpol_fleet::values_in(&self.sweep_values);
                self.stop = None;
                self.sweeps.start(
                    SweepJob {
                        text,
                        traffic,
                        field: self.sweep_field,
                        values,
                    },
                    browser,
                );
            }
            Message::Tune(message) => return self.tune(&message, session, browser),
            Message::Target(target) => self.target = target,
            Message::Size => self.size(session, browser),
            Message::ShareTrace => drop(self.share_trace(browser)),
            Message::Download(export) => drop(self.export(export, session, browser)),
        }
        None
    }

    fn explain(&mut self, request: impl FnOnce(&Run) -> Option<usize>, browser: &dyn Browser) {
        self.stop = None;
        if let Some(job) = self
            .run
            .as_deref()
            .and_then(|run| Some(run.request_job(request(run)?)))
        {
            self.requests.start(job, browser);
        }
    }

    fn explain_number(&mut self, typed: &str, browser: &dyn Browser) {
        let count = self.run.as_ref().map_or(0, |run| run.request_count());
        match typed
            .trim()
            .replace(',', "")
            .parse()
            .ok()
            .filter(|number| (1..=count).contains(number))
        {
            Some(number) => self.explain(|_| Some(number - 1), browser),
            None => {
                self.stop = Some(Stop::Failed(format!(
                    "There is no request {}. They are numbered from 1 to {}.",
                    quoted(typed),
                    grouped(count)
                )));
            }
        }
    }

    fn output<T>(&mut self, ended: Option<Result<T, String>>) -> Option<T> {
        ended?
            .map_err(|reason| self.stop = Some(Stop::Failed(reason)))
            .ok()
    }

    pub(crate) fn receive_run(&mut self, reply: Result<String, String>, browser: &dyn Browser) {
        let ended = self.runs.receive(reply, browser);
        let Some((job, (current, baseline))) = self.output(ended) else {
            return;
        };
        self.stop.take_if(|it| matches!(it, Stop::Cancelled(_)));
        if self.run.as_ref().is_none_or(|old| old.job != job) {
            if self.requests.is_busy() {
                self.requests.cancel(browser);
                self.stop = Some(Stop::Cancelled(
                    "The request that you picked was of the last run. Pick one again.".to_owned(),
                ));
            }
            (self.period, self.request) = (None, None);
        }
        self.run = Some(
            Run {
                job,
                current,
                baseline,
            }
            .into(),
        );
    }

    pub(crate) fn receive_sweep(
        &mut self,
        number: usize,
        reply: Result<String, String>,
        browser: &dyn Browser,
    ) {
        let ended = self.sweeps.receive(number, reply, browser);
        if let Some((job, (swept, inputs))) = self.output(ended) {
            self.sweep = Some(Sweep { job, inputs, swept }.into());
        }
    }

    pub(crate) fn receive_request(&mut self, reply: Result<String, String>, browser: &dyn Browser) {
        let ended = self.requests.receive(reply, browser);
        match self.output(ended) {
            Some((_, Some(explained))) => self.request = Some(Request::new(explained)),
            Some((_, None)) => {
                self.stop = Some(Stop::Failed(
                    "That request was refused, so it has no lookup. Pick another.".to_owned(),
                ));
            }
            None => {}
        }
    }
}
