//! The hashes or tokens in a message: written out, or standing behind a prompt.

use std::sync::{Arc, OnceLock};

use cpol_base::named_enum;
use cpol_server::hash::{BlockHash, Token, WireHash, fingerprint};
use cpol_server::lookup::MAX_TOKEN_IDS;
use cpol_server::message::{Blocks, Tokens};
use xxhash_rust::xxh3::xxh3_64;

use super::real_tokens::RealTokens;

const LONG_BLOCKS: u64 = 10_000;
const MANY_BLOCKS: u64 = 2_000_000;

named_enum! {
    /// How a request names its prompt.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    Form {
        Chain = "chain",
        Exact = "exact",
        Tokens = "tokens",
    }
}

/// A segment, as one prompt has it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    pub name: Arc<str>,
    /// In tokens.
    pub length: u32,
    /// `None` for tokens that are made up from the name.
    pub real: Option<Arc<RealTokens>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Prompt(pub Vec<Piece>);

impl Prompt {
    pub fn length(&self) -> u64 {
        self.0.iter().map(|piece| u64::from(piece.length)).sum()
    }

    /// At most `limit` of them.
    pub fn tokens(&self, limit: usize) -> Vec<Token> {
        let mut tokens = Vec::new();
        for Piece { name, length, real } in &self.0 {
            let room = u32::try_from(limit - tokens.len()).unwrap_or(u32::MAX);
            if room == 0 {
                break;
            }
            if let Some(real) = real {
                tokens.extend(
                    real.ids
                        .iter()
                        .take(room as usize)
                        .map(|id| id.to_le_bytes()),
                );
                continue;
            }
            let first = xxh3_64(name.as_bytes()) as u32;
            tokens.extend((0..room.min(*length)).map(|at| first.wrapping_add(at).to_le_bytes()));
        }
        tokens
    }

    /// The name of the segment that holds this token.
    pub fn segment_at(&self, token: u64) -> Option<&str> {
        let mut end = 0;
        let holder = self.0.iter().find(|piece| {
            end += u64::from(piece.length);
            token < end
        });
        holder.map(|piece| &*piece.name)
    }
}

#[derive(Debug, Default)]
pub struct Wire {
    pub hashes: Vec<WireHash>,
    pub counts: Vec<i32>,
    pub exact: Option<WireHash>,
    pub exact_tokens: i32,
    pub tokens: Option<Box<SentTokens>>,
}

/// `tokenIds`, with their fingerprint.
#[derive(Debug)]
pub struct SentTokens {
    /// Empty for a prompt's, which are many and cheap to make again.
    written: Vec<Token>,
    count: usize,
    hashes: Vec<WireHash>,
    counts: Vec<i32>,
}

impl SentTokens {
    pub(super) fn new(written: Vec<Token>, block_size: usize) -> Self {
        let hashes = if written.len() <= MAX_TOKEN_IDS {
            fingerprint(&written, block_size)
        } else {
            Vec::new()
        };
        Self {
            count: written.len(),
            counts: vec![block_size as i32; hashes.len()],
            hashes,
            written,
        }
    }
}

impl Wire {
    pub fn blocks(&self) -> Blocks<'_, WireHash> {
        Blocks {
            hashes: &self.hashes,
            counts: &self.counts,
            exact: self.exact.as_ref(),
            exact_tokens: self.exact_tokens,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.blocks().has_chain_arrays()
            && (&self.exact, self.exact_tokens) == (&None, 0)
            && self.tokens.is_none()
    }
}

/// A prompt is hashed when it is first run, so that reading and the limits come before that work.
#[derive(Debug)]
pub struct Payload {
    pub shorthand: Option<Shorthand>,
    wire: OnceLock<Wire>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shorthand {
    pub prompt: Prompt,
    pub block_size: usize,
    pub form: Form,
}

impl Shorthand {
    pub fn block_count(&self) -> u64 {
        self.prompt.length() / self.block_size as u64
    }

