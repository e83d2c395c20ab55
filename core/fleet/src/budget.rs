//! Counts a replay's work before any of it is done, and names what only a run can pass.

use cpol_base::limits;
use cpol_syntax::diagnostic::{Code, Diagnostic};
use cpol_syntax::words::grouped;

use crate::plan::said_at;
use crate::world::STATS_MICROS;
use crate::{Plan, Stopped};

const SHORTEN: &str = "Replay a shorter stretch of the trace, or raise `server.blockSize`.";
/// What a replica's stats cost, in steps.
const STEPS_FOR_STATS: u64 = 8;

fn within(plan: &Plan, count: u64, (limit, what): (u64, &str), help: &str) -> Result<(), Stopped> {
    if count <= limit {
        return Ok(());
    }
    let message = format!(
        "this replay has {} {what}, which passes the limit of {}",
        grouped(count),
        grouped(limit)
    );
    Err(Box::new(plan.schedule.error_at(
        0,
        Code::Limit,
        &message,
        help,
    )))
}

pub(crate) fn admit(plan: &Plan) -> Result<(), Stopped> {
    let (fleet, schedule) = (&plan.setup.fleet, &plan.schedule);
    let (mut blocks, mut steps, mut requests) = (0, 0, 0);
    for (at, request) in plan.served() {
        let (input, output) = (
            u64::from(request.input_tokens),
            u64::from(request.output_tokens),
        );
        blocks += if plan.is_queueing() {
            plan.blocks_in(input + output)
        } else {
            schedule.prompt_blocks(at) as u64
        };
        steps += output + input.div_ceil(fleet.max_batch_tokens);
        requests += 1;
    }
    let replicas = plan.roster.replicas as u64;
    let pairs = requests * plan.roster.most_numbers as u64;
    let fewer = "Replay a shorter stretch of the trace, or a part of the fleet.";
    let room = |tokens| plan.blocks_in(tokens).saturating_mul(replicas);
    let (on_gpus, offloaded) = (room(fleet.cache_tokens), room(fleet.offload_tokens));
    let per_id = (0..schedule.tenants.len())
        .map(|tenant| schedule.blocks_per_id(tenant))
        .min()
        .unwrap_or(1) as u64;
    let cached = (limits::CACHED_BLOCKS, "blocks to keep in its caches");
    let smaller = "Make the caches smaller, or replay a shorter stretch of the trace.";
    if plan.is_queueing() {
        let rounds = (requests + plan.roster.changes.len() as u64)
            .min((plan.duration_micros() / STATS_MICROS) as u64);
        within(plan, blocks, (limits::REPLAY_BLOCKS, "blocks"), SHORTEN)?;
        let steps = steps + pairs + STEPS_FOR_STATS * rounds * replicas;
        within(plan, steps, (limits::REPLAY_STEPS, "steps"), fewer)?;
        within(
            plan,
            blocks.min(on_gpus) + blocks.min(offloaded) / per_id,
            cached,
            smaller,
        )?;
        return Ok(());
    }
    within(plan, blocks, (limits::V1_BLOCKS, "blocks"), SHORTEN)?;
    within(
        plan,
        pairs,
        (limits::V1_BLOCKS, "pairs of a request and a replica"),
        fewer,
    )?;
    let new = blocks
        - plan
            .ideal_blocks()
            .iter()
            .copied()
            .map(u64::from)
            .sum::<u64>();
    within(
        plan,
        new,
        (limits::V1_NEW_BLOCKS, "different blocks"),
        SHORTEN,
    )?;
    within(plan, new.min(on_gpus) / per_id, cached, smaller)
}

/// A limit that depends on how the replay goes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Overrun {
    Clock,
    Entries,
    Work,
}

/// Preemption makes engines do blocks again, and a request that waits is looked over at each step.
pub(crate) const MOST_WORK: u64 = 4 * limits::REPLAY_BLOCKS;

pub(crate) fn most_entries(plan: &Plan) -> u64 {
    if plan.is_queueing() {
        limits::REPLAY_ENTRIES
    } else {
        limits::V1_ENTRIES
    }
}

impl Overrun {
    pub(crate) fn error(self, plan: &Plan) -> Diagnostic {
        let (anchor, message, help) = match self {
            Self::Clock => (
                &plan.anchors.replicas,
                format!(
                    "the requests would not end before the clock's limit, the year {}",
                    limits::LAST_YEAR
                ),
                "Give the fleet faster engines, or more of them.",
            ),
            Self::Entries => (
                &plan.anchors.max_entries,
                format!(
                    "the index passes the limit of {} entries",
                    grouped(most_entries(plan))
                ),
                "Give `server.maxEntries` a lower cap, or raise `server.blockSize`.",
            ),
            Self::Work => (
                &plan.anchors.replicas,
                format!(
                    "with preemptions and restarts, this replay passes the limit of {} blocks \
                     handled",
                    grouped(MOST_WORK)
                ),
                "Raise `fleet.cacheTokens`, or replay a shorter stretch of the trace.",
            ),
        };
        said_at(anchor, Code::Limit, message, help)
    }
}
