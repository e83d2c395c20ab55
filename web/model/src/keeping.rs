//! Keeps the user's text in a draft. A tab replaces a draft only while that still holds the text
//! which the tab last saw there; if another tab has changed it, this one starts a new draft.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::{Deserialize, Serialize};

use crate::drafts::Stored;
use crate::{DraftId, EXAMPLES, Model};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    /// By name.
    Example(String),
    Draft(DraftId),
    /// A link, a paste, or a draft that has been deleted.
    #[default]
    Elsewhere,
}

/// How a document came by its draft.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Tie {
    #[default]
    Opened,
    Made,
    /// It only has the same text, so its next edit starts another draft.
    Twin,
}

/// Something that has been opened, which undo may lead back to.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Document {
    pub origin: Origin,
    /// Of the text as its origin last had it. `None` for text that has no origin to fall back on.
    pub fingerprint: Option<u64>,
    /// An example with only its knobs turned.
    pub is_nudge: bool,
    /// Of the file that it was read from.
    pub file_name: Option<String>,
    pub tie: Tie,
    /// Made up for a finding, so its policy is not the user's.
    pub is_reconstruction: bool,
}

pub(crate) fn fingerprint(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(text)
}

impl Model {
    pub(crate) fn document(&mut self) -> &mut Document {
        self.documents.entry(self.session.document).or_default()
    }

    pub fn origin(&self) -> Origin {
        self.documents
            .get(&self.session.document)
            .map(|document| document.origin.clone())
            .unwrap_or_default()
    }

    /// Afterwards the text is in a draft, unless an example, a link or a large file has it.
    pub(crate) fn keep(&mut self) {
        self.keep_as_of(None);
    }

    /// With `now`, it becomes the newest draft even if nothing has changed.
    pub(crate) fn keep_as_of(&mut self, now: Option<f64>) {
        let (browser, document) = (&*self.browser.clone(), self.document().clone());
        let text = &self.session.query.text;
        let present = fingerprint(text);
        let is_edited = document.fingerprint != Some(present);
        let own = match document.origin {
            Origin::Draft(id) => self.drafts.get(&id, browser).map(|old| (id, old)),
            _ if !is_edited => return,
            _ => None,
        };
        let own = own.filter(|(_, old)| {
            old.text == *text || Some(fingerprint(&old.text)) == document.fingerprint
        });
        if document.tie == Tie::Twin && own.is_some() && !is_edited {
            return;
        }
        let own = own.filter(|_| document.tie != Tie::Twin);
        let old = own.as_ref().map(|(_, old)| old);
        let title = (self.session.title.clone()).or_else(|| Some(old?.title.clone()));
        let mut stored = Stored {
            saved_at: now.or(old.map(|old| old.saved_at)).unwrap_or_default(),
            title: title.unwrap_or_default(),
            text: text.clone(),
            name: old.map_or(document.file_name, |old| old.name.clone()),
            viewpoint: self.session.viewpoint_to_keep(),
            is_nudge: document.is_nudge,
        };
        self.document().fingerprint = Some(present);
        if old == Some(&stored) {
            return;
        }
        stored.saved_at = browser.now();
        let is_new = own.is_none();
        let id = self.drafts.put(
            own.map_or_else(|| DraftId::new(browser), |(id, _)| id),
            stored,
            browser,
        );
        self.is_list_outdated = true;
        if is_new || !self.drafts.is_saved(&id) {
            self.list_drafts();
        }
        let document = self.document();
        document.origin = Origin::Draft(id);
        if is_new {
            document.tie = Tie::Made;
        }
    }

    /// Keeps the text, but not as a new draft if an example or another draft has it already.
    pub(crate) fn keep_once(&mut self) {
        self.keep();
        let (browser, document) = (&*self.browser.clone(), self.document().clone());
        let (Origin::Draft(id), Tie::Made) = (document.origin, document.tie) else {
            return;
        };
        let is_unnamed = |it: &Stored| it.name.is_none() || it.name == document.file_name;
        let Some(own) = self.drafts.get(&id, browser).filter(is_unnamed) else {
            return;
        };
        let is_twin = |(other, it): &(DraftId, Stored)| {
            *other != id
                && self.drafts.is_saved(other)
                && it.text == own.text
                && it.viewpoint.baseline == own.viewpoint.baseline
        };
        let twin = match EXAMPLES.iter().find(|it| it.text == own.text) {
            Some(example) => Some(Origin::Example(example.name.to_owned())),
            None => self
                .drafts
                .all(browser)
                .find(is_twin)
                .map(|(twin, _)| Origin::Draft(twin)),
        };
        if let Some(twin) = twin {
            self.drafts.delete(&id, browser);
            let document = self.document();
            document.is_nudge |= matches!(twin, Origin::Example(_));
            (document.origin, document.tie) = (twin, Tie::Twin);
            self.list_drafts();
        }
    }

    pub(crate) fn list_drafts(&mut self) {
        self.draft_list = self.drafts.list(&*self.browser).into();
        self.is_list_outdated = false;
    }

    /// Whether closing the tab would lose text.
    pub fn has_unsaved_work(&self) -> bool {
        !self.drafts.unsaved.is_empty()
    }

    /// An empty name goes back to following the text.
    pub(crate) fn rename_draft(&mut self, id: &DraftId, name: &str) {
        let Some(stored) = self.drafts.get(id, &*self.browser) else {
            return;
        };
        let name = Some(name.trim().to_owned()).filter(|name| !name.is_empty());
        let kept = (self.drafts).put(id.clone(), Stored { name, ..stored }, &*self.browser);
        if self.origin() == Origin::Draft(id.clone()) {
            self.document().origin = Origin::Draft(kept);
        }
        self.list_drafts();
    }

    /// The text stays on screen if it is there, and is kept again once it is edited.
    pub(crate) fn delete_draft(&mut self, id: &DraftId) {
        self.keep();
        self.drafts.delete(id, &*self.browser);
        self.drafts.flush(&*self.browser);
        let deleted = Origin::Draft(id.clone());
        for document in self
            .documents
            .values_mut()
            .filter(|document| document.origin == deleted)
        {
            document.origin = Origin::Elsewhere;
        }
        self.list_drafts();
    }
}
