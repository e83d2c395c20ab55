//! What can be said of a plan before any run: what it costs, and what its prompts are like.

use std::collections::BTreeMap;

use cpol_sim::{Request, Traffic};
use cpol_traffic::{Format, Reading};

use crate::Plan;

/// A log has tokens, so its blocks could have any size. This is as large as traces have them.
const LARGEST_BLOCK_OF_A_LOG: usize = 512;

/// Roughly what a run keeps for each of these.
const BYTES_PER_ENTRY: u64 = 48;
const BYTES_PER_CACHED_BLOCK: u64 = 64;
const BYTES_PER_REQUEST: u64 = 120;
const BYTES_PER_RUN: u64 = 8 << 20;

/// Lengths are in tokens, and are those of the Replay's tenant.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    /// Of input and output, over all tenants. A run's time goes with it.
    pub blocks: u64,
    pub duration_micros: i64,
    pub median_prompt: u64,
    pub longest_prompt: u64,
    /// What a prompt most often shares with earlier ones, such as a system prompt; 0 if none do.
    pub usual_match: u64,
    /// The server's blocks could be this many times as large, or any divisor of it.
    pub blocks_per_id: usize,
    /// The least of the cap and the quotas.
    pub least_limit: Option<u64>,
    /// When a [`crate::Twist`]'s event comes, and how many replicas are live then.
    pub event: (i64, usize),
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 {
        a
    } else {
        greatest_common_divisor(b, a % b)
    }
}

impl Plan {
    fn blocks(&self) -> u64 {
        let tokens = |(_, it): (_, Request)| it.input_tokens + it.output_tokens;
        let all = self.sim().served().map(tokens);
        all.map(|tokens| self.sim().blocks_in(tokens.into())).sum()
    }

    fn blocks_per_id(&self, reading: &Reading) -> usize {
        let tokens = match reading.format {
            Format::Log => LARGEST_BLOCK_OF_A_LOG,
            _ => reading.block_size.0,
        };
        (tokens / self.block_size()).max(1)
    }

    pub(crate) fn run_bytes(&self) -> u64 {
        let (blocks, fleet) = (self.blocks(), &self.setup.fleet);
        let within = |most: u64| if most == 0 { blocks } else { blocks.min(most) };
        let on_gpus =
            (self.sim().blocks_in(fleet.cache_tokens)).saturating_mul(self.roster.replicas as u64);
        BYTES_PER_RUN
            + BYTES_PER_ENTRY * within(self.setup.settings.max_entries)
            + BYTES_PER_CACHED_BLOCK * within(on_gpus)
            + BYTES_PER_REQUEST * self.schedule.count() as u64
    }

    pub fn profile(&self) -> Profile {
        let (own, mut lengths, mut matches) = (self.own_tenant(), Vec::new(), BTreeMap::new());
        for (at, request) in self.sim().served().filter(|(_, it)| Some(it.tenant) == own) {
            lengths.push(u64::from(request.input_tokens));
            *matches.entry(self.ideal_blocks()[at]).or_insert(0) += 1;
        }
        lengths.sort_unstable();
        matches.remove(&0);
        let usual = matches.into_iter().rev().max_by_key(|(_, count)| *count);
        let cap = Some(self.setup.settings.max_entries).filter(|cap| *cap > 0);
        Profile {
            blocks: self.blocks(),
            duration_micros: self.sim().duration_micros(),
            median_prompt: lengths.get(lengths.len() / 2).copied().unwrap_or(0),
            longest_prompt: lengths.last().copied().unwrap_or(0),
            usual_match: usual.map_or(0, |(blocks, _)| {
                u64::from(blocks) * self.block_size() as u64
            }),
            blocks_per_id: (self.schedule.readings.iter())
                .map(|it| self.blocks_per_id(it))
                .fold(0, greatest_common_divisor),
            least_limit: self.rules.iter().filter_map(|it| it.quota).chain(cap).min(),
            event: (self.event_micros(), self.live_at_the_event().len()),
        }
    }
}
