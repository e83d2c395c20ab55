//! A worker, started when it is first needed.

use cpol_core::playground::{Job, Reply};
use gloo::events::EventListener;
use wasm_bindgen::JsCast;
use web_sys::{Blob, MessageEvent, Worker};
use yew::Callback;

use crate::host::Host;

const FAILED: &str =
    "The background worker could not run. Reload the page; large inputs and replays need it.";

struct Running {
    worker: Worker,
    _listeners: [EventListener; 2],
}

impl Drop for Running {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

pub struct Remote {
    host: Host,
    on_reply: Callback<Reply>,
    running: Option<Running>,
    /// The job that has no final reply yet.
    pub job: Option<Job>,
}

impl Remote {
    pub fn new(host: &Host, on_reply: Callback<Reply>) -> Self {
        Self { host: host.clone(), on_reply, running: None, job: None }
    }

    /// A job that is still running is cancelled.
    pub fn start(&mut self, job: Job, file: Option<&Blob>) {
        if self.job.is_some() {
            self.cancel();
        }
        self.running = self.running.take().or_else(|| self.spawn());
        let message = js_sys::Array::of2(
            &serde_json::to_string(&job).unwrap_or_default().into(),
            &file.cloned().into(),
        );
        self.job = Some(job);
        if self.running.as_ref().is_none_or(|running| running.worker.post_message(&message).is_err()) {
            self.on_reply.emit(Reply::Failed(FAILED.to_owned()));
        }
    }

    /// Wasm cannot be interrupted, so the worker goes.
    pub fn cancel(&mut self) {
        (self.running, self.job) = (None, None);
    }

    /// Call it with each reply. Returns the job that the reply ends, if it ends one.
    pub fn settle(&mut self, reply: &Reply) -> Option<Job> {
        if matches!(reply, Reply::Failed(_)) {
            self.running = None;
        }
        self.job.take_if(|_| !matches!(reply, Reply::Progress(_)))
    }

    fn spawn(&self) -> Option<Running> {
        let worker = self.host.start_worker().ok()?;
        let listen = |name| {
            let on_reply = self.on_reply.clone();
            EventListener::new(&worker, name, move |event| {
                let json = event.dyn_ref::<MessageEvent>().and_then(|message| message.data().as_string());
                on_reply.emit(
                    json.and_then(|json| serde_json::from_str(&json).ok())
                        .unwrap_or_else(|| Reply::Failed(FAILED.to_owned())),
                );
            })
        };
        let _listeners = [listen("message"), listen("error")];
        Some(Running { worker, _listeners })
    }
}
