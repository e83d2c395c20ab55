//! Keeps the focus where the user was, when the control that had it goes.

use std::cell::RefCell;

use wasm_bindgen::JsCast;
use web_sys::{Element, FocusOptions, HtmlElement};

/// What had the focus before a render, and all that was around it.
#[derive(Default)]
pub struct Focus(RefCell<Vec<Element>>);

fn within(root: &Element) -> Option<Element> {
    root.query_selector(":focus").ok()?
}

impl Focus {
    pub fn note(&self, root: Option<Element>) {
        let focused = root.and_then(|root| within(&root));
        self.0
            .replace(std::iter::successors(focused, |it| it.parent_element()).collect());
    }

    /// If it was lost, the nearest part that is left takes it, or else the result within that.
    pub fn restore(&self, root: Option<Element>) -> Option<()> {
        let (path, root) = (self.0.take(), root?);
        path.first().filter(|it| !it.is_connected())?;
        let options = FocusOptions::new();
        options.set_prevent_scroll(true);
        for part in path.into_iter().filter(|it| it.is_connected()) {
            within(&root).is_none().then_some(())?;
            let part = part
                .query_selector(":scope > .results, :scope > main > .results")
                .ok()?
                .unwrap_or(part);
            let part: HtmlElement = part.dyn_into().ok()?;
            if !part.has_attribute("tabindex") {
                part.set_tab_index(-1);
            }
            part.focus_with_options(&options).ok()?;
        }
        Some(())
    }
}
