//! All that differs between a request and its predecessor, named by its shape: what was put in,
//! taken out, moved or replaced, and whether the conversation goes on.
//!
//! - A difference counts only if enough that is the same comes after it.
//! - What is found here is in the requests. `loss.rs` renders them, to count what it costs.

mod loss;
mod mend;
mod messages;
mod stretches;
mod tools;
pub(crate) mod words;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use loss::Account;
pub(crate) use mend::{Mended, splice};

use crate::Request;
use crate::parting::{Step, shown};
use crate::report::PartingCause as Cause;
use crate::request::{Chat, Message, Prompt};

/// The role of a completions call's text, which is compared as a chat of one message.
const PROMPT: &str = "prompt";

#[derive(Clone, Debug)]
pub(crate) enum Place {
    /// Bytes of the text of a message, in the earlier request and in the later.
    Text {
        messages: [usize; 2],
        bytes: [Range<usize>; 2],
    },
    Messages([Range<usize>; 2]),
    Tools,
    /// The system and developer messages that are not first.
    Roles,
    Template,
}

#[derive(Clone, Debug)]
pub(crate) struct Difference {
    pub cause: Cause,
    pub place: Place,
    /// In the later request's body. It is the same for all that one change to a client mends.
    pub path: Option<String>,
    /// The bytes before it that both requests have.
    equal_before: usize,
}

pub(crate) struct Comparison<'a> {
    pub chats: [Cow<'a, Chat>; 2],
    /// In the order in which a template writes them, as a rule.
    pub all: Vec<Difference>,
    /// For each of the later request's first messages, the earlier one's that it is.
    kept: Vec<Option<usize>>,
    /// The bytes that both have, without runs so short that they may be chance.
    equal: usize,
    /// Where what both have ends.
    end: Place,
    /// Whether the later request has all of the earlier one's conversation, and more.
    pub goes_on: bool,
    /// What the later request's body calls its messages.
    list: &'static str,
    pub have_like_systems: bool,
}

/// `None` for token ids.
pub(crate) fn chat_of(request: &Request) -> Option<Cow<'_, Chat>> {
    match request.prompt() {
        Prompt::Chat(chat) => Some(Cow::Borrowed(chat)),
        Prompt::Text(text) => Some(Cow::Owned(Chat {
            messages: vec![Message::new(PROMPT, vec![text.clone()])],
            ..Chat::default()
        })),
        Prompt::Ids(_) => None,
    }
}

impl Difference {
    fn new(cause: Cause, place: Place, equal_before: usize) -> Self {
        Self {
            cause,
            place,
            path: None,
            equal_before,
        }
    }

    /// The bytes that must be the same after it for it to count.
    fn least_after(&self) -> usize {
        match self.cause {
            Cause::Content => stretches::LONG_RUN,
            Cause::Value | Cause::EditedMessage | Cause::MovingText => 96,
            _ => 24,
        }
    }
}

impl<'a> Comparison<'a> {
    /// `None` if either has no text.
    pub(crate) fn of(earlier: &'a Request, later: &'a Request) -> Option<Self> {
        let chats = [chat_of(earlier)?, chat_of(later)?];
        let as_turns = Self::walked(chats, true);
        // Two conversations may have a message in common, and are not the same for that.
        let mut found = if as_turns.goes_on {
            as_turns
        } else {
            Self::walked(as_turns.chats, false)
        };
        while let Some(last) = found
            .all
            .pop_if(|it| found.equal - it.equal_before < it.least_after())
        {
            (found.end, found.equal) = (last.place, last.equal_before);
        }
        if later.body().get("messages").is_none() {
            found.list = "input";
        }
        found.name_paths(later);
        Some(found)
    }

    /// What each request has there, if that is text.
    pub(crate) fn texts(&self, place: &Place) -> [String; 2] {
        [0, 1].map(|side| {
            let all = &self.chats[side].messages;
            match place {
                Place::Text { messages, bytes } => {
                    all[messages[side]].text()[bytes[side].clone()].to_owned()
                }
                Place::Messages(ranges) => all[ranges[side].clone()]
                    .iter()
                    .map(Message::text)
                    .collect(),
                _ => String::new(),
            }
        })
    }

    fn name_paths(&mut self, later: &Request) {
        let mut known: Vec<([String; 2], Option<String>)> = Vec::new();
        for at in 0..self.all.len() {
            let Difference {
                cause, ref place, ..
            } = self.all[at];
            let is_structural = matches!(
                cause,
                Cause::MovingText | Cause::EditedMessage | Cause::DroppedHistory
            );
            let mut path = Some(match place {
                _ if later.chat().is_none() => PROMPT.to_owned(),
                Place::Text { messages, bytes } if !is_structural => {
                    let (part, offset) =
                        self.chats[1].messages[messages[1]].part_at(bytes[1].start);
                    let steps = [
                        Step::key("messages"),
                        Step::At(messages[1]),
                        Step::key("content"),
                        Step::At(part),
                    ];
                    shown(later, &steps, offset)
                }
                Place::Tools => "tools".to_owned(),
                _ => self.list.to_owned(),
            });
            // One value that recurs is one thing to mend.
            if matches!(cause, Cause::Date | Cause::Id | Cause::Value) {
                let texts = self.texts(place);
                match known
                    .iter()
                    .find(|(others, _)| *others == texts && !texts[1].is_empty())
                {
                    Some((_, first)) => path.clone_from(first),
                    None => known.push((texts, path.clone())),
                }
            }
            self.all[at].path = path;
        }
    }
}
