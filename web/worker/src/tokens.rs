//! Tokenizers and templates, as calls into the wasm of `web/tokenizer`.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};

use cpol_base::clock::Instant;
use cpol_base::model_files::Each;
use cpol_model::tokenizers::Kit;
use cpol_prompt::request::Chat;
use cpol_prompt::{Encoder, Fault, Template, Token, Tokenizer};
use wasm_bindgen::prelude::*;
use web_sys::Blob;

const CRASH: &str = "the tokenizer crashed, so its files or its template may be damaged";

#[wasm_bindgen]
extern "C" {
    pub type Module;

    #[wasm_bindgen(method, catch)]
    fn load(this: &Module, name: &str, files: Vec<JsValue>) -> Result<Loaded, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn compile(this: &Module, text: &str, named: Option<String>) -> Result<Loaded, JsValue>;

    type Loaded;

    #[wasm_bindgen(method, catch)]
    fn render(this: &Loaded, chat: &str, now: JsValue) -> Result<String, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn encode(this: &Loaded, text: &str, special: bool) -> Result<Vec<u32>, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn locate(this: &Loaded, text: &str, special: bool) -> Result<Vec<u32>, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn decode(this: &Loaded, ids: &[u32]) -> Result<String, JsValue>;
    #[wasm_bindgen(method)]
    fn named_tokens(this: &Loaded) -> String;
    #[wasm_bindgen(method)]
    fn doubt(this: &Loaded) -> Option<String>;
    #[wasm_bindgen(method)]
    fn free(this: &Loaded);
}

pub(crate) static MODULE: OnceLock<Module> = OnceLock::new();

thread_local! {
    /// The job has needed the module before that was fetched, so its result is void.
    pub(crate) static IS_MISSED: Cell<bool> = const { Cell::new(false) };
}

fn module() -> Result<&'static Module, Fault> {
    IS_MISSED.set(MODULE.get().is_none());
    MODULE.get().ok_or_else(|| Fault::new("", ""))
}

/// After a trap that wasm cannot be trusted, so the job fails, and the page replaces this worker.
fn caught<T>(outcome: Result<T, JsValue>) -> Result<T, Fault> {
    outcome.map_err(|thrown| {
        let fault = (thrown.as_string()).and_then(|json| serde_json::from_str(&json).ok());
        fault.unwrap_or_else(|| wasm_bindgen::throw_val(CRASH.into()))
    })
}

struct Handle(Loaded);

impl Drop for Handle {
    fn drop(&mut self) {
        self.0.free();
    }
}

impl Template for Handle {
    fn render(&self, chat: &Chat, now: Instant) -> Result<String, Fault> {
        caught(self.0.render(&chat.to_json().compact(), now.0.into()))
    }
}

/// It is loaded when it is first used, which for a trace that is no log is never.
struct Lazy {
    name: String,
    files: Each<Blob>,
    loaded: OnceLock<Result<Handle, Fault>>,
}

impl Lazy {
    fn load(&self) -> Result<Handle, Fault> {
        let module = module()?;
        let files = self.files.iter().map(|file| {
            let bytes = file.as_ref().map(crate::blob::bytes_of).transpose();
            bytes.map(JsValue::from).map_err(|_| {
                Fault::new(
                    "the tokenizer's files have changed or gone since they were opened",
                    "Reload the page, and open them again if it asks for them.",
                )
            })
        });
        caught(module.load(&self.name, files.collect::<Result<_, _>>()?)).map(Handle)
    }

    fn handle(&self) -> Result<&Handle, Fault> {
        let loaded = self.loaded.get_or_init(|| self.load());
        loaded.as_ref().map_err(Fault::clone)
    }
}

impl Template for Lazy {
    fn render(&self, chat: &Chat, now: Instant) -> Result<String, Fault> {
        self.handle()?.render(chat, now)
    }
}

impl Encoder for Lazy {
    fn encode(&self, text: &str, special: bool) -> Result<Vec<u32>, Fault> {
        caught(self.handle()?.0.encode(text, special))
    }

    fn locate(&self, text: &str, special: bool) -> Result<Vec<Token>, Fault> {
        let flat = caught(self.handle()?.0.locate(text, special))?;
        let token = |&[id, start, end]: &[u32; 3]| Token {
            id,
            start: start as usize,
            end: end as usize,
        };
        Ok(flat.as_chunks().0.iter().map(token).collect())
    }

    fn decode(&self, ids: &[u32]) -> Result<String, Fault> {
        caught(self.handle()?.0.decode(ids))
    }

    fn named_tokens(&self) -> Vec<(String, String)> {
        let json = self.handle().map(|handle| handle.0.named_tokens());
        serde_json::from_str(&json.unwrap_or_default()).unwrap_or_default()
    }

    fn doubt(&self) -> Option<String> {
        self.handle().ok()?.0.doubt()
    }
}

pub(crate) fn tokenizer(Kit { name, .. }: &Kit, files: Each<Blob>) -> Tokenizer {
    let lazy = Arc::new(Lazy {
        name: name.clone(),
        files,
        loaded: OnceLock::new(),
    });
    Tokenizer::new(name, Some(lazy.clone()), lazy)
}

pub(crate) fn with_template(tokenizer: &Tokenizer, text: &str) -> Result<Tokenizer, Fault> {
    let named = (!tokenizer.is_estimate()).then(|| tokenizer.encoder().named_tokens());
    let named = named.and_then(|named| serde_json::to_string(&named).ok());
    let template = Handle(caught(module()?.compile(text, named))?);
    Ok(tokenizer.clone().with_template(Arc::new(template)))
}
