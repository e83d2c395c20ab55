//! The wasm behind `index.html`. `web/glue/page.ts` starts it.

use cpol_web::Host;
use cpol_web::page::{Page, PageProps};
use wasm_bindgen::prelude::*;

fn main() {}

#[wasm_bindgen]
pub fn mount(root: web_sys::Element, host: Host) {
    yew::Renderer::<Page>::with_root_and_props(root, PageProps { host }).render();
}
