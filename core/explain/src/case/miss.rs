//! The real cause of a silent miss. To the server they all look like a new prompt.

use cpol_base::clock::Duration;
use cpol_server::hash::{WireHash, fingerprint};
use cpol_server::index::{Cause, Location, PartitionId, ReplicaId};
use cpol_syntax::words::{grouped, quoted};
use hashbrown::HashMap;

use super::{Case, Record, Steps};
use crate::history::{Holding, Removal};
use crate::report::MissCause;

/// A replica's other adapters and scopes that are searched for the prompt.
const HOLDINGS_SEARCHED: usize = 256;

pub(super) struct Miss {
    pub cause: MissCause,
    pub brief: String,
    /// A clause that ends a sentence about the block.
    pub clause: String,
    pub advice: String,
    /// The age that the entry would have now, if it went for its age.
    pub age: Option<Duration>,
}

impl Miss {
    fn new(
        cause: MissCause,
        brief: impl Into<String>,
        clause: String,
        advice: impl Into<String>,
    ) -> Self {
        Self {
            cause,
            brief: brief.into(),
            clause,
            advice: advice.into(),
            age: None,
        }
    }
}

pub(super) struct Detective<'a> {
    case: &'a Case<'a>,
    record: &'a Record,
    place: Location,
    /// The request's first block, hashed at other sizes.
    first_blocks: HashMap<i32, Option<WireHash>>,
}

