//! The wasm behind `<cpol-playground>`. It links neither the page nor the replay, and leaves a
//! Scenario with requests to a second build, which only such a Scenario downloads.
//!
//! To stay small it has no YAML emitter and no zlib, and requests sit behind function pointers that
//! only the second build fills. Pictures have the same components and styles, and a knob's height
//! depends on its width alone, so the live element takes a picture's place to the pixel.

mod embed;

use cpol_session::Prompting;
use cpol_ui::Host;
use cpol_ui::lookup::DrawParting;
use embed::{Embed, EmbedProps, Options};
use wasm_bindgen::prelude::*;

/// Smaller than the standard one.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// What the second build adds.
#[derive(Clone, Copy)]
pub struct Requests {
    pub prompting: Prompting<'static>,
    pub draw: DrawParting,
}

thread_local! {
    static REQUESTS: std::cell::Cell<Option<Requests>> = const { std::cell::Cell::new(None) };
}

/// Each build's `main` calls this.
pub fn start(requests: Option<Requests>) {
    console_error_panic_hook::set_once();
    REQUESTS.set(requests);
}

#[wasm_bindgen]
pub struct Mounted(yew::AppHandle<Embed>);

#[wasm_bindgen]
impl Mounted {
    pub fn destroy(self) {
        self.0.destroy();
    }
}

#[wasm_bindgen]
pub fn mount(
    root: web_sys::Element,
    host: Host,
    text: String,
    knobs: Option<String>,
    lookup: Option<String>,
    edited: Option<String>,
    on_result: js_sys::Function,
) -> Mounted {
    let props = EmbedProps {
        host,
        text,
        options: Options {
            knobs,
            lookup,
            edited,
        },
        on_result,
    };
    Mounted(yew::Renderer::<Embed>::with_root_and_props(root, props).render())
}
