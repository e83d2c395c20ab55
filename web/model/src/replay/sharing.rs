//! The replayed log as a trace with no text. Only a worker has its tokens.

use cpol_base::time_unit::TimeUnit;
use cpol_input::replay::LogSetup;
use cpol_traffic::Trace;
use serde::{Deserialize, Serialize};

use super::{Replay, Stop};
use crate::job::{Job, Worker, sources};
use crate::tokenizers::Toolbox;
use crate::{Browser, Mix};

#[derive(Serialize, Deserialize)]
pub(crate) struct ShareJob {
    text: String,
    traffic: Mix,
    block_size: usize,
    time_unit: Option<String>,
}

impl Job for ShareJob {
    const WORKER: Worker = Worker::Shares;
    /// The trace, or why there is none.
    type Output = Result<String, String>;

    fn traffic(&self) -> Option<(&str, &Mix)> {
        Some((&self.text, &self.traffic))
    }

    fn run(&self, trace: &Trace, _: &Toolbox, _: &mut dyn FnMut(f64)) -> Self::Output {
        let unit = self.time_unit.as_deref().and_then(TimeUnit::from_name);
        let served = LogSetup::of(&sources(&self.text)).served;
        let shared = cpol_traffic::export(trace, self.block_size, unit, &served);
        let reason = shared.diagnostics.into_iter().next().map(|it| it.message);
        shared.trace.ok_or(reason.unwrap_or_default())
    }
}

impl Replay {
    /// In the units of the run that is shown, and without the neighbours.
    pub(super) fn share_trace(&mut self, browser: &dyn Browser) -> Option<()> {
        let run = self.run.as_ref()?;
        let facts = run.current.analysis.as_ref()?.traces.first()?;
        let mut traffic = run.job.traffic.clone();
        traffic.neighbours.clear();
        let job = ShareJob {
            text: run.job.text.clone(),
            traffic,
            block_size: facts.block_size as usize,
            time_unit: facts.time_unit.clone(),
        };
        self.stop = None;
        self.shares.start(job, browser);
        Some(())
    }

    pub(crate) fn receive_share(&mut self, reply: Result<String, String>, browser: &dyn Browser) {
        let ended = self.shares.receive(reply, browser);
        match self.output(ended) {
            Some((_, Ok(trace))) => browser.download("trace.jsonl", "application/jsonl", &trace),
            Some((_, Err(reason))) => {
                self.stop = Some(Stop::Failed(format!("No trace was written: {reason}.")));
            }
            None => return,
        }
        // It holds a second copy of the log's tokens, and is seldom needed twice.
        browser.stop(Worker::Shares);
    }
}
