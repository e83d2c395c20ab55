//! Where a message lies in the later prompt's text, found by rendering it with other content.

use std::ops::Range;

use super::view::{self, Step};
use super::{Pair, body, text};
use crate::Json;
use crate::request::Chat;

/// A content of one private-use character, which no template has.
fn probe() -> Json {
    Json::List(vec!["\u{e000}".into()])
}

impl Pair<'_> {
    /// The text of an edited view of the later request, unless the template refuses it.
    pub(super) fn render(&self, view: &Json) -> Option<String> {
        match view.text_of("prompt") {
            Some(text) => Some(text.to_owned()),
            None => (self
                .tokenizer
                .render(&Chat::from_json(view), self.later.now))
            .ok(),
        }
    }

    fn changed_by(&self, view: &Json) -> Option<Range<usize>> {
        let (probed, text) = (self.render(view)?, self.later.text);
        let start = text::shared_bytes(text, &probed);
        let end = text.len() - text::shared_ending(&text[start..], &probed[start..]);
        (probed != text).then_some(start..end)
    }

    pub(super) fn content_span(&self, view: &Json, message: usize) -> Option<Range<usize>> {
        self.changed_by(&view::with(view, &content(message), probe()))
    }

    /// With its reasoning and its calls.
    pub(super) fn message_span(&self, view: &Json, message: usize) -> Option<Range<usize>> {
        let role = view.items_of("messages").get(message)?.get("role")?.clone();
        let bare = Json::object([("role", role), ("content", probe())]);
        self.changed_by(&view::with(view, &content(message)[..2], bare))
    }

    /// The content in which the texts part, if they part in one.
    pub(super) fn path_at_offset(&self, view: &Json) -> Option<String> {
        let shown = |message, span: Range<usize>| {
            body::shown(
                self.later.request,
                &content(message),
                self.offset - span.start,
            )
        };
        // Some templates move the first message, so it is tried apart from the search.
        let (mut low, mut high) = (1, view.items_of("messages").len());
        while low < high {
            let middle = low.midpoint(high);
            match self.content_span(view, middle) {
                Some(span) if span.contains(&self.offset) => {
                    return Some(shown(middle, span));
                }
                Some(span) if self.offset < span.start => high = middle,
                Some(_) => low = middle + 1,
                // The template leaves this content out.
                None => match self.message_span(view, middle) {
                    Some(span) if self.offset < span.end => high = middle,
                    _ => low = middle + 1,
                },
            }
        }
        let first = self.content_span(view, 0)?;
        first.contains(&self.offset).then(|| shown(0, first))
    }
}

pub(super) fn content(message: usize) -> [Step; 3] {
    [
        Step::key("messages"),
        Step::At(message),
        Step::key("content"),
    ]
}
