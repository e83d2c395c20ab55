//! The real cause of a silent miss. To the server they all look like a new prompt.

use cpol_base::clock::{Duration, Instant};
use cpol_base::cost::work;
use cpol_input::scenario::Payload;
use cpol_server::hash::{WireHash, fingerprint};
use cpol_server::index::{Cause, Location, PartitionId, ReplicaId};
use cpol_syntax::words::{grouped, quoted};
use hashbrown::HashMap;

use super::{Inquiry, Record, Steps};
use crate::history::{Holding, Removal};
use crate::report::MissCause;

/// A replica's other adapters and scopes that are searched for the prompt.
pub(super) const HOLDINGS_SEARCHED: usize = 256;

pub(super) struct Miss {
    pub cause: MissCause,
    pub brief: String,
    /// A clause that ends a sentence about the block.
    pub clause: String,
    /// When the entry was last reported, if it is the very one that the request needs and the index
    /// has had it.
    pub seen: Option<Instant>,
    /// Where the texts part, if they are the cause.
    pub parting: Option<String>,
}

impl Miss {
    fn new(cause: MissCause, brief: impl Into<String>, clause: String) -> Self {
        Self {
            cause,
            brief: brief.into(),
            clause,
            seen: None,
            parting: None,
        }
    }
}

pub(super) struct Detective<'a> {
    inquiry: &'a Inquiry<'a>,
    record: &'a Record,
    place: Location,
    ttl: Duration,
    known_tokens: u64,
    /// The request's first block, hashed at other sizes.
    first_blocks: HashMap<i32, Option<WireHash>>,
}

impl<'a> Detective<'a> {
    pub(super) fn new(inquiry: &'a Inquiry<'a>, record: &'a Record, place: Location) -> Self {
        Self {
            inquiry,
            record,
            place,
            ttl: inquiry.policy_in_force().ttl,
            known_tokens: inquiry.payload.map_or(0, Payload::known_token_count),
            first_blocks: HashMap::new(),
        }
    }

    /// Why the replica has no fresh entry for this block of the request.
    pub(super) fn investigate(&mut self, replica: ReplicaId, block: usize) -> Miss {
        let found = self.record.hashes.get(block).and_then(|hash| {
            let here = self
                .place
                .partition
                .and_then(|partition| self.fate_of(partition, replica, hash));
            here.or_else(|| {
                (block == 0).then(|| {
                    self.held_elsewhere(replica, hash)
                        .or_else(|| self.other_block_size(replica))
                })?
            })
        });
        found
            .or_else(|| self.outside_scope(replica))
            .unwrap_or_else(|| self.never_reported(replica, block))
    }

    fn never_reported(&self, replica: ReplicaId, block: usize) -> Miss {
        let Inquiry {
            server,
            history,
            step,
            ..
        } = *self.inquiry;
        let clause = "it has never reported that block".to_owned();
        let mut miss = Miss::new(MissCause::NotReported, "not cached", clause);
        if let Some(requests) = history.requests.as_ref().filter(|_| self.record.is_chain)
            && let Some(words) = requests.words(step, server.index.replica_name(replica), block)
        {
            (miss.brief, miss.parting) = (words.brief, Some(words.text));
        }
        miss
    }

    fn fate_of(&self, partition: PartitionId, replica: ReplicaId, hash: &WireHash) -> Option<Miss> {
        let server = self.inquiry.server;
        let Some(entry) = server.index.entry(partition, replica, hash) else {
            return Some(self.removed(
                self.inquiry.history.removal(partition, replica, hash)?,
                "it",
            ));
        };
        let seen = server.index.batch(entry).seen;
        let (age, ttl) = (server.now() - seen, self.ttl);
        let miss = Miss::new(
            MissCause::Stale,
            format!("{age} old"),
            format!("it is {age} old, and the TTL is {ttl}"),
        );
        Some(Miss {
            seen: Some(seen),
            ..miss
        })
    }

    fn removed(&self, removal: Removal, what: &str) -> Miss {
        let server = self.inquiry.server;
        let noun = match self.inquiry.steps {
            Steps::OfScenario => "step",
            Steps::Requests => "request",
        };
        let when = match (removal.at - server.start, removal.step) {
            (_, None) => "before the first step".to_owned(),
            (since_start, Some(_)) if matches!(removal.cause, Cause::Sweep { .. }) => {
                format!("at +{since_start}")
            }
            (since_start, Some(step)) => format!("at +{since_start} ({} {})", noun, step + 1),
        };
        let (cause, brief, agent) = match removal.cause {
            Cause::Sweep { .. } => (
                MissCause::Sweep,
                "expired and swept",
                "the TTL sweep".to_owned(),
            ),
            Cause::Cap => (
                MissCause::Cap,
                "evicted by the cap",
                format!(
                    "the cap of {} entries",
                    grouped(server.settings.max_entries)
                ),
            ),
            Cause::Quota => (
                MissCause::Quota,
                "evicted by the quota",
                "the tenant's quota".to_owned(),
            ),
            Cause::PrefixEvicted => (
                MissCause::PrefixEvicted,
                "evicted by the engine",
                "a PREFIX_EVICTED event".to_owned(),
            ),
            // No engine of a replay sends that event.
            Cause::AllCleared if self.inquiry.steps == Steps::Requests => (
                MissCause::AllCleared,
                "lost with the server",
                "the server's restart".to_owned(),
            ),
            Cause::AllCleared => (
                MissCause::AllCleared,
                "cache cleared",
                "an ALL_CLEARED event".to_owned(),
            ),
        };
        let aged = if cause == MissCause::Sweep {
            format!(", when it was {} old", removal.at - removal.seen)
        } else {
            String::new()
        };
        Miss {
            seen: Some(removal.seen),
            ..Miss::new(cause, brief, format!("{agent} removed {what} {when}{aged}"))
        }
    }

