//! Light and dark.

use cpol_model::Area;
use gloo::utils::{document_element, window};

use crate::browser::storage;

const THEME_KEY: &str = "cpol.theme";

pub(crate) fn restore() {
    if let Some(theme) =
        storage(Area::Shared).and_then(|storage| storage.get_item(THEME_KEY).ok().flatten())
    {
        drop(document_element().set_attribute("data-theme", &theme));
    }
}

pub(crate) fn switch() {
    let prefers_dark = || {
        window()
            .match_media("(prefers-color-scheme: dark)")
            .ok()
            .flatten()
            .is_some_and(|query| query.matches())
    };
    let is_dark = document_element()
        .get_attribute("data-theme")
        .map_or_else(prefers_dark, |theme| theme == "dark");
    let theme = if is_dark { "light" } else { "dark" };
    drop(document_element().set_attribute("data-theme", theme));
    drop(storage(Area::Shared).map(|storage| storage.set_item(THEME_KEY, theme)));
}
