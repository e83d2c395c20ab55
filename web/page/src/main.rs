//! The wasm behind `index.html`, which `web/glue/page.ts` starts.
//!
//! It draws `cpol-model`, and gives that a real browser. It decides nothing.

mod browser;
mod compare;
mod copying;
mod dialog;
mod drafts;
mod files;
mod findings;
mod guide_links;
mod header;
mod history;
mod index;
mod listeners;
mod open;
mod page;
mod panels;
mod reference;
mod replay;
mod results;
mod store;
mod theme;
mod to;
mod tokenizer;
mod workers;

use cpol_ui::Host;
use page::{Page, PageProps};
use to::To;
use wasm_bindgen::prelude::*;

fn main() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen]
pub fn mount(root: web_sys::Element, host: Host) {
    theme::restore();
    yew::Renderer::<Page>::with_root_and_props(root, PageProps { host }).render();
}
