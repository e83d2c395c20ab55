//! Finds each request's answer in the prompt that continues it.

use cpol_prompt::history::Tokens;
use cpol_prompt::request::Chat;
use cpol_prompt::{Request, Tokenizer};
use hashbrown::HashMap;

use crate::trace::Row;

/// How much shorter than its logged length an answer may come out by the estimate.
const ESTIMATE_SLACK: f64 = 0.8;

/// A prompt that is no chat counts as one with no messages, whose answer is all that follows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Turns {
    messages: usize,
    /// The number of the messages before its last answer.
    before_answer: Option<usize>,
    /// In the messages after that.
    tokens_after: u32,
}

impl Turns {
    /// `chat` is the request's, or what has been made of that.
    pub(super) fn of(request: &Request, chat: Option<&Chat>, tokenizer: &Tokenizer) -> Self {
        let messages = chat.map_or(&[][..], |chat| &chat.messages);
        let end = messages.iter().rposition(|it| it.role == "assistant");
        let (before, after) = messages.split_at(end.map_or(messages.len(), |at| at + 1));
        let answer = before.iter().rev().take_while(|it| it.role == "assistant");
        let parts = after.iter().flat_map(|it| &it.parts);
        let tokens = parts.filter_map(|part| tokenizer.encode(part, request).ok());
        Self {
            messages: messages.len(),
            before_answer: (end.is_some() || messages.is_empty())
                .then(|| before.len() - answer.count()),
            tokens_after: tokens.map(|ids| ids.len() as u32).sum(),
        }
    }
}

/// For each row, a later one whose tokens go on with its output.
pub(super) fn find(rows: &[Row], turns: &[Turns], tokens: &Tokens) -> Vec<Option<usize>> {
    let holds_answer = |earlier: usize, later: usize| {
        let added = rows[later].input_tokens - rows[earlier].input_tokens;
        let written = added.saturating_sub(turns[later].tokens_after);
        let slack = if rows[later].are_tokens_estimated {
            ESTIMATE_SLACK
        } else {
            1.0
        };
        turns[later].before_answer == Some(turns[earlier].messages)
            && f64::from(written) >= slack * f64::from(rows[earlier].output_tokens)
    };
    let mut order: Vec<usize> = (0..rows.len()).collect();
    order.sort_by_key(|at| rows[*at].time.order());
    let (mut answers, mut waiting) = (vec![None; rows.len()], HashMap::<_, Vec<_>>::new());
    for later in order {
        let mut points = tokens.points(later);
        let end = points.next();
        if let Some(point) = points.find(|point| waiting.contains_key(point))
            && let Some(unanswered) = waiting.get_mut(&point)
            && let Some(earlier) = unanswered.pop_if(|it| holds_answer(*it, later))
        {
            answers[earlier] = Some(later);
        }
        if let Some(end) = end {
            waiting.entry(end).or_default().push(later);
        }
    }
    answers
}
