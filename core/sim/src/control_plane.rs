//! What the engines talk to: the server, each tenant's gateway and shared tier, and the record of
//! the run.

use cpol_base::clock::{Duration, Instant};
use cpol_base::limits;
use cpol_server::Server;
use cpol_server::hash::BlockHash;
use cpol_server::index::{Index, PartitionId, ReplicaId};
use cpol_server::lookup::Offer;
use cpol_server::message::{
    Blocks, Event, EventType, Held, Keys, Load, Report, Request, Tier, Tokens,
};

use crate::engine::Lru;
use crate::first_block::Sighting;
use crate::judge::Best;
use crate::router::Router;
use crate::skip::Skipper;
use crate::{
    Baseline, Outcome, Overrun, Pod, Probe, Prompt, Routing, Simulation, Steering, replica_number,
};

pub(crate) struct ControlPlane<'a, P: Probe> {
    pub sim: Simulation<'a>,
    pub outcome: Outcome,
    pub latest_request: usize,
    pub overrun: Option<Overrun>,
    /// By tenant.
    pub shared_tiers: Vec<Lru>,
    server: Option<Server<P::Hash>>,
    /// In place of that.
    baseline: Option<Baseline>,
    probe: &'a mut P,
    routers: Vec<Router>,
    /// On the engines' clock. The server's is ahead by the copies that were skipped.
    micros: i64,
    skipped_micros: i64,
    skipper: Option<Skipper<P::Hash>>,
    restarts: u32,
    work: u64,
    /// The block size, as often as the longest chain so far needs it.
    counts: Vec<i32>,
}

