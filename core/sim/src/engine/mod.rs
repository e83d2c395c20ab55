//! vLLM's scheduler: it batches the running requests, admits waiting ones and preempts.

mod offload;
mod pool;
mod subscriber;

use std::collections::VecDeque;

use cpol_server::hash::BlockHash;
pub(crate) use offload::Lru;
use pool::{BlockId, Pool};
use subscriber::Subscriber;

use crate::control_plane::ControlPlane;
use crate::step::Work;
use crate::{Holding, Pod, Probe, Prompt, Simulation, StepCost};

/// A request that has reached the front of an engine's queue.
struct Sequence {
    prompt: Prompt,
    arrival: i64,
    first_token_at: i64,
    input: usize,
    /// Its input, and its output so far.
    length: usize,
    final_length: usize,
    computed: usize,
    /// Its full blocks.
    hashed: Vec<BlockId>,
    /// The tokens that all its blocks have room for.
    room: usize,
    was_admitted: bool,
}

impl Sequence {
    fn new(request: usize, sim: Simulation) -> Self {
        let row = sim.traffic.request(request);
        let input = row.input_tokens as usize;
        Self {
            prompt: sim.traffic.prompt(request),
            arrival: row.micros,
            first_token_at: 0,
            input,
            length: input,
            final_length: input + row.output_tokens.max(1) as usize,
            computed: 0,
            hashed: Vec::new(),
            room: 0,
            was_admitted: false,
        }
    }

    fn has_had_a_token(&self) -> bool {
        self.length > self.input
    }

    /// How many blocks it must take to grow by `tokens`.
    fn lacks(&self, tokens: usize, block_size: usize) -> u64 {
        match (self.computed + tokens).saturating_sub(self.room) {
            0 => 0,
            beyond => beyond.div_ceil(block_size) as u64,
        }
    }

    fn release(&mut self, pool: &mut Pool, block_size: usize) {
        pool.release(
            &self.hashed,
            (self.room / block_size - self.hashed.len()) as u64,
        );
        self.hashed.clear();
        (self.computed, self.room) = (0, 0);
    }
}

/// The cache of one engine, and whoever listens to it.
struct Memory<H> {
    block_size: usize,
    salt: u64,
    pool: Pool,
    subscriber: Option<Subscriber<H>>,
    /// Blocks handled since the step began.
    work: u64,
}

impl<H: BlockHash> Memory<H> {
    fn grow(&mut self, sequence: &mut Sequence, tokens: usize) {
        let lacking = sequence.lacks(tokens, self.block_size);
        if lacking > 0 {
            match &mut self.subscriber {
                Some(subscriber) => self.pool.take(lacking, |slot| subscriber.removed(slot)),
                None => self.pool.take(lacking, |_| {}),
            }
            sequence.room += lacking as usize * self.block_size;
            self.work += lacking;
        }
        sequence.computed += tokens;
        let before = sequence.hashed.len();
        if sequence.computed >= (before + 1) * self.block_size {
            self.pool.hash(
                &sequence.prompt,
                sequence.computed / self.block_size,
                &mut sequence.hashed,
            );
            self.announce(sequence, before..sequence.hashed.len());
        }
    }

    fn announce(&mut self, sequence: &Sequence, blocks: std::ops::Range<usize>) {
        if let Some(subscriber) = &mut self.subscriber
            && !sequence.prompt.is_for_adapter
        {
            let slot = |block: &BlockId| self.pool.slot(*block);
            let (parent, contents) = (
                sequence.hashed[..blocks.start].last(),
                sequence
                    .prompt
                    .contents(blocks.start)
                    .map(|it| it ^ self.salt),
            );
            subscriber.stored(
                parent.map(slot),
                sequence.hashed[blocks].iter().map(slot).zip(contents),
            );
        }
    }
}

/// A step that is being put together.
struct Step {
    budget: u64,
    work: Work,
    /// The place among the running, and the length in blocks, of each hit.
    hits: Vec<(usize, usize)>,
}

impl Step {
    fn allowance(&self, sequence: &Sequence) -> usize {
        ((sequence.length - sequence.computed) as u64).min(self.budget) as usize
    }

    /// Before the sequence grows by them.
    fn spend(&mut self, sequence: &Sequence, tokens: usize) {
        self.budget -= tokens as u64;
        (self.work).grow(
            sequence.input as u64,
            sequence.computed as u64,
            tokens as u64,
        );
    }
}

pub(crate) struct Engine<H> {
    memory: Memory<H>,
    offloaded: Lru,
    /// In order of admission.
    running: Vec<Sequence>,
    /// The front of the waiting queue, the first last.
    at_the_front: Vec<Sequence>,
    behind: VecDeque<u32>,
    /// How many of the running grew in the step in flight. 0 while it is idle.
    growing: usize,
}

