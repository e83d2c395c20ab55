//! Each prompt of a log against all before it. Work is in step with the log's length, and memory
//! with what is new in it.

mod bodies;
mod tree;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bodies::Bodies;
use cpol_base::clock::Instant;
pub use tree::Tokens;
use tree::{Nearest, Tree};

use crate::parting::{Pair, Side};
use crate::report::{Breaker, Closest, Parting, PartingCause, RequestPair, TokenizedPrompt};
use crate::{Fault, Request, Sent, Spread, Tokenized, Tokenizer, part};

/// A request that is ready to be added. Many can be made at once.
pub struct Arrival {
    request: Request,
    time: Option<Instant>,
    scope: String,
    body: String,
    tokenized: Tokenized,
    /// See [`Tokenizer::unheeded_key`].
    pub unheeded_key: Option<Fault>,
}

impl Arrival {
    /// It will be compared with those of the same `scope`.
    pub fn new(
        tokenizer: &Tokenizer,
        request: Request,
        time: Option<Instant>,
        scope: &str,
    ) -> Result<Self, Fault> {
        let tokenized = tokenizer.tokenize(&request, now(time))?;
        Ok(Self {
            unheeded_key: tokenizer.unheeded_key(&request, now(time), &tokenized.text),
            tokenized,
            body: request.body().compact(),
            scope: scope.to_owned(),
            request,
            time,
        })
    }

    pub fn tokens(&self) -> usize {
        self.tokenized.ids.len()
    }
}

fn now(time: Option<Instant>) -> Instant {
    time.unwrap_or(Instant::DEFAULT_START)
}

#[derive(Default)]
struct Tally {
    requests: u64,
    recoverable_tokens: u64,
    /// The most that one request could recover, with its closest and itself.
    costliest: Option<(u64, usize, usize)>,
}

pub struct History {
    tokenizer: Tokenizer,
    /// Without one only the breakers are wanted, so plain content is not measured.
    block_size: Option<usize>,
    tree: Tree,
    bodies: Bodies,
    times: Vec<Option<Instant>>,
    tallies: BTreeMap<(PartingCause, Option<String>), Tally>,
}

impl History {
    pub fn new(tokenizer: Tokenizer, block_size: Option<usize>) -> Self {
        Self {
            tokenizer,
            block_size,
            tree: Tree::default(),
            bodies: Bodies::default(),
            times: Vec::new(),
            tallies: BTreeMap::new(),
        }
    }

    pub fn tokenizer(&self) -> &Tokenizer {
        &self.tokenizer
    }

    pub fn into_tokens(self) -> Tokens {
        self.tree.tokens
    }

    pub fn add(
        &mut self,
        batch: Vec<Arrival>,
        spread: Spread,
    ) -> Result<Vec<TokenizedPrompt>, Fault> {
        let first = self.times.len();
        let mut nearest = Vec::with_capacity(batch.len());
        for arrival in &batch {
            nearest.push(self.tree.insert(&arrival.scope, &arrival.tokenized.ids));
            self.bodies.push(&arrival.body);
            self.times.push(arrival.time);
        }
        let compare = |at: usize| {
            nearest[at]
                .map(|it| self.closest(it, &batch[at]))
                .transpose()
        };
        let found = spread.map(batch.len(), compare);
        let mut prompts = Vec::with_capacity(batch.len());
        for (position, (arrival, closest)) in (first..).zip(batch.into_iter().zip(found)) {
            let closest = closest?;
            if let Some(closest) = &closest {
                self.tally(closest, position);
            }
            prompts.push(TokenizedPrompt {
                text: arrival.tokenized.text,
                token_ids: arrival.tokenized.ids,
                estimated: self.tokenizer.is_estimate(),
                closest,
            });
        }
        Ok(prompts)
    }

