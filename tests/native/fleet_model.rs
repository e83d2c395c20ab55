//! The simulator's engines against plain ones, which keep every block in a list, take one step at a
//! time, and send the server each message by itself.

use std::collections::{HashMap, VecDeque};

use cpol_base::clock::Instant;
use cpol_fleet::Plan;
use cpol_server::hash::{chained, hash_pair};
use cpol_server::message::{Blocks, Request, Tier};
use cpol_server::{Rules, Server};
use cpol_sim::{Fleet, Mode, replica_number};
use cpol_tests::{policy, row, source, trace};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::generate::seeded;
use crate::plain_replay::{KEYS, advance, send, send_load};

const BLOCK: usize = 4;

#[derive(Clone, Default)]
struct Job {
    arrival: u64,
    input: usize,
    end: usize,
    prompt_blocks: usize,
    contents: Vec<u64>,
    hashes: Vec<u64>,
    length: usize,
    computed: usize,
    blocks: Vec<usize>,
    replica: usize,
    reused_and_loaded: Option<(usize, usize)>,
    ttft: u64,
}

enum News {
    /// The parent's hash, and each block's hash and content.
    Stored(Option<u64>, Vec<(u64, u64)>),
    Removed(u64),
}

impl Job {
    fn stored(&self, blocks: std::ops::Range<usize>) -> News {
        let parent = self.hashes[..blocks.start].last().copied();
        News::Stored(
            parent,
            blocks
                .map(|at| (self.hashes[at], self.contents[at]))
                .collect(),
        )
    }
}

#[derive(Default)]
struct Engine {
    users: Vec<usize>,
    /// Hashes and their blocks, in the order of hashing.
    hashed: Vec<(u64, usize)>,
    free: VecDeque<usize>,
    /// The most recent last.
    offloaded: Vec<u64>,
    waiting: VecDeque<usize>,
    running: Vec<usize>,
    grown: Vec<usize>,
    step_end: Option<u64>,
    news: Vec<News>,
    table: HashMap<u64, u64>,
    preemptions: u64,
}

impl Engine {
    fn grow(&mut self, job: &mut Job, tokens: usize) {
        job.computed += tokens;
        while job.blocks.len() < job.computed.div_ceil(BLOCK) {
            let block = self.free.pop_front().unwrap();
            let lost = self.hashed.extract_if(.., |(_, holder)| *holder == block);
            self.news.extend(lost.map(|(hash, _)| News::Removed(hash)));
            self.users[block] = 1;
            job.blocks.push(block);
        }
        let full = job.computed / BLOCK;
        if let Some(first) = (0..full).find(|at| !self.has_hash(job.blocks[*at])) {
            self.hashed
                .extend((first..full).map(|at| (job.hashes[at], job.blocks[at])));
            self.news.push(job.stored(first..full));
        }
    }

    fn has_hash(&self, block: usize) -> bool {
        self.hashed.iter().any(|(_, holder)| *holder == block)
    }

    fn release(&mut self, job: &mut Job) {
        for block in job.blocks.drain(..).rev() {
            self.users[block] -= 1;
            match self.users[block] {
                0 if self.has_hash(block) => self.free.push_back(block),
                0 => self.free.push_front(block),
                _ => {}
            }
        }
        job.computed = 0;
    }