    fn holdings(
        &self,
        replica: ReplicaId,
    ) -> impl Iterator<Item = (PartitionId, &'a Holding)> + Clone + use<'a> {
        self.inquiry
            .history
            .holdings(replica)
            .take(HOLDINGS_SEARCHED)
    }

    fn held_elsewhere(&self, replica: ReplicaId, hash: &WireHash) -> Option<Miss> {
        let index = &self.inquiry.server.index;
        let (partition, _) = self
            .holdings(replica)
            .inspect(|_| self.inquiry.history.spend(work::PROBE))
            .find(|(partition, _)| index.entry(*partition, replica, hash).is_some())?;
        self.difference(partition, "it holds this prompt")
    }

    /// Names the first key in which the partition differs from the request.
    fn difference(&self, partition: PartitionId, lead: &str) -> Option<Miss> {
        let (theirs, asked) = (
            self.inquiry.server.index.partition_key(partition),
            self.inquiry.request.keys,
        );
        let keys = [
            (
                MissCause::OtherTenant,
                "tenant",
                &theirs.tenant,
                asked.tenant,
            ),
            (MissCause::OtherModel, "model", &theirs.model, asked.model),
            (
                MissCause::OtherScheme,
                "scheme",
                &theirs.scheme,
                asked.scheme,
            ),
            (
                MissCause::OtherAdapter,
                "adapter",
                &theirs.adapter,
                asked.adapter,
            ),
        ];
        let compared = keys
            .iter()
            .map(|(.., theirs, asked)| theirs.len().min(asked.len()));
        (self.inquiry.history).spend(compared.sum::<usize>() as u64 / work::NAME_BYTES);
        let (cause, noun, theirs, asked) = keys
            .into_iter()
            .find(|(.., theirs, asked)| theirs != asked)?;
        let named = |key: &str| {
            if key.is_empty() {
                format!("no {noun}")
            } else {
                format!("the {noun} {}", quoted(key))
            }
        };
        let short = |key: &str| {
            if key.is_empty() {
                "none".to_owned()
            } else {
                quoted(key).replace('`', "")
            }
        };
        let brief = format!("{noun} {}, not {}", short(theirs), short(asked));
        let clause = format!(
            "{lead} under {}, and the request has {}",
            named(theirs),
            named(asked)
        );
        Some(Miss::new(cause, brief, clause))
    }

    fn other_block_size(&mut self, replica: ReplicaId) -> Option<Miss> {
        let Inquiry {
            server,
            request,
            payload,
            history,
            ..
        } = *self.inquiry;
        let (partition, holding) = self
            .holdings(replica)
            .find(|(partition, _)| Some(*partition) == self.place.partition)?;
        let ours = request
            .blocks
            .counts
            .first()
            .copied()
            .unwrap_or(server.settings.block_size as i32);
        let mut sizes = holding
            .block_sizes
            .iter()
            .copied()
            .filter(|size| *size != ours);
        let (lead, theirs) = match payload.filter(|_| self.known_tokens > 0) {
            Some(payload) => {
                let has_first_block = |size: &i32| {
                    let hash = || {
                        let size = *size as usize;
                        let may_try = history.may_try_block_size(size as u64, self.known_tokens);
                        may_try.then(|| fingerprint(&payload.known_tokens(size), size).pop())?
                    };
                    let first = self.first_blocks.entry(*size).or_insert_with(hash);
                    first.as_ref().is_some_and(|first| {
                        server.index.entry(partition, replica, first).is_some()
                    })
                };
                ("it holds this prompt in", sizes.find(has_first_block)?)
            }
            // Bare hashes cannot be cut again, but blocks of another size can never equal them.
            None => (
                "it reports only",
                sizes
                    .next()
                    .filter(|_| self.record.is_chain && holding.block_sizes.len() == 1)?,
            ),
        };
        let clause =
            format!("{lead} blocks of {theirs} tokens, and the request's block size is {ours}");
        Some(Miss::new(
            MissCause::OtherBlockSize,
            format!("block size {theirs}, not {ours}"),
            clause,
        ))
    }

    /// For a replica that does not serve the scope and never had the prompt: what it has instead.
    fn outside_scope(&self, replica: ReplicaId) -> Option<Miss> {
        let index = &self.inquiry.server.index;
        if index.serves(self.place, replica) {
            return None;
        }
        let removals = self
            .holdings(replica)
            .filter(|(partition, _)| index.is_in_scope(*partition, self.place))
            .filter_map(|(_, holding)| holding.last_removal);
        if let Some(last) = removals.max_by_key(|removal| (removal.step, removal.at)) {
            // A longer TTL would keep it in scope, but for some other prompt.
            return Some(Miss {
                seen: None,
                ..self.removed(last, "its last entry")
            });
        }
        let mut partitions = self.holdings(replica).map(|(partition, _)| partition);
        let elsewhere = partitions.find_map(|other| self.difference(other, "it has reported only"));
        elsewhere.or_else(|| {
            Some(Miss::new(
                MissCause::NotReported,
                "holds nothing",
                "it has never reported an entry".to_owned(),
            ))
        })
    }
}
