//! Each prompt of a log against all before it. Work is in step with the log's length, and memory
//! with what is new in it.

mod bodies;
mod mending;
mod tally;
mod tree;

use std::hash::{DefaultHasher, Hash, Hasher};

use bodies::Bodies;
use cpol_base::clock::Instant;
use hashbrown::HashMap;
pub use mending::can_be_mended;
use tally::Groups;
pub use tally::{Thing, merged, merged_groups};
pub use tree::Tokens;
use tree::{Nearest, Tree};

use crate::differences::{Account, Comparison, words};
use crate::parting::{Pair, Side};
use crate::report::{Closest, LogRow, Parting, PartingCause, TokenAccount, TokenizedPrompt};
use crate::{Fault, Request, Sent, Spread, Tokenized, Tokenizer, part};

/// vLLM's, for a log that is read before its fleet is known.
const USUAL_BLOCK_SIZE: usize = 16;

/// What a log says of a request.
#[derive(Default)]
pub struct Circumstances {
    pub time: Option<Instant>,
    /// It is compared only with its tenant's requests.
    pub tenant: Option<String>,
    /// Whom to write to about it.
    pub owner: Option<String>,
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

/// What is kept of a prompt beside its tokens and its body.
struct Prompt {
    time: Option<Instant>,
    scope: u32,
    group: u32,
    predecessor: Option<usize>,
}

/// What comparing one prompt has found.
#[derive(Default)]
struct Compared {
    closest: Option<Closest>,
    loss: Account,
    has_like_system: bool,
}

pub struct History {
    tokenizer: Tokenizer,
    /// Without one only the account is wanted, and no prompt's closest.
    block_size: Option<usize>,
    tree: Tree,
    bodies: Bodies,
    prompts: Vec<Prompt>,
    scopes: HashMap<String, u32>,
    groups: Groups,
}

impl History {
    pub fn new(tokenizer: Tokenizer, block_size: Option<usize>) -> Self {
        Self {
            tokenizer,
            block_size,
            tree: Tree::default(),
            bodies: Bodies::default(),
            prompts: Vec::new(),
            scopes: HashMap::new(),
            groups: Groups::default(),
        }
    }

    pub fn tokenizer(&self) -> &Tokenizer {
        &self.tokenizer
    }

    pub fn tokens(&self) -> &Tokens {
        &self.tree.tokens
    }

    pub fn into_tokens(self) -> Tokens {
        self.tree.tokens
    }

    /// Roughly what it keeps of tokens and text.
    pub fn bytes(&self) -> u64 {
        self.tree.tokens.bytes + self.bodies.bytes
    }

    fn block_size(&self) -> usize {
        self.block_size.unwrap_or(USUAL_BLOCK_SIZE).max(1)
    }

    fn in_whole_blocks(&self, nearest: Option<Nearest>) -> usize {
        nearest.map_or(0, |it| it.shared - it.shared % self.block_size())
    }

    fn keep(&mut self, arrival: &mut Arrival) -> Result<Option<Nearest>, Fault> {
        let Circumstances { time, tokens, .. } = arrival.circumstances;
        if !arrival.knew_media {
            (self.tokenizer).learn_media(&arrival.request, now(time), tokens)?;
            arrival.tokenized = self.tokenizer.tokenize(&arrival.request, now(time))?;
        }
        let next = self.scopes.len() as u32;
        let scope = *self.scopes.entry(arrival.scope()).or_insert(next);
        let nearest = self.tree.insert(scope, &arrival.tokenized.ids);
        let mut candidates = self.bodies.push(&arrival.body);
        candidates.retain(|it| self.prompts[*it].scope == scope);
        candidates.sort_unstable();
        // Of equals, it is the closest, and else the latest.
        candidates.extend(nearest.map(|it| it.prompt));
        let predecessor = candidates
            .into_iter()
            .max_by_key(|it| self.bodies.in_common(*it));
        self.prompts.push(Prompt {
            time,
            scope,
            group: 0,
            predecessor,
        });
        Ok(nearest)
    }

    /// The prompts have no rows yet.
    pub fn add(
        &mut self,
        mut batch: Vec<Arrival>,
        spread: Spread,
    ) -> Result<Vec<TokenizedPrompt>, Fault> {
        let first = self.prompts.len();
        let nearest: Vec<_> = batch
            .iter_mut()
            .map(|it| self.keep(it))
            .collect::<Result<_, _>>()?;
        let found = spread.map(batch.len(), |at| {
            self.compare(first + at, nearest[at], &batch[at])
        });
        let mut prompts = Vec::with_capacity(batch.len());
        for (at, (arrival, compared)) in batch.into_iter().zip(found).enumerate() {
            let (mut compared, position) = (compared?, first + at);
            prompts.push(TokenizedPrompt {
                closest: compared.closest.take(),
                predecessor: self.prompts[position].predecessor,
                lost_tokens: self.tally(position, nearest[at], &arrival, compared),
                tokens: arrival.tokenized.ids.len() as u64,
                text: arrival.tokenized.text,
                token_ids: arrival.tokenized.ids,
                row: LogRow::default(),
                estimated: !(self.tokenizer.is_exact() && arrival.request.is_exact()),
            });
        }
        Ok(prompts)
    }