impl<'a> Detective<'a> {
    pub(super) fn new(case: &'a Case<'a>, record: &'a Record) -> Self {
        Self {
            case,
            record,
            place: case.server.index.locate(case.request.keys),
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
            .unwrap_or_else(|| {
                let advice = "No policy value helps. It matches once it has served this prompt and \
                 reported it.";
                Miss::new(
                    MissCause::NotReported,
                    "not cached",
                    "it has never reported that block".to_owned(),
                    advice,
                )
            })
    }

    fn fate_of(&self, partition: PartitionId, replica: ReplicaId, hash: &WireHash) -> Option<Miss> {
        let server = self.case.server;
        let Some(entry) = server.index.entry(partition, replica, hash) else {
            return Some(self.removed(self.case.history.removal(partition, replica, hash)?, "it"));
        };
        let (age, ttl) = (
            server.now() - server.index.batch(entry).seen,
            server.policy(self.case.request.keys.tenant).ttl,
        );
        let miss = Miss::new(
            MissCause::Stale,
            format!("{age} old"),
            format!("it is {age} old, and the TTL is {ttl}"),
            REPORT_AGAIN,
        );
        Some(Miss {
            age: Some(age),
            ..miss
        })
    }

    fn removed(&self, removal: Removal, what: &str) -> Miss {
        let server = self.case.server;
        let noun = match self.case.steps {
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
        let (cause, brief, agent, advice) = match removal.cause {
            Cause::Sweep { .. } => (
                MissCause::Sweep,
                "expired and swept",
                "the TTL sweep".to_owned(),
                REPORT_AGAIN,
            ),
            Cause::Cap => (
                MissCause::Cap,
                "evicted by the cap",
                format!(
                    "the cap of {} entries",
                    grouped(server.settings.max_entries)
                ),
                "Raise the server's `maxEntries`. The cap is global, so another tenant's \
                 reports can push this entry out.",
            ),
            Cause::Quota => (
                MissCause::Quota,
                "evicted by the quota",
                "the tenant's quota".to_owned(),
                "Raise `quota.maxIndexEntries` in the tenant's CacheTenant.",
            ),
            Cause::PrefixEvicted => (
                MissCause::PrefixEvicted,
                "evicted by the engine",
                "a PREFIX_EVICTED event".to_owned(),
                ENGINE_DROPPED_IT,
            ),
            Cause::AllCleared => (
                MissCause::AllCleared,
                "cache cleared",
                "an ALL_CLEARED event".to_owned(),
                ENGINE_DROPPED_IT,
            ),
        };
        let age = (cause == MissCause::Sweep).then(|| server.now() - removal.seen);
        let aged = age
            .map(|_| format!(", when it was {} old", removal.at - removal.seen))
            .unwrap_or_default();
        Miss {
            age,
            ..Miss::new(
                cause,
                brief,
                format!("{agent} removed {what} {when}{aged}"),
                advice,
            )
        }
    }

    fn holdings(
        &self,
        replica: ReplicaId,
    ) -> impl Iterator<Item = (PartitionId, &'a Holding)> + Clone + use<'a> {
        self.case.history.holdings(replica).take(HOLDINGS_SEARCHED)
    }

    fn held_elsewhere(&self, replica: ReplicaId, hash: &WireHash) -> Option<Miss> {
        let index = &self.case.server.index;
        let (partition, _) = self
            .holdings(replica)
            .find(|(partition, _)| index.entry(*partition, replica, hash).is_some())?;
        self.difference(partition, "it holds this prompt")
    }

    /// Names the first key in which the partition differs from the request.
    fn difference(&self, partition: PartitionId, lead: &str) -> Option<Miss> {
        let (theirs, asked) = (
            self.case.server.index.partition_key(partition),
            self.case.request.keys,
        );
        let keys = [
            (
                MissCause::OtherTenant,
                "tenant",
                "tenantId",
                &theirs.tenant,
                asked.tenant,
            ),
            (
                MissCause::OtherModel,
                "model",
                "modelId",
                &theirs.model,
                asked.model,
            ),
            (
                MissCause::OtherScheme,
                "scheme",
                "hashScheme",
                &theirs.scheme,
                asked.scheme,
            ),
            (
                MissCause::OtherAdapter,
                "adapter",
                "adapterId",
                &theirs.adapter,
                asked.adapter,
            ),
        ];
        let (cause, noun, field, theirs, asked) = keys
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
        let advice = format!(
            "No policy value helps. Make the gateway and the replica send the same `{field}`."
        );
        Some(Miss::new(cause, brief, clause, advice))
    }

    fn other_block_size(&mut self, replica: ReplicaId) -> Option<Miss> {
        let Case {
            server,
            request,
            payload,
            ..
        } = *self.case;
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
        let (lead, theirs) = match payload.filter(|payload| !payload.known_tokens(1).is_empty()) {
            Some(payload) => {
                let has_first_block = |size: &i32| {
                    let hash =
                        || fingerprint(&payload.known_tokens(*size as usize), *size as usize).pop();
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
        let advice =
            "No policy value helps. Give the engine, the gateway and the server one block size.";
        Some(Miss::new(
            MissCause::OtherBlockSize,
            format!("block size {theirs}, not {ours}"),
            clause,
            advice,
        ))
    }

    /// For a replica that does not serve the scope and never had the prompt: what it has instead.
    fn outside_scope(&self, replica: ReplicaId) -> Option<Miss> {
        let (index, asked) = (&self.case.server.index, self.case.request.keys);
        if index.serves(self.place, replica) {
            return None;
        }
        let is_in_scope = |partition| {
            let key = index.partition_key(partition);
            (&*key.tenant, &*key.model, &*key.scheme) == (asked.tenant, asked.model, asked.scheme)
        };
        let removals = self
            .holdings(replica)
            .filter(|(partition, _)| is_in_scope(*partition))
            .filter_map(|(_, holding)| holding.last_removal);
        if let Some(last) = removals.max_by_key(|removal| (removal.step, removal.at)) {
            // A longer TTL would keep it in scope, but for some other prompt.
            return Some(Miss {
                age: None,
                ..self.removed(last, "its last entry")
            });
        }
        let mut partitions = self.holdings(replica).map(|(partition, _)| partition);
        let elsewhere = partitions.find_map(|other| self.difference(other, "it has reported only"));
        elsewhere.or_else(|| {
            let advice = "No policy value helps. A replica is invisible, even to affinity, until \
                 it reports an entry.";
            Some(Miss::new(
                MissCause::NotReported,
                "holds nothing",
                "it has never reported an entry".to_owned(),
                advice,
            ))
        })
    }
}

const REPORT_AGAIN: &str =
    "Have the replica report the prompt again; lookups do not refresh an entry.";
const ENGINE_DROPPED_IT: &str = "No policy value helps: the engine dropped the block. It matches \
     again once the replica reports it.";
