//! What can be said of a plan before any run: what it costs, and what its prompts are like.

use std::collections::BTreeMap;

use cpol_sim::{Request, Traffic};
use cpol_traffic::{Format, Reading};

use crate::{Detail, Plan, Variation};

/// A log has tokens, so its blocks could have any size. This is as large as traces have them.
const LARGEST_BLOCK_OF_A_LOG: usize = 512;

/// A sketch keeps at least these, so that it still behaves as the plan does. It also keeps a
/// block for the usual shared prefix, on whose entries all matches hang.
const LEAST_BLOCKS_IN_A_PROMPT: u64 = 8;
const LEAST_BLOCKS_IN_A_CACHE: u64 = 64;
const LEAST_ENTRIES: u64 = 500;
/// With fewer in the trace, a run is quick enough.
const LEAST_ROUGH_BLOCKS: u64 = 20_000;
const LEAST_SETTLED_BLOCKS: u64 = 50_000;
/// The reuse that larger blocks may round away in a figure that is reported: as a share of all
/// prompt tokens, and of those that no cache could have.
const MOST_ROUNDED_AWAY: (f64, f64) = (0.005, 0.04);

/// Roughly what a run keeps for each of these.
const BYTES_PER_ENTRY: u64 = 48;
const BYTES_PER_CACHED_BLOCK: u64 = 64;
/// In each of the copies that a settled run has.
const BYTES_PER_REQUEST: u64 = 10 * 120;
const BYTES_PER_RUN: u64 = 8 << 20;

/// Lengths are in tokens, and are those of the Replay's tenant.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    /// Of input and output, over all tenants. A run's time goes with it.
    pub blocks: u64,
    pub duration_micros: i64,
    /// The horizon, if the traffic goes on, and else the same.
    pub judged_micros: i64,
    pub tenants: usize,
    pub median_prompt: u64,
    /// The 90th percentile.
    pub long_prompt: u64,
    pub longest_prompt: u64,
    /// What a prompt most often shares with earlier ones, such as a system prompt; 0 if none do.
    pub usual_match: u64,
    /// The server's blocks could be this many times as large, or any divisor of it.
    pub blocks_per_id: usize,
    /// The least of the cap and the quotas.
    pub least_limit: Option<u64>,
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 {
        a
    } else {
        greatest_common_divisor(b, a % b)
    }
}

impl Plan {
    pub(crate) fn blocks(&self) -> u64 {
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

    /// The largest factor for the server's blocks that the trace's ids allow, and that `fits`,
    /// which is given the tokens in such a block too.
    pub fn largest_factor(&self, profile: &Profile, fits: impl Fn(u64, u64) -> bool) -> usize {
        let is_fit = |factor: &usize| {
            let tokens = (factor * self.block_size()) as u64;
            profile.blocks_per_id.is_multiple_of(*factor)
                && tokens * LEAST_BLOCKS_IN_A_CACHE <= self.setup.fleet.cache_tokens
                && fits(*factor as u64, tokens)
        };
        (1..=profile.blocks_per_id.min(1 << 16))
            .rfind(is_fit)
            .unwrap_or(1)
    }

    fn keeps_reuse_with(&self, factor: u64) -> bool {
        let ideal = || self.ideal_blocks().iter().copied().map(u64::from);
        let input = self
            .sim()
            .served()
            .map(|(_, it)| self.sim().blocks_in(it.input_tokens.into()));
        let (input, lost) = (
            input.sum::<u64>(),
            ideal().map(|it| it % factor).sum::<u64>() as f64,
        );
        let new = input.saturating_sub(ideal().sum());
        lost <= (MOST_ROUNDED_AWAY.0 * input as f64).min(MOST_ROUNDED_AWAY.1 * new as f64)
    }

    /// The replays that steer a search, and those whose figures are reported. They are one and the
    /// same if the plan is too small to gain by a sketch.
    pub fn rough_and_settled(&self, profile: &Profile) -> [Variation; 2] {
        let sketch = |detail, least_blocks, fits: &dyn Fn(u64) -> bool| Variation {
            detail,
            coarseness: self.largest_factor(profile, |factor, tokens| {
                profile.blocks / factor >= least_blocks
                    && tokens * LEAST_BLOCKS_IN_A_PROMPT <= profile.median_prompt
                    && (profile.usual_match == 0 || tokens <= profile.usual_match)
                    && (profile.least_limit).is_none_or(|most| most / factor >= LEAST_ENTRIES)
                    && fits(factor)
            }),
            ..Variation::NONE
        };
        let rough = sketch(Detail::Rough, LEAST_ROUGH_BLOCKS, &|_| true);
        match rough.coarseness {
            _ if self.goes_on() => [
                rough,
                sketch(Detail::Settled, LEAST_SETTLED_BLOCKS, &|it| {
                    self.keeps_reuse_with(it)
                }),
            ],
            // It would save too little to pay for checking it.
            ..4 => [Variation::NONE; 2],
            _ => [rough, Variation::NONE],
        }
    }

    /// For each request of the Replay's tenant, the time to first token on an idle engine that has
    /// all of its prompt that was ever sent before. The shortest first.
    pub fn least_times(&self) -> Vec<u64> {
        let (own, fleet) = (self.own_tenant(), &self.setup.fleet);
        let time = |(at, request): (usize, Request)| {
            let input = u64::from(request.input_tokens);
            let reused =
                (u64::from(self.ideal_blocks()[at]) * self.block_size() as u64).min(input - 1);
            let front_end = input.saturating_mul(fleet.front_end_micros_per_token);
            fleet
                .step
                .prefill_micros(input, reused)
                .saturating_add(front_end)
        };
        let requests = self.sim().served().filter(|(_, it)| Some(it.tenant) == own);
        let mut times: Vec<u64> = requests.map(time).collect();
        times.sort_unstable();
        times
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
            judged_micros: if self.goes_on() {
                self.horizon_micros
            } else {
                self.sim().duration_micros()
            },
            tenants: self.schedule.tenants.len(),
            median_prompt: lengths.get(lengths.len() / 2).copied().unwrap_or(0),
            long_prompt: lengths.get(lengths.len() * 9 / 10).copied().unwrap_or(0),
            longest_prompt: lengths.last().copied().unwrap_or(0),
            usual_match: usual.map_or(0, |(blocks, _)| {
                u64::from(blocks) * self.block_size() as u64
            }),
            blocks_per_id: (self.schedule.readings.iter())
                .map(|it| self.blocks_per_id(it))
                .fold(0, greatest_common_divisor),
            least_limit: self.rules.iter().filter_map(|it| it.quota).chain(cap).min(),
        }
    }
}
