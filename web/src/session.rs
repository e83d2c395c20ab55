//! The state that the page and the embed share: a text, a selection in it, and the last good view.

use std::rc::Rc;

use cpol_core::Diagnostic;
use cpol_core::clock::Duration;
use cpol_core::playground::{Bands, Edit, Forms, Outcome, Query, View};
use yew::prelude::*;

use crate::undo::Undo;

#[derive(Clone)]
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

pub type Act = Callback<Action>;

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
    pub diagnostics: Rc<Vec<Diagnostic>>,
    pub forms: Forms,
    /// The last one without errors.
    pub outcome: Option<Outcome>,
    pub is_stale: bool,
    pub bands: Bands,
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
        let Query { text: old, donor, is_replay, wants_index, baseline, .. } =
            std::mem::take(&mut self.query);
        if !old.is_empty() {
            self.undo.record(old, None);
        }
        self.query = Query { text, donor, lookup, is_replay, wants_index, baseline, ..Query::default() };
        (self.lane, self.reveal, self.notice, self.bands) = (None, None, None, Bands::default());
    }

    /// The text together with the scenario that it borrows, if it borrows one.
    pub fn whole_text(&self) -> String {
        match self.outcome.as_ref().and_then(|outcome| outcome.borrowed.as_ref()).filter(|_| !self.is_stale) {
            Some(borrowed) => format!("{}{}", self.query.text.trim_end(), borrowed.suffix),
            None => self.query.text.clone(),
        }
    }

    /// Turning a knob is meant to break an example's `expect`s, so those are kept out of the way.
    pub fn unmet_and_faults(&self) -> (Vec<Diagnostic>, Vec<Diagnostic>) {
        self.diagnostics.iter().cloned().partition(|found| found.code == cpol_core::Code::ExpectationFailed)
    }

    pub fn act(&mut self, action: Action) -> Changed {
        match action {
            Action::Typed(text) => return self.replace_text(text, Some("editor".to_owned())),
            Action::Edit(edit) => return self.edit(&edit),
            Action::Undo | Action::Redo => {
                self.undo.step(&mut self.query.text, matches!(action, Action::Undo));
                return Changed::Text;
            }
            Action::SelectStep(step) => (self.query.step, self.query.later) = (Some(step), Duration::ZERO),
            Action::SelectLookup(number) => {
                (self.query.step, self.query.lookup, self.query.later) = (None, Some(number), Duration::ZERO)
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
                self.reveal =
                    Some(Reveal { line, column, number: self.reveal.map_or(0, |last| last.number + 1) });
                return Changed::OnlyTheLook;
            }
            Action::Dismiss => {
                self.notice = None;
                return Changed::OnlyTheLook;
            }
        }
        Changed::Query
    }

    fn edit(&mut self, edit: &Edit) -> Changed {
        let source = match edit {
            Edit::Policy(_, field, _) => Some(field.to_string()),
            Edit::Set(place, _) => Some(format!("{place:?}")),
            _ => None,
        };
        let text = if edit.changes_scenario() { self.whole_text() } else { self.query.text.clone() };
        match edit.apply(&text) {
            Ok(text) => self.replace_text(text, source),
            Err(reason) => {
                self.notice = Some(reason.to_owned());
                Changed::OnlyTheLook
            }
        }
    }

    fn replace_text(&mut self, text: String, source: Option<String>) -> Changed {
        if text == self.query.text {
            return Changed::OnlyTheLook;
        }
        self.undo.record(std::mem::replace(&mut self.query.text, text), source);
        Changed::Text
    }

    /// `text` is what the view was made from, which a slow view lags behind.
    pub fn show(&mut self, view: View, text: &str) {
        self.diagnostics = Rc::new(view.diagnostics);
        self.is_stale = view.outcome.is_none();
        if let Some(forms) = view.forms {
            self.query.policy = forms.policy.as_ref().map(|form| form.policy.clone());
            self.forms = forms;
        }
        if let Some(outcome) = view.outcome {
            if outcome.lookup.is_some() && outcome.borrowed.is_none() {
                text.clone_into(&mut self.query.donor);
            }
            self.outcome = Some(outcome);
        }
    }
}

/// Ctrl+Z, Ctrl+Shift+Z and Ctrl+Y, or the same with Cmd.
pub fn undo_shortcut(event: &KeyboardEvent) -> Option<Action> {
    let action = match event.key().as_str() {
        _ if !(event.ctrl_key() || event.meta_key()) || event.alt_key() => return None,
        "z" | "Z" if event.shift_key() => Action::Redo,
        "z" | "Z" => Action::Undo,
        "y" => Action::Redo,
        _ => return None,
    };
    event.prevent_default();
    Some(action)
}
