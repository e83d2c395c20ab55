//! The workers, each started when it is first needed.

use cpol_model::job::Worker;
use cpol_model::{FileId, Message};
use cpol_ui::Host;
use gloo::events::EventListener;
use js_sys::Array;
use wasm_bindgen::JsCast;
use web_sys::MessageEvent;

use crate::{To, files};

const CANNOT_RUN: &str = "its worker could not run";

struct Running {
    name: Worker,
    worker: web_sys::Worker,
    _listeners: [EventListener; 2],
}

impl Drop for Running {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

pub(crate) struct Workers {
    host: Host,
    to: To,
    running: Vec<Running>,
}

impl Workers {
    pub(crate) fn new(host: Host, to: To) -> Self {
        Self {
            host,
            to,
            running: Vec::new(),
        }
    }

    pub(crate) fn post(&mut self, name: Worker, job: &str, ids: &[FileId]) {
        let handles = Array::new();
        for id in ids {
            handles.set(id.0 as u32, files::handle(*id).into());
        }
        if self.running.iter().all(|it| it.name != name) {
            self.running.extend(self.start(name));
        }
        let running = self.running.iter().find(|it| it.name == name);
        let message = Array::of3(&name.as_str().into(), &job.into(), &handles);
        if running.is_none_or(|running| running.worker.post_message(&message).is_err()) {
            self.to
                .emit(Message::Replied(name, Err(CANNOT_RUN.to_owned())));
        }
    }

    pub(crate) fn stop(&mut self, name: Worker) {
        self.running.retain(|it| it.name != name);
    }

    fn start(&self, name: Worker) -> Option<Running> {
        let worker = self.host.start_worker().ok()?;
        let listen = |kind| {
            let to = self.to.clone();
            EventListener::new(&worker, kind, move |event| {
                to.emit(Message::Replied(name, reply(event)));
            })
        };
        Some(Running {
            name,
            _listeners: [listen("message"), listen("error")],
            worker,
        })
    }
}

/// As `web/glue/worker.ts` posts it.
fn reply(event: &web_sys::Event) -> Result<String, String> {
    let data = event.dyn_ref::<MessageEvent>().ok_or(CANNOT_RUN)?.data();
    data.as_string()
        .ok_or_else(|| Array::from(&data).get(0).as_string().unwrap_or_default())
}