    /// Returns its length in microseconds.
    fn start_step(&mut self, jobs: &mut [Job], fleet: &Fleet) -> u64 {
        let (mut budget, mut loaded, before) =
            (fleet.max_batch_tokens as usize, 0, self.preemptions);
        let mut context = 0;
        let mut read = |job: &Job, tokens| {
            context += if tokens == 1 && job.computed >= job.input {
                job.computed as u64
            } else {
                0
            };
        };
        while budget > 0
            && let Some(&k) = self.running.get(self.grown.len())
        {
            let tokens = budget.min(jobs[k].length - jobs[k].computed);
            if (jobs[k].computed + tokens).div_ceil(BLOCK) - jobs[k].blocks.len() > self.free.len()
            {
                let last = self.running.pop().unwrap();
                self.release(&mut jobs[last]);
                self.waiting.push_front(last);
                self.preemptions += 1;
            } else {
                read(&jobs[k], tokens);
                self.grow(&mut jobs[k], tokens);
                self.grown.push(k);
                budget -= tokens;
            }
        }
        let mut reused = Vec::new();
        while self.preemptions == before
            && budget > 0
            && (self.running.len() as u64) < fleet.max_seqs
            && let Some(&k) = self.waiting.front()
        {
            let job = &mut jobs[k];
            let wanted = &job.hashes[..(job.length - 1) / BLOCK];
            let holder = |hash: &u64| Some(self.hashed.iter().find(|(held, _)| held == hash)?.1);
            let hit: Vec<usize> = wanted.iter().map_while(holder).collect();
            let freed = hit.iter().filter(|block| self.free.contains(block)).count();
            if job.length.div_ceil(BLOCK) - hit.len() + freed > self.free.len() {
                break;
            }
            let load = wanted[hit.len()..]
                .iter()
                .take_while(|hash| self.offloaded.contains(hash))
                .count();
            self.free.retain(|block| !hit.contains(block));
            for block in &hit {
                self.users[*block] += 1;
            }
            reused
                .extend((fleet.report_reuse && !hit.is_empty()).then(|| job.stored(0..hit.len())));
            (job.computed, job.blocks) = ((hit.len() + load) * BLOCK, hit);
            job.reused_and_loaded
                .get_or_insert((job.computed, load * BLOCK));
            let tokens = budget.min(job.length - job.computed);
            read(job, tokens);
            self.grow(job, tokens);
            (budget, loaded) = (budget - tokens, loaded + (load * BLOCK) as u64);
            self.running.extend(self.waiting.pop_front());
            self.grown.push(k);
        }
        self.news.extend(reused);
        fleet.step.fixed_micros
            + (fleet.max_batch_tokens - budget as u64) * 1_000_000 / fleet.step.tokens_per_second
            + loaded * 1_000_000 / fleet.step.load_tokens_per_second
            + context * 1_000_000 / fleet.step.context_tokens_per_second
    }

    fn end_step(&mut self, now: u64, jobs: &mut [Job], fleet: &Fleet) {
        for k in std::mem::take(&mut self.grown) {
            let job = &mut jobs[k];
            if job.computed == job.length && job.length == job.input {
                job.ttft = now - job.arrival;
                let prompt = &job.hashes[..job.prompt_blocks];
                self.offloaded.retain(|hash| !prompt.contains(hash));
                self.offloaded.extend(prompt.iter().rev());
                let room = fleet.offload_tokens as usize / BLOCK;
                self.offloaded
                    .drain(..self.offloaded.len().saturating_sub(room));
            }
            job.length += usize::from(job.computed == job.length);
            if job.length == job.end {
                self.release(job);
                self.running.retain(|other| *other != k);
            }
        }
    }

    /// The subscriber's messages: a tier for a report, and none for an eviction.
    fn messages(&mut self, mode: Mode) -> Vec<(Vec<u64>, Option<Tier>)> {
        let mut messages = vec![(Vec::new(), Some(Tier::T1))];
        for news in self.news.drain(..) {
            match news {
                News::Stored(parent, blocks) => {
                    let mut previous = parent.and_then(|parent| self.table.get(&parent).copied());
                    for (hash, content) in blocks {
                        previous = Some(previous.map_or(content, |it| hash_pair(it, content)));
                        self.table.extend(previous.map(|it| (hash, it)));
                        messages.last_mut().unwrap().0.extend(previous);
                    }
                }
                News::Removed(hash) => {
                    if let Some(fingerprint) = self.table.remove(&hash) {
                        messages.push((
                            vec![fingerprint],
                            (mode == Mode::Offload).then_some(Tier::T2),
                        ));
                        messages.push((Vec::new(), Some(Tier::T1)));
                    }
                }
            }
        }
        messages
    }

