//! Drafts in local storage, each under its own key, `cpol.draft.v1.ID`. One that does not fit there
//! is held in memory until it does.

use std::collections::HashMap;

use cpol_session::Viewpoint;
use serde::{Deserialize, Serialize};

use crate::{Area, Browser, EXAMPLES};

const PREFIX: &str = "cpol.draft.v1.";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DraftId(pub String);

impl DraftId {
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

impl Stored {
    /// Changed examples are told apart by the lines that differ.
    fn label(&self) -> String {
        let example = EXAMPLES
            .iter()
            .find(|it| self.is_nudge && it.title() == self.title);
        let is_new =
            |line: &&str| example.is_some_and(|it| it.text.lines().all(|old| old != *line));
        let changes: Vec<&str> = self.text.lines().filter(is_new).map(str::trim).collect();
        match (&self.name, &*self.title) {
            (Some(name), _) => name.clone(),
            (_, "") => "untitled".to_owned(),
            (_, title) if changes.is_empty() => title.to_owned(),
            (_, title) => format!("{title} [{}]", changes.join(" ")),
        }
    }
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
    serde_json::to_string(stored).is_ok_and(|json| browser.store(Area::Shared, &id.key(), &json))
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
        if write(&id, &stored, browser) {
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

    /// In the order in which they were made.
    pub(crate) fn all(&self, browser: &dyn Browser) -> impl Iterator<Item = (DraftId, Stored)> {
        let keys = browser.stored_keys(Area::Shared);
        let saved = keys.iter().filter_map(|key| key.strip_prefix(PREFIX));
        let mut ids: Vec<String> = saved.map(str::to_owned).collect();
        ids.extend(self.unsaved.iter().map(|(id, _)| id.0.clone()));
        ids.sort();
        let ids = ids.into_iter().map(DraftId);
        ids.filter_map(|id| Some((id.clone(), self.get(&id, browser)?)))
    }

    /// Newest first. Namesakes are numbered.
    pub(crate) fn list(&self, browser: &dyn Browser) -> Vec<Draft> {
        let mut namesakes: HashMap<String, usize> = HashMap::new();
        let draft = |(id, stored): (DraftId, Stored)| {
            let label = stored.label();
            let number = namesakes.entry(label.clone()).or_default();
            *number += 1;
            Draft {
                name: if *number > 1 {
                    format!("{label} #{number}")
                } else {
                    label
                },
                saved_at: stored.saved_at,
                is_nudge: stored.is_nudge,
                is_saved: self.is_saved(&id),
                id,
            }
        };
        let mut drafts: Vec<Draft> = self.all(browser).map(draft).collect();
        drafts.sort_by(|a, b| b.saved_at.total_cmp(&a.saved_at));
        drafts
    }
}
