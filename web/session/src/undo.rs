//! One history of the text, whether the editor or a control changed it.

use cpol_input::policy::Field;

use crate::Viewpoint;
use crate::edit::Place;

/// Changes by one author that come this close together are one step.
const PAUSE_MS: f64 = 700.0;
const MOST_BYTES: usize = 64 << 20;

/// What made a change.
#[derive(PartialEq)]
pub(crate) enum Author {
    Editor,
    Knob(Field),
    Control(Place),
}

/// Counts the texts that have been opened. Edits keep the id, so undo can tell them from openings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DocumentId(pub usize);

pub(crate) struct Snapshot {
    pub document: DocumentId,
    pub text: String,
    pub viewpoint: Viewpoint,
}

#[derive(Default)]
pub struct Undo {
    past: Vec<Snapshot>,
    future: Vec<Snapshot>,
    last_change: Option<(Author, f64)>,
}

impl Undo {
    /// Keeps `old` unless it is the middle of a burst by `author`, who comes with the time in
    /// milliseconds.
    pub(crate) fn record(&mut self, old: Snapshot, author: Option<(Author, f64)>) {
        let is_burst = self
            .last_change
            .as_ref()
            .zip(author.as_ref())
            .is_some_and(|((last, then), (this, now))| last == this && now - then < PAUSE_MS);
        self.last_change = author;
        self.future.clear();
        if !is_burst {
            self.past.push(old);
        }
        while self.past.len() > 1
            && self.past.iter().map(|it| it.text.len()).sum::<usize>() > MOST_BYTES
        {
            self.past.remove(0);
        }
    }

    /// For a document that is being left. Undo leads back to it as it is now, and no further into
    /// it, where it would save an older text over its draft.
    pub(crate) fn record_leaving(&mut self, left: Snapshot) {
        self.past.retain(|it| it.document != left.document);
        self.record(left, None);
    }

    /// Trades the present for the snapshot before or after it, if there is one.
    pub(crate) fn step(&mut self, present: Snapshot, is_back: bool) -> Option<Snapshot> {
        let (from, to) = if is_back {
            (&mut self.past, &mut self.future)
        } else {
            (&mut self.future, &mut self.past)
        };
        let other = from.pop()?;
        to.push(present);
        self.last_change = None;
        Some(other)
    }

    /// The document that an undo or a redo would lead to.
    pub fn next_document(&self, is_back: bool) -> Option<DocumentId> {
        Some(
            if is_back { &self.past } else { &self.future }
                .last()?
                .document,
        )
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }
}
