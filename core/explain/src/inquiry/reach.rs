//! Whether any policy could give a replica the entry that it lacks.
//!
//! Reports and events act alike under every policy, and all else only removes. So an entry that was
//! never reported, or that an event removed, is absent under all of them. The one field that
//! changes which entry a lookup needs is `enableChainMatching`.

use std::cell::OnceCell;

use cpol_server::Policy;
use cpol_server::hash::WireHash;
use cpol_server::index::{Location, ReplicaId};
use cpol_server::lookup::{self, Context, Dropped, Prefix};

use super::miss::HOLDINGS_SEARCHED;
use super::{Inquiry, Record};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// No value of any field takes the replica past its stage.
    Beyond,
    /// It matches if `enableChainMatching` is switched.
    OtherMatching,
    Unknown,
}

pub(super) struct Prover<'a> {
    inquiry: &'a Inquiry<'a>,
    record: &'a Record,
    place: Location,
    /// The policy in force, with `enableChainMatching` switched.
    switched: Policy,
    /// The first hash that the request would need with `enableChainMatching` switched.
    other_key: OnceCell<Option<WireHash>>,
    /// The lookup with it switched.
    other_lookup: OnceCell<Record>,
}

impl<'a> Prover<'a> {
    pub(super) fn new(inquiry: &'a Inquiry<'a>, record: &'a Record, place: Location) -> Self {
        let mut switched = *inquiry.policy_in_force();
        switched.chain_matching = !switched.chain_matching;
        Self {
            switched,
            inquiry,
            record,
            place,
            other_key: OnceCell::new(),
            other_lookup: OnceCell::new(),
        }
    }

    pub(super) fn reach(&self, replica: ReplicaId, dropped: Dropped) -> Reach {
        match dropped {
            Dropped::OutOfScope if self.can_never_serve(replica) => Reach::Beyond,
            Dropped::NoEntry if self.can_never_hold(replica, self.other_key()) => {
                if self.can_never_hold(replica, self.record.hashes.first()) {
                    Reach::Beyond
                } else {
                    Reach::Unknown
                }
            }
            Dropped::NoEntry if self.matches_when_switched(replica) => Reach::OtherMatching,
            _ => Reach::Unknown,
        }
    }

    fn other_key(&self) -> Option<&WireHash> {
        let resolve = || {
            let block_size = self.inquiry.server.settings.block_size;
            let chain_matching = self.switched.chain_matching;
            let prefix = Prefix::resolve(self.inquiry.request, chain_matching, block_size).ok()?;
            prefix.hashes().first().cloned()
        };
        self.other_key.get_or_init(resolve).as_ref()
    }

    fn can_never_serve(&self, replica: ReplicaId) -> bool {
        let index = &self.inquiry.server.index;
        let mut holdings = self.inquiry.history.holdings(replica);
        let has_lost_entries = (holdings.by_ref().take(HOLDINGS_SEARCHED))
            .any(|(partition, it)| it.has_lost_entries && index.is_in_scope(partition, self.place));
        !has_lost_entries && holdings.next().is_none()
    }

    fn can_never_hold(&self, replica: ReplicaId, hash: Option<&WireHash>) -> bool {
        let Inquiry {
            server, history, ..
        } = self.inquiry;
        self.place
            .partition
            .zip(hash)
            .is_none_or(|(partition, hash)| {
                let removal = history.removal(partition, replica, hash);
                server.index.entry(partition, replica, hash).is_none()
                    && removal.is_none_or(|removal| removal.is_by_event())
            })
    }

    fn matches_when_switched(&self, replica: ReplicaId) -> bool {
        let Inquiry {
            server, request, ..
        } = self.inquiry;
        let policy = &self.switched;
        // Admission refuses the two together.
        if policy.require_chain {
            return false;
        }
        let record = self.other_lookup.get_or_init(|| {
            let context = Context {
                policy,
                ..server.context(request.keys.tenant)
            };
            let mut record = Record::new(&server.index);
            let answer = lookup::lookup(&context, request, &mut record);
            self.inquiry.history.spend(answer.work);
            record
        });
        record.gate.is_none() && record.scores[replica.index()].is_some()
    }
}
