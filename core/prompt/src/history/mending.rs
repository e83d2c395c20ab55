//! A whole log again, as mended clients would have sent it.

use hashbrown::HashMap;

use super::tally::Thing;
use super::tree::Tree;
use super::{History, Tokens, now};
use crate::differences::{Comparison, Mended, chat_of};
use crate::parting::{Sent, Side};
use crate::report::PartingCause;
use crate::request::Chat;
use crate::{Fault, Request, Spread, Tokenized};

const BATCH: usize = 256;

/// Whether cpol can make its fix. The others are changes to a template, or to text that it cannot
/// tell the meaning of.
pub fn can_be_mended(cause: PartingCause) -> bool {
    !matches!(
        cause,
        PartingCause::None | PartingCause::Content | PartingCause::Template
    )
}

impl History {
    /// `kept` has the mended predecessors that are still needed.
    fn mended(
        &self,
        at: usize,
        request: &Request,
        things: &[Thing],
        kept: &HashMap<usize, Mended>,
    ) -> Result<Option<Mended>, Fault> {
        let predecessor = self.prompts[at]
            .predecessor
            .and_then(|it| Some((it, kept.get(&it)?)));
        if let Some((earlier, mended)) = predecessor {
            let sent = self.request(earlier)?;
            if let Some(mut found) = Comparison::of(&sent, request) {
                if things
                    .iter()
                    .any(|(cause, _)| *cause == PartingCause::MergedSystem)
                {
                    let now = now(self.prompts[earlier].time);
                    let tokenized = Tokenized {
                        text: self.tokenizer.text(&sent, now)?,
                        ids: Vec::new(),
                    };
                    found.render(
                        &self.tokenizer,
                        Side::new(
                            Sent {
                                request: &sent,
                                now,
                            },
                            &tokenized,
                        ),
                        now,
                    );
                }
                return Ok(Some(found.mended(mended, |it| {
                    things
                        .iter()
                        .any(|thing| (thing.0, &thing.1) == (it.cause, &it.path))
                })));
            }
        }
        Ok(chat_of(request).map(|chat| Mended::as_it_is(&chat)))
    }

    /// The tokens of every prompt with these things mended, and what `note` makes of each: it is
    /// given the request as it was sent, its chat as it is now, and how many tokens that has.
    pub fn with_mended<T: Send + Sync>(
        &self,
        things: &[Thing],
        spread: Spread,
        note: impl Fn(&Request, Option<&Chat>, usize) -> T + Sync,
    ) -> Result<(Tokens, Vec<T>), Fault> {
        let mut last_uses = vec![0; self.prompts.len()];
        for (at, prompt) in self.prompts.iter().enumerate() {
            prompt
                .predecessor
                .into_iter()
                .for_each(|it| last_uses[it] = at);
        }
        let (mut kept, mut tree, mut notes) = (HashMap::new(), Tree::default(), Vec::new());
        for first in (0..self.prompts.len()).step_by(BATCH) {
            let mut batch = Vec::new();
            for at in first..self.prompts.len().min(first + BATCH) {
                let request = self.request(at)?;
                let mended = self.mended(at, &request, things, &kept)?;
                kept.extend(mended.clone().map(|it| (at, it)));
                batch.push((request, mended));
            }
            kept.retain(|at, _| last_uses[*at] >= first + BATCH);
            let tokenize = |at: usize| {
                let ((request, mended), now) = (&batch[at], now(self.prompts[first + at].time));
                let chat = mended
                    .as_ref()
                    .zip(chat_of(request))
                    .map(|(it, sent)| it.chat(&sent));
                // A template may refuse a mended chat, which then stays as it was.
                let text = chat
                    .as_ref()
                    .and_then(|it| self.tokenizer.text_of(it, now).ok());
                let mut ids = text.map_or_else(
                    || Ok(self.tree.tokens.of(first + at)),
                    |it| self.tokenizer.encode(&it, request),
                )?;
                request.truncate(&mut ids);
                let noted = note(
                    request,
                    chat.as_ref().filter(|_| request.chat().is_some()),
                    ids.len(),
                );
                Ok::<_, Fault>((ids, noted))
            };
            for (at, tokenized) in (first..).zip(spread.map(batch.len(), tokenize)) {
                let (ids, noted) = tokenized?;
                tree.insert(self.prompts[at].scope, &ids);
                notes.push(noted);
            }
        }
        Ok((tree.tokens, notes))
    }
}