    fn unfinished(&self) -> usize {
        self.waiting.len() + self.running.len()
    }
}

/// Returns the server, its peak of entries, and the preemptions.
fn run_plainly(plan: &Plan, quota: Option<u64>, jobs: &mut [Job]) -> (Server<u64>, u64, u64) {
    let fleet = &plan.setup.fleet;
    let mut server = Server::new(plan.setup.settings, Instant::DEFAULT_START);
    server.govern(
        KEYS.tenant,
        Rules {
            policy: plan.spec.resolve(),
            quota,
        },
    );
    let blocks = fleet.cache_tokens as usize / BLOCK;
    let engine = |_| Engine {
        users: vec![0; blocks],
        free: (0..blocks).collect(),
        ..Engine::default()
    };
    let mut engines: Vec<Engine> = (0..fleet.replicas).map(engine).collect();
    let (mut now, mut arrived, mut turn, mut peak) = (0, 0, 0, 0);
    loop {
        advance(&mut server, now);
        for (replica, engine) in engines.iter_mut().enumerate() {
            if engine.step_end.take_if(|end| *end == now).is_some() {
                engine.end_step(now, jobs, fleet);
                for (hashes, tier) in engine.messages(fleet.mode) {
                    send(&mut server, replica, &hashes, tier, None);
                    peak = server.index.totals().entries.max(peak);
                }
            }
        }
        if jobs.iter().all(|job| job.length == job.end) {
            return (
                server,
                peak,
                engines.iter().map(|engine| engine.preemptions).sum(),
            );
        }
        for (replica, engine) in engines
            .iter()
            .enumerate()
            .filter(|_| now > 0 && now % 10_000_000 == 0)
        {
            send_load(
                &mut server,
                replica,
                engine.unfinished(),
                fleet.max_concurrency,
            );
        }
        while let Some(job) = jobs.get_mut(arrived).filter(|job| job.arrival == now) {
            let counts = vec![BLOCK as i32; job.prompt_blocks];
            let request = Request::new(
                KEYS,
                Blocks::chain(&job.hashes[..job.prompt_blocks], &counts),
            );
            let answer = server.lookup(&request, &mut ());
            let top = answer.offers.first().filter(|_| arrived >= fleet.replicas);
            job.replica = top
                .and_then(|top| replica_number(server.index.replica_name(top.replica)))
                .unwrap_or_else(|| {
                    turn += 1;
                    (turn - 1) % fleet.replicas
                });
            engines[job.replica].waiting.push_back(arrived);
            arrived += 1;
        }
        for engine in engines
            .iter_mut()
            .filter(|it| it.step_end.is_none() && it.unfinished() > 0)
        {
            engine.step_end = Some(now + engine.start_step(jobs, fleet));
        }
        let ends = engines.iter().filter_map(|engine| engine.step_end);
        let arrival = jobs.get(arrived).map(|job| job.arrival);
        now = ends
            .chain(arrival)
            .fold(now - now % 10_000_000 + 10_000_000, u64::min);
    }
}

/// A pause in milliseconds, ids, tokens short of or past them, and the output's length.
type Row = (u64, Vec<u64>, isize, usize);

