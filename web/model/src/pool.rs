//! A study, run by several workers. The first says which replays come next, and all run them.

use cpol_fleet::Plan;
use cpol_fleet::study::{Batch, Experiment, Finished, Measured, Step};
use cpol_traffic::Trace;
use serde::{Deserialize, Serialize};

use crate::job::{Job, Subject, Worker, sources};
use crate::remote::Remote;
use crate::tokenizers::Toolbox;
use crate::{Browser, Mix};

/// Each holds its own copy of the program and of the trace.
const MOST_WORKERS: usize = 8;

#[derive(Serialize, Deserialize)]
enum Order {
    Next(Vec<Finished>),
    /// With its place in the batch.
    Run(usize, Experiment),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Answer<Report> {
    Next(Step<Report>),
    Ran(usize, Box<Measured>),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StudyJob<S> {
    subject: S,
    order: Order,
}

impl<S: Subject> Job for StudyJob<S> {
    const WORKER: Worker = S::WORKER;
    type Output = Answer<S::Report>;

    fn traffic(&self) -> Option<(&str, &Mix)> {
        Some(self.subject.input())
    }

    fn run(&self, trace: &Trace, _: &Toolbox, progress: &mut dyn FnMut(f64)) -> Self::Output {
        let (at, experiment) = match &self.order {
            Order::Next(finished) => return Answer::Next(self.subject.next(trace, finished)),
            Order::Run(at, experiment) => (*at, experiment),
        };
        match Plan::read(&sources(self.subject.input().0), trace).0 {
            Some(plan) => Answer::Ran(at, plan.measure(experiment, progress).into()),
            // The study has the words for what is wrong.
            None => Answer::Next(self.subject.next(trace, &[])),
        }
    }
}

/// A study that is under way.
struct Work<S> {
    subject: S,
    /// Of the earlier batches.
    finished: Vec<Finished>,
    batch: Option<Batch>,
    /// For each of the batch's experiments that has been handed out.
    results: Vec<Option<Measured>>,
    /// The share that those batches make up.
    share: f64,
    so_far: Option<String>,
}

pub(crate) struct Pool<S> {
    workers: Vec<Remote<StudyJob<S>>>,
    work: Option<Work<S>>,
}

impl<S> Default for Pool<S> {
    fn default() -> Self {
        Self {
            workers: Vec::new(),
            work: None,
        }
    }
}

impl<S: Subject> Pool<S> {
    pub(crate) fn progress(&self) -> Option<f64> {
        let work = self.work.as_ref()?;
        let running: f64 = self.workers.iter().filter_map(Remote::progress).sum();
        let done = work.results.iter().flatten().count() as f64 + running;
        Some((work.batch.as_ref()).map_or(work.share, |batch| batch.share_at(done)))
    }

    /// The latest rough answer.
    pub(crate) fn so_far(&self) -> Option<String> {
        self.work.as_ref()?.so_far.clone()
    }

    /// The replays that have ended so far.
    pub(crate) fn finished(&self) -> impl Iterator<Item = (&Experiment, &Measured)> {
        self.work.iter().flat_map(|work| {
            let batch = work.batch.iter().flat_map(|batch| &batch.experiments);
            let latest =
                (batch.zip(&work.results)).filter_map(|(it, run)| Some((it, run.as_ref()?)));
            work.finished
                .iter()
                .map(|(it, run)| (it, run))
                .chain(latest)
        })
    }

    /// In place of one that is still running.
    pub(crate) fn start(&mut self, subject: S, browser: &dyn Browser) {
        self.cancel(browser);
        let count = browser.cores().clamp(1, MOST_WORKERS);
        self.workers
            .extend((self.workers.len()..count).map(Remote::numbered));
        self.work = Some(Work {
            subject,
            finished: Vec::new(),
            batch: None,
            results: Vec::new(),
            share: 0.0,
            so_far: None,
        });
        self.hand_out(browser);
    }

    pub(crate) fn cancel(&mut self, browser: &dyn Browser) {
        self.close(browser);
    }

    fn close(&mut self, browser: &dyn Browser) -> Option<S> {
        let work = self.work.take()?;
        for worker in &mut self.workers {
            worker.dismiss(browser);
        }
        Some(work.subject)
    }

    fn hand_out(&mut self, browser: &dyn Browser) {
        let Some(work) = &mut self.work else {
            return;
        };
        let has_ended =
            |batch: &mut Batch| work.results.iter().flatten().count() == batch.experiments.len();
        if let Some(batch) = work.batch.take_if(has_ended) {
            let results = work.results.drain(..).flatten();
            work.finished
                .extend(batch.experiments.into_iter().zip(results));
            work.share = batch.shares.end;
        }
        let job = |order| StudyJob {
            subject: work.subject.clone(),
            order,
        };
        let Some(batch) = &work.batch else {
            return self.workers[0].start(job(Order::Next(work.finished.clone())), browser);
        };
        let idle = (self.workers.iter_mut().take(batch.at_once)).filter(|it| !it.is_busy());
        let waiting = batch
            .experiments
            .iter()
            .enumerate()
            .skip(work.results.len());
        for (worker, (at, experiment)) in idle.zip(waiting) {
            worker.start(job(Order::Run(at, experiment.clone())), browser);
            work.results.push(None);
        }
    }

    /// `None` unless the reply ends the study.
    pub(crate) fn receive(
        &mut self,
        number: usize,
        reply: Result<String, String>,
        browser: &dyn Browser,
    ) -> Option<Result<(S, S::Report), String>> {
        let ended = self.workers.get_mut(number)?.receive(reply, browser)?;
        let work = self.work.as_mut()?;
        match ended.map(|(_, answer)| answer) {
            Ok(Answer::Ran(at, measured)) => work.results[at] = Some(*measured),
            Ok(Answer::Next(Step::Run(batch))) => {
                work.so_far = batch.so_far.clone().or(work.so_far.take());
                work.batch = Some(batch);
            }
            Ok(Answer::Next(Step::Done(report))) => {
                return Some(Ok((self.close(browser)?, report)));
            }
            Err(reason) => return self.close(browser).map(|_| Err(reason)),
        }
        self.hand_out(browser);
        None
    }
}
