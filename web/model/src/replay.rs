//! The Replay screen's state. Every run happens in a worker.

use std::rc::Rc;

use cpol_fleet::report::{Replayed, Swept};
use cpol_fleet::{sweep_csv, timeline_csv};
use cpol_input::policy::Field;
use cpol_session::Session;
use cpol_session::cards::Lanes;
use cpol_traffic::Workload;

use crate::job::{ReplayJob, RequestJob, SweepJob, Traffic};
use crate::remote::{Ended, Remote};
use crate::{Browser, File};

#[derive(Clone, Debug)]
pub enum Message {
    Use(Traffic),
    Run,
    Cancel,
    /// Moves the cursor on the plots to a period.
    Point(usize),
    Explain(usize),
    SelectLane(String),
    SweepField(Field),
    SweepValues(String),
    Sweep,
    Download(Export),
}

#[derive(Clone, Copy, Debug)]
pub enum Export {
    Json,
    Csv,
    SweepJson,
    SweepCsv,
}

/// Results together with what they were made from.
#[derive(PartialEq)]
pub struct Run {
    job: ReplayJob,
    pub current: Replayed,
    pub baseline: Option<Replayed>,
}

pub struct Replay {
    runs: Remote<ReplayJob>,
    sweeps: Remote<SweepJob>,
    requests: Remote<RequestJob>,
    pub traffic: Traffic,
    /// The last trace that was opened.
    pub file: Option<File>,
    pub failure: Option<String>,
    pub run: Option<Rc<Run>>,
    pub period: Option<usize>,
    pub explained: Option<Rc<Lanes>>,
    pub lane: Option<String>,
    pub sweep_field: Field,
    pub sweep_values: String,
    pub swept: Option<Rc<Swept>>,
}

impl Default for Replay {
    fn default() -> Self {
        Self {
            runs: Remote::default(),
            sweeps: Remote::default(),
            requests: Remote::default(),
            traffic: Traffic::Workload(Workload::Chat),
            file: None,
            failure: None,
            run: None,
            period: None,
            explained: None,
            lane: None,
            sweep_field: Field::EvictionTtl,
            sweep_values: String::new(),
            swept: None,
        }
    }
}

impl Replay {
    /// What is running, and the share of it that is done.
    pub fn doing(&self) -> Option<(&'static str, f64)> {
        let all = [
            ("Replaying", self.runs.progress()),
            ("Sweeping", self.sweeps.progress()),
            ("Replaying up to the request", self.requests.progress()),
        ];
        all.into_iter()
            .find_map(|(words, share)| Some((words, share?)))
    }

    pub fn is_outdated(&self, session: &Session) -> bool {
        self.run
            .as_ref()
            .is_some_and(|run| run.job != self.job(session))
    }

    fn job(&self, session: &Session) -> ReplayJob {
        let query = &session.query;
        ReplayJob {
            text: query.text.clone(),
            baseline: query.baseline.clone(),
            traffic: self.traffic.clone(),
        }
    }

    pub(crate) fn run_if_never_run(&mut self, session: &Session, browser: &dyn Browser) {
        if self.run.is_none() && self.doing().is_none() {
            self.update(Message::Run, session, browser);
        }
    }

    pub(crate) fn use_traffic(
        &mut self,
        traffic: Traffic,
        session: &Session,
        browser: &dyn Browser,
    ) {
        if let Traffic::File(file) = &traffic {
            self.file = Some(file.clone());
        }
        (self.traffic, self.run, self.swept) = (traffic, None, None);
        self.update(Message::Run, session, browser);
    }

    /// Clears the way for a new job.
    fn stop(&mut self, browser: &dyn Browser) {
        self.failure = None;
        self.runs.cancel(browser);
        self.sweeps.cancel(browser);
        self.requests.cancel(browser);
    }

    pub(crate) fn update(&mut self, message: Message, session: &Session, browser: &dyn Browser) {
        match message {
            Message::Use(traffic) => self.use_traffic(traffic, session, browser),
            Message::Run => {
                self.stop(browser);
                self.runs.start(self.job(session), browser);
            }
            Message::Cancel => self.stop(browser),
            Message::Point(period) => self.period = Some(period),
            Message::Explain(period) => {
                self.period = Some(period);
                if let Some(job) = self.run.as_ref().and_then(|run| run.request_job(period)) {
                    self.stop(browser);
                    self.requests.start(job, browser);
                }
            }
            Message::SelectLane(lane) => self.lane = Some(lane),
            Message::SweepField(field) => {
                (self.sweep_field, self.sweep_values) = (field, String::new());
            }
            Message::SweepValues(values) => self.sweep_values = values,
            Message::Sweep => {
                self.stop(browser);
                let ReplayJob { text, traffic, .. } = self.job(session);
                let values = self
                    .sweep_values
                    .split([',', ' '])
                    .filter(|value| !value.is_empty());
                let values = values.map(str::to_owned).collect();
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
            Message::Download(export) => drop(self.export(export, browser)),
        }
    }

    fn output<J: crate::job::Job>(&mut self, ended: Option<Ended<J>>) -> Option<(J, J::Output)> {
        ended?.map_err(|reason| self.failure = Some(reason)).ok()
    }

    pub(crate) fn receive_run(&mut self, reply: Result<String, String>, browser: &dyn Browser) {
        let ended = self.runs.receive(reply, browser);
        if let Some((job, (current, baseline))) = self.output(ended) {
            self.run = Some(
                Run {
                    job,
                    current,
                    baseline,
                }
                .into(),
            );
            (self.period, self.explained) = (None, None);
        }
    }

    pub(crate) fn receive_sweep(&mut self, reply: Result<String, String>, browser: &dyn Browser) {
        let ended = self.sweeps.receive(reply, browser);
        if let Some((_, swept)) = self.output(ended) {
            self.swept = Some(swept.into());
        }
    }

    pub(crate) fn receive_request(&mut self, reply: Result<String, String>, browser: &dyn Browser) {
        let ended = self.requests.receive(reply, browser);
        match self.output(ended) {
            Some((_, Some(lanes))) => (self.explained, self.lane) = (Some(lanes.into()), None),
            Some((_, None)) => {
                self.failure =
                    Some("That request is not in the trace. Run the replay again.".to_owned());
            }
            None => {}
        }
    }

    fn export(&self, export: Export, browser: &dyn Browser) -> Option<()> {
        const JSON: &str = "application/json";
        let (result, swept) = (
            self.run.as_ref().map(|run| &run.current),
            self.swept.as_deref(),
        );
        let (name, media_type, content) = match export {
            Export::Json => (
                "replay.json",
                JSON,
                serde_json::to_string_pretty(result?).ok()?,
            ),
            Export::Csv => (
                "replay.csv",
                "text/csv",
                timeline_csv(result?.analysis.as_ref()?),
            ),
            Export::SweepJson => (
                "sweep.json",
                JSON,
                serde_json::to_string_pretty(swept?).ok()?,
            ),
            Export::SweepCsv => ("sweep.csv", "text/csv", sweep_csv(swept?)),
        };
        browser.download(name, media_type, &content);
        Some(())
    }
}

impl Run {
    /// A period with no request of its own falls back on the last one before it.
    fn request_job(&self, period: usize) -> Option<RequestJob> {
        let timeline = &self.current.analysis.as_ref()?.timeline;
        let request = timeline
            .get(..=period)?
            .iter()
            .rev()
            .find_map(|period| period.telling_request)?;
        Some(RequestJob {
            text: self.job.text.clone(),
            traffic: self.job.traffic.clone(),
            request,
        })
    }
}
