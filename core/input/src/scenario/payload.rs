//! The hashes or tokens in a message: written out, or standing behind a prompt.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use cpol_base::named_enum;
use cpol_server::hash::{WireHash, fingerprint};
use cpol_server::message::Blocks;
use xxhash_rust::xxh3::xxh3_64;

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

/// Named segments with their lengths in tokens.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Prompt(pub Vec<(Arc<str>, u32)>);

impl Prompt {
    pub fn length(&self) -> u64 {
        self.0.iter().map(|(_, length)| u64::from(*length)).sum()
    }

    /// At most `limit` of them.
    pub fn tokens(&self, limit: usize) -> Vec<u32> {
        let mut tokens = Vec::with_capacity(limit.min(self.length() as usize));
        for (name, length) in &self.0 {
            let (first, room) = (xxh3_64(name.as_bytes()) as u32, limit - tokens.len());
            tokens.extend((0..*length).take(room).map(|at| first.wrapping_add(at)));
        }
        tokens
    }

    /// The name of the segment that holds this token.
    pub fn segment_at(&self, token: u64) -> Option<&str> {
        let mut end = 0;
        let holder = self.0.iter().find(|(_, length)| {
            end += u64::from(*length);
            token < end
        });
        holder.map(|(name, _)| &**name)
    }
}

#[derive(Debug, Default)]
pub struct Wire {
    pub hashes: Vec<WireHash>,
    pub counts: Vec<i32>,
    pub exact: Option<WireHash>,
    pub exact_tokens: i32,
    pub tokens: Vec<u32>,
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
            Form::Tokens => Wire::default(),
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

    fn wire(&self) -> &Wire {
        self.wire.get_or_init(|| {
            self.shorthand
                .as_ref()
                .map(Shorthand::expand)
                .unwrap_or_default()
        })
    }

    pub fn blocks(&self) -> Blocks<'_, WireHash> {
        let wire = self.wire();
        Blocks {
            hashes: &wire.hashes,
            counts: &wire.counts,
            exact: wire.exact.as_ref(),
            exact_tokens: wire.exact_tokens,
        }
    }

    /// The `tokenIds` that are sent. A prompt's are made each time, being many and cheap.
    pub fn sent_tokens(&self) -> Cow<'_, [u32]> {
        match &self.shorthand {
            Some(Shorthand {
                prompt,
                form: Form::Tokens,
                ..
            }) => prompt.tokens(usize::MAX).into(),
            _ => self.wire().tokens.as_slice().into(),
        }
    }

    /// The tokens behind the hashes, as far as they are known.
    pub fn known_tokens(&self, limit: usize) -> Vec<u32> {
        match &self.shorthand {
            Some(shorthand) => shorthand.prompt.tokens(limit),
            None => self.wire().tokens.iter().take(limit).copied().collect(),
        }
    }

    /// Without hashing anything.
    pub fn block_count(&self, block_size: usize) -> u64 {
        if let Some(shorthand) = &self.shorthand {
            shorthand.block_count()
        } else {
            let wire = self.wire();
            (wire.hashes.len() + usize::from(wire.exact.is_some()) + wire.tokens.len() / block_size)
                .max(1) as u64
        }
    }
}
