//! Drafts in local storage, each under its own key, `cpol.draft.v1.ID`. One that does not fit there
//! is held in memory until it does.

use cpol_session::Viewpoint;
use serde::{Deserialize, Serialize};

use crate::{Area, Browser};

const PREFIX: &str = "cpol.draft.v1.";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DraftId(pub String);

impl DraftId {
    /// The last file that was opened and not edited. It is safe on disk, so the next replaces it.
    pub(crate) fn opened() -> Self {
        Self("opened".to_owned())
    }

    pub(crate) fn new(browser: &dyn Browser) -> Self {
        Self(format!("{}-{}", browser.now(), browser.random()))
    }

    fn key(&self) -> String {
        format!("{PREFIX}{}", self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Stored {
    /// Milliseconds since 1970.
    pub saved_at: f64,
    /// What the text calls itself.
    pub title: String,
    pub text: String,
    /// What the user calls it, if they have said.
    #[serde(default)]
    pub name: Option<String>,
    #[serde(default)]
    pub viewpoint: Viewpoint,
    #[serde(default)]
    pub is_nudge: bool,
}

/// What a list shows of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    pub id: DraftId,
    pub name: String,
    /// Milliseconds since 1970.
    pub saved_at: f64,
    /// An example with only its knobs turned.
    pub is_nudge: bool,
    /// False while it is only in memory.
    pub is_saved: bool,
}

#[derive(Default)]
pub(crate) struct Drafts {
    /// Under ids that storage has never had, so saving one later replaces nothing.
    pub unsaved: Vec<(DraftId, Stored)>,
}

fn read(id: &DraftId, browser: &dyn Browser) -> Option<Stored> {
    serde_json::from_str(&browser.stored(Area::Shared, &id.key())?).ok()
}

fn write(id: &DraftId, stored: &Stored, browser: &dyn Browser) -> bool {
    let Ok(json) = serde_json::to_string(stored) else {
        return false;
    };
    browser.store(Area::Shared, &id.key(), &json) || {
        browser.unstore(Area::Shared, &DraftId::opened().key());
        browser.store(Area::Shared, &id.key(), &json)
    }
}

impl Drafts {
    pub(crate) fn get(&self, id: &DraftId, browser: &dyn Browser) -> Option<Stored> {
        let held = self.unsaved.iter().find(|(held, _)| held == id);
        held.map(|(_, stored)| stored.clone())
            .or_else(|| read(id, browser))
    }

    pub(crate) fn is_saved(&self, id: &DraftId) -> bool {
        self.unsaved.iter().all(|(held, _)| held != id)
    }

    /// Returns the id that it is now under.
    pub(crate) fn put(&mut self, id: DraftId, stored: Stored, browser: &dyn Browser) -> DraftId {
        self.unsaved.retain(|(held, _)| *held != id);
        if write(&id, &stored, browser) || id == DraftId::opened() {
            return id;
        }
        let id = if read(&id, browser).is_some() {
            DraftId::new(browser)
        } else {
            id
        };
        self.unsaved.push((id.clone(), stored));
        id
    }

    /// Tries again with those that did not fit.
    pub(crate) fn flush(&mut self, browser: &dyn Browser) {
        self.unsaved
            .retain(|(id, stored)| !write(id, stored, browser));
    }

    pub(crate) fn delete(&mut self, id: &DraftId, browser: &dyn Browser) {
        self.unsaved.retain(|(held, _)| held != id);
        browser.unstore(Area::Shared, &id.key());
    }

    /// Newest first.
    pub(crate) fn list(&self, browser: &dyn Browser) -> Vec<Draft> {
        let keys = browser.stored_keys(Area::Shared);
        let saved = keys
            .iter()
            .filter_map(|key| Some(DraftId(key.strip_prefix(PREFIX)?.to_owned())));
        let draft = |id: DraftId| {
            let Stored {
                saved_at,
                title,
                name,
                is_nudge,
                ..
            } = self.get(&id, browser)?;
            let name = name.unwrap_or(if title.is_empty() {
                "untitled".to_owned()
            } else {
                title
            });
            Some(Draft {
                is_saved: self.is_saved(&id),
                id,
                name,
                saved_at,
                is_nudge,
            })
        };
        let mut drafts: Vec<Draft> = saved
            .chain(self.unsaved.iter().map(|(id, _)| id.clone()))
            .filter_map(draft)
            .collect();
        drafts.sort_by(|a, b| b.saved_at.total_cmp(&a.saved_at));
        drafts
    }
}
