//! Walks two conversations side by side.

use std::borrow::Cow;
use std::ops::Range;

use super::{Comparison, Difference, Place, stretches, tools};
use crate::Json;
use crate::parting::text::Stretch;
use crate::report::PartingCause as Cause;
use crate::request::{Chat, Message};

/// In bytes. Two conversations may well have a shorter run of messages in common, such as "Done."
const TELLING_MESSAGES: usize = 64;
/// What replaces more of a system message is no value, but another text.
const LONGEST_REPLACED: usize = 600;
/// A note that moves with the newest message may differ after so many bytes.
const LABEL_BYTES: usize = 16;
/// How many messages a search for the next that both have tries, of each.
const REACH: usize = 256;

/// How many to skip of each so that the same ones follow, if there are such.
fn rejoin(earlier: &[Message], later: &[Message]) -> Option<[usize; 2]> {
    let is_telling = |ours: usize, theirs: usize| {
        let both = earlier
            .get(ours..)
            .into_iter()
            .flatten()
            .zip(later.iter().skip(theirs));
        let mut run = both
            .take_while(|(a, b)| a == b)
            .scan((ours, 0), |(at, bytes), (it, _)| {
                (*at, *bytes) = (*at + 1, *bytes + it.bytes());
                Some((*at, *bytes))
            });
        run.any(|(end, bytes)| bytes >= TELLING_MESSAGES || end == earlier.len())
    };
    let (ours, theirs) = (earlier.len().min(REACH), later.len().min(REACH));
    let skips = (1..ours + theirs).flat_map(|sum| {
        (sum.saturating_sub(theirs)..=sum.min(ours))
            .rev()
            .map(move |it| [it, sum - it])
    });
    skips
        .into_iter()
        .find(|[ours, theirs]| is_telling(*ours, *theirs))
}

impl<'a> Comparison<'a> {
    /// `as_turns` takes them for two turns of one conversation, from which messages may go.
    pub(super) fn walked(chats: [Cow<'a, Chat>; 2], as_turns: bool) -> Self {
        let mut walk = Walk {
            earlier: &chats[0].messages,
            later: &chats[1].messages,
            as_turns,
            at: [0, 0],
            all: Vec::new(),
            kept: Vec::new(),
            equal: 0,
        };
        let has_systems =
            [walk.earlier, walk.later].map(|it| it.first().is_some_and(Message::is_system));
        let have_like_systems = if has_systems == [true; 2] {
            walk.pair(true)
        } else {
            has_systems == [false; 2]
        };
        walk.tools(
            chats
                .each_ref()
                .map(|it| it.tools.as_deref().unwrap_or_default()),
        );
        while walk.step() {}
        let Walk {
            earlier,
            later,
            at: [ours, theirs],
            all,
            kept,
            equal,
            ..
        } = walk;
        Self {
            list: "messages",
            goes_on: as_turns
                && ours == earlier.len()
                && theirs < later.len()
                && !earlier[ours - 1].is_system(),
            end: Place::Messages([ours..earlier.len(), theirs..later.len()]),
            chats,
            all,
            kept,
            equal,
            have_like_systems,
        }
    }
}

struct Walk<'m> {
    earlier: &'m [Message],
    later: &'m [Message],
    as_turns: bool,
    /// The next message of each.
    at: [usize; 2],
    all: Vec<Difference>,
    kept: Vec<Option<usize>>,
    equal: usize,
}

