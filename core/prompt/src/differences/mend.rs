//! A request as a client would send it that had been mended.
//!
//! It keeps what its mended predecessor had, and what is new in it goes at the end of its newest
//! message. The next turn then keeps that too, so a conversation only ever grows at its end.

use std::ops::Range;
use std::sync::Arc;

use super::{Comparison, Difference, Place};
use crate::Json;
use crate::parting::text::sentence_around;
use crate::report::PartingCause as Cause;
use crate::request::{Chat, Message};

/// A client that must drop old turns lets this many pile up, and drops them with the next.
const MOST_OVERDUE: usize = 3;

#[derive(Clone)]
pub(crate) struct Mended {
    /// Each with its place in the request as it was sent, if it has one.
    messages: Vec<(Option<usize>, Arc<Message>)>,
    tools: Arc<Option<Vec<Json>>>,
    overdue: usize,
}

/// Gives the user the system and developer messages that are not first. Says whether it had any.
pub(super) fn as_the_users<'m>(messages: impl IntoIterator<Item = &'m mut Message>) -> bool {
    let late = messages.into_iter().skip(1).filter(|it| it.is_system());
    late.map(|it| "user".clone_into(&mut it.role)).count() > 0
}

/// `range` is of the message's whole text. If it spans parts, they become one.
pub(crate) fn splice(message: &mut Message, range: Range<usize>, text: &str) {
    let ((first, start), (last, end)) = (message.part_at(range.start), message.part_at(range.end));
    match message.parts.get_mut(first) {
        Some(part) if first == last => part.replace_range(start..end, text),
        _ => {
            let mut whole = message.text();
            whole.replace_range(range, text);
            message.parts = vec![whole];
        }
    }
}

impl Mended {
    pub(crate) fn as_it_is(chat: &Chat) -> Self {
        Self {
            messages: (0..)
                .map(Some)
                .zip(chat.messages.iter().cloned().map(Arc::new))
                .collect(),
            tools: Arc::new(chat.tools.clone()),
            overdue: 0,
        }
    }

    /// `sent` is the chat that it was made from.
    pub(crate) fn chat(&self, sent: &Chat) -> Chat {
        Chat {
            messages: self
                .messages
                .iter()
                .map(|(_, it)| Message::clone(it))
                .collect(),
            tools: Option::clone(&self.tools),
            documents: sent.documents.clone(),
            kwargs: sent.kwargs.clone(),
            add_generation_prompt: sent.add_generation_prompt,
            continues: sent.continues,
        }
    }

    /// Of the messages that are new in it.
    fn take_out(&mut self, text: &str, first_new: usize) {
        let holder = self
            .messages
            .iter()
            .rposition(|(at, it)| *at >= Some(first_new) && it.text().contains(text));
        let Some(at) = holder else { return };
        let message = Arc::make_mut(&mut self.messages[at].1);
        if let Some(start) = message.text().rfind(text) {
            splice(message, start..start + text.len(), "");
        }
        if message.text().trim().is_empty() && message.calls.is_empty() {
            self.messages.remove(at);
        }
    }

    fn append(&mut self, text: &str) {
        if let Some((_, last)) = self.messages.last_mut().filter(|_| !text.is_empty()) {
            let end = last.text().len();
            splice(Arc::make_mut(last), end..end, &format!("\n\n{text}"));
        }
    }
}

