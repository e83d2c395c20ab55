//! A tenant's gateway: it asks the server, and follows the hint or falls back.

use std::cmp::Reverse;

use cpol_input::replay::{Fallback, replica_number};
use cpol_server::Server;
use cpol_server::hash::BlockHash;
use cpol_server::index::ReplicaId;
use cpol_server::lookup::{Check, Dropped, Observer, Offer, ReasonCode, Stage};
use cpol_server::message::Request;

use crate::Plan;

/// Why a request did not go to the replica that would have reused the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    Dropped(Stage),
    Outranked,
    NotFollowed,
}

impl Loss {
    /// Its key in `bestReplicaLostAt`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Dropped(stage) => stage.as_str(),
            Self::Outranked => "outranked",
            Self::NotFollowed => "notFollowed",
        }
    }
}

/// A live replica when a request is routed. Only the gateway's judge may read what it holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Standing {
    pub replica: usize,
    pub unfinished: usize,
    /// The prompt's leading blocks that are on its GPU.
    pub on_gpu: usize,
    /// The same, with those that follow them in its offload tier.
    pub held: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Routing {
    /// Among the standings.
    pub place: usize,
    pub code: Option<ReasonCode>,
    pub is_followed: bool,
    pub names_a_gone_pod: bool,
    pub missed: Option<(u32, Loss)>,
}

/// Hears the fate of the replica that would reuse the most.
struct Best {
    replica: Option<ReplicaId>,
    dropped_at: Option<Stage>,
}

impl<H: Clone> Observer<H> for Best {
    fn watched(&self) -> &[ReplicaId] {
        self.replica.as_slice()
    }

    fn dropped(&mut self, replica: ReplicaId, why: Dropped) {
        if self.replica == Some(replica) {
            self.dropped_at.get_or_insert(why.stage());
        }
    }

    fn dropped_all(&mut self, gate: Check) {
        self.dropped_at.get_or_insert(gate.stage());
    }
}

#[derive(Clone, Default)]
pub(crate) struct Gateway {
    routings: u64,
    turns: u64,
}

impl Gateway {
    pub(crate) fn take_turns(&mut self, standings: &[Standing]) -> Routing {
        let place = (self.turns % standings.len() as u64) as usize;
        self.turns += 1;
        Routing {
            place,
            ..Routing::default()
        }
    }

    pub(crate) fn ask<H: BlockHash>(
        &mut self,
        plan: &Plan,
        server: &mut Server<H>,
        request: &Request<H>,
        standings: &[Standing],
    ) -> Routing {
        let (rules, places) = (&plan.setup.gateway, 0..standings.len());
        let best = standings[places
            .clone()
            .min_by_key(|place| Reverse(standings[*place].held))
            .unwrap_or(0)];
        let mut watcher = Best {
            replica: server.index.replica_id(&plan.names[best.replica]),
            dropped_at: None,
        };
        let answer = server.lookup(request, &mut watcher);

        let place_of = |offer: &Offer| {
            let number = replica_number(server.index.replica_name(offer.replica))?;
            standings
                .binary_search_by_key(&number, |standing| standing.replica)
                .ok()
        };
        let has_room = |standing: &Standing| {
            rules.max_in_flight == 0 || (standing.unfinished as u64) < rules.max_in_flight
        };
        let is_heeded = self.routings >= rules.warmup && rules.follow.contains(&answer.code);
        self.routings += 1;
        let offered = answer
            .offers
            .iter()
            .filter(|_| is_heeded)
            .filter_map(place_of)
            .find(|place| has_room(&standings[*place]));
        let place = offered.unwrap_or_else(|| match rules.fallback {
            Fallback::RoundRobin => self.take_turns(standings).place,
            Fallback::LeastLoaded => places
                .min_by_key(|place| standings[*place].unfinished)
                .unwrap_or(0),
        });

        let loss = match watcher.dropped_at {
            Some(stage) => Loss::Dropped(stage),
            None if is_heeded && has_room(&best) => Loss::Outranked,
            None => Loss::NotFollowed,
        };
        let missed = best.held - standings[place].held;
        Routing {
            place,
            code: Some(answer.code),
            is_followed: offered.is_some(),
            names_a_gone_pod: answer
                .offers
                .first()
                .is_some_and(|top| place_of(top).is_none()),
            missed: (missed > 0).then_some((missed as u32, loss)),
        }
    }
}
