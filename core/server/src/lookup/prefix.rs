//! The `input` stage: from what a request carries to what is looked up.

use crate::hash::BlockHash;
use crate::message::{Request, TextFault, Tokens, sum_tokens};

pub const MAX_TOKEN_IDS: usize = 1 << 20;
pub const MAX_TEXT_BYTES: usize = 1 << 20;

#[derive(Clone, Debug)]
pub enum Prefix<'a, H: Clone> {
    Chain {
        hashes: &'a [H],
        counts: &'a [i32],
    },
    /// `key` is `None` only for an empty key that no entry can have.
    Exact {
        key: Option<H>,
        tokens: i32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputFault {
    UnequalArrays { hashes: usize, counts: usize },
    TooManyTokens(usize),
    LessThanABlock { tokens: usize, block_size: usize },
    Text(TextFault),
    ChainPutAside,
}

impl<'a, H: BlockHash> Prefix<'a, H> {
    pub fn resolve(
        request: &Request<'a, H>,
        chain_matching: bool,
        block_size: usize,
    ) -> Result<Self, InputFault> {
        let blocks = &request.blocks;
        if chain_matching && blocks.has_chain_arrays() {
            return if blocks.are_arrays_equal() {
                Ok(Self::Chain {
                    hashes: blocks.hashes,
                    counts: blocks.counts,
                })
            } else {
                Err(InputFault::UnequalArrays {
                    hashes: blocks.hashes.len(),
                    counts: blocks.counts.len(),
                })
            };
        }
        match blocks.exact {
            Some(key) => Ok(Self::Exact {
                key: Some(key.clone()),
                tokens: blocks.exact_tokens,
            }),
            None if request.tokens.count > 0 => {
                Self::from_tokens(&request.tokens, chain_matching, block_size)
            }
            None if let Some(fault) = request.text => Err(InputFault::Text(fault)),
            None if blocks.has_chain_arrays() => Err(InputFault::ChainPutAside),
            None => Ok(Self::Exact {
                key: H::empty(),
                tokens: blocks.exact_tokens,
            }),
        }
    }

    fn from_tokens(
        tokens: &Tokens<'a, H>,
        chain_matching: bool,
        block_size: usize,
    ) -> Result<Self, InputFault> {
        if tokens.count > MAX_TOKEN_IDS {
            return Err(InputFault::TooManyTokens(tokens.count));
        }
        let hashes = tokens.hashes;
        match hashes.last() {
            None => Err(InputFault::LessThanABlock {
                tokens: tokens.count,
                block_size,
            }),
            Some(_) if chain_matching => Ok(Self::Chain {
                counts: tokens.counts,
                hashes,
            }),
            Some(last) => Ok(Self::Exact {
                key: Some(last.clone()),
                tokens: (hashes.len() * block_size) as i32,
            }),
        }
    }

    /// An exact key is a chain of one.
    pub fn hashes(&self) -> &[H] {
        match self {
            Self::Chain { hashes, .. } => hashes,
            Self::Exact { key, .. } => key.as_slice(),
        }
    }

    pub fn is_chain(&self) -> bool {
        matches!(self, Self::Chain { .. })
    }

    pub fn tokens(&self) -> i32 {
        match self {
            Self::Chain { counts, .. } => sum_tokens(counts),
            Self::Exact { tokens, .. } => *tokens,
        }
    }
}
