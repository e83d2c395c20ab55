//! How a tenant's gateway picks a replica: it follows the server's hint, or falls back.

use cpol_base::named_enum;
use cpol_server::lookup::ReasonCode;
use hashbrown::HashMap;

named_enum! {
    Fallback {
        RoundRobin = "roundRobin",
        LeastLoaded = "leastLoaded",
    }
}

named_enum! {
    /// A way to route that asks no server. `sticky` is `leastLoaded`, except that a session stays
    /// with its replica.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    Baseline {
        RoundRobin = "roundRobin",
        LeastLoaded = "leastLoaded",
        Sticky = "sticky",
    }
}

impl Baseline {
    /// What a sentence calls it.
    pub fn words(self) -> &'static str {
        match self {
            Self::RoundRobin => "round-robin",
            Self::LeastLoaded => "least-loaded",
            Self::Sticky => "sticky",
        }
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
    /// The replica that each session last went to.
    sessions: HashMap<u64, usize>,
}

fn least_loaded(endpoints: &[Endpoint]) -> usize {
    let places = 0..endpoints.len();
    places
        .min_by_key(|place| endpoints[*place].unfinished)
        .unwrap_or(0)
}

impl Router {
    fn take_turns(&mut self, endpoints: &[Endpoint]) -> usize {
        self.turns += 1;
        ((self.turns - 1) % endpoints.len() as u64) as usize
    }

    pub(crate) fn choose_alone(
        &mut self,
        baseline: Baseline,
        session: Option<u64>,
        endpoints: &[Endpoint],
    ) -> usize {
        match (baseline, session) {
            (Baseline::RoundRobin, _) => self.take_turns(endpoints),
            (Baseline::Sticky, Some(session)) => {
                let last = self.sessions.get(&session);
                let place = (endpoints.iter().position(|it| Some(&it.replica) == last))
                    .unwrap_or_else(|| least_loaded(endpoints));
                self.sessions.insert(session, endpoints[place].replica);
                place
            }
            (Baseline::LeastLoaded | Baseline::Sticky, _) => least_loaded(endpoints),
        }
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
            Fallback::LeastLoaded => least_loaded(endpoints),
        });
        Choice {
            place,
            is_heeded,
            is_followed: followed.is_some(),
        }
    }
}
