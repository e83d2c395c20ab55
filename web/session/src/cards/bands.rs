//! Where the verdict flips as one knob turns, or as time passes. Each point is a real lookup: the
//! slider's stops are tried, and every change between two is narrowed down by halving.

use cpol_base::clock::Duration;
use cpol_explain::{History, Patch, Runner};
use cpol_input::policy::Field;
use cpol_server::hash::WireHash;
use cpol_server::lookup::{self, Answer, Context, ReasonCode};
use cpol_server::{Policy, Server};
use serde::{Deserialize, Serialize};

use crate::analysis::{Analysis, Selected};
use crate::run::horizon;
use cpol_input::policy::Scale;

const MOST_BANDS: usize = 12;
const TIME_STOPS: i64 = 32;
/// Past this, a knob that needs the whole scenario run again for each point gets no strip.
const RERUN_WORK: u64 = 1_000_000;

/// The verdict from this value up to the next band's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band {
    pub from: i64,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bands {
    /// In seconds past the lookup.
    pub time: Vec<Band>,
    /// In the units of each field's [`Scale`].
    pub knobs: Vec<(Field, Vec<Band>)>,
}

/// What the gateway acts on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub code: ReasonCode,
    pub winner: Option<String>,
}

impl Verdict {
    fn of(server: &Server<WireHash>, answer: &Answer) -> Self {
        Self {
            code: answer.code,
            winner: answer
                .offers
                .first()
                .map(|top| server.index.replica_name(top.replica).to_owned()),
        }
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.code)?;
        self.winner
            .as_ref()
            .map_or(Ok(()), |winner| write!(f, " → {winner}"))
    }
}

impl Bands {
    pub(crate) fn of(analysis: &Analysis, fields: &[Field], has_time: bool) -> Option<Self> {
        let (program, later) = (analysis.program(), analysis.query.viewpoint.later);
        let scenario = analysis.scenario().filter(|_| analysis.reading.is_ok())?;
        let Selected {
            step: at,
            lookup: step,
            ..
        } = analysis.selected()?;
        let tenant = &*step.keys.tenant;
        let reach = |patch: Option<&Patch>| {
            let mut runner = Runner::new(scenario, &program.objects, patch, History::default());
            runner.run_until(at);
            let is_whole = runner.refusal().is_none();
            (runner.server, runner.store, is_whole)
        };
        let after = |mut server: Server<WireHash>, later: Duration| {
            server.advance_to(server.now() + later, &mut ());
            server
        };
        let ask = |server: &Server<WireHash>, policy: &Policy| {
            let context = Context {
                policy,
                ..server.context(tenant)
            };
            Verdict::of(
                server,
                &step.with_request(|request| lookup::lookup(&context, request, &mut ())),
            )
        };
        let (server, store, true) = reach(None) else {
            return None;
        };
        let last = horizon(&server, step).0 / Duration::SECOND.0;
        let stops: Vec<i64> = (0..=TIME_STOPS)
            .map(|stop| last * stop / TIME_STOPS)
            .collect();
        let mut verdict = |seconds| {
            ask(
                &after(server.clone(), Duration::seconds(seconds)),
                server.policy(tenant),
            )
        };
        let time = if has_time {
            scan(&stops, &mut verdict)
        } else {
            Vec::new()
        };

        let server = after(server, later);
        let knob = |field: &Field| {
            let (scale, policy) = (
                Scale::of(*field)?,
                program.governing_policy(&store, tenant)?,
            );
            // Only the TTL, and use counts at the cap, reach back into what the index holds.
            let needs_rerun =
                *field == Field::EvictionTtl || server.index.totals().evictions.cap > 0;
            let mut verdict = |value| {
                let settings = vec![scale.setting(value)];
                if !needs_rerun {
                    return ask(&server, &store.spec_in(tenant).with(&settings).resolve());
                }
                let server = after(
                    reach(Some(&Patch {
                        policy: policy.clone(),
                        settings,
                    }))
                    .0,
                    later,
                );
                ask(&server, server.policy(tenant))
            };
            (!needs_rerun || scenario.work <= RERUN_WORK)
                .then(|| (*field, scan(scale.stops, &mut verdict)))
        };
        Some(Self {
            time,
            knobs: fields.iter().filter_map(knob).collect(),
        })
    }

    pub fn of_knob(&self, field: Field) -> &[Band] {
        self.knobs
            .iter()
            .find(|(known, _)| *known == field)
            .map_or(&[], |(_, bands)| bands)
    }
}

fn scan(stops: &[i64], verdict: &mut dyn FnMut(i64) -> Verdict) -> Vec<Band> {
    let mut current = Band {
        from: stops[0],
        verdict: verdict(stops[0]),
    };
    let mut bands = Vec::new();
    for pair in stops.windows(2) {
        let at_stop = verdict(pair[1]);
        while current.verdict != at_stop && bands.len() < MOST_BANDS {
            let (mut same, mut next) = (
                pair[0].max(current.from),
                Band {
                    from: pair[1],
                    verdict: at_stop.clone(),
                },
            );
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
