//! The wasm behind `<cpol-playground>`. It links neither the page nor the replay.

mod embed;

use cpol_ui::Host;
use embed::{Embed, EmbedProps};
use wasm_bindgen::prelude::*;

fn main() {
    console_error_panic_hook::set_once();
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
    source: &[u8],
    options: JsValue,
    on_result: js_sys::Function,
) -> Result<Mounted, JsValue> {
    let props = EmbedProps {
        host,
        text: cpol_syntax::source::decode(source),
        options: serde_wasm_bindgen::from_value(options)?,
        on_result,
    };
    Ok(Mounted(
        yew::Renderer::<Embed>::with_root_and_props(root, props).render(),
    ))
}
