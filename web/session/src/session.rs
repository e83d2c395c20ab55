//! The state that the page and the embed share: a text, a selection in it, and the last good view.

use std::rc::Rc;

use cpol_base::clock::Duration;
use cpol_base::named_enum;
use cpol_syntax::diagnostic::{Code, Diagnostic};

use crate::cards::{Bands, Forms};
use crate::edit::Edit;
use crate::undo::{Author, Undo};
use crate::{Outcome, Query, View};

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
    Edit(Edit),
    Undo,
    Redo,
    SelectStep(usize),
    SelectLookup(usize),
    SelectLane(String),
    Wait(Duration),
    ReplicaPage(usize),
    FilterLanes(String),
    MoreLanes,
    /// Show this line and column in the editor.
    Reveal(u32, u32),
    Dismiss,
}

#[derive(Clone, Copy, PartialEq)]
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

#[derive(Default)]
pub struct Session {
    pub query: Query,
    pub diagnostics: Rc<[Diagnostic]>,
    pub forms: Forms,
    /// The last one without errors.
    pub outcome: Option<Outcome>,
    pub is_stale: bool,
    pub bands: Rc<Bands>,
    pub lane: Option<String>,
    pub reveal: Option<Reveal>,
    pub notice: Option<String>,
    pub undo: Undo,
}

impl Session {
    /// Starts on another text. Undo leads back to the old one.
    pub fn open(&mut self, text: &str, lookup: Option<usize>) {
        // The editor and the splices both count on LF.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let Query {
            text: old,
            donor,
            is_replay,
            wants_index,
            baseline,
            ..
        } = std::mem::take(&mut self.query);
        if !old.is_empty() {
            self.undo.record(old, None, 0.0);
        }
        self.query = Query {
            text,
            donor,
            lookup,
            is_replay,
            wants_index,
            baseline,
            ..Query::default()
        };
        (self.lane, self.reveal, self.notice, self.bands) = (None, None, None, Rc::default());
    }

    /// The text together with the scenario that it borrows, if it borrows one.
    pub fn whole_text(&self) -> String {
        match self
            .outcome
            .as_ref()
            .and_then(|outcome| outcome.introduction.borrowed.as_ref())
            .filter(|_| !self.is_stale)
        {
            Some(borrowed) => format!("{}{}", self.query.text.trim_end(), borrowed.suffix),
            None => self.query.text.clone(),
        }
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
            .cloned()
            .partition(|found| found.code == Code::ExpectationFailed)
    }

    /// `now` is in milliseconds.
    pub fn act(&mut self, action: Action, now: f64) -> Changed {
        match action {
            Action::Typed(text) => return self.replace_text(text, Some(Author::Editor), now),
            Action::Edit(edit) => return self.edit(&edit, now),
            Action::Undo | Action::Redo => {
                self.undo
                    .step(&mut self.query.text, matches!(action, Action::Undo));
                return Changed::Text;
            }
            Action::SelectStep(step) => {
                (self.query.step, self.query.later) = (Some(step), Duration::ZERO);
            }
            Action::SelectLookup(number) => {
                (self.query.step, self.query.lookup, self.query.later) =
                    (None, Some(number), Duration::ZERO);
            }
            Action::Wait(later) => self.query.later = later,
            Action::ReplicaPage(page) => self.query.replica_page = page,
            Action::FilterLanes(filter) => self.query.lane_filter = filter,
            Action::MoreLanes => self.query.more_lanes += 25,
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

    fn edit(&mut self, edit: &Edit, now: f64) -> Changed {
        let author = match edit {
            Edit::Policy(_, field, _) => Some(Author::Knob(*field)),
            Edit::Set(place, _) => Some(Author::Control(place.clone())),
            _ => None,
        };
        let text = if edit.changes_scenario() {
            self.whole_text()
        } else {
            self.query.text.clone()
        };
        match edit.apply(&text) {
            Ok(text) => self.replace_text(text, author, now),
            Err(reason) => {
                self.notice = Some(reason.to_owned());
                Changed::OnlyTheLook
            }
        }
    }

    fn replace_text(&mut self, text: String, author: Option<Author>, now: f64) -> Changed {
        if text == self.query.text {
            return Changed::OnlyTheLook;
        }
        self.undo
            .record(std::mem::replace(&mut self.query.text, text), author, now);
        Changed::Text
    }

    /// `text` is what the view was made from, which a slow view lags behind.
    pub fn show(&mut self, view: View, text: &str) {
        self.diagnostics = view.diagnostics.into();
        self.is_stale = view.outcome.is_none();
        if let Some(forms) = view.forms {
            self.query.policy = forms.policy.as_ref().map(|form| form.policy.clone());
            self.forms = forms;
        }
        if let Some(outcome) = view.outcome {
            if outcome.lanes.is_some() && outcome.introduction.borrowed.is_none() {
                text.clone_into(&mut self.query.donor);
            }
            self.outcome = Some(outcome);
        }
    }
}