    fn closest(&self, nearest: Nearest, later: &Arrival) -> Result<Closest, Fault> {
        let mut closest = Closest {
            prompt: nearest.prompt,
            shared_tokens: nearest.shared as u64,
            shared_blocks: nearest
                .shared
                .checked_div(self.block_size.unwrap_or(0))
                .unwrap_or(0) as u64,
            path: None,
            cause: PartingCause::None,
            recoverable_tokens: 0,
        };
        if nearest.is_continued {
            return Ok(closest);
        }
        let request = self.request(nearest.prompt)?;
        let earlier = self.sent(&request, nearest.prompt);
        let tokenized = Tokenized {
            text: self.tokenizer.text(&request, earlier.now)?,
            ids: self.tree.tokens.of(nearest.prompt),
        };
        let sent = Sent {
            request: &later.request,
            now: now(later.time),
        };
        let sides = (
            Side::new(earlier, &tokenized),
            Side::new(sent, &later.tokenized),
        );
        let pair = Pair::new(&self.tokenizer, sides.0, sides.1);
        let diagnosis = pair.diagnose();
        if diagnosis.cause != PartingCause::Content || self.block_size.is_some() {
            closest.recoverable_tokens = pair.recoverable_tokens(&diagnosis)? as u64;
        }
        (closest.cause, closest.path) = (diagnosis.cause, diagnosis.path);
        Ok(closest)
    }

    fn request(&self, position: usize) -> Result<Request, Fault> {
        Request::parse(&self.bodies.get(position))
    }

    fn sent<'a>(&self, request: &'a Request, position: usize) -> Sent<'a> {
        let now = now(self.times[position]);
        Sent { request, now }
    }

    fn tally(&mut self, closest: &Closest, position: usize) {
        if matches!(closest.cause, PartingCause::None | PartingCause::Content) {
            return;
        }
        let tokens = closest.recoverable_tokens;
        let tally = self
            .tallies
            .entry((closest.cause, closest.path.clone()))
            .or_default();
        tally.requests += 1;
        tally.recoverable_tokens += tokens;
        if tally.costliest.is_none_or(|(most, ..)| tokens > most) {
            tally.costliest = Some((tokens, closest.prompt, position));
        }
    }

    /// `None` unless both have been added.
    pub fn parting(&self, earlier: usize, later: usize) -> Option<Parting> {
        self.times.get(earlier.max(later))?;
        let requests = (self.request(earlier).ok()?, self.request(later).ok()?);
        let (earlier, later) = (
            self.sent(&requests.0, earlier),
            self.sent(&requests.1, later),
        );
        part(
            &self.tokenizer,
            earlier,
            later,
            self.block_size.unwrap_or(1),
        )
        .ok()
    }

    /// The costliest first.
    pub fn breakers(&self, most: usize) -> Vec<Breaker> {
        let mut tallies: Vec<_> = self.tallies.iter().collect();
        tallies.sort_by_key(|(_, it)| Reverse((it.recoverable_tokens, it.requests)));
        // A template is told whole seconds.
        let time = |at: usize| Instant(self.times[at]?.0 - 999_999_999).next_second_in_rfc3339();
        let breaker = |((cause, path), tally): (&(PartingCause, Option<String>), &Tally)| {
            let (_, earlier, later) = tally.costliest?;
            Some(Breaker {
                cause: *cause,
                path: path.clone(),
                requests: tally.requests,
                recoverable_tokens: tally.recoverable_tokens,
                label: label(*cause).to_owned(),
                example: RequestPair {
                    earlier: self.bodies.get(earlier),
                    later: self.bodies.get(later),
                    earlier_prompt: earlier,
                    later_prompt: later,
                    earlier_time: time(earlier),
                    later_time: time(later),
                },
            })
        };
        tallies.into_iter().take(most).filter_map(breaker).collect()
    }
}

/// A cause in a few words, for a table.
pub fn label(cause: PartingCause) -> &'static str {
    match cause {
        PartingCause::None => "nothing: one continues the other",
        PartingCause::Date => "a date or time",
        PartingCause::Id => "an id",
        PartingCause::ToolOrder => "the order of tools",
        PartingCause::KeyOrder => "the order of keys",
        PartingCause::Whitespace => "white space",
        PartingCause::Template => "the chat template",
        PartingCause::Content => "other content",
    }
}
