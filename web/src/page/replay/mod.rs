//! The Replay view's state. Every run happens in a worker.

mod charts;
mod overview;
mod plot;
mod sweep;
mod view;

use cpol_core::playground::{Job, Outcome, Reply, TraceChoice};
use cpol_core::replay::{Workload, sweep_csv, timeline_csv};
use cpol_core::report::{Field, Replayed, Swept};
use yew::Callback;

use super::browser::download;
use super::remote::Remote;
use crate::host::Host;
use crate::session::Session;

#[derive(Clone)]
pub enum Message {
    UseWorkload(Workload),
    UseFile(web_sys::File),
    Run,
    Cancel,
    Reply(Reply),
    /// Moves the cursor on the plots to a period.
    Point(usize),
    Explain(usize),
    SelectLane(String),
    SweepField(Field),
    SweepValues(String),
    Sweep,
    Download(Export),
}

#[derive(Clone, Copy)]
pub enum Export {
    Json,
    Csv,
    SweepJson,
    SweepCsv,
}

/// Results together with what they were made from: the text, then the baseline if there was one.
struct Run {
    texts: Vec<String>,
    trace: TraceChoice,
    results: Vec<Replayed>,
}

pub struct Replay {
    remote: Remote,
    trace: TraceChoice,
    file: Option<web_sys::File>,
    uploads: u32,
    progress: f64,
    failure: Option<String>,
    run: Option<Run>,
    period: Option<usize>,
    explained: Option<Outcome>,
    lane: Option<String>,
    sweep_field: Field,
    sweep_values: String,
    swept: Option<Swept>,
}

fn texts(session: &Session) -> Vec<String> {
    std::iter::once(&session.query.text).chain(&session.query.baseline).cloned().collect()
}

impl Replay {
    pub fn new(host: &Host, to: Callback<Message>) -> Self {
        Self {
            remote: Remote::new(host, to.reform(Message::Reply)),
            trace: TraceChoice::Workload(Workload::Chat),
            file: None,
            uploads: 0,
            progress: 0.0,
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

    pub fn run_if_never_run(&mut self, session: &Session) {
        if self.run.is_none() && self.remote.job.is_none() {
            self.update(Message::Run, session);
        }
    }

    fn start(&mut self, job: Job) {
        (self.progress, self.failure) = (0.0, None);
        self.remote.start(job, self.file.as_deref());
    }

    fn use_trace(&mut self, trace: TraceChoice, session: &Session) {
        (self.trace, self.run, self.swept) = (trace, None, None);
        self.update(Message::Run, session);
    }

    pub fn update(&mut self, message: Message, session: &Session) {
        match message {
            Message::UseWorkload(workload) => self.use_trace(TraceChoice::Workload(workload), session),
            Message::UseFile(file) => {
                self.uploads += 1;
                let trace = TraceChoice::File { name: file.name(), number: self.uploads };
                self.file = Some(file);
                self.use_trace(trace, session);
            }
            Message::Run => self.start(Job::Replay { texts: texts(session), trace: self.trace.clone() }),
            Message::Cancel => self.remote.cancel(),
            Message::Reply(reply) => self.receive(reply),
            Message::Point(period) => self.period = Some(period),
            Message::Explain(period) => {
                self.period = Some(period);
                if let Some(job) = self.run.as_ref().and_then(|run| run.explain_job(period)) {
                    self.start(job);
                }
            }
            Message::SelectLane(lane) => self.lane = Some(lane),
            Message::SweepField(field) => (self.sweep_field, self.sweep_values) = (field, String::new()),
            Message::SweepValues(values) => self.sweep_values = values,
            Message::Sweep => {
                let values = self
                    .sweep_values
                    .split([',', ' '])
                    .filter(|value| !value.is_empty())
                    .map(str::to_owned)
                    .collect();
                self.start(Job::Sweep {
                    text: session.query.text.clone(),
                    trace: self.trace.clone(),
                    field: self.sweep_field.to_string(),
                    values,
                });
            }
            Message::Download(export) => drop(self.export(export)),
        }
    }

    fn receive(&mut self, reply: Reply) {
        match (self.remote.settle(&reply), reply) {
            (_, Reply::Progress(share)) => self.progress = share,
            (_, Reply::Failed(reason)) => self.failure = Some(reason),
            (Some(Job::Replay { texts, trace }), Reply::Replayed(results)) => {
                (self.run, self.period, self.explained) = (Some(Run { texts, trace, results }), None, None);
            }
            (_, Reply::Swept(swept)) => self.swept = Some(swept),
            (_, Reply::Explained(outcome)) => (self.explained, self.lane) = (Some(*outcome), None),
            _ => {}
        }
    }

    fn export(&self, export: Export) -> Option<()> {
        let result = || self.run.as_ref()?.results.first();
        match export {
            Export::Json => {
                download("replay.json", "application/json", &serde_json::to_string_pretty(result()?).ok()?)
            }
            Export::Csv => download("replay.csv", "text/csv", &timeline_csv(result()?.analysis.as_ref()?)),
            Export::SweepJson => download(
                "sweep.json",
                "application/json",
                &serde_json::to_string_pretty(self.swept.as_ref()?).ok()?,
            ),
            Export::SweepCsv => download("sweep.csv", "text/csv", &sweep_csv(self.swept.as_ref()?)),
        }
        Some(())
    }
}

impl Run {
    /// A period with no request of its own falls back on the last one before it.
    fn explain_job(&self, period: usize) -> Option<Job> {
        let timeline = &self.results.first()?.analysis.as_ref()?.timeline;
        let request = timeline.get(..=period)?.iter().rev().find_map(|period| period.telling_request)?;
        Some(Job::Explain { text: self.texts.first()?.clone(), trace: self.trace.clone(), request })
    }
}
