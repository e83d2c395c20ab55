//! One history of the text, whether the editor or a control changed it.

use cpol_input::policy::Field;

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

#[derive(Default)]
pub struct Undo {
    past: Vec<String>,
    future: Vec<String>,
    last_change: Option<(Author, f64)>,
}

impl Undo {
    /// Keeps `old` unless it is the middle of a burst by `author`. `now` is in milliseconds.
    pub(crate) fn record(&mut self, old: String, author: Option<Author>, now: f64) {
        let is_burst = self
            .last_change
            .as_ref()
            .is_some_and(|(last, at)| Some(last) == author.as_ref() && now - at < PAUSE_MS);
        self.last_change = author.map(|author| (author, now));
        self.future.clear();
        if !is_burst {
            self.past.push(old);
        }
        while self.past.len() > 1 && self.past.iter().map(String::len).sum::<usize>() > MOST_BYTES {
            self.past.remove(0);
        }
    }

    pub(crate) fn step(&mut self, text: &mut String, is_back: bool) {
        let (from, to) = if is_back {
            (&mut self.past, &mut self.future)
        } else {
            (&mut self.future, &mut self.past)
        };
        to.extend(from.pop().map(|other| std::mem::replace(text, other)));
        self.last_change = None;
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }
}
