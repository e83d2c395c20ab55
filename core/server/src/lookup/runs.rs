//! The replica stages `scope`, `match` and `freshness`: who holds how much of the prefix.

use cpol_base::clock::Duration;
use cpol_base::cost::work;

use super::{Admitted, Check, Context, Dropped, Observer, Prefix, Scored, State};
use crate::hash::BlockHash;
use crate::index::{EntryId, ReplicaId};
use crate::message::{Tier, sum_tokens};

/// The leading blocks for which a replica has fresh entries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    pub replica: ReplicaId,
    pub first: EntryId,
    pub blocks: usize,
    pub matched_tokens: i32,
    /// Of the oldest block.
    pub age: Duration,
    /// Of the coldest block.
    pub tier: Tier,
}

pub(super) fn find<H: BlockHash>(
    context: &Context<H>,
    admitted: &Admitted<H>,
    observer: &mut impl Observer<H>,
    work_done: &mut u64,
) -> Vec<Scored> {
    let (index, place) = (context.index, admitted.place);
    let first_block = place.partition.zip(admitted.prefix.hashes().first());
    observer.checked(
        Check::Runs {
            serving: index.serving_count(place),
        },
        State::Passed,
    );
    for at in 0..observer.watched().len() {
        let replica = observer.watched()[at];
        if !index.serves(place, replica) {
            observer.dropped(replica, Dropped::OutOfScope);
        } else if first_block
            .is_none_or(|(partition, hash)| index.entry(partition, replica, hash).is_none())
        {
            observer.dropped(replica, Dropped::NoEntry);
        }
    }
    let mut found = Vec::new();
    if let Some((partition, hash)) = first_block {
        for entry in index.holders(partition, hash) {
            match run_from(context, &admitted.prefix, entry, work_done) {
                Ok(run) => found.push(Scored::unranked(run)),
                Err(why) => observer.dropped(index.batch(entry).replica, why),
            }
        }
    }
    found
}

fn run_from<H: BlockHash>(
    context: &Context<H>,
    prefix: &Prefix<H>,
    first: EntryId,
    work_done: &mut u64,
) -> Result<Run, Dropped> {
    let (batch, ttl) = (context.index.batch(first), context.policy.ttl);
    let age = context.now - batch.seen;
    if age >= ttl {
        return Err(Dropped::Stale { age, ttl });
    }
    let mut run = Run {
        replica: batch.replica,
        first,
        blocks: 0,
        matched_tokens: 0,
        age,
        tier: batch.tier,
    };
    let Prefix::Chain { hashes, counts } = prefix else {
        return Ok(Run {
            blocks: 1,
            matched_tokens: batch.tokens[first.offset()],
            ..run
        });
    };
    for stretch in context.index.stretches(first, hashes) {
        *work_done += 2 * work::PROBE + work::VISIT * stretch.length as u64;
        let batch = context.index.batch(stretch.first);
        let age = context.now - batch.seen;
        if age >= ttl {
            break;
        }
        run = Run {
            blocks: run.blocks + stretch.length,
            age: run.age.max(age),
            tier: run.tier.max(batch.tier),
            ..run
        };
    }
    match sum_tokens(&counts[..run.blocks]) {
        matched @ ..=0 => Err(Dropped::NoTokens { matched }),
        matched_tokens => Ok(Run {
            matched_tokens,
            ..run
        }),
    }
}
