//! What is simulated.

use std::ops::Range;

use cpol_base::named_enum;
use cpol_server::Settings;

use crate::{Gateway, Prompt, Roster, Shortcut, StepCost};

/// How often each replica reports its load.
pub const STATS_MICROS: i64 = 10_000_000;

named_enum! {
    /// What the subscriber says of a block that leaves the GPU.
    Mode {
        Offload = "Offload",
        EventsOnly = "EventsOnly",
    }
}

/// Each tenant's engines.
#[derive(Clone, Debug)]
pub struct Fleet {
    pub replicas: usize,
    pub mode: Mode,
    pub cache_tokens: u64,
    /// In each pod's own tier. 0 if there is none.
    pub offload_tokens: u64,
    /// In the tier that all its pods share. 0 if there is none.
    pub shared_offload_tokens: u64,
    /// The tiers hold and load only whole ones.
    pub offload_chunk_tokens: u64,
    pub max_seqs: u64,
    pub max_batch_tokens: u64,
    pub step: StepCost,
    /// It adds to the time to first token, and delays nothing else.
    pub front_end_micros_per_token: u64,
    pub max_concurrency: u64,
    pub report_reuse: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// Since the first.
    pub micros: i64,
    /// Its place in [`Traffic::tenants`].
    pub tenant: usize,
    pub input_tokens: u32,
    pub output_tokens: u32,
    /// The same for the requests of one conversation of one tenant.
    pub session: Option<u64>,
}

/// Requests, numbered from 0 in time order.
pub trait Traffic {
    fn tenants(&self) -> &[String];
    fn count(&self) -> usize;
    fn request(&self, request: usize) -> Request;
    fn prompt(&self, request: usize) -> Prompt;
    /// The [`Prompt::blocks_per_id`] of all this tenant's prompts.
    fn blocks_per_id(&self, tenant: usize) -> usize;
}

#[derive(Clone, Copy)]
pub struct Simulation<'a> {
    pub traffic: &'a dyn Traffic,
    pub server: Settings,
    pub fleet: &'a Fleet,
    pub gateway: &'a Gateway,
    pub roster: &'a Roster,
    pub shortcut: &'a Shortcut,
    /// Mixed into each block's content, which is as good as renaming the trace's ids.
    pub salt: u64,
}

impl Simulation<'_> {
    pub fn blocks_in(self, tokens: u64) -> u64 {
        tokens / self.server.block_size as u64
    }

    /// The blocks in a chunk of the offload tiers.
    pub fn chunk_blocks(self) -> usize {
        (self.blocks_in(self.fleet.offload_chunk_tokens)).clamp(1, u32::MAX.into()) as usize
    }

    /// In tokens, with its output.
    pub fn longest_request(self) -> u64 {
        self.blocks_in(self.fleet.cache_tokens) * self.server.block_size as u64
    }

    pub fn is_served(self, request: usize) -> bool {
        let row = self.traffic.request(request);
        let tokens = u64::from(row.input_tokens + row.output_tokens.max(1));
        row.input_tokens > 0 && tokens <= self.longest_request()
    }

    /// The requests that are measured and not refused, with their numbers.
    pub fn served(self) -> impl DoubleEndedIterator<Item = (usize, Request)> {
        self.served_among(self.shortcut.first_counted..self.traffic.count())
    }

    pub fn served_among(
        self,
        requests: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = (usize, Request)> {
        let served = requests.filter(move |at| self.is_served(*at));
        served.map(move |at| (at, self.traffic.request(at)))
    }

    /// When the last of them arrives.
    pub fn duration_micros(self) -> i64 {
        self.served().next_back().map_or(0, |(_, last)| last.micros)
    }
}