impl Comparison<'_> {
    /// The later request's message, without those of `taken` that are in it.
    fn undone(&self, at: usize, taken: &[&Difference]) -> Message {
        let mut message = self.chats[1].messages[at].clone();
        for it in taken.iter().rev() {
            match &it.place {
                Place::Text { messages, bytes } if messages[1] == at => {
                    splice(&mut message, bytes[1].clone(), &self.texts(&it.place)[0]);
                }
                Place::Messages([ours, theirs])
                    if *theirs == (at..at + 1) && self.kept[at].is_some() =>
                {
                    let earlier = &self.chats[0].messages[ours.start];
                    (message.calls, message.reasoning) =
                        (earlier.calls.clone(), earlier.reasoning.clone());
                }
                _ => {}
            }
        }
        message
    }

    /// What must still be said, once that difference is undone.
    fn displaced(&self, difference: &Difference) -> Option<String> {
        let [_, new] = self.texts(&difference.place);
        match (difference.cause, &difference.place) {
            (Cause::Date | Cause::Id | Cause::Value, Place::Text { messages, bytes }) => {
                let text = self.chats[1].messages[messages[1]].text();
                Some(sentence_around(&text, &bytes[1]).map_or(new, |it| text[it].trim().to_owned()))
            }
            (Cause::GrowingSystem, _) => Some(new.trim().to_owned()),
            _ => None,
        }
    }

    /// The later request, with those of its differences mended that `takes` picks.
    pub(crate) fn mended(&self, earlier: &Mended, takes: impl Fn(&Difference) -> bool) -> Mended {
        let [old, new] = &self.chats;
        let mut taken: Vec<&Difference> = self.all.iter().filter(|it| takes(it)).collect();
        let drops = taken.iter().any(|it| it.cause == Cause::DroppedHistory);
        let is_due = drops && earlier.overdue >= MOST_OVERDUE;
        taken.retain(|it| !(is_due && it.cause == Cause::DroppedHistory));
        let is_among = |side: usize, at: usize| {
            let has_it = |it: &&Difference| match &it.place {
                Place::Messages(ranges) => ranges[side].contains(&at),
                _ => false,
            };
            taken.iter().any(has_it)
        };
        let stays = |at: Option<usize>| at.map_or(self.goes_on && !is_due, |at| is_among(0, at));
        let keeps_tools = self
            .all
            .iter()
            .filter(|it| matches!(it.place, Place::Tools))
            .all(&takes)
            && (old.tools == new.tools || taken.iter().any(|it| matches!(it.place, Place::Tools)));
        let mut mended = Mended {
            messages: Vec::new(),
            tools: if keeps_tools {
                earlier.tools.clone()
            } else {
                Arc::new(new.tools.clone())
            },
            overdue: if is_due || !self.goes_on {
                0
            } else {
                earlier.overdue + usize::from(drops)
            },
        };
        let mut theirs = earlier.messages.iter().peekable();
        for (at, sent) in new.messages.iter().enumerate() {
            let kept = self.kept.get(at).copied();
            if kept == Some(None) && is_among(1, at) {
                continue;
            }
            let reached = kept.map_or(Some(old.messages.len()), |it| it);
            while let Some((place, it)) =
                theirs.next_if(|(place, _)| reached.is_some() && *place < reached)
            {
                mended
                    .messages
                    .extend(stays(*place).then(|| (None, it.clone())));
            }
            let message = match kept.flatten() {
                Some(place) => {
                    let (was, undone) = (&old.messages[place], self.undone(at, &taken));
                    let is_as_it_was = undone.text() == was.text()
                        && (&undone.calls, &undone.reasoning) == (&was.calls, &was.reasoning);
                    let inherited = theirs
                        .next_if(|(it, _)| *it == Some(place))
                        .filter(|_| is_as_it_was);
                    inherited.map_or_else(|| Arc::new(undone), |(_, it)| it.clone())
                }
                None => Arc::new(sent.clone()),
            };
            mended.messages.push((Some(at), message));
        }
        let mut said = Vec::new();
        for it in taken {
            match it.cause {
                Cause::MovingText => mended.take_out(&self.texts(&it.place)[0], self.kept.len()),
                Cause::MergedSystem => {
                    let late = mended
                        .messages
                        .iter_mut()
                        .skip(1)
                        .filter(|(_, it)| it.is_system());
                    late.for_each(|(_, it)| "user".clone_into(&mut Arc::make_mut(it).role));
                }
                _ => said.extend(self.displaced(it).filter(|it| !said.contains(it))),
            }
        }
        mended.append(&said.join("\n"));
        mended
    }
}