    fn compare(
        &self,
        position: usize,
        nearest: Option<Nearest>,
        arrival: &Arrival,
    ) -> Result<Compared, Fault> {
        let later = Side::new(self.sent(&arrival.request, position), &arrival.tokenized);
        // The first of its model or its salt shares as little with one prompt as with any.
        let latest = position.checked_sub(1).map(|prompt| Nearest {
            prompt,
            shared: 0,
            is_continued: false,
        });
        let (mut compared, mut read) = (Compared::default(), None);
        if let Some(nearest) = nearest.or(latest).filter(|_| self.block_size.is_some()) {
            let closest = compared.closest.insert(Closest {
                prompt: nearest.prompt,
                shared_tokens: nearest.shared as u64,
                shared_blocks: (nearest.shared / self.block_size()) as u64,
                path: None,
                cause: PartingCause::None,
                recoverable_tokens: 0,
            });
            if !nearest.is_continued {
                let (_, (request, tokenized)) =
                    read.insert((nearest.prompt, self.tokenized(nearest.prompt)?));
                let earlier = Side::new(self.sent(request, nearest.prompt), tokenized);
                let pair = Pair::new(&self.tokenizer, earlier, later);
                let diagnosis = pair.diagnose();
                closest.recoverable_tokens = pair.recoverable_tokens(&diagnosis)? as u64;
                (closest.cause, closest.path) = (diagnosis.cause, diagnosis.path);
            }
        }
        let Some(predecessor) = self.prompts[position].predecessor else {
            return Ok(compared);
        };
        if nearest.is_some_and(|it| it.is_continued && it.prompt == predecessor) {
            compared.has_like_system = true;
            return Ok(compared);
        }
        let read = read
            .filter(|(at, _)| *at == predecessor)
            .map(|(_, it)| Ok(it));
        let (request, tokenized) = read.unwrap_or_else(|| self.tokenized(predecessor))?;
        let earlier = Side::new(self.sent(&request, predecessor), &tokenized);
        if let Some(mut found) = Comparison::of(&request, &arrival.request) {
            compared.has_like_system = found.have_like_systems || found.goes_on;
            if !earlier.is_truncated() && !later.is_truncated() {
                let blocks = (self.in_whole_blocks(nearest), self.block_size());
                compared.loss = found.account(&self.tokenizer, [earlier, later], blocks)?;
            }
        }
        Ok(compared)
    }

    /// Returns the tokens that it loses.
    fn tally(
        &mut self,
        position: usize,
        nearest: Option<Nearest>,
        arrival: &Arrival,
        compared: Compared,
    ) -> u64 {
        let (request, predecessor) = (&arrival.request, self.prompts[position].predecessor);
        let owner = arrival.circumstances.owner.clone().ok_or_else(|| {
            let system = request
                .chat()
                .and_then(|it| it.messages.first())
                .filter(|it| it.is_system());
            let mut hasher = DefaultHasher::new();
            system.map(|it| &it.parts).hash(&mut hasher);
            hasher.finish()
        });
        let alike = predecessor
            .filter(|_| compared.has_like_system)
            .map(|it| self.prompts[it].group);
        let group = self
            .groups
            .place((request.model().map(str::to_owned), owner), alike, position);
        let (tokens, reused) = (
            arrival.tokenized.ids.len() as u64,
            self.in_whole_blocks(nearest) as u64,
        );
        let lost = compared.loss.shares.iter().map(|it| it.2).sum();
        let account = TokenAccount {
            requests: 1,
            tokens,
            reused_tokens: reused,
            new_tokens: tokens - reused - lost,
            lost_tokens: lost,
            unfilled_tokens: nearest
                .filter(|_| lost == 0)
                .map_or(0, |it| it.shared as u64 - reused),
        };
        self.prompts[position].group = group;
        self.groups.add(
            group,
            account,
            compared.loss,
            (predecessor.unwrap_or(0), position),
        );
        lost
    }

    fn request(&self, position: usize) -> Result<Request, Fault> {
        Request::parse(&self.bodies.get(position))
    }

    fn tokenized(&self, position: usize) -> Result<(Request, Tokenized), Fault> {
        let request = self.request(position)?;
        let text = self
            .tokenizer
            .text(&request, now(self.prompts[position].time))?;
        Ok((
            request,
            Tokenized {
                text,
                ids: self.tree.tokens.of(position),
            },
        ))
    }

    fn sent<'a>(&self, request: &'a Request, position: usize) -> Sent<'a> {
        let now = now(self.prompts[position].time);
        Sent { request, now }
    }

    /// `None` unless both have been added.
    pub fn parting(&self, earlier: usize, later: usize) -> Option<Parting> {
        self.prompts.get(earlier.max(later))?;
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
}

/// What parts two prompts, in a few words.
pub fn label_of(cause: PartingCause, path: Option<&str>) -> &'static str {
    match path {
        Some("model") => "another model or adapter",
        Some("cache_salt") => "another salt",
        _ => words::label(cause),
    }
}
