//! Where the verdict flips as one knob turns, or as time passes. Each point is a real lookup: the
//! slider's stops are tried, and every change between two is narrowed down by halving.

use serde::{Deserialize, Serialize};

use super::scale::Scale;
use super::timeline::Verdict;
use super::view::{Query, program_of, select};
use crate::api::governing_policy;
use crate::clock::Duration;
use crate::explain::History;
use crate::hash::WireHash;
use crate::lookup::{self, Context};
use crate::manifest::Field;
use crate::policy::Policy;
use crate::report::results;
use crate::scenario::{LookupStep, Patch, Runner};
use crate::server::Server;

const MOST_BANDS: usize = 12;
const TIME_STOPS: i64 = 32;
/// Past this, a knob that needs the whole scenario run again for each point gets no strip.
const RERUN_WORK: u64 = 1_000_000;

results! {
    /// The verdict from this value up to the next band's.
    pub struct Band {
        pub from: i64,
        pub verdict: Verdict,
    }

    #[derive(Default)]
    pub struct Bands {
        /// In seconds past the lookup.
        pub time: Vec<Band>,
        /// In the units of each field's [`Scale`].
        pub knobs: Vec<(Field, Vec<Band>)>,
    }
}

/// Long enough for whatever is there now to expire and be swept.
pub(super) fn horizon(server: &Server<WireHash>, step: &LookupStep) -> Duration {
    const YEAR: i64 = 31_536_000;
    let seconds = |duration: Duration| (duration.0 / Duration::SECOND.0).clamp(1, YEAR);
    Duration::seconds(
        seconds(server.policy(&step.keys.tenant).ttl) + 2 * seconds(server.settings.sweep_interval),
    )
}

pub fn bands(query: &Query) -> Bands {
    find_bands(query).unwrap_or_default()
}

fn find_bands(query: &Query) -> Option<Bands> {
    let program = program_of(query)?;
    let scenario = program.scenario.as_ref()?;
    let (_, at, step) = select(scenario, query)?;
    let reach = |patch: Option<&Patch>| {
        let mut runner = Runner::new(scenario, &program.objects, patch, History::default());
        runner.run_until(at);
        runner.server
    };
    let after = |mut server: Server<WireHash>, later: Duration| {
        server.advance_to(server.now() + later, &mut ());
        server
    };
    let ask = |server: &Server<WireHash>, policy: &Policy| {
        let context = Context { policy, ..server.context(&step.keys.tenant) };
        Verdict::of(server, &step.with_request(|request| lookup::lookup(&context, request, &mut ())))
    };
    let tenant = &*step.keys.tenant;
    let server = reach(None);
    let last = horizon(&server, step).0 / Duration::SECOND.0;
    let stops: Vec<i64> = (0..=TIME_STOPS).map(|stop| last * stop / TIME_STOPS).collect();
    let time = scan(&stops, &mut |seconds| {
        ask(&after(server.clone(), Duration::seconds(seconds)), server.policy(tenant))
    });

    let server = after(server, query.later);
    let evictions = server.index.totals().evictions;
    let knob = |field: &Field| {
        let (scale, policy) = (Scale::of(*field)?, governing_policy(&program, server.store(), tenant)?);
        // Only the TTL, and use counts at the cap, reach back into what the index holds.
        let needs_rerun = *field == Field::EvictionTtl || evictions.cap > 0;
        let mut verdict = |value| {
            let patch =
                Patch { policy: policy.clone(), field: *field, value: field.value_of(&scale.text(value)) };
            if needs_rerun {
                let server = after(reach(Some(&patch)), query.later);
                return ask(&server, server.policy(tenant));
            }
            let mut spec = server.store().spec_in(tenant);
            spec.set(patch.field, patch.value);
            ask(&server, &Policy::resolve(&spec))
        };
        (!needs_rerun || scenario.work <= RERUN_WORK).then(|| (*field, scan(scale.stops, &mut verdict)))
    };
    Some(Bands { time, knobs: Field::ALL.iter().filter_map(knob).collect() })
}

fn scan(stops: &[i64], verdict: &mut dyn FnMut(i64) -> Verdict) -> Vec<Band> {
    let mut current = Band { from: stops[0], verdict: verdict(stops[0]) };
    let mut bands = Vec::new();
    for pair in stops.windows(2) {
        let at_stop = verdict(pair[1]);
        while current.verdict != at_stop && bands.len() < MOST_BANDS {
            let (mut same, mut next) =
                (pair[0].max(current.from), Band { from: pair[1], verdict: at_stop.clone() });
            while next.from - same > 1 {
                let from = same + (next.from - same) / 2;
                match verdict(from) {
                    verdict if verdict == current.verdict => same = from,
                    verdict => next = Band { from, verdict },
                }
            }
            bands.push(std::mem::replace(&mut current, next));
        }
    }
    bands.push(current);
    bands
}
