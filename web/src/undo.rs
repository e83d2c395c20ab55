//! One history of the text, whether the editor or a control changed it.

/// Changes from one source that come this close together are one step.
const PAUSE_MS: f64 = 700.0;
const MOST_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Undo {
    past: Vec<String>,
    future: Vec<String>,
    last_change: Option<(String, f64)>,
}

impl Undo {
    /// Keeps `old` unless it is the middle of a burst from `source`.
    pub fn record(&mut self, old: String, source: Option<String>) {
        let now = js_sys::Date::now();
        let is_burst = self
            .last_change
            .as_ref()
            .is_some_and(|(last, at)| Some(last) == source.as_ref() && now - at < PAUSE_MS);
        self.last_change = source.map(|source| (source, now));
        self.future.clear();
        if !is_burst {
            self.past.push(old);
        }
        while self.past.len() > 1 && self.past.iter().map(String::len).sum::<usize>() > MOST_BYTES {
            self.past.remove(0);
        }
    }

    pub fn step(&mut self, text: &mut String, is_back: bool) {
        let (from, to) =
            if is_back { (&mut self.past, &mut self.future) } else { (&mut self.future, &mut self.past) };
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