impl<H: BlockHash> Engine<H> {
    pub(crate) fn new(sim: Simulation, tenant: usize, is_heard: bool) -> Self {
        let fleet = sim.fleet;
        Self {
            memory: Memory {
                block_size: sim.server.block_size,
                salt: sim.salt,
                pool: Pool::new(
                    sim.blocks_in(fleet.cache_tokens),
                    sim.traffic.blocks_per_id(tenant),
                ),
                subscriber: is_heard.then(Subscriber::new),
                work: 0,
            },
            offloaded: Lru::new(sim, fleet.offload_tokens),
            running: Vec::new(),
            at_the_front: Vec::new(),
            behind: VecDeque::new(),
            growing: 0,
        }
    }

    pub(crate) fn unfinished(&self) -> usize {
        self.running.len() + self.at_the_front.len() + self.behind.len()
    }

    pub(crate) fn can_start(&self) -> bool {
        self.growing == 0 && self.unfinished() > 0
    }

    /// How many of a prompt's first `most` blocks either tier can give.
    fn loadable(&self, prompt: &Prompt, most: usize, shared: &Lru) -> usize {
        (self.offloaded.loadable(prompt, most)).max(shared.loadable(prompt, most))
    }

    pub(crate) fn holding(&self, prompt: &Prompt, shared: &Lru) -> Holding {
        let on_gpu = self.memory.pool.held(prompt);
        let held = self.loadable(prompt, prompt.blocks, shared).max(on_gpu);
        Holding { on_gpu, held }
    }

    pub(crate) fn enqueue(&mut self, request: usize) {
        self.behind.push_back(request as u32);
    }

    /// The unfinished requests that have had no token.
    pub(crate) fn unanswered(&self) -> impl Iterator<Item = usize> {
        let begun = self.running.iter().chain(&self.at_the_front);
        let begun = begun
            .filter(|sequence| !sequence.has_had_a_token())
            .map(|sequence| sequence.prompt.request);
        begun.chain(self.behind.iter().map(|request| *request as usize))
    }

    /// Returns when the step ends. Nothing will reach the engine before `horizon`.
    pub(crate) fn start_step<P: Probe>(
        &mut self,
        tenant: usize,
        (now, horizon): (i64, i64),
        plane: &mut ControlPlane<P>,
    ) -> i64 {
        let fleet = plane.sim.fleet;
        let mut step = Step {
            budget: fleet.max_batch_tokens,
            work: Work::default(),
            hits: Vec::new(),
        };
        let preempted = self.grow_the_running(&mut step);
        let decoding = self.growing;
        plane.outcome.preemptions += preempted;
        while preempted == 0
            && step.budget > 0
            && (self.running.len() as u64) < fleet.max_seqs
            && self.admit(&mut step, tenant, now, plane)
        {}
        for &(place, hit) in step.hits.iter().filter(|_| fleet.report_reuse) {
            self.memory.announce(&self.running[place], 0..hit);
        }
        plane.spend(std::mem::take(&mut self.memory.work));

        let end = now.saturating_add_unsigned(fleet.step.micros(step.work));
        if preempted == 0 && self.growing == decoding && step.work.tokens == decoding as u64 {
            self.keep_decoding(step.work, &fleet.step, (end, horizon))
        } else {
            end
        }
    }

    /// Returns how many were preempted.
    fn grow_the_running(&mut self, step: &mut Step) -> u64 {
        let (mut preempted, memory) = (0, &mut self.memory);
        while step.budget > 0
            && let Some(sequence) = self.running.get_mut(self.growing)
        {
            let tokens = step.allowance(sequence);
            if sequence.lacks(tokens, memory.block_size) <= memory.pool.free() {
                step.spend(sequence, tokens);
                memory.grow(sequence, tokens);
                self.growing += 1;
            } else if let Some(mut last) = self.running.pop() {
                last.release(&mut memory.pool, memory.block_size);
                self.at_the_front.push(last);
                preempted += 1;
            }
        }
        preempted
    }

