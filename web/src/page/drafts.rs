//! Drafts in local storage, each under its own key, `cpol.draft.v1.ID`. Editing something that was
//! opened starts a new draft, so opening never overwrites one.

use serde::{Deserialize, Serialize};

use super::browser::storage;

const PREFIX: &str = "cpol.draft.v1.";
const MOST: usize = 30;
/// The last file that was opened and not edited. It is safe on disk, so the next one replaces it.
pub const OPENED: &str = "opened";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    /// Milliseconds since 1970.
    saved_at: f64,
    title: String,
    text: String,
}

#[derive(Clone)]
pub struct Draft {
    pub id: String,
    pub label: String,
    saved_at: f64,
}

fn read(id: &str) -> Option<Stored> {
    serde_json::from_str(&storage()?.get_item(&format!("{PREFIX}{id}")).ok()??).ok()
}

pub fn text(id: &str) -> Option<String> {
    read(id).map(|stored| stored.text)
}

/// Newest first.
pub fn list() -> Vec<Draft> {
    let Some(storage) = storage() else { return Vec::new() };
    let draft = |at| {
        let id = storage.key(at).ok()??.strip_prefix(PREFIX)?.to_owned();
        let Stored { saved_at, title, .. } = read(&id)?;
        let date = js_sys::Date::new(&saved_at.into());
        let when = format!(
            "{}-{:02}-{:02} {:02}:{:02}",
            date.get_full_year(),
            date.get_month() + 1,
            date.get_date(),
            date.get_hours(),
            date.get_minutes()
        );
        Some(Draft {
            id,
            label: format!("Draft: {} ({when})", if title.is_empty() { "untitled" } else { &title }),
            saved_at,
        })
    };
    let mut drafts: Vec<Draft> = (0..storage.length().unwrap_or(0)).filter_map(draft).collect();
    drafts.sort_by(|a, b| b.saved_at.total_cmp(&a.saved_at));
    drafts
}

/// Makes room for one more.
pub fn new_id() -> String {
    for old in list().iter().skip(MOST - 1) {
        drop(storage().map(|storage| storage.remove_item(&format!("{PREFIX}{}", old.id))));
    }
    format!("{}-{}", js_sys::Date::now(), (js_sys::Math::random() * 1e6) as u32)
}

/// Says whether it worked.
pub fn save(id: &str, title: &str, text: &str) -> bool {
    let stored = Stored { saved_at: js_sys::Date::now(), title: title.to_owned(), text: text.to_owned() };
    let json = serde_json::to_string(&stored).ok();
    storage()
        .zip(json)
        .is_some_and(|(storage, json)| storage.set_item(&format!("{PREFIX}{id}"), &json).is_ok())
}
