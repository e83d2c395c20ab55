//! The page's side of one worker.

use crate::Browser;
use crate::job::{Job, JobId, Reply, Worker};

pub(crate) struct Remote<J> {
    worker: Worker,
    last_id: JobId,
    /// The job that has no final reply yet, and the share of it that is done.
    pending: Option<(J, f64)>,
}

impl<J: Job> Default for Remote<J> {
    fn default() -> Self {
        Self::numbered(0)
    }
}

/// A job that has ended, with its output or else the words for its failure.
pub(crate) type Ended<J> = Result<(J, <J as Job>::Output), String>;

impl<J: Job> Remote<J> {
    /// One of a pool.
    pub(crate) fn numbered(number: usize) -> Self {
        Self {
            worker: J::WORKER.numbered(number),
            last_id: JobId::default(),
            pending: None,
        }
    }

    pub(crate) fn progress(&self) -> Option<f64> {
        self.pending.as_ref().map(|(_, share)| *share)
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    /// In place of one that is still running.
    pub(crate) fn start(&mut self, job: J, browser: &dyn Browser) {
        self.cancel(browser);
        self.last_id.0 += 1;
        let of_kits = job.kits().iter().flat_map(|kit| kit.files.iter().flatten());
        let files = job.traffic().into_iter().flat_map(|(_, mix)| mix.files());
        let files = files.chain(of_kits).map(|file| file.id);
        browser.post(
            self.worker,
            &serde_json::to_string(&(self.last_id, &job)).unwrap_or_default(),
            files.collect(),
        );
        self.pending = Some((job, 0.0));
    }

    /// Wasm cannot be interrupted, so the worker goes.
    pub(crate) fn cancel(&mut self, browser: &dyn Browser) {
        if self.pending.take().is_some() {
            browser.stop(self.worker);
        }
    }

    /// Frees the worker's memory too, if it is idle.
    pub(crate) fn dismiss(&mut self, browser: &dyn Browser) {
        self.pending = None;
        browser.stop(self.worker);
    }

    /// `None` unless the reply ends the pending job.
    pub(crate) fn receive(
        &mut self,
        reply: Result<String, String>,
        browser: &dyn Browser,
    ) -> Option<Ended<J>> {
        let (_, progress) = self.pending.as_mut()?;
        let read = |json: String| {
            serde_json::from_str::<(JobId, _)>(&json).map_err(|error| error.to_string())
        };
        match reply.and_then(read) {
            Ok((id, _)) if id != self.last_id => None,
            Ok((_, Reply::Progress(share))) => {
                *progress = share;
                None
            }
            Ok((_, Reply::Done(output))) => Some(Ok((self.pending.take()?.0, output))),
            Err(reason) => {
                self.cancel(browser);
                Some(Err(format!(
                    "The background job stopped ({reason}). Try again with less input, or \
                     reload the page."
                )))
            }
        }
    }
}
