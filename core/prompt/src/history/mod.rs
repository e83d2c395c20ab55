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
use crate::report::{
    Breaker, Closest, LogRow, Parting, PartingCause, RequestPair, TokenizedPrompt,
};
use crate::{Fault, Request, Sent, Spread, Tokenized, Tokenizer, part};

/// What a log says of a request.
#[derive(Default)]
pub struct Circumstances {
    pub time: Option<Instant>,
    /// It is compared only with its tenant's requests.
    pub tenant: Option<String>,
    /// The log's own count.
    pub tokens: Option<u32>,
}

/// A request that is ready to be added. Many can be made at once.
pub struct Arrival {
    pub request: Request,
    tokenized: Tokenized,
    circumstances: Circumstances,
    body: String,
    knew_media: bool,
}

impl Arrival {
    /// `body` is the request's, as compact JSON. A fault comes back with the request.
    pub fn new(
        tokenizer: &Tokenizer,
        (request, body): (Request, String),
        circumstances: Circumstances,
    ) -> Result<Self, Box<(Fault, Request)>> {
        match tokenizer.tokenize(&request, now(circumstances.time)) {
            Ok(tokenized) => Ok(Self {
                knew_media: tokenizer.knows_media(&request),
                request,
                tokenized,
                circumstances,
                body,
            }),
            Err(fault) => Err(Box::new((fault, request))),
        }
    }

    /// Prompts that differ in it share nothing.
    fn scope(&self) -> String {
        let (request, tenant) = (&self.request, &self.circumstances.tenant);
        format!("{:?}", (tenant, request.model(), request.salt()))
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

type Tallies = BTreeMap<(PartingCause, Option<String>), Tally>;

pub struct History {
    tokenizer: Tokenizer,
    /// Without one only the breakers are wanted, so plain content is not measured.
    block_size: Option<usize>,
    tree: Tree,
    bodies: Bodies,
    times: Vec<Option<Instant>>,
    /// By model, and then by cause and path.
    tallies: BTreeMap<Option<String>, Tallies>,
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

    /// Roughly what it keeps of tokens and text.
    pub fn bytes(&self) -> u64 {
        self.tree.tokens.bytes + self.bodies.bytes
    }

    /// The prompts have no rows yet.
    pub fn add(
        &mut self,
        mut batch: Vec<Arrival>,
        spread: Spread,
    ) -> Result<Vec<TokenizedPrompt>, Fault> {
        let first = self.times.len();
        let mut nearest = Vec::with_capacity(batch.len());
        for arrival in &mut batch {
            let Circumstances { time, tokens, .. } = arrival.circumstances;
            if !arrival.knew_media {
                (self.tokenizer).learn_media(&arrival.request, now(time), tokens)?;
                arrival.tokenized = self.tokenizer.tokenize(&arrival.request, now(time))?;
            }
            // The first of its model or its salt shares as little with one prompt as with any.
            let latest = self.block_size.and(self.times.len().checked_sub(1));
            let found = self.tree.insert(&arrival.scope(), &arrival.tokenized.ids);
            nearest.push(found.or(latest.map(|prompt| Nearest {
                prompt,
                shared: 0,
                is_continued: false,
            })));
            self.bodies.push(&arrival.body);
            self.times.push(time);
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
                self.tally(arrival.request.model(), closest, position);
            }
            prompts.push(TokenizedPrompt {
                tokens: arrival.tokenized.ids.len() as u64,
                text: arrival.tokenized.text,
                token_ids: arrival.tokenized.ids,
                row: LogRow::default(),
                estimated: !(self.tokenizer.is_exact() && arrival.request.is_exact()),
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
            now: now(later.circumstances.time),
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

    fn tally(&mut self, model: Option<&str>, closest: &Closest, position: usize) {
        if matches!(closest.cause, PartingCause::None | PartingCause::Content) {
            return;
        }
        let tokens = closest.recoverable_tokens;
        let tally = self
            .tallies
            .entry(model.map(str::to_owned))
            .or_default()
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

    /// Each model's `most` costliest, with that model. `row` tells where a prompt was read.
    pub fn breakers(
        &self,
        most: usize,
        has_bodies: bool,
        row: impl Fn(usize) -> LogRow,
    ) -> Vec<(Option<String>, Breaker)> {
        // A template is told whole seconds.
        let time = |at: usize| Instant(self.times[at]?.0 - 999_999_999).next_second_in_rfc3339();
        let body = |at| {
            if has_bodies {
                self.bodies.get(at)
            } else {
                String::new()
            }
        };
        let breaker = |((cause, path), tally): (&(PartingCause, Option<String>), &Tally)| {
            let (_, earlier, later) = tally.costliest?;
            Some(Breaker {
                cause: *cause,
                path: path.clone(),
                requests: tally.requests,
                recoverable_tokens: tally.recoverable_tokens,
                label: label(*cause).to_owned(),
                example: RequestPair {
                    earlier: body(earlier),
                    later: body(later),
                    earlier_row: row(earlier),
                    later_row: row(later),
                    earlier_prompt: earlier,
                    later_prompt: later,
                    earlier_time: time(earlier),
                    later_time: time(later),
                },
            })
        };
        let mut all = Vec::new();
        for (model, tallies) in &self.tallies {
            let mut tallies: Vec<_> = tallies.iter().collect();
            tallies.sort_by_key(|(_, it)| Reverse((it.recoverable_tokens, it.requests)));
            let costliest = tallies.into_iter().take(most).filter_map(&breaker);
            all.extend(costliest.map(|it| (model.clone(), it)));
        }
        all
    }
}

/// Those of several models or logs as one list, the costliest first.
pub fn merged(breakers: impl IntoIterator<Item = Breaker>) -> Vec<Breaker> {
    let cost = |it: &Breaker| Reverse((it.recoverable_tokens, it.requests));
    let mut all: Vec<Breaker> = breakers.into_iter().collect();
    all.sort_by_key(|it| (it.cause, it.path.clone(), cost(it)));
    all.dedup_by(|next, kept| {
        let is_same = (next.cause, &next.path) == (kept.cause, &kept.path);
        if is_same {
            kept.requests += next.requests;
            kept.recoverable_tokens += next.recoverable_tokens;
        }
        is_same
    });
    all.sort_by_key(cost);
    all
}

/// What parts a prompt from its closest, in a few words.
pub fn label_of(cause: PartingCause, path: Option<&str>) -> &'static str {
    match path {
        Some("model") => "another model or adapter",
        Some("cache_salt") => "another salt",
        _ => label(cause),
    }
}

fn label(cause: PartingCause) -> &'static str {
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