    /// Admits the first waiting request, if there is one and all of it would fit.
    fn admit<P: Probe>(
        &mut self,
        step: &mut Step,
        tenant: usize,
        now: i64,
        plane: &mut ControlPlane<P>,
    ) -> bool {
        let sim = plane.sim;
        let next = || Some(Sequence::new(self.behind.pop_front()? as usize, sim));
        let Some(mut sequence) = self.at_the_front.pop().or_else(next) else {
            return false;
        };
        let Memory {
            block_size,
            ref mut pool,
            ref mut work,
            ..
        } = self.memory;
        // The last token is always computed, for the sake of its logits.
        let most = (sequence.length - 1) / block_size;
        pool.find_hit(&sequence.prompt, most, &mut sequence.hashed);
        let hit = sequence.hashed.len();
        let in_use = sequence
            .hashed
            .iter()
            .filter(|block| !pool.is_free(**block))
            .count();
        *work += hit as u64 / 16;
        if (sequence.length.div_ceil(block_size) - in_use) as u64 > pool.free() {
            sequence.hashed.clear();
            self.at_the_front.push(sequence);
            return false;
        }
        pool.share(&sequence.hashed);
        let loadable = self.loadable(&sequence.prompt, most, &plane.shared_tiers[tenant]);
        let loaded = loadable.saturating_sub(hit) * block_size;
        (sequence.room, sequence.computed) = (hit * block_size, hit * block_size + loaded);
        if !std::mem::replace(&mut sequence.was_admitted, true) {
            let fate = &mut plane.outcome.fates[sequence.prompt.request];
            (fate.reused_tokens, fate.loaded_tokens) = (sequence.computed as u32, loaded as u32);
            fate.wait_micros = (now - sequence.arrival) as u64;
        }
        let tokens = step.allowance(&sequence);
        step.spend(&sequence, tokens);
        self.memory.grow(&mut sequence, tokens);
        step.work.loaded_tokens += loaded as u64;
        step.hits
            .extend((hit > 0).then_some((self.running.len(), hit)));
        self.running.push(sequence);
        self.growing += 1;
        true
    }

    /// A step that only decodes is followed by more, until a block fills or a request ends. Takes
    /// those that end by the horizon with it, and returns when the last one does.
    fn keep_decoding(
        &mut self,
        mut work: Work,
        cost: &StepCost,
        (mut end, horizon): (i64, i64),
    ) -> i64 {
        if (self.memory.subscriber.as_ref()).is_some_and(Subscriber::has_news) {
            return end;
        }
        let quiet_steps = |sequence: &Sequence| {
            let is_decoding = sequence.has_had_a_token() && sequence.computed == sequence.length;
            let until_full = (sequence.room - sequence.computed).saturating_sub(1);
            if is_decoding {
                until_full.min(sequence.final_length - sequence.length - 1)
            } else {
                0
            }
        };
        let growing = &mut self.running[..self.growing];
        let (most, mut steps) = (growing.iter().map(quiet_steps).min().unwrap_or(0), 0);
        while steps < most {
            // Each request has one token more to read than in the step before.
            work.context_tokens += work.tokens;
            let next_end = end.saturating_add_unsigned(cost.micros(work));
            if next_end > horizon {
                break;
            }
            (end, steps) = (next_end, steps + 1);
        }
        for sequence in growing {
            sequence.computed += steps;
            sequence.length += steps;
        }
        end
    }

    /// Returns how many requests have finished.
    pub(crate) fn end_step<P: Probe<Hash = H>>(
        &mut self,
        pod: Pod,
        now: i64,
        plane: &mut ControlPlane<P>,
    ) -> usize {
        let (memory, mut finished) = (&mut self.memory, 0);
        let grown = &mut self.running[..std::mem::take(&mut self.growing)];
        for sequence in grown
            .iter_mut()
            .filter(|sequence| sequence.computed == sequence.length)
        {
            if !sequence.has_had_a_token() {
                let (sim, since_arrival) = (plane.sim, (now - sequence.arrival) as u64);
                let front_end =
                    (sequence.input as u64).saturating_mul(sim.fleet.front_end_micros_per_token);
                let fate = &mut plane.outcome.fates[sequence.prompt.request];
                fate.ttft_micros = since_arrival.saturating_add(front_end);
                fate.prefill_micros = since_arrival - fate.wait_micros;
                sequence.first_token_at = now;
                self.offloaded.store(&sequence.prompt, sim.traffic);
                plane.shared_tiers[pod.0].store(&sequence.prompt, sim.traffic);
            }
            sequence.length += 1;
            if sequence.length == sequence.final_length {
                sequence.release(&mut memory.pool, memory.block_size);
                finished += 1;
                let (tokens, micros) = &mut plane.outcome.decoded[pod.0];
                *tokens += (sequence.length - sequence.input - 1) as u64;
                *micros += (now - sequence.first_token_at) as u128;
            }
        }
        if finished > 0 {
            self.running
                .retain(|sequence| sequence.length < sequence.final_length);
        }
        if let Some(subscriber) = memory.subscriber.as_mut().filter(|it| it.has_news()) {
            plane.advance_to(now);
            subscriber.deliver(pod, plane);
        }
        finished
    }
}
