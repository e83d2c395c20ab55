//! Both texts around the point where they part, cut at block edges.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use super::{Diagnosis, Pair, Side, text};
use crate::report::{Excerpt, ExcerptPiece, PieceKind};
use crate::{Fault, Token};

/// In tokens. It reaches back to the start of a block, if that is no more than twice as far.
const BEFORE: usize = 24;
const AFTER: usize = 40;
const MOST_DIFFERING: usize = 80;

impl Pair<'_> {
    pub(super) fn excerpts(
        &self,
        diagnosis: &Diagnosis,
        block_size: usize,
    ) -> Result<[Excerpt; 2], Fault> {
        let alike = 0..self.apart.map_or(0, |_| self.offset);
        let [ours, theirs] = diagnosis
            .healed
            .as_deref()
            .map_or([alike.clone(), alike], |healed| {
                let (earlier, later) = (self.earlier.text, self.later.text);
                let from = self.offset.min(text::shared_bytes(healed, later));
                let ending = text::shared_ending(&healed[from..], &later[from..]);
                let start = healed.len() - ending;
                let length = text::shared_bytes(earlier, healed).saturating_sub(start);
                [start, later.len() - ending].map(|start| start..start + length)
            });
        Ok([
            self.excerpt(self.earlier, &ours, block_size)?,
            self.excerpt(self.later, &theirs, block_size)?,
        ])
    }

    fn located<'a>(&self, side: Side<'a>) -> Result<(Cow<'a, str>, Vec<Token>), Fault> {
        if side.has_text() {
            let mut tokens = self.tokenizer.locate(side.text, side.request)?;
            side.request.truncate(&mut tokens);
            return Ok((side.text.into(), tokens));
        }
        let mut text = String::new();
        let spell = |&id: &u32| {
            let start = text.len();
            _ = write!(text, "{id} ");
            let end = text.len();
            Token { id, start, end }
        };
        let tokens = side.ids.iter().map(spell).collect();
        Ok((text.into(), tokens))
    }

    /// `equal` is the text that both have after the difference.
    fn excerpt(
        &self,
        side: Side,
        equal: &Range<usize>,
        block_size: usize,
    ) -> Result<Excerpt, Fault> {
        let (text, tokens) = self.located(side)?;
        let shared = self.shared.min(tokens.len());
        let kind = |at: usize| match tokens[at] {
            _ if at < shared => PieceKind::Shared,
            Token { start, end, .. } if equal.start <= start && end <= equal.end && start < end => {
                PieceKind::EqualAgain
            }
            _ => PieceKind::Differing,
        };
        let near = shared.saturating_sub(BEFORE);
        let first = Some(near - near % block_size)
            .filter(|edge| near - edge <= BEFORE)
            .unwrap_or(near);
        let differing = (shared..tokens.len()).take(MOST_DIFFERING);
        let rejoins = differing
            .into_iter()
            .find(|at| kind(*at) == PieceKind::EqualAgain);
        let last = (rejoins.unwrap_or(shared + BEFORE) + AFTER).min(tokens.len());

        // A token runs to the start of the next, so that no text is lost or shown twice.
        let edge = |at: usize| match tokens.get(at) {
            _ if at == 0 && !side.is_truncated() => 0,
            Some(token) if at == 0 || token.start < token.end => {
                text.floor_char_boundary(token.start)
            }
            None if at == 0 || !side.is_truncated() => text.len(),
            _ => text.floor_char_boundary(tokens[at - 1].end),
        };
        let (mut pieces, mut start) = (Vec::<ExcerptPiece>::new(), edge(first));
        for at in first..last {
            let end = edge(at + 1).max(start);
            let (kind, starts_block) = (kind(at), at.is_multiple_of(block_size));
            match pieces.last_mut() {
                Some(piece) if piece.kind == kind && !starts_block => {
                    piece.text += &text[start..end];
                }
                _ => pieces.push(ExcerptPiece {
                    text: text[start..end].to_owned(),
                    kind,
                    starts_block: starts_block.then_some((at / block_size) as u64),
                }),
            }
            start = end;
        }
        Ok(Excerpt {
            tokens: tokens.len() as u64,
            tokens_before: first as u64,
            tokens_after: (tokens.len() - last) as u64,
            pieces,
        })
    }
}