pub(crate) fn keys(sim: Simulation<'_>, tenant: usize) -> Keys<'_> {
    Keys {
        tenant: &sim.traffic.tenants()[tenant],
        model: "model",
        scheme: "vllm",
        adapter: "",
    }
}

impl<'a, P: Probe> ControlPlane<'a, P> {
    pub(crate) fn new(sim: Simulation<'a>, steering: Steering, probe: &'a mut P) -> Self {
        let (rules, baseline) = match steering {
            Steering::Server(rules) => (Some(rules), None),
            Steering::Alone(baseline) => (None, Some(baseline)),
        };
        let shared_tier = |_| Lru::new(sim, sim.fleet.shared_offload_tokens);
        let server = rules.as_ref().map(|rules| {
            let mut server = Server::new(sim.server, Instant::DEFAULT_START);
            for (tenant, rules) in sim.traffic.tenants().iter().zip(rules) {
                server.govern(tenant, *rules);
            }
            server
        });
        Self {
            sim,
            outcome: Outcome::new(sim, rules.unwrap_or_default()),
            latest_request: 0,
            overrun: None,
            shared_tiers: sim.traffic.tenants().iter().map(shared_tier).collect(),
            server,
            baseline,
            probe,
            routers: vec![Router::default(); sim.traffic.tenants().len()],
            micros: 0,
            skipped_micros: 0,
            skipper: None,
            restarts: 0,
            work: 0,
            counts: Vec::new(),
        }
    }

    pub(crate) fn finish(mut self) -> Result<Outcome, Overrun> {
        self.note_index();
        if let Some((server, skipper)) = self.server.as_ref().zip(self.skipper.as_ref()) {
            let (mut totals, unlisted) = (server.index.totals(), skipper.unlisted_at(server.now()));
            (totals.entries, totals.prefixes) =
                (totals.entries + unlisted, totals.prefixes + unlisted);
            (self.outcome).note_index(
                totals,
                self.micros + self.skipped_micros,
                server.settings.max_entries,
            );
        }
        self.overrun.map_or(Ok(self.outcome), Err)
    }

    /// Without one, nobody listens to what the engines cache.
    pub(crate) fn has_server(&self) -> bool {
        self.server.is_some()
    }

    pub(crate) fn is_cut_short(&self) -> bool {
        self.overrun.is_some() || self.probe.has_seen_enough(&self.outcome)
    }

    pub(crate) fn spend(&mut self, blocks: u64) {
        self.work += blocks;
        if self.work > limits::REPLAY_WORK {
            self.overrun = Some(Overrun::Work);
        }
    }

    /// Runs the sweep, if one is due on the way.
    pub(crate) fn advance_to(&mut self, micros: i64) {
        if let Some(server) = self.server.as_mut().filter(|_| micros > self.micros) {
            self.micros = micros;
            let instant =
                Instant(server.start.0 + i128::from(micros + self.skipped_micros) * 1_000);
            let journal = self.probe.journal(self.latest_request, server);
            server.advance_to(instant, journal);
        }
    }

    pub(crate) fn skip(&mut self, copies: i64) {
        if let Some(server) = &mut self.server {
            let skipper = self.skipper.get_or_insert_with(|| Skipper::new(self.sim));
            skipper.skip(self.sim, server, copies);
        }
        self.skipped_micros += copies * self.sim.shortcut.period_micros;
        self.note_index();
    }

    pub(crate) fn note_index(&mut self) {
        if let Some(server) = &self.server {
            let totals = server.index.totals();
            self.outcome.note_index(
                totals,
                self.micros + self.skipped_micros,
                server.settings.max_entries,
            );
            if totals.entries > limits::REPLAY_ENTRIES {
                self.overrun = Some(Overrun::Entries);
            }
        }
    }

    fn count_up_to(&mut self, blocks: usize) {
        self.counts.resize(
            self.counts.len().max(blocks),
            self.sim.server.block_size as i32,
        );
    }

    /// Picks one of the endpoints of `routing`, and returns its number.
    pub(crate) fn route(&mut self, prompt: &Prompt, mut routing: Routing) -> usize {
        let request = prompt.request;
        let crate::Request {
            tenant, session, ..
        } = self.sim.traffic.request(request);
        if let Some(baseline) = self.baseline {
            routing.place =
                self.routers[tenant].choose_alone(baseline, session, &routing.endpoints);
        } else {
            self.ask(tenant, prompt, &mut routing);
        }
        self.probe.routed(request, &routing);
        self.outcome.note_routing(request, tenant, &routing);
        routing.endpoints[routing.place].replica
    }

    fn ask(&mut self, tenant: usize, prompt: &Prompt, routing: &mut Routing) {
        self.count_up_to(prompt.blocks);
        let Some(server) = &mut self.server else {
            return;
        };
        let (sim, endpoints) = (self.sim, &routing.endpoints);
        let chain = prompt.chain(sim.salt);
        let lookup = lookup(sim, tenant, &chain, &self.counts);
        self.probe.before_lookup(prompt.request, server, &lookup);
        if let Some(first) = chain.first() {
            let sighting = Sighting {
                request: prompt.request,
                restarts: self.restarts,
                ..sighting(server, lookup.keys, first)
            };
            let block = self.outcome.first_blocks[tenant]
                .entry(prompt.key(0))
                .or_default();
            block.note(sighting, routing.holdings.iter().any(|it| it.on_gpu > 0));
        }
        let mut best = Best::among(&routing.holdings, |place| {
            (server.index).replica_id(&sim.roster.names[endpoints[place].replica])
        });
        let answer = server.lookup(&lookup, &mut best);

        let place_of = |offer: &Offer| {
            let number = replica_number(server.index.replica_name(offer.replica))?;
            (endpoints.binary_search_by_key(&number, |it| it.replica)).ok()
        };
        let hint = (answer.code, answer.offers.iter().filter_map(place_of));
        let choice = self.routers[tenant].choose(sim.gateway, hint, endpoints);
        let was_eligible = choice.is_heeded && sim.gateway.has_room(endpoints[best.place]);
        routing.missed = best.missed(&routing.holdings, choice.place, was_eligible);
        routing.names_a_gone_pod = answer
            .offers
            .first()
            .is_some_and(|it| place_of(it).is_none());
        (routing.place, routing.is_followed) = (choice.place, choice.is_followed);
        routing.code = Some(answer.code);
    }

    fn send(
        &mut self,
        (tenant, replica): Pod,
        held: Option<(&[P::Hash], Tier)>,
        load: Option<Load>,
    ) {
        self.count_up_to(held.map_or(0, |(hashes, _)| hashes.len()));
        let Some(server) = &mut self.server else {
            return;
        };
        let held = held.map(|(hashes, tier)| Held {
            blocks: Blocks::chain(hashes, &self.counts[..hashes.len()]),
            tier,
            adapter: "",
        });
        let report = Report {
            replica: &self.sim.roster.names[replica],
            keys: keys(self.sim, tenant),
            at: server.now(),
            prefixes: held.as_slice(),
            load,
        };
        let journal = self.probe.journal(self.latest_request, server);
        server.index.report(&report, journal);
    }

    pub(crate) fn report_stats(&mut self, pod: Pod, unfinished: usize) {
        let pressure = (unfinished as f64 / self.sim.fleet.max_concurrency as f64).min(1.0) as f32;
        self.send(
            pod,
            None,
            Some(Load {
                hit_rate: 0.0,
                pressure,
            }),
        );
    }

    pub(crate) fn report_stored(&mut self, pod: Pod, hashes: &[P::Hash]) {
        self.send(pod, Some((hashes, Tier::T1)), None);
    }

    /// One report for each of `hashes`, from last to first. Those that set off no eviction can go
    /// as one, which is nearly all: they renew entries. So can those that are all new, since the
    /// cap keeps the same entries whether it evicts after each or after the last.
    pub(crate) fn report_offloaded(&mut self, pod: Pod, hashes: &[P::Hash]) {
        if hashes.len() == 1 || self.has_room_for(pod, hashes) || self.are_all_new(pod, hashes) {
            self.send(pod, Some((hashes, Tier::T2)), None);
            self.note_index();
        } else {
            let (front, back) = hashes.split_at(hashes.len() / 2);
            self.report_offloaded(pod, back);
            self.report_offloaded(pod, front);
        }
    }

    fn has_room_for(&self, (tenant, replica): Pod, hashes: &[P::Hash]) -> bool {
        let Some(Server {
            index, settings, ..
        }) = &self.server
        else {
            return true;
        };
        let place = index.locate(keys(self.sim, tenant));
        let cap = Some(settings.max_entries).filter(|cap| *cap > 0);
        let under_cap = cap.map(|cap| cap.saturating_sub(index.totals().entries));
        let quota = self.outcome.rules[tenant].quota;
        let under_quota = quota.map(|quota| quota.saturating_sub(index.tenant_prefixes(place)));
        let room = under_cap
            .into_iter()
            .chain(under_quota)
            .min()
            .unwrap_or(u64::MAX);
        let holder = place
            .partition
            .zip(index.replica_id(&self.sim.roster.names[replica]));
        room >= hashes.len() as u64
            || holder.is_some_and(|holder| lacks_at_most(index, holder, hashes, room))
    }

    /// A quota counts prefixes and the cap entries, so together they do depend on the order.
    fn are_all_new(&self, (tenant, replica): Pod, hashes: &[P::Hash]) -> bool {
        let Some(Server { index, .. }) = &self.server else {
            return true;
        };
        let partition = index.locate(keys(self.sim, tenant)).partition;
        let holder = partition.zip(index.replica_id(&self.sim.roster.names[replica]));
        let is_held = |hash| holder.is_some_and(|(at, id)| index.entry(at, id, hash).is_some());
        if self.outcome.rules[tenant].quota.is_some()
            || hashes.last().into_iter().chain(hashes).any(is_held)
        {
            return false;
        }
        let mut sorted = hashes.to_vec();
        sorted.sort_unstable();
        sorted.is_sorted_by(|a, b| a < b)
    }

    fn announce(&mut self, (tenant, replica): Pod, kind: EventType, hashes: &[P::Hash]) {
        if let Some(server) = &mut self.server {
            let event = Event {
                kind,
                replica: &self.sim.roster.names[replica],
                keys: keys(self.sim, tenant),
                at: server.now(),
                hashes,
            };
            let journal = self.probe.journal(self.latest_request, server);
            server.index.event(&event, journal);
        }
    }

    pub(crate) fn report_evicted(&mut self, pod: Pod, hashes: &[P::Hash]) {
        self.announce(pod, EventType::PrefixEvicted, hashes);
    }

    /// The index loses its entries and stats, as if every replica that ever ran had cleared them.
    pub(crate) fn restart_server(&mut self) {
        self.restarts += 1;
        for tenant in 0..self.outcome.replicas.len() {
            for replica in 0..self.outcome.replicas[tenant].len() {
                self.announce((tenant, replica), EventType::AllCleared, &[]);
                self.spend(1);
            }
        }
    }
}

fn sighting<H: BlockHash>(server: &Server<H>, keys: Keys, block: &H) -> Sighting {
    let (index, ttl) = (&server.index, server.policy(keys.tenant).ttl);
    let micros = |duration: Duration| duration.0 / 1_000;
    let partition = index.locate(keys).partition;
    let entries = partition
        .into_iter()
        .flat_map(|it| index.holders(it, block));
    let newest = entries.map(|entry| index.batch(entry).seen).max();
    Sighting {
        micros: micros(server.now() - server.start),
        reported_micros: (newest.filter(|seen| server.now() - *seen < ttl))
            .map(|seen| micros(seen - server.start)),
        ttl_micros: micros(ttl),
        evictions: index.totals().evictions,
        ..Sighting::default()
    }
}

fn lacks_at_most<H: BlockHash>(
    index: &Index<H>,
    (partition, replica): (PartitionId, ReplicaId),
    mut hashes: &[H],
    mut most: u64,
) -> bool {
    while let Some(hash) = hashes.first() {
        let held = match index.entry(partition, replica, hash) {
            Some(entry) => index
                .stretches(entry, hashes)
                .map(|stretch| stretch.length)
                .sum(),
            None if most == 0 => return false,
            None => {
                most -= 1;
                1
            }
        };
        hashes = &hashes[held..];
    }
    true
}

/// `counts` may be longer than `chain`.
fn lookup<'r, H>(
    sim: Simulation<'r>,
    tenant: usize,
    chain: &'r [H],
    counts: &'r [i32],
) -> Request<'r, H> {
    let request = Request::new(
        keys(sim, tenant),
        Blocks::chain(chain, &counts[..chain.len()]),
    );
    match (chain.is_empty(), sim.server.block_size) {
        (false, _) => request,
        // No token list falls short of a one-token block, but text fails at the same stage.
        (true, 1) => Request {
            text: Some(cpol_server::message::TextFault::NoTokenizer),
            ..request
        },
        (true, _) => Request {
            tokens: Tokens::short_of_a_block(1),
            ..request
        },
    }
}
