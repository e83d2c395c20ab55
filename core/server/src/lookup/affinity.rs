//! The last fallback: send equal prompts to the same replica, so that they may hit next time.

use sha2::{Digest, Sha256};

use super::{Admitted, Answer, Check, Context, Observer, Offer, Prefix, ReasonCode, State};
use crate::hash::BlockHash;
use crate::index::ReplicaId;

/// `digest mod serving = position`, among the serving replicas in order of id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pick {
    pub digest: u64,
    pub serving: usize,
    pub position: usize,
    pub replica: ReplicaId,
}

/// What was lacking for a pick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoPick {
    Disabled,
    UnequalArrays,
    NoHash,
    NobodyServes,
}

pub(super) fn answer<H: BlockHash>(
    context: &Context<H>,
    admitted: &Admitted<H>,
    observer: &mut impl Observer<H>,
) -> Answer {
    let pick = pick(context, admitted);
    observer.checked(
        Check::Affinity(pick),
        State::of(context.policy.affinity, pick.is_ok()),
    );
    match pick {
        Ok(pick) => Answer::new(
            ReasonCode::AffinityHint,
            vec![Offer::unmatched(pick.replica, 0.0, 0.0)],
        ),
        Err(_) => Answer::new(ReasonCode::NoHint, Vec::new()),
    }
}

fn pick<H: BlockHash>(context: &Context<H>, admitted: &Admitted<H>) -> Result<Pick, NoPick> {
    if !context.policy.affinity {
        return Err(NoPick::Disabled);
    }
    if !admitted.request.blocks.are_arrays_equal() {
        return Err(NoPick::UnequalArrays);
    }
    let digest = digest(&admitted.prefix).ok_or(NoPick::NoHash)?;
    let serving = context.index.serving_count(admitted.place);
    let position = digest
        .checked_rem(serving as u64)
        .ok_or(NoPick::NobodyServes)? as usize;
    let replica = context
        .index
        .serving(admitted.place)
        .nth(position)
        .and_then(|name| context.index.replica_id(name));
    Ok(Pick {
        digest,
        serving,
        position,
        replica: replica.ok_or(NoPick::NobodyServes)?,
    })
}

/// The first 8 bytes of the seed's SHA-256. `None` for an empty seed.
fn digest<H: BlockHash>(prefix: &Prefix<H>) -> Option<u64> {
    let mut seed = Vec::with_capacity(prefix.hashes().len() * 12);
    for hash in prefix.hashes() {
        hash.with_bytes(|bytes| {
            if prefix.is_chain() {
                seed.extend_from_slice(&(bytes.len() as u32).to_be_bytes());
            }
            seed.extend_from_slice(bytes);
        });
    }
    Sha256::digest(&seed)
        .first_chunk()
        .filter(|_| !seed.is_empty())
        .copied()
        .map(u64::from_be_bytes)
}
