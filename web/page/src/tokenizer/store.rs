//! The model's errands, handed to `web/glue/tokenizers.ts`.

use cpol_base::model_files::Each;
use cpol_model::File;
use cpol_model::tokenizers::{Errand, Kit, Message};
use cpol_ui::Host;
use js_sys::Array;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use yew::Callback;

use crate::files;

#[wasm_bindgen]
extern "C" {
    type PageHost;

    #[wasm_bindgen(method, getter, js_name = tokenizerStore)]
    fn store(this: &PageHost) -> TokenizerStore;

    type TokenizerStore;

    #[wasm_bindgen(method, catch)]
    async fn list(this: &TokenizerStore) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    async fn keep(this: &TokenizerStore, name: &str, files: Array) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    async fn forget(this: &TokenizerStore, name: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    async fn download(
        this: &TokenizerStore,
        addresses: Array,
        tell: &JsValue,
    ) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    fn cancel(this: &TokenizerStore);
}

pub(crate) fn run(errand: Errand, host: &Host, to: Callback<Message>) {
    let store = host.unchecked_ref::<PageHost>().store();
    spawn_local(async move {
        if let Some(answer) = answer(errand, &store, &to).await {
            to.emit(answer);
        }
    });
}

fn remembered(handles: &JsValue) -> Each<File> {
    let handles = Array::from(handles);
    std::array::from_fn(|at| {
        handles
            .get(at as u32)
            .dyn_into()
            .ok()
            .map(files::remember_one)
    })
}

async fn answer(errand: Errand, store: &TokenizerStore, to: &Callback<Message>) -> Option<Message> {
    Some(match errand {
        Errand::List => {
            let kit = |entry: JsValue| {
                let entry = Array::from(&entry);
                let (name, files) = (entry.get(0).as_string()?, remembered(&entry.get(1)));
                Some(Kit { name, files })
            };
            let entries = Array::from(&store.list().await.ok()?);
            Message::Listed(entries.iter().filter_map(kit).collect())
        }
        Errand::Keep(kit) => {
            let Kit { name, files } = *kit;
            let handles = files.map(|file| JsValue::from(file.and_then(|it| files::handle(it.id))));
            let has_worked = store.keep(&name, handles.iter().collect()).await.is_ok();
            Message::Stored(name, has_worked)
        }
        Errand::Forget(name) => {
            let has_worked = store.forget(&name).await.is_ok();
            Message::Stored(name, has_worked)
        }
        Errand::Download(addresses) => {
            let to = to.clone();
            let tell = Closure::<dyn Fn(f64, f64)>::new(move |bytes: f64, total: f64| {
                // A compressed answer's length is not that of its bytes.
                let total = (total >= bytes).then_some(total as u64);
                to.emit(Message::Received(bytes as u64, total));
            });
            let addresses = addresses.into_iter().map(JsValue::from).collect();
            Message::Downloaded(match store.download(addresses, tell.as_ref()).await {
                Ok(cancelled) if cancelled.is_undefined() => return None,
                Ok(handles) => Ok(remembered(&handles).into()),
                Err(error) => Err(error.unchecked_into::<js_sys::Error>().message().into()),
            })
        }
        Errand::Cancel => {
            store.cancel();
            return None;
        }
    })
}
