//! What the differences cost: the tokens that were sent before, and come behind one.

use cpol_base::clock::Instant;

use super::mend::as_the_users;
use super::{Comparison, Difference, PROMPT, Place};
use crate::parting::Side;
use crate::parting::text::shared_bytes;
use crate::report::PartingCause as Cause;
use crate::request::Chat;
use crate::{Fault, Tokenizer};

/// In bytes. A template may end a prompt otherwise than it goes on with it.
const GENERATION_PROMPT: usize = 64;
/// Fewer tokens than this behind mere other text are no loss to speak of.
const LEAST_BEHIND_CONTENT: usize = 32;

/// The loss of one request.
#[derive(Default)]
pub(crate) struct Account {
    /// Each thing to mend once, with its share of the lost tokens.
    pub shares: Vec<(Cause, Option<String>, u64)>,
}

impl Tokenizer {
    /// As [`Self::render`], but also of what [`super::chat_of`] makes of a completions call.
    pub(crate) fn text_of(&self, chat: &Chat, now: Instant) -> Result<String, Fault> {
        match &chat.messages[..] {
            [only] if only.role == PROMPT => Ok(only.text()),
            _ => self.render(chat, now),
        }
    }
}

impl Comparison<'_> {
    /// The later chat with every difference undone.
    fn healed(&self) -> Chat {
        let [earlier, later] = &self.chats;
        let (mut tools, mut joint) = (&earlier.tools, None);
        let (ours, theirs) = match &self.end {
            Place::Text { messages, bytes } => {
                let [old, new] =
                    [0, 1].map(|side| self.chats[side].messages[messages[side]].text());
                let message = joint.insert(later.messages[messages[1]].clone());
                message.parts = vec![[&old[..bytes[0].start], &new[bytes[1].start..]].concat()];
                (messages[0], messages[1] + 1)
            }
            Place::Messages([ours, theirs]) => (ours.start, theirs.start),
            _ => {
                tools = &later.tools;
                let systems =
                    usize::from(earlier.messages[0].is_system() && later.messages[0].is_system());
                (systems, systems)
            }
        };
        let (before, after) = (&earlier.messages[..ours], &later.messages[theirs..]);
        Chat {
            messages: before
                .iter()
                .cloned()
                .chain(joint)
                .chain(after.iter().cloned())
                .collect(),
            tools: tools.clone(),
            documents: later.documents.clone(),
            kwargs: later.kwargs.clone(),
            add_generation_prompt: later.add_generation_prompt,
            continues: later.continues,
        }
    }

    /// How much of the earlier prompt's text the later would share, with every difference undone.
    /// It adds those that only rendering shows.
    pub(crate) fn render(&mut self, tokenizer: &Tokenizer, earlier: Side, now: Instant) -> usize {
        let mut healed = self.healed();
        let shared = |ours: &str, theirs: &Chat, now| {
            let text = tokenizer.text_of(theirs, now).unwrap_or_default();
            shared_bytes(ours, &text)
        };
        let is_whole = |shared: usize| shared + GENERATION_PROMPT >= earlier.text.len();
        let mut reach = shared(earlier.text, &healed, now);
        if !is_whole(reach) && (now != earlier.now || healed.kwargs != self.chats[0].kwargs) {
            healed.kwargs.clone_from(&self.chats[0].kwargs);
            let further = shared(earlier.text, &healed, earlier.now);
            if further > reach {
                self.add(Cause::Template, Place::Template, reach, further);
                reach = further;
            }
        }
        if !is_whole(reach) && as_the_users(&mut healed.messages) {
            let mut chat = self.chats[0].clone().into_owned();
            as_the_users(&mut chat.messages);
            let text = tokenizer.text_of(&chat, earlier.now).unwrap_or_default();
            let further = earlier
                .text
                .len()
                .saturating_sub(text.len() - shared(&text, &healed, earlier.now));
            if further > reach + GENERATION_PROMPT {
                self.add(Cause::MergedSystem, Place::Roles, reach, further);
                reach = further;
            }
        }
        let has_all = matches!(&self.end, Place::Messages([rest, _]) if rest.is_empty());
        if self.goes_on
            && has_all
            && !is_whole(reach)
            && healed.documents == self.chats[0].documents
        {
            self.add(Cause::Template, Place::Template, reach, earlier.text.len());
            reach = earlier.text.len();
        }
        earlier.text.floor_char_boundary(reach)
    }

    /// One that lies so far into so much text.
    fn add(&mut self, cause: Cause, place: Place, at: usize, of: usize) {
        self.equal = self.equal.max(1);
        let mut difference = Difference::new(
            cause,
            place,
            (self.equal as u64 * at as u64 / of as u64) as usize,
        );
        difference.path = (cause == Cause::MergedSystem).then(|| self.list.to_owned());
        let place = self
            .all
            .partition_point(|it| it.equal_before <= difference.equal_before);
        self.all.insert(place, difference);
    }

    /// `reused` is what the later prompt's closest gives it, in whole blocks.
    pub(crate) fn account(
        &mut self,
        tokenizer: &Tokenizer,
        [earlier, later]: [Side; 2],
        (reused, block_size): (usize, usize),
    ) -> Result<Account, Fault> {
        let reach = self.render(tokenizer, earlier, later.now);
        if self.all.is_empty() {
            return Ok(Account::default());
        }
        let tokens = |text: &str| Ok::<_, Fault>(tokenizer.encode(text, later.request)?.len());
        let mut sent = earlier
            .ids
            .len()
            .saturating_sub(tokens(&earlier.text[reach..])?);
        // Undoing a difference brings back text that the later request does not have.
        for it in self.all.iter().filter(|it| {
            !matches!(
                it.cause,
                Cause::MovingText | Cause::LineOrder | Cause::KeyOrder
            )
        }) {
            let [gone, _] = self.texts(&it.place);
            sent = sent.saturating_sub(if gone.is_empty() { 0 } else { tokens(&gone)? });
        }
        let lost = (sent.min(later.ids.len()) / block_size * block_size).saturating_sub(reused);
        let is_named = self
            .all
            .iter()
            .any(|it| !matches!(it.cause, Cause::Content | Cause::Value));
        let counts = lost > 0 && (is_named || lost >= LEAST_BEHIND_CONTENT);
        Ok(Account {
            shares: if counts {
                self.shares(lost as u64)
            } else {
                Vec::new()
            },
        })
    }

    /// Text is won back only when all before it is mended, so those share it evenly.
    fn shares(&self, lost: u64) -> Vec<(Cause, Option<String>, u64)> {
        let mut bytes: Vec<(Cause, &Option<String>, f64)> = Vec::new();
        let ends = self
            .all
            .iter()
            .skip(1)
            .map(|it| it.equal_before)
            .chain([self.equal]);
        for (it, end) in self.all.iter().zip(ends) {
            if bytes
                .iter()
                .all(|known| (known.0, known.1) != (it.cause, &it.path))
            {
                bytes.push((it.cause, &it.path, 0.0));
            }
            let each = end.saturating_sub(it.equal_before) as f64 / bytes.len() as f64;
            for it in &mut bytes {
                it.2 += each;
            }
        }
        let all: f64 = bytes.iter().map(|it| it.2).sum();
        let share = |&(cause, path, bytes): &(_, &Option<String>, f64)| {
            (
                cause,
                path.clone(),
                (lost as f64 * bytes / all.max(1.0)) as u64,
            )
        };
        let mut shares: Vec<_> = bytes.iter().map(share).collect();
        shares[0].2 += lost.saturating_sub(shares.iter().map(|it| it.2).sum());
        shares.retain(|it| it.2 > 0);
        shares
    }
}
