//! Where the text comes from and where it is kept: links, examples, files and drafts.

use cpol_base::limits;
use cpol_session::edit::has_scenario;
use cpol_session::link::{Content, Link};
use cpol_syntax::document::too_large;
use cpol_syntax::source::decode;

use crate::job::Traffic;
use crate::{DraftId, EXAMPLES, Example, File, Model, Screen, drafts};

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Example(&'static Example),
    Draft(DraftId),
    /// A link or a file.
    Elsewhere,
}

impl Model {
    fn open(&mut self, text: &str, lookup: Option<usize>, origin: Origin, screen: Screen) {
        self.save_if_due();
        self.session.open(text, lookup);
        self.origin = origin;
        self.show(if screen == Screen::Reference {
            Screen::Lookup
        } else {
            screen
        });
    }

    /// The link in the address, or else the latest draft, or else the first example.
    pub(crate) fn open_first(&mut self) {
        EXAMPLES[0].text.clone_into(&mut self.session.query.donor);
        if self.open_fragment() {
            return;
        }
        let complaint = self.session.notice.take();
        match self
            .drafts
            .first()
            .and_then(|draft| Some((draft.id.clone(), drafts::text(&draft.id, &*self.browser)?)))
        {
            Some((id, text)) => self.open(&text, None, Origin::Draft(id), self.screen),
            None => self.open_example(&EXAMPLES[0], None, self.screen),
        }
        self.session.notice = complaint;
    }

    fn open_example(&mut self, example: &'static Example, lookup: Option<usize>, screen: Screen) {
        self.open(example.text, lookup, Origin::Example(example), screen);
    }

    /// Says whether it opened anything.
    pub(crate) fn open_fragment(&mut self) -> bool {
        let Some(parsed) = Link::parse(&self.browser.fragment()) else {
            return false;
        };
        let opened = parsed.map_err(str::to_owned).and_then(
            |Link {
                 content,
                 lookup,
                 is_replay,
             }| {
                let screen = if is_replay {
                    Screen::Replay
                } else {
                    Screen::Lookup
                };
                match content {
                    Content::Text(text) => self.open(&text, lookup, Origin::Elsewhere, screen),
                    Content::Example(name) => {
                        let missing = || {
                            format!(
                                "This link names an example that does not exist: \
                         `{name}`. Pick one from the menu."
                            )
                        };
                        self.open_example(
                            Example::named(&name).ok_or_else(missing)?,
                            lookup,
                            screen,
                        );
                    }
                }
                Ok(())
            },
        );
        self.session.notice = opened.err();
        self.session.notice.is_none()
    }

    pub(crate) fn pick_example(&mut self, example: &'static Example) {
        self.open_example(example, None, self.screen);
        self.browser.set_fragment(&self.link().fragment());
    }

    pub(crate) fn pick_draft(&mut self, id: DraftId) {
        if let Some(text) = drafts::text(&id, &*self.browser) {
            self.open(&text, None, Origin::Draft(id), self.screen);
            // Saving makes it the one that a reload brings back.
            self.save_draft();
        }
    }

    pub(crate) fn open_file(&mut self, file: File) {
        let name = file.name.to_ascii_lowercase();
        if [".jsonl", ".ndjson"]
            .iter()
            .any(|extension| name.ends_with(extension))
        {
            self.replay
                .use_traffic(Traffic::File(file), &self.session, &*self.browser);
            return self.show(Screen::Replay);
        }
        if file.bytes > limits::FILE_BYTES as u64 {
            return self.refuse_as_too_large(&file.name);
        }
        self.browser.read(file);
    }

    fn refuse_as_too_large(&mut self, name: &str) {
        self.session.notice = Some(format!("`{name}` was not opened: {}.", too_large().message));
    }

    pub(crate) fn open_bytes(&mut self, name: &str, bytes: Option<&[u8]>) {
        let Some(text) = bytes.map(decode) else {
            return self.session.notice = Some(format!(
                "`{name}` could not be read. Check that it is a file, and try again."
            ));
        };
        if text.len() > limits::TEXT_BYTES {
            return self.refuse_as_too_large(name);
        }
        let screen = if has_scenario(&text) {
            Screen::Lookup
        } else {
            self.screen
        };
        self.open(&text, None, Origin::Draft(DraftId::opened()), screen);
        // Pasted text has no file to fall back on, so it gets a draft of its own.
        let id = if name.is_empty() {
            drafts::new_id(&*self.browser)
        } else {
            DraftId::opened()
        };
        self.keep_as(id, name);
    }

    pub(crate) fn save_if_due(&mut self) {
        if std::mem::take(&mut self.is_save_due) {
            self.save_draft();
        }
    }

    fn save_draft(&mut self) {
        let id = match &self.origin {
            Origin::Draft(id) if *id != DraftId::opened() => id.clone(),
            _ => drafts::new_id(&*self.browser),
        };
        let title = self
            .session
            .outcome
            .as_ref()
            .map(|outcome| outcome.introduction.title.clone())
            .unwrap_or_default();
        self.keep_as(id, &title);
    }

    fn keep_as(&mut self, id: DraftId, title: &str) {
        self.is_unsaved = !drafts::save(&id, title, &self.session.query.text, &*self.browser);
        if id == DraftId::opened() || self.drafts.first().is_none_or(|newest| newest.id != id) {
            self.drafts = drafts::list(&*self.browser).into();
        }
        self.origin = Origin::Draft(id);
        // A reload must bring back the draft, not the link that it started from.
        self.browser.set_fragment("");
    }

    pub(crate) fn link(&self) -> Link {
        let content = match self.origin {
            Origin::Example(example) => Content::Example(example.name.to_owned()),
            _ => Content::Text(self.session.whole_text()),
        };
        Link {
            content,
            lookup: Some(self.session.lookup_number()),
            is_replay: self.screen == Screen::Replay,
        }
    }

    pub(crate) fn file_name(&self) -> String {
        format!(
            "{}.yaml",
            if let Origin::Example(example) = self.origin {
                example.name
            } else {
                "cpol"
            }
        )
    }
}
