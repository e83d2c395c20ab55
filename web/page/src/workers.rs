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
    running: [Option<Running>; Worker::ALL.len()],
}

impl Workers {
    pub(crate) fn new(host: Host, to: To) -> Self {
        Self {
            host,
            to,
            running: Default::default(),
        }
    }

    pub(crate) fn post(&mut self, name: Worker, job: &str, ids: &[FileId]) {
        let handles = Array::new();
        for id in ids {
            handles.set(id.0 as u32, files::handle(*id).into());
        }
        let running = self.running[name as usize]
            .take()
            .or_else(|| self.start(name));
        let message = Array::of3(&name.as_str().into(), &job.into(), &handles);
        if running
            .as_ref()
            .is_none_or(|running| running.worker.post_message(&message).is_err())
        {
            self.to
                .emit(Message::Replied(name, Err(CANNOT_RUN.to_owned())));
        }
        self.running[name as usize] = running;
    }

    pub(crate) fn stop(&mut self, name: Worker) {
        self.running[name as usize] = None;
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
