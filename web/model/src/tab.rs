//! What one tab shows, kept in session storage so that a reload brings back just that.

use cpol_session::{Tab, Viewpoint};
use serde::{Deserialize, Serialize};

use crate::cluster::DiagnosisPart;
use crate::drafts::Stored;
use crate::keeping::Document;
use crate::{Area, Browser, DraftId, Model, Origin};

const KEY: &str = "cpol.tab.v1";

#[derive(Serialize, Deserialize)]
pub(crate) struct Shown {
    /// The address's, at the time. Under another, the tab has been sent somewhere new.
    pub fragment: String,
    document: Document,
    text: String,
    viewpoint: Viewpoint,
    is_reference: bool,
    tab: Tab,
    unsaved: Vec<(DraftId, Stored)>,
    #[serde(rename = "case")]
    part: Option<DiagnosisPart>,
}

impl Shown {
    pub(crate) fn read(browser: &dyn Browser) -> Option<Self> {
        serde_json::from_str(&browser.stored(Area::Tab, KEY)?).ok()
    }
}

impl Model {
    pub(crate) fn remember_tab(&mut self) {
        let shown = Shown {
            fragment: self.browser.fragment(),
            document: self.document().clone(),
            text: self.session.query.text.clone(),
            viewpoint: self.session.viewpoint_to_keep(),
            is_reference: self.is_reference,
            tab: self.tab,
            unsaved: self.drafts.unsaved.clone(),
            part: self.diagnosis_part(),
        };
        // An older record must not outlive one that did not fit.
        if !serde_json::to_string(&shown)
            .is_ok_and(|json| self.browser.store(Area::Tab, KEY, &json))
        {
            self.browser.unstore(Area::Tab, KEY);
        }
    }

    /// They get new ids, because a duplicated tab has the same record.
    pub(crate) fn adopt_unsaved(&mut self, shown: &mut Shown) {
        for (old, stored) in std::mem::take(&mut shown.unsaved) {
            let id = self
                .drafts
                .put(DraftId::new(&*self.browser), stored, &*self.browser);
            if shown.document.origin == Origin::Draft(old) {
                shown.document.origin = Origin::Draft(id);
            }
        }
    }

    pub(crate) fn restore_tab(&mut self, shown: Shown) {
        self.tab = shown.tab;
        self.open(&shown.text, shown.viewpoint, shown.document);
        self.is_reference = shown.is_reference;
        self.restore_exports(shown.part);
    }
}
