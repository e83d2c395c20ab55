//! The real browser behind the model's [`Browser`].

use std::cell::RefCell;

use cpol_model::job::Worker;
use cpol_model::{Area, Browser, Copied, File, FileId, Message};
use cpol_ui::Host;
use gloo::file::{Blob, ObjectUrl};
use gloo::timers::callback::Timeout;
use gloo::utils::{document, history, window};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::HtmlAnchorElement;

use crate::workers::Workers;
use crate::{To, files};

pub(crate) fn storage(area: Area) -> Option<web_sys::Storage> {
    match area {
        Area::Shared => window().local_storage(),
        Area::Tab => window().session_storage(),
    }
    .ok()?
}

pub(crate) struct Window {
    host: Host,
    to: To,
    workers: RefCell<Workers>,
    pause: RefCell<Option<Timeout>>,
}

impl Window {
    pub(crate) fn new(host: Host, to: To) -> Self {
        Self {
            workers: Workers::new(host.clone(), to.clone()).into(),
            host,
            to,
            pause: RefCell::default(),
        }
    }

    fn answer(&self, message: impl Future<Output = Message> + 'static) {
        let to = self.to.clone();
        spawn_local(async move { to.emit(message.await) });
    }
}

impl Browser for Window {
    fn now(&self) -> f64 {
        js_sys::Date::now()
    }

    fn random(&self) -> u32 {
        (js_sys::Math::random() * 1e6) as u32
    }

    fn cores(&self) -> usize {
        window().navigator().hardware_concurrency() as usize
    }

    fn stored_keys(&self, area: Area) -> Vec<String> {
        let Some(storage) = storage(area) else {
            return Vec::new();
        };
        (0..storage.length().unwrap_or(0))
            .filter_map(|at| storage.key(at).ok()?)
            .collect()
    }

    fn stored(&self, area: Area, key: &str) -> Option<String> {
        storage(area)?.get_item(key).ok()?
    }

    fn store(&self, area: Area, key: &str, value: &str) -> bool {
        storage(area).is_some_and(|storage| storage.set_item(key, value).is_ok())
    }

    fn unstore(&self, area: Area, key: &str) {
        drop(storage(area).map(|storage| storage.remove_item(key)));
    }

    fn fragment(&self) -> String {
        window()
            .location()
            .hash()
            .unwrap_or_default()
            .trim_start_matches('#')
            .to_owned()
    }

    fn set_fragment(&self, new: &str) -> String {
        let href = window().location().href().unwrap_or_default();
        let base = href.split('#').next().unwrap_or_default();
        let address = if new.is_empty() {
            base.to_owned()
        } else {
            format!("{base}#{new}")
        };
        if address != href {
            drop(history().replace_state_with_url(&JsValue::NULL, "", Some(&address)));
        }
        address
    }

    fn wait_for_pause(&self, millis: u32) {
        let to = self.to.clone();
        self.pause
            .replace(Some(Timeout::new(millis, move || to.emit(Message::Paused))));
    }

    fn post(&self, worker: Worker, job: &str, files: Vec<FileId>) {
        self.workers.borrow_mut().post(worker, job, &files);
    }

    fn stop(&self, worker: Worker) {
        self.workers.borrow_mut().stop(worker);
    }

    fn file_of(&self, name: &str, text: &str) -> File {
        let file = gloo::file::File::new(name, text);
        files::remember_one(AsRef::<web_sys::File>::as_ref(&file).clone())
    }

    fn read(&self, wanted: Vec<(File, u64)>) {
        self.answer(async move {
            let mut read = Vec::new();
            for (file, most) in wanted {
                let contents = files::read(&file, most).await;
                read.push((file, contents));
            }
            Message::FilesRead(read)
        });
    }

    fn copy(&self, what: Copied, text: String) {
        self.answer(async move {
            let clipboard = window().navigator().clipboard();
            // It is undefined outside a secure context.
            let has_worked = !clipboard.is_undefined()
                && JsFuture::from(clipboard.write_text(&text)).await.is_ok();
            Message::Copied(what, (!has_worked).then_some(text))
        });
    }

    fn run_errand(&self, errand: cpol_model::tokenizers::Errand) {
        crate::tokenizer::store::run(errand, &self.host, self.to.reform(Message::Tokenizer));
    }

    fn download(&self, name: &str, media_type: &str, content: &str) {
        let url = ObjectUrl::from(Blob::new_with_options(content, Some(media_type)));
        if let Ok(anchor) = document().create_element("a") {
            let anchor: HtmlAnchorElement = anchor.unchecked_into();
            anchor.set_href(&url);
            anchor.set_download(name);
            anchor.click();
        }
        // The browser reads the URL after the click has returned.
        Timeout::new(60_000, move || drop(url)).forget();
    }
}
