//! Where the text comes from: links, examples and drafts.

use cpol_session::link::{Content, Link};
use cpol_session::{Session, Viewpoint};
use cpol_syntax::words::quoted;

use crate::drafts::Stored;
use crate::keeping::{Document, fingerprint};
use crate::tab::Shown;
use crate::{Copied, DraftId, EXAMPLES, Example, Model, Origin};

impl Document {
    fn of(origin: Origin, text: &str) -> Self {
        Self {
            is_nudge: matches!(origin, Origin::Example(_)),
            origin,
            fingerprint: Some(fingerprint(text)),
            ..Self::default()
        }
    }
}

impl Model {
    pub(crate) fn open(&mut self, text: &str, viewpoint: Viewpoint, document: Document) {
        let is_unchanged = document.fingerprint == Some(fingerprint(text));
        self.switch(|session| session.open(text, viewpoint));
        *self.document() = document;
        // Opening may change its line ends, which is no edit.
        if is_unchanged && text.contains('\r') {
            self.document().fingerprint = Some(fingerprint(&self.session.query.text));
        }
    }

    /// Leaves one document for another, once the first is safe.
    pub(crate) fn switch(&mut self, change: impl FnOnce(&mut Session)) {
        let has_document = self.documents.contains_key(&self.session.document);
        if has_document {
            self.keep_once();
        }
        let is_unsaved = matches!(self.origin(), Origin::Draft(id) if !self.drafts.is_saved(&id));
        change(&mut self.session);
        self.is_reference = false;
        self.evaluator.forget(&*self.browser);
        (self.replay).turn_to(&self.session.query.text, &*self.browser);
        self.show_screen();
        if is_unsaved {
            self.session.say(
                "Browser storage is blocked or full, so your last text is not \
                 saved. It is in the menu until this tab closes; download it to keep it.",
            );
        }
    }

    /// What carries over to an example or a file: the screen, the traffic and the baseline.
    pub(crate) fn carried_over(&self) -> Viewpoint {
        let Viewpoint {
            baseline,
            is_replay,
            traffic,
            neighbours,
            outlook,
            ..
        } = self.session.query.viewpoint.clone();
        Viewpoint {
            baseline,
            is_replay,
            traffic,
            neighbours,
            outlook,
            ..Viewpoint::default()
        }
    }

    /// What this tab showed before a reload, or else the link in the address, the latest draft or
    /// the first example.
    pub(crate) fn open_first(&mut self) {
        self.session.query.viewpoint.donor = EXAMPLES[0].text.into();
        let mut shown = Shown::read(&*self.browser);
        if let Some(shown) = &mut shown {
            self.adopt_unsaved(shown);
        }
        self.list_drafts();
        let fragment = self.browser.fragment();
        let link = read_link(&fragment);
        let latest = self.draft_list.first().and_then(|draft| {
            Some((
                draft.id.clone(),
                self.drafts.get(&draft.id, &*self.browser)?,
            ))
        });
        match (
            shown.filter(|shown| shown.fragment == fragment),
            &link,
            latest,
        ) {
            (Some(shown), ..) => self.restore_tab(shown),
            (_, Some(Ok((text, viewpoint, origin))), _) => {
                self.open(text, viewpoint.clone(), Document::of(origin.clone(), text));
            }
            (.., Some((id, stored))) => self.open_draft(id, stored),
            _ => self.open_example(&EXAMPLES[0]),
        }
        if let Some(Err(complaint)) = link {
            self.session.say(complaint);
        }
    }

    pub(crate) fn open_fragment(&mut self) {
        match read_link(&self.browser.fragment()) {
            Some(Ok((text, viewpoint, origin))) => {
                self.open(&text, viewpoint, Document::of(origin, &text));
            }
            Some(Err(complaint)) => self.session.say(complaint),
            None => {}
        }
    }

    fn open_example(&mut self, example: &Example) {
        let document = Document::of(Origin::Example(example.name.to_owned()), example.text);
        self.open(example.text, self.carried_over(), document);
    }

    fn open_draft(
        &mut self,
        id: DraftId,
        Stored {
            text,
            viewpoint,
            is_nudge,
            ..
        }: Stored,
    ) {
        self.open(
            &text,
            viewpoint,
            Document {
                is_nudge,
                ..Document::of(Origin::Draft(id), &text)
            },
        );
    }

    pub(crate) fn pick_example(&mut self, example: &Example) {
        self.open_example(example);
        self.follow_in_address();
    }

    pub(crate) fn pick_draft(&mut self, id: DraftId) {
        self.keep();
        let Some(mut stored) = self.drafts.get(&id, &*self.browser) else {
            self.list_drafts();
            return self
                .session
                .say("That draft has been deleted in another tab.");
        };
        // The screen is the user's present choice, and so is a baseline where the draft has none.
        let carried = self.carried_over();
        stored.viewpoint.is_replay = carried.is_replay;
        stored.viewpoint.baseline = stored.viewpoint.baseline.or(carried.baseline);
        self.open_draft(id, stored);
        self.keep_as_of(Some(self.browser.now()));
        self.follow_in_address();
    }

    /// The address names an example, and nothing else: a draft's text is not left in the history.
    pub(crate) fn follow_in_address(&self) {
        let fragment = match self.origin() {
            Origin::Example(name) => {
                let viewpoint = Viewpoint {
                    is_replay: self.session.query.viewpoint.is_replay,
                    ..Viewpoint::default()
                };
                Link {
                    content: Content::Example(name),
                    viewpoint,
                }
                .fragment()
            }
            _ => String::new(),
        };
        self.browser.set_fragment(&fragment);
    }

    pub(crate) fn share(&mut self) {
        self.keep_once();
        let content = match self.origin() {
            Origin::Example(name) => Content::Example(name),
            _ => Content::Text(self.session.query.text.clone()),
        };
        let fragment = Link {
            content,
            viewpoint: self.session.viewpoint_to_keep(),
        }
        .fragment();
        self.browser
            .copy(Copied::Link, self.browser.set_fragment(&fragment));
        self.remember_tab();
    }

    pub(crate) fn file_name(&self) -> String {
        match self.origin() {
            Origin::Example(name) => format!("{name}.yaml"),
            _ => "cpol.yaml".to_owned(),
        }
    }
}

/// `None` for a fragment that is not a link.
fn read_link(fragment: &str) -> Option<Result<(String, Viewpoint, Origin), String>> {
    let link = Link::parse(fragment)?.map_err(str::to_owned);
    Some(link.and_then(|Link { content, viewpoint }| match content {
        Content::Text(text) => Ok((text, viewpoint, Origin::Elsewhere)),
        Content::Example(name) => match Example::named(&name) {
            Some(example) => Ok((example.text.to_owned(), viewpoint, Origin::Example(name))),
            None => Err(format!(
                "This link names an example that does not exist: {}. Pick one from the menu.",
                quoted(&name)
            )),
        },
    }))
}
