//! Drafts in local storage, each under its own key, `cpol.draft.v1.ID`. Editing something that was
//! opened starts a new draft, so opening never overwrites one.

use serde::{Deserialize, Serialize};

use crate::Browser;

const PREFIX: &str = "cpol.draft.v1.";
const MOST: usize = 30;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DraftId(pub String);

impl DraftId {
    /// The last file that was opened and not edited. It is safe on disk, so the next replaces it.
    pub(crate) fn opened() -> Self {
        Self("opened".to_owned())
    }

    fn key(&self) -> String {
        format!("{PREFIX}{}", self.0)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    saved_at: f64,
    title: String,
    text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    pub id: DraftId,
    pub title: String,
    /// Milliseconds since 1970.
    pub saved_at: f64,
}

fn read(id: &DraftId, browser: &dyn Browser) -> Option<Stored> {
    serde_json::from_str(&browser.stored(&id.key())?).ok()
}

pub(crate) fn text(id: &DraftId, browser: &dyn Browser) -> Option<String> {
    read(id, browser).map(|stored| stored.text)
}

/// Newest first.
pub(crate) fn list(browser: &dyn Browser) -> Vec<Draft> {
    let draft = |key: &String| {
        let id = DraftId(key.strip_prefix(PREFIX)?.to_owned());
        let Stored {
            saved_at, title, ..
        } = read(&id, browser)?;
        Some(Draft {
            id,
            title,
            saved_at,
        })
    };
    let mut drafts: Vec<Draft> = browser.stored_keys().iter().filter_map(draft).collect();
    drafts.sort_by(|a, b| b.saved_at.total_cmp(&a.saved_at));
    drafts
}

/// Makes room for one more.
pub(crate) fn new_id(browser: &dyn Browser) -> DraftId {
    list(browser)
        .iter()
        .skip(MOST - 1)
        .for_each(|old| browser.unstore(&old.id.key()));
    DraftId(format!("{}-{}", browser.now(), browser.random()))
}

/// Says whether it worked.
pub(crate) fn save(id: &DraftId, title: &str, text: &str, browser: &dyn Browser) -> bool {
    let stored = Stored {
        saved_at: browser.now(),
        title: title.to_owned(),
        text: text.to_owned(),
    };
    serde_json::to_string(&stored).is_ok_and(|json| browser.store(&id.key(), &json))
}
