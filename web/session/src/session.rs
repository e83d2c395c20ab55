//! The state that the page and the embed share: a text, a selection in it, and the last good view.

use std::rc::Rc;

use cpol_base::clock::Duration;
use cpol_base::named_enum;
use cpol_input::kind::Kind;
use cpol_input::scenario::Wants;
use cpol_input::shapes::replay::TENANT_ID;
use cpol_syntax::diagnostic::{Code, Diagnostic};

use crate::cards::{Bands, Forms, REPLICAS_PER_PAGE};
use crate::edit::{Edit, Entry, Hop, Named, Place, has_scenario};
use crate::undo::{Author, DocumentId, Snapshot, Undo};
use crate::{Outcome, Query, View, Viewpoint};

named_enum! {
    /// A way of editing the text.
    Tab {
        Policy = "Policy",
        Replicas = "Replicas",
        Request = "Request",
        Fleet = "Fleet",
        Yaml = "YAML",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Typed(String),
    /// The whole text, as one step of undo.
    Replace(String),
    Edit(Edit),
    /// Makes the lookup on screen expect its answer.
    Expect,
    Undo,
    Redo,
    SelectStep(usize),
    SelectLookup(usize),
    SelectLane(String),
    SelectNamespace(String),
    Wait(Duration),
    ReplicaPage(usize),
    FilterLanes(String),
    MoreLanes,
    /// Show this line and column in the editor.
    Reveal(u32, u32),
    Dismiss,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Changed {
    Text,
    Query,
    OnlyTheLook,
}

/// A place to show. The number makes the same place new again.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Reveal {
    pub line: u32,
    pub column: u32,
    pub number: u32,
}

/// Words for the user. They are compared by identity, so the same words can be said again.
#[derive(Clone, Debug)]
pub struct Notice(pub Rc<str>);

impl PartialEq for Notice {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Default)]
pub struct Session {
    pub query: Query,
    pub document: DocumentId,
    opened: usize,
    pub diagnostics: Rc<[Diagnostic]>,
    /// The last that the document's text has given itself.
    pub title: Option<String>,
    pub forms: Forms,
    /// The document's last one without errors.
    pub outcome: Option<Outcome>,
    pub is_stale: bool,
    /// Whether the last view was of the present text.
    is_current: bool,
    /// Whether the text has changed since the forms were made.
    do_forms_lag: bool,
    /// What the Scenario's requests need, as of the last view. `None` if it has none.
    pub wants: Option<Wants>,
    pub bands: Rc<Bands>,
    pub lane: Option<String>,
    pub reveal: Option<Reveal>,
    pub notice: Option<Notice>,
    pub undo: Undo,
}

