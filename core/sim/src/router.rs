//! How a tenant's gateway picks a replica: it follows the server's hint, or falls back.

use cpol_base::named_enum;
use cpol_server::lookup::ReasonCode;

named_enum! {
    Fallback {
        RoundRobin = "roundRobin",
        LeastLoaded = "leastLoaded",
    }
}

#[derive(Clone, Debug)]
pub struct Gateway {
    pub follow: Vec<ReasonCode>,
    pub warmup: u64,
    pub fallback: Fallback,
    /// 0 is off.
    pub max_in_flight: u64,
}

impl Gateway {
    pub(crate) fn has_room(&self, endpoint: Endpoint) -> bool {
        self.max_in_flight == 0 || (endpoint.unfinished as u64) < self.max_in_flight
    }
}

/// All that a gateway knows of a live replica.
#[derive(Clone, Copy, Debug)]
pub struct Endpoint {
    pub replica: usize,
    pub unfinished: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Choice {
    /// Among the endpoints.
    pub place: usize,
    /// Whether it would have gone to any offered replica that had room.
    pub is_heeded: bool,
    pub is_followed: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Router {
    routings: u64,
    turns: u64,
}

impl Router {
    pub(crate) fn take_turns(&mut self, endpoints: &[Endpoint]) -> usize {
        self.turns += 1;
        ((self.turns - 1) % endpoints.len() as u64) as usize
    }

    /// `offered` are places among the endpoints, the server's best first.
    pub(crate) fn choose(
        &mut self,
        gateway: &Gateway,
        (code, offered): (ReasonCode, impl Iterator<Item = usize>),
        endpoints: &[Endpoint],
    ) -> Choice {
        let is_heeded = self.routings >= gateway.warmup && gateway.follow.contains(&code);
        self.routings += 1;
        let followed = offered
            .take_while(|_| is_heeded)
            .find(|place| gateway.has_room(endpoints[*place]));
        let place = followed.unwrap_or_else(|| match gateway.fallback {
            Fallback::RoundRobin => self.take_turns(endpoints),
            Fallback::LeastLoaded => (0..endpoints.len())
                .min_by_key(|place| endpoints[*place].unfinished)
                .unwrap_or(0),
        });
        Choice {
            place,
            is_heeded,
            is_followed: followed.is_some(),
        }
    }
}
