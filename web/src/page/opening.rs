//! Where the text comes from and where it is kept: links, examples, files and drafts.

use cpol_core::limits;
use cpol_core::playground::link::{Content, Link};
use yew::Context;

use super::examples::{self, EXAMPLES, Example};
use super::{Message, Page, View, browser, drafts, replay};

#[derive(Clone, PartialEq)]
pub enum Origin {
    Example(&'static str),
    Draft(String),
    /// A link or a file.
    Elsewhere,
}

impl Page {
    fn open(&mut self, text: &str, lookup: Option<usize>, origin: Origin, view: View) {
        self.save_if_due();
        self.session.open(text, lookup);
        self.origin = origin;
        self.show(if view == View::Reference { View::Lookup } else { view });
    }

    /// The link in the address, or else the latest draft, or else the first example.
    pub(super) fn open_first(&mut self) {
        EXAMPLES[0].text.clone_into(&mut self.session.query.donor);
        if self.open_fragment() {
            return;
        }
        let complaint = self.session.notice.take();
        match self.drafts.first().and_then(|draft| Some((draft.id.clone(), drafts::text(&draft.id)?))) {
            Some((id, text)) => self.open(&text, None, Origin::Draft(id), self.view),
            None => self.open_example(&EXAMPLES[0], None, self.view),
        }
        self.session.notice = complaint;
    }

    fn open_example(&mut self, example: &'static Example, lookup: Option<usize>, view: View) {
        self.open(example.text, lookup, Origin::Example(example.name), view);
    }

    /// Says whether it opened anything.
    pub(super) fn open_fragment(&mut self) -> bool {
        let Some(parsed) = Link::parse(&browser::fragment()) else { return false };
        let opened = parsed.map_err(str::to_owned).and_then(|Link { content, lookup, is_replay }| {
            let view = if is_replay { View::Replay } else { View::Lookup };
            match content {
                Content::Text(text) => self.open(&text, lookup, Origin::Elsewhere, view),
                Content::Example(name) => {
                    let missing = || format!("This link names an example that does not exist: `{name}`. Pick one from the menu.");
                    self.open_example(examples::find(&name).ok_or_else(missing)?, lookup, view);
                }
            }
            Ok(())
        });
        self.session.notice = opened.err();
        self.session.notice.is_none()
    }

    pub(super) fn open_choice(&mut self, choice: &str) {
        if let Some(example) = examples::find(choice) {
            self.open_example(example, None, self.view);
            browser::set_fragment(&self.link().fragment());
        } else if let Some((id, text)) =
            choice.strip_prefix("draft:").and_then(|id| Some((id, drafts::text(id)?)))
        {
            self.open(&text, None, Origin::Draft(id.to_owned()), self.view);
            // Saving makes it the one that a reload brings back.
            self.save_draft();
        }
    }

    pub(super) fn open_file(&mut self, file: web_sys::File, context: &Context<Self>) {
        let name = file.name();
        if [".jsonl", ".ndjson"].iter().any(|extension| name.to_ascii_lowercase().ends_with(extension)) {
            self.replay.update(replay::Message::UseFile(file), &self.session);
            return self.show(View::Replay);
        }
        if file.size() > limits::FILE_BYTES as f64 {
            return self.refuse_as_too_large(&name);
        }
        context.link().send_future(async move {
            Message::FileRead(name, gloo::file::futures::read_as_bytes(&file.into()).await.ok())
        });
    }

    fn refuse_as_too_large(&mut self, name: &str) {
        self.session.notice =
            Some(format!("`{name}` was not opened: {}.", cpol_core::document::too_large().message));
    }

    pub(super) fn open_bytes(&mut self, name: &str, bytes: Option<Vec<u8>>) {
        let Some(text) = bytes.as_deref().map(cpol_core::document::decode) else {
            return self.session.notice =
                Some(format!("`{name}` could not be read. Check that it is a file, and try again."));
        };
        if text.len() > limits::TEXT_BYTES {
            return self.refuse_as_too_large(name);
        }
        let view = if cpol_core::playground::has_scenario(&text) { View::Lookup } else { self.view };
        self.open(&text, None, Origin::Draft(drafts::OPENED.to_owned()), view);
        // Pasted text has no file to fall back on, so it gets a draft of its own.
        let id = if name.is_empty() { drafts::new_id() } else { drafts::OPENED.to_owned() };
        self.keep_as(id, name);
    }

    pub(super) fn save_if_due(&mut self) {
        if std::mem::take(&mut self.is_save_due) {
            self.save_draft();
        }
    }

    fn save_draft(&mut self) {
        let id = match &self.origin {
            Origin::Draft(id) if id != drafts::OPENED => id.clone(),
            _ => drafts::new_id(),
        };
        let title = self.session.outcome.as_ref().map(|outcome| outcome.title.clone()).unwrap_or_default();
        self.keep_as(id, &title);
    }

    fn keep_as(&mut self, id: String, title: &str) {
        self.is_unsaved = !drafts::save(&id, title, &self.session.query.text);
        if id == drafts::OPENED || self.drafts.first().is_none_or(|newest| newest.id != id) {
            self.drafts = drafts::list();
        }
        self.origin = Origin::Draft(id);
        // A reload must bring back the draft, not the link that it started from.
        browser::set_fragment("");
    }

    pub(super) fn link(&self) -> Link {
        let content = match self.origin {
            Origin::Example(name) => Content::Example(name.to_owned()),
            _ => Content::Text(self.session.whole_text()),
        };
        Link {
            content,
            lookup: self.session.outcome.as_ref().map(|outcome| outcome.lookup_number),
            is_replay: self.view == View::Replay,
        }
    }

    pub(super) fn file_name(&self) -> String {
        format!("{}.yaml", if let Origin::Example(name) = self.origin { name } else { "cpol" })
    }
}