impl Session {
    /// Starts on another text. Undo leads back to the old one. With no donor of its own, it
    /// borrows from the last scenario.
    pub fn open(&mut self, text: &str, mut viewpoint: Viewpoint) {
        if self.opened > 0 {
            self.undo.record_leaving(self.snapshot());
        }
        if viewpoint.donor.is_empty() {
            viewpoint.donor = self.query.viewpoint.donor.clone();
        }
        self.opened += 1;
        // The editor and the splices both count on LF.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        self.switch_to(Snapshot {
            document: DocumentId(self.opened),
            text,
            viewpoint,
        });
    }

    /// Nothing of the last document stays on screen to be taken for this one's.
    fn switch_to(
        &mut self,
        Snapshot {
            document,
            text,
            viewpoint,
        }: Snapshot,
    ) {
        *self = Self {
            query: Query {
                text,
                viewpoint,
                wants_index: self.query.wants_index,
                ..Query::default()
            },
            document,
            opened: self.opened,
            undo: std::mem::take(&mut self.undo),
            ..Self::default()
        };
    }

    fn snapshot(&self) -> Snapshot {
        let Query {
            text, viewpoint, ..
        } = &self.query;
        Snapshot {
            document: self.document,
            text: text.clone(),
            viewpoint: viewpoint.clone(),
        }
    }

    pub fn say(&mut self, words: impl Into<Rc<str>>) {
        self.notice = Some(Notice(words.into()));
    }

    fn borrowed_suffix(&self) -> Option<&str> {
        Some(
            &self
                .outcome
                .as_ref()?
                .introduction
                .borrowed
                .as_ref()?
                .suffix,
        )
    }

    /// The text together with the scenario that it borrows, if it borrows one.
    pub fn whole_text(&self) -> String {
        match self
            .borrowed_suffix()
            .filter(|_| !has_scenario(&self.query.text))
        {
            Some(suffix) => format!("{}{suffix}", self.query.text.trim_end()),
            None => self.query.text.clone(),
        }
    }

    /// The viewpoint for a draft or a link: with a donor only if the text may need one.
    pub fn viewpoint_to_keep(&self) -> Viewpoint {
        let mut viewpoint = self.query.viewpoint.clone();
        if self.borrowed_suffix().is_none() && self.query.text.contains(Kind::Scenario.as_str()) {
            viewpoint.donor = Rc::default();
        }
        viewpoint
    }

    /// Of the selected lookup, from 1. 0 if there is none.
    pub fn lookup_number(&self) -> usize {
        self.outcome
            .as_ref()
            .map_or(0, |outcome| outcome.timeline.lookup_number)
    }

    /// Turning a knob is meant to break an example's `expect`s, so those are kept out of the way.
    pub fn unmet_and_faults(&self) -> (Vec<Diagnostic>, Vec<Diagnostic>) {
        self.diagnostics
            .iter()
            // The verdict has a badge for it.
            .filter(|found| found.code != Code::EstimatedTokens)
            .cloned()
            .partition(|found| found.code == Code::ExpectationFailed)
    }

    fn select(&mut self, step: Option<usize>, lookup: Option<usize>) {
        let viewpoint = &mut self.query.viewpoint;
        (viewpoint.step, viewpoint.lookup, viewpoint.later) = (step, lookup, Duration::ZERO);
        self.bands = Rc::default();
    }

    /// `now` is in milliseconds.
    pub fn act(&mut self, action: Action, now: f64) -> Changed {
        match action {
            Action::Typed(text) => return self.replace_text(text, Some((Author::Editor, now))),
            Action::Replace(text) => return self.replace_text(text, None),
            Action::Edit(edit) => return self.edit(&edit, now),
            Action::Expect => return self.expect(now),
            Action::Undo | Action::Redo => return self.travel(action == Action::Undo),
            Action::SelectStep(step) => self.select(Some(step), None),
            Action::SelectLookup(number) => self.select(None, Some(number)),
            Action::SelectNamespace(namespace) if self.query.viewpoint.is_replay => {
                let tenant = Place::of(Kind::Replay).field(&TENANT_ID);
                return self.edit(&Edit::Set(tenant, Entry::Name(namespace)), now);
            }
            Action::SelectNamespace(namespace) => self.query.viewpoint.namespace = Some(namespace),
            Action::Wait(later) => self.query.viewpoint.later = later,
            Action::ReplicaPage(page) => self.query.replica_page = page,
            Action::FilterLanes(filter) => self.query.lanes.filter = filter,
            Action::MoreLanes => self.query.lanes.widen(),
            Action::SelectLane(lane) => {
                self.lane = Some(lane);
                return Changed::OnlyTheLook;
            }
            Action::Reveal(line, column) => {
                self.reveal = Some(Reveal {
                    line,
                    column,
                    number: self.reveal.map_or(0, |last| last.number + 1),
                });
                return Changed::OnlyTheLook;
            }
            Action::Dismiss => {
                self.notice = None;
                return Changed::OnlyTheLook;
            }
        }
        Changed::Query
    }

    fn travel(&mut self, is_back: bool) -> Changed {
        let Some(other) = self.undo.step(self.snapshot(), is_back) else {
            return Changed::OnlyTheLook;
        };
        if other.document != self.document {
            self.switch_to(other);
            return Changed::Text;
        }
        // A baseline, a screen or traffic that was chosen since is no part of the edit.
        let Viewpoint {
            donor,
            namespace,
            step,
            lookup,
            later,
            ..
        } = other.viewpoint;
        let chosen = std::mem::take(&mut self.query.viewpoint);
        self.query.viewpoint = Viewpoint {
            donor,
            namespace,
            step,
            lookup,
            later,
            ..chosen
        };
        (self.query.text, self.is_current, self.do_forms_lag) = (other.text, false, true);
        Changed::Text
    }

    fn expect(&mut self, now: f64) -> Changed {
        let obstacle = match self.outcome.as_ref().and_then(|it| it.lanes.clone()) {
            _ if self.query.viewpoint.later != Duration::ZERO => {
                "Slide back to its own time first."
            }
            Some(lanes) if self.is_current && !self.is_stale => {
                return self.edit(&Edit::Expect(lanes), now);
            }
            _ => "There is no answer to expect yet. Fix any errors first.",
        };
        self.say(obstacle);
        Changed::OnlyTheLook
    }

    fn edit(&mut self, edit: &Edit, now: f64) -> Changed {
        let author = match edit {
            Edit::Policy(_, field, _) | Edit::BlankPolicy(_, field) => Some(Author::Knob(*field)),
            Edit::Set(place, _) => Some(Author::Control(place.clone())),
            _ => None,
        };
        let is_borrowed = self.forms.policy.as_ref().is_some_and(|it| it.is_borrowed);
        let text = if edit.changes_scenario() || is_borrowed {
            self.whole_text()
        } else {
            self.query.text.clone()
        };
        let changed = match edit.apply(&text) {
            Ok(edited) if edited == text => return Changed::OnlyTheLook,
            Ok(edited) => self.replace_text(edited, author.map(|author| (author, now))),
            Err(reason) => {
                self.say(reason);
                return Changed::OnlyTheLook;
            }
        };
        self.follow(edit);
        changed
    }

    /// Keeps the selection on what it was on, or moves it to what is new.
    fn follow(&mut self, edit: &Edit) {
        let timeline = self
            .outcome
            .as_ref()
            .map(|outcome| outcome.timeline.clone())
            .unwrap_or_default();
        match edit {
            Edit::AddLookup => self.select(None, Some(timeline.lookup_count + 1)),
            Edit::AddReplica => {
                self.query.replica_page = self.forms.replicas.count / REPLICAS_PER_PAGE;
            }
            Edit::Remove(Place { path, .. })
                if edit.changes_scenario() && matches!(path[..], [_, Hop::Item(_)]) =>
            {
                self.select(None, Some(timeline.lookup_number));
            }
            // Steps may have gone, but no lookup has.
            Edit::Discard(..) => {
                (self.query.viewpoint.step, self.query.viewpoint.lookup) =
                    (None, Some(timeline.lookup_number));
            }
            Edit::Rename(Named::Replica, at, new) => {
                let renamed = self
                    .forms
                    .replicas
                    .shown
                    .iter()
                    .find(|form| form.position == *at);
                if renamed.is_some_and(|form| Some(&form.id) == self.lane.as_ref()) {
                    self.lane = Some(new.trim().to_owned());
                }
            }
            _ => {}
        }
    }

    fn replace_text(&mut self, text: String, author: Option<(Author, f64)>) -> Changed {
        if text == self.query.text {
            return Changed::OnlyTheLook;
        }
        (self.is_current, self.do_forms_lag) = (false, true);
        let (text, viewpoint) = (
            std::mem::replace(&mut self.query.text, text),
            self.query.viewpoint.clone(),
        );
        self.undo.record(
            Snapshot {
                document: self.document,
                text,
                viewpoint,
            },
            author,
        );
        Changed::Text
    }

    /// Forms act by position, so they cannot wait for a slow view once anything has moved.
    pub fn catch_up_forms(&mut self) {
        if self.do_forms_lag
            && self.forms != Forms::default()
            && let Some(forms) = crate::view::forms(&self.query)
        {
            // Which policy is in force, only a run can tell.
            let policy = self.forms.policy.take();
            (self.forms, self.do_forms_lag) = (Forms { policy, ..forms }, false);
        }
    }

    /// `text` is what the view was made from, which a slow view lags behind.
    pub fn show(&mut self, view: View, text: &str) {
        self.title = view.title.or(self.title.take());
        if let Some(forms) = view.forms.filter(|_| text == self.query.text) {
            self.do_forms_lag = false;
            self.query.policy = forms.policy.as_ref().map(|form| form.policy.clone());
            (self.forms, self.wants) = (forms, view.wants);
        }
        if view.lacks_tokens {
            return;
        }
        self.diagnostics = view.diagnostics.into();
        self.is_stale = view.outcome.is_none();
        self.is_current = text == self.query.text;
        if let Some(outcome) = view.outcome {
            if outcome.lanes.is_some() && outcome.introduction.borrowed.is_none() {
                self.query.viewpoint.donor = text.into();
            }
            self.outcome = Some(outcome);
        }
    }
}