impl Walk<'_> {
    fn note(&mut self, cause: Cause, place: Place) {
        self.all.push(Difference::new(cause, place, self.equal));
    }

    fn tools(&mut self, [earlier, later]: [&[Json]; 2]) {
        let (found, equal) = tools::between(earlier, later);
        // Another conversation with other tools is another client's.
        let is_alike = self.as_turns || 2 * equal >= earlier.iter().map(Json::text_bytes).sum();
        for cause in found {
            self.note(if is_alike { cause } else { Cause::Content }, Place::Tools);
        }
        self.equal += equal;
    }

    /// Says whether there may be more in common.
    fn step(&mut self) -> bool {
        let (earlier, later) = (&self.earlier[self.at[0]..], &self.later[self.at[1]..]);
        let Some((ours, theirs)) = earlier.first().zip(later.first()) else {
            return false;
        };
        if ours == theirs {
            return self.pair(false);
        }
        let skips = self.as_turns.then(|| rejoin(earlier, later)).flatten();
        match skips {
            // The answer has come before it, so it has moved on with the conversation.
            Some([0, _]) if theirs.role == "assistant" => self.skip([1, 0]),
            Some([gone, new]) if gone != new || ours.role != theirs.role => self.skip([gone, new]),
            _ if ours.role != theirs.role => return false,
            _ => return self.pair(false) || skips.is_some(),
        }
        true
    }

    fn skip(&mut self, counts: [usize; 2]) {
        let ranges: [Range<usize>; 2] =
            [0, 1].map(|side| self.at[side]..self.at[side] + counts[side]);
        let gone = &self.earlier[ranges[0].clone()];
        // A client may pin the first question, and drop what follows it.
        let is_at_the_front = self.earlier[..self.at[0]]
            .iter()
            .filter(|it| !it.is_system())
            .count()
            <= 2;
        let cause = match gone {
            [only] if counts[1] == 0 && self.has_moved(&only.text()) => Cause::MovingText,
            _ if counts[0] > counts[1] && is_at_the_front => Cause::DroppedHistory,
            _ => Cause::EditedMessage,
        };
        self.at = ranges.each_ref().map(|it| it.end);
        self.note(cause, Place::Messages(ranges));
        self.equal += if cause == Cause::MovingText {
            gone[0].bytes()
        } else {
            0
        };
        self.kept.resize(self.at[1], None);
    }

    /// Whether a message that the earlier request did not reach has it, or a note that starts
    /// alike.
    fn has_moved(&self, text: &str) -> bool {
        let text = text.trim();
        let label = &text[..text.ceil_char_boundary(LABEL_BYTES)];
        let is_marked = label.starts_with(|c: char| !c.is_alphanumeric()) || label.contains(':');
        let sought = if is_marked { label } else { text };
        let news = self
            .later
            .iter()
            .skip(self.at[1] + 1)
            .rev()
            .take(self.later.len().saturating_sub(self.earlier.len()).max(1));
        text.len() >= LABEL_BYTES
            && news
                .flat_map(|it| &it.parts)
                .any(|part| part.contains(sought))
    }

    /// Takes the next message of each for one and the same. Says whether they are alike.
    fn pair(&mut self, is_system: bool) -> bool {
        let (messages, before) = (self.at, self.equal);
        let (ours, theirs) = (&self.earlier[messages[0]], &self.later[messages[1]]);
        let mut is_alike = true;
        if ours == theirs {
            self.equal += ours.bytes();
        } else {
            let (old, new) = (ours.text(), theirs.text());
            let (mut found, mut after) = stretches::between(&old, &new);
            let equal = after + found.iter().map(|(run, _)| run).sum::<usize>();
            is_alike = 2 * equal >= old.len().min(new.len());
            if !is_alike && equal < stretches::LONG_RUN {
                (found, after) = (vec![(0, stretches::to_the_end(&old, &new))], 0);
            }
            for (run, stretch) in found {
                let cause = self.cause_of(&stretch, &old, is_system, is_alike);
                let moved = if cause == Cause::MovingText {
                    stretch.earlier.len()
                } else {
                    0
                };
                self.equal += run;
                self.note(
                    cause,
                    Place::Text {
                        messages,
                        bytes: [stretch.earlier, stretch.later],
                    },
                );
                self.equal += moved;
            }
            self.equal += after;
            if let Some(cause) = beside_the_text(ours, theirs) {
                is_alike &= self.as_turns || self.equal > before;
                self.note(cause, Place::Messages(messages.map(|at| at..at + 1)));
            }
        }
        self.kept.push(Some(messages[0]));
        self.at = messages.map(|at| at + 1);
        is_alike
    }

    fn cause_of(&self, stretch: &Stretch, old: &str, is_system: bool, is_alike: bool) -> Cause {
        let (gone, new) = (stretch.earlier.len(), stretch.later.len());
        match stretch.cause {
            Cause::Content if is_system && self.as_turns && gone == 0 => Cause::GrowingSystem,
            Cause::Content if is_system && is_alike && gone.max(new) <= LONGEST_REPLACED => {
                Cause::Value
            }
            Cause::Content | Cause::Value if self.as_turns && !is_system => {
                if new == 0 && self.has_moved(&old[stretch.earlier.clone()]) {
                    Cause::MovingText
                } else {
                    Cause::EditedMessage
                }
            }
            Cause::Value if !is_alike => Cause::Content,
            named => named,
        }
    }
}

/// What differs in their calls and their reasoning. Few templates write a call's id.
fn beside_the_text(earlier: &Message, later: &Message) -> Option<Cause> {
    let calls = |it: &Message| {
        Json::List(
            it.calls
                .iter()
                .filter_map(|call| call.get("function").cloned())
                .collect(),
        )
    };
    let (ours, theirs) = (calls(earlier), calls(later));
    if ours != theirs && tools::cause_within(&ours, &theirs) == Cause::KeyOrder {
        return Some(Cause::KeyOrder);
    }
    (ours != theirs || earlier.reasoning != later.reasoning).then_some(Cause::EditedMessage)
}