    fn expand(&self) -> Wire {
        let hashes = || fingerprint::<WireHash>(&self.prompt.tokens(usize::MAX), self.block_size);
        let blocks = self.block_count() as usize;
        match self.form {
            Form::Chain => Wire {
                hashes: hashes(),
                counts: vec![self.block_size as i32; blocks],
                ..Wire::default()
            },
            Form::Exact => Wire {
                exact: hashes().pop(),
                exact_tokens: (blocks * self.block_size) as i32,
                ..Wire::default()
            },
            Form::Tokens => Wire {
                tokens: Some(Box::new(SentTokens {
                    written: Vec::new(),
                    ..SentTokens::new(self.prompt.tokens(usize::MAX), self.block_size)
                })),
                ..Wire::default()
            },
        }
    }
}

impl Payload {
    pub fn from_wire(wire: Wire) -> Self {
        Self {
            shorthand: None,
            wire: wire.into(),
        }
    }

    pub fn from_shorthand(shorthand: Shorthand) -> Self {
        Self {
            shorthand: Some(shorthand),
            wire: OnceLock::new(),
        }
    }

    /// The same hashes, with tokens for the server to fall back on.
    pub(super) fn with_tokens(&self, tokens: SentTokens) -> Self {
        let Wire {
            hashes,
            counts,
            exact,
            exact_tokens,
            ..
        } = self.wire();
        let wire = Wire {
            hashes: hashes.clone(),
            counts: counts.clone(),
            exact: exact.clone(),
            exact_tokens: *exact_tokens,
            tokens: Some(Box::new(tokens)),
        };
        Self {
            shorthand: self.shorthand.clone(),
            wire: wire.into(),
        }
    }

    fn wire(&self) -> &Wire {
        self.wire.get_or_init(|| {
            self.shorthand
                .as_ref()
                .map(Shorthand::expand)
                .unwrap_or_default()
        })
    }

    pub fn blocks(&self) -> Blocks<'_, WireHash> {
        self.wire().blocks()
    }

    /// For a prompt that only one message has, and that is long or one of very many, a copy of its
    /// hashes to use and drop: the index will have its own.
    pub fn unkept(self: &Arc<Self>, reported_blocks: u64) -> Option<Wire> {
        let is_dear =
            |it: &&Shorthand| it.block_count() >= LONG_BLOCKS || reported_blocks >= MANY_BLOCKS;
        let shorthand = self.shorthand.as_ref().filter(is_dear)?;
        (Arc::strong_count(self) == 1).then(|| shorthand.expand())
    }

    pub fn sent_tokens(&self) -> Tokens<'_, WireHash> {
        (self.wire().tokens.as_ref()).map_or(Tokens::short_of_a_block(0), |sent| Tokens {
            count: sent.count,
            hashes: &sent.hashes,
            counts: &sent.counts,
        })
    }

    /// The first tokens behind the hashes, as far as they are known.
    pub fn known_tokens(&self, limit: usize) -> Vec<Token> {
        if let Some(shorthand) = &self.shorthand {
            return shorthand.prompt.tokens(limit);
        }
        let written = self.wire().tokens.iter().flat_map(|sent| &sent.written);
        written.take(limit).copied().collect()
    }

    pub fn known_token_count(&self) -> u64 {
        match &self.shorthand {
            Some(shorthand) => shorthand.prompt.length(),
            None => self.sent_tokens().count as u64,
        }
    }

    /// In bytes, of the hashes that are written out.
    pub(super) fn longest_hash(&self) -> u64 {
        let wire = self.shorthand.is_none().then(|| self.wire());
        let hashes = (wire.into_iter()).flat_map(|wire| wire.hashes.iter().chain(&wire.exact));
        let lengths = hashes.map(|hash| hash.with_bytes(<[u8]>::len));
        lengths.max().unwrap_or(0) as u64
    }

    /// Without hashing anything.
    pub fn block_count(&self, block_size: usize) -> u64 {
        if let Some(shorthand) = &self.shorthand {
            shorthand.block_count()
        } else {
            let wire = self.wire();
            let tokens = wire.tokens.as_ref().map_or(0, |sent| sent.count);
            (wire.hashes.len() + usize::from(wire.exact.is_some()) + tokens / block_size).max(1)
                as u64
        }
    }
}
