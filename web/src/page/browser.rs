//! The address bar, the clipboard, downloads and the theme. Each may be blocked, and the page goes on.

use gloo::file::{Blob, ObjectUrl};
use gloo::timers::callback::Timeout;
use gloo::utils::{document, document_element, history, window};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;

const THEME_KEY: &str = "cpol.theme";

pub fn storage() -> Option<web_sys::Storage> {
    window().local_storage().ok().flatten()
}

pub fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}

/// Without adding to the history. Returns the new address.
pub fn set_fragment(new: &str) -> String {
    let href = window().location().href().unwrap_or_default();
    let base = href.split('#').next().unwrap_or_default();
    let address = if new.is_empty() { base.to_owned() } else { format!("{base}#{new}") };
    if address != href {
        drop(history().replace_state_with_url(&JsValue::NULL, "", Some(&address)));
    }
    address
}

/// Says whether it worked.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    // It is undefined outside a secure context.
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

pub fn download(name: &str, media_type: &str, content: &str) {
    let url = ObjectUrl::from(Blob::new_with_options(content, Some(media_type)));
    if let Ok(anchor) =
        document().create_element("a").map(JsCast::unchecked_into::<web_sys::HtmlAnchorElement>)
    {
        anchor.set_href(&url);
        anchor.set_download(name);
        anchor.click();
    }
    // The browser reads the URL after the click has returned.
    Timeout::new(60_000, move || drop(url)).forget();
}

pub fn restore_theme() {
    if let Some(theme) = storage().and_then(|storage| storage.get_item(THEME_KEY).ok().flatten()) {
        drop(document_element().set_attribute("data-theme", &theme));
    }
}

pub fn switch_theme() {
    let prefers_dark = || {
        window()
            .match_media("(prefers-color-scheme: dark)")
            .ok()
            .flatten()
            .is_some_and(|query| query.matches())
    };
    let is_dark =
        document_element().get_attribute("data-theme").map_or_else(prefers_dark, |theme| theme == "dark");
    let theme = if is_dark { "light" } else { "dark" };
    drop(document_element().set_attribute("data-theme", theme));
    drop(storage().map(|storage| storage.set_item(THEME_KEY, theme)));
}