fn hold_to_the_plain_fleet(settings: &str, per_id: usize, quota: Option<u64>, rows: &[Row]) {
    let (mut jobs, mut lines, mut millis) = (Vec::new(), String::new(), 0);
    for (k, (pause, ids, odd, output)) in rows.iter().enumerate() {
        millis += if k == 0 { 0 } else { *pause };
        let input = (ids.len() * per_id * BLOCK)
            .saturating_add_signed(*odd)
            .max(BLOCK);
        let prompt_blocks = (input / BLOCK).min(ids.len() * per_id);
        let content = |at: usize| match ids.get(at / per_id).filter(|_| at < prompt_blocks) {
            Some(id) => hash_pair(*id, (at % per_id) as u64),
            None => hash_pair(u64::MAX - k as u64, at as u64),
        };
        let contents: Vec<u64> = (0..(input + output) / BLOCK).map(content).collect();
        let hashes = chained(contents.iter().copied()).collect();
        let (arrival, end) = (millis * 1_000, input + output);
        jobs.push(Job {
            arrival,
            input,
            end,
            prompt_blocks,
            contents,
            hashes,
            length: input,
            ..Job::default()
        });
        lines += &row(millis, input as u64, *output as u64, ids);
    }
    let tenant = quota.map_or(String::new(), |most| {
        format!(
            "---\n{{apiVersion: inferencecache.io/v1alpha1, kind: CacheTenant, metadata: \
             {{name: q}}, spec: {{tenantID: t, quota: {{maxIndexEntries: {most}}}}}}}"
        )
    });
    let text = format!(
        "{settings}\ntrace: {{blockSize: {}}}\n{tenant}",
        per_id * BLOCK
    );
    let mut plan = Plan::read(&source(&text), &trace(lines.as_bytes()))
        .0
        .unwrap();
    // So that no two decoding steps last the same.
    plan.setup.fleet.step.context_tokens_per_second = 7_000;
    let outcome = plan.run(&plan.spec.resolve(), &mut |_| {}).unwrap();
    let (server, peak, preemptions) = run_plainly(&plan, quota, &mut jobs);
    for (k, (fate, job)) in outcome.fates.iter().zip(&jobs).enumerate() {
        let tokens = (fate.reused_tokens as usize, fate.loaded_tokens as usize);
        assert_eq!(
            (fate.replica as usize, Some(tokens), fate.ttft_micros),
            (job.replica, job.reused_and_loaded, job.ttft),
            "request {k}"
        );
    }
    let summary = plan.summary(&outcome);
    assert_eq!(
        (summary.index, summary.peak_entries, summary.preemptions),
        (server.index.totals(), peak, Some(preemptions))
    );
}

fn any_row() -> impl Strategy<Value = Row> {
    (
        prop_oneof![Just(0), 0..4_000u64],
        vec(0..3u64, 1..5),
        -3..6isize,
        1..30usize,
    )
}

prop_compose! {
    /// The documents, and the blocks in an id.
    fn settings()(
        per_id in prop::sample::select(vec![1usize, 2, 3, 5, 37, 40]),
        (replicas, spare, offload, seqs) in (1..4, 0..80usize, 0..200usize, 1..7),
        (batch, cap, concurrency) in (2..90, prop_oneof![Just(0), 5..150], 1..9),
        (is_offload, reports_reuse, is_lfu) in any::<(bool, bool, bool)>(),
    ) -> (String, usize) {
        let order = if is_lfu { "LFU" } else { "LRU" };
        let mode = if is_offload { Mode::Offload } else { Mode::EventsOnly };
        let (cache, offload) = (4 * per_id * BLOCK + 40 + spare, offload * per_id);
        let text = format!(
            "{}apiVersion: cpol/v2\nkind: Replay\nserver: {{blockSize: {BLOCK}, maxEntries: \
             {cap}, sweepInterval: 7s}}\nfleet: {{replicas: {replicas}, mode: {mode}, \
             cacheTokens: {cache}, offloadTokens: {offload}, maxSeqs: {seqs}, maxBatchTokens: \
             {batch}, decodeMsPerToken: 100, prefillTokensPerSecond: 500, loadTokensPerSecond: \
             4000, maxConcurrency: {concurrency}, reportReuse: {reports_reuse}}}",
            policy(&format!("{{evictionTTL: 20s, minimumMatchedTokens: 0, eviction: {order}}}")),
        );
        (text, per_id)
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_fleet_is_the_plain_one(
        (text, per_id) in settings(),
        quota in prop::option::weighted(0.3, 3..60u64),
        rows in vec(any_row(), 1..24),
    ) {
        hold_to_the_plain_fleet(&text, per_id, quota, &rows);
    }
}
