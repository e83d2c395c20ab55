//! Tokenizers across reloads and tabs.
//!
//! The files are too large for local storage. That holds only a record, by whose change the other
//! tabs know to list the files again.

use cpol_syntax::words::quoted;

use super::{Errand, Kit};
use crate::{Area, Model};

const KEY: &str = "cpol.tokenizers.v1";

/// The name of the one that was chosen last, and the names of all that are kept.
type Record = (Option<String>, Vec<String>);

impl Model {
    /// A visitor who has never loaded one has no record, and is spared the listing.
    pub(crate) fn list_tokenizers(&mut self) {
        let record = self.browser.stored(Area::Shared, KEY);
        if record == self.tokenizers.record {
            return;
        }
        if self.tokenizers.record.is_none() && self.tokenizers.kits.is_empty() {
            let read = (record.as_ref()).and_then(|json| serde_json::from_str::<Record>(json).ok());
            self.tokenizers.chosen = read.and_then(|(chosen, _)| chosen);
        }
        self.tokenizers.record = record;
        self.browser.run_errand(Errand::List);
    }

    pub(super) fn record_tokenizers(&mut self) {
        let all = &mut self.tokenizers;
        let names = all.kits.iter().map(|kit| kit.name.clone());
        let kept = names.filter(|name| !all.unkept.contains(name)).collect();
        let record: Record = (all.chosen.clone(), kept);
        let record = serde_json::to_string(&record).unwrap_or_default();
        if self.browser.store(Area::Shared, KEY, &record) {
            all.record = Some(record);
        }
    }

    /// One that is known already stays as it is, so that no worker reads it again.
    pub(super) fn receive_kits(&mut self, listed: Vec<Kit>) {
        let all = &mut self.tokenizers;
        let before = all.kits.clone();
        let is_listed = |name: &String| listed.iter().any(|kit| kit.name == *name);
        (all.kits).retain(|kit| is_listed(&kit.name) || all.unkept.contains(&kit.name));
        let is_new = |kit: &Kit| before.iter().all(|known| known.name != kit.name);
        all.kits.extend(listed.into_iter().filter(is_new));
        if all.kits != before {
            self.follow_tokenizers();
        }
    }

    pub(super) fn keep_tokenizer(&mut self, kit: Kit) {
        let all = &mut self.tokenizers;
        all.kits.retain(|known| known.name != kit.name);
        all.kits.push(kit.clone());
        all.unkept.push(kit.name.clone());
        self.browser.run_errand(Errand::Keep(kit.into()));
    }

    /// A text that names it goes on doing so, and is estimated.
    pub(super) fn forget_tokenizer(&mut self, name: String) {
        self.tokenizers.kits.retain(|kit| kit.name != name);
        self.tokenizers.chosen.take_if(|chosen| *chosen == name);
        self.follow_tokenizers();
        self.browser.run_errand(Errand::Forget(name));
    }

    pub(super) fn tell_of_storing(&mut self, name: &str, has_worked: bool) {
        if has_worked {
            self.tokenizers.unkept.retain(|unkept| unkept != name);
            self.record_tokenizers();
        } else if self.tokenizers.kit(name).is_some() {
            self.session.say(format!(
                "The browser would not keep {}, so it lasts only until this tab is reloaded.",
                quoted(name)
            ));
        }
    }
}
