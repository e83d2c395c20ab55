//! The fewest replicas that meet a target once settled, under the policy and under each baseline.

use std::collections::HashMap;
use std::time::Duration;

use cpol_base::limits;
use cpol_fleet::report::Baseline;
use cpol_fleet::study::{Batch, Experiment, Finished, Measured, Routed, Step, Study, refusal};
use cpol_fleet::{Detail, Digest, Plan, Profile, Twist, Variation, listed, reuse, time};
use cpol_input::replay::FleetField;
use cpol_syntax::Value;
use cpol_syntax::diagnostic::{Code, Diagnostic, Severity};
use cpol_syntax::source::Source;
use cpol_syntax::words::{capitalised, counted, grouped};
use cpol_traffic::Trace;

use crate::report::{FleetSize, Replicas, SizePoint, SizedRouting};

/// In hundredths of the steps' time: as it is, and the two ends of its error.
const PACES: [u64; 3] = [100, 80, 120];
/// With this many times the replicas that prefill would keep busy, hardly a request waits.
const AMPLE: f64 = 32.0;
const LEAST_AMPLE: usize = 64;
/// About how many batches it takes.
const BATCHES: f64 = 10.0;

/// Finds the fewest replicas with which nine in ten requests of the Replay's tenant have their
/// first token within `max_ttft`, once the fleet has settled. `progress` hears roughly the share
/// that is done.
pub fn size(
    sources: &[Source],
    trace: &Trace,
    max_ttft: Duration,
    progress: &mut dyn FnMut(f64),
) -> FleetSize {
    Sizing::prepare(sources, trace, max_ttft).conduct_in_turn(progress)
}

/// A sizing whose replays are still to be run.
pub struct Sizing {
    /// What is known before them.
    sized: FleetSize,
    /// `None` after an error.
    plan: Option<Plan>,
}

impl Sizing {
    pub fn prepare(sources: &[Source], trace: &Trace, max_ttft: Duration) -> Self {
        let (mut plan, mut diagnostics) = Plan::read(sources, trace);
        if let Some(error) = plan.as_ref().and_then(|it| it.own_requests().err()) {
            diagnostics.insert(0, *error);
            plan = None;
        }
        let sized = FleetSize {
            diagnostics,
            max_ttft_micros: max_ttft.as_micros().min(1 << 53) as u64,
            ..FleetSize::default()
        };
        Self { sized, plan }
    }
}

/// The least number up to `most` that `meets`, on the understanding that more never do worse. It
/// gallops away from `start`, and then halves. `meets` fails for a number that it has yet to try.
fn fewest<E>(
    start: usize,
    most: usize,
    mut step: usize,
    meets: impl Fn(usize) -> Result<bool, E>,
) -> Result<Option<usize>, E> {
    let (mut missing, mut meeting, mut next) = (0, None, start.clamp(1, most));
    loop {
        if meets(next)? {
            meeting = Some(next);
        } else {
            missing = next;
        }
        next = match meeting {
            None if missing == most => return Ok(None),
            None => most.min(missing + step),
            Some(count) if count == missing + 1 => return Ok(meeting),
            Some(count) => count.saturating_sub(step).max(missing.midpoint(count)),
        };
        step *= 2;
    }
}

/// One pass over the replays that have ended.
struct Sizer<'a> {
    plan: &'a Plan,
    target: u64,
    profile: Profile,
    /// Rough, and settled.
    variations: [Variation; 2],
    /// The 90th percentile on idle engines with all that could be reused.
    floor: u64,
    most: usize,
    finished: HashMap<&'a Experiment, &'a Measured>,
}

fn name(baseline: Option<Baseline>) -> &'static str {
    baseline.map_or("this policy", Baseline::words)
}

impl<'a> Sizer<'a> {
    fn new(plan: &'a Plan, target: u64, finished: &'a [Finished]) -> Self {
        let (profile, times) = (plan.profile(), plan.least_times());
        let busy =
            times.iter().map(|it| *it as f64).sum::<f64>() / profile.duration_micros.max(1) as f64;
        Self {
            plan,
            target,
            variations: plan.rough_and_settled(&profile),
            floor: times[(9 * times.len()).div_ceil(10) - 1],
            most: (((AMPLE * busy) as usize)
                .min(times.len())
                .max(LEAST_AMPLE)
                .max(plan.setup.fleet.replicas))
            .min(limits::REPLICAS / profile.tenants),
            profile,
            finished: finished.iter().map(|(it, run)| (it, run)).collect(),
        }
    }

    fn run(
        &self,
        baseline: Option<Baseline>,
        variation: Variation,
        count: usize,
        pace: u64,
    ) -> Result<&'a Measured, Experiment> {
        let routed = baseline.map_or(Routed::AS_GIVEN, Routed::Baseline);
        let experiment = routed.under(variation.with_twist(Twist::Replicas { count, pace }));
        self.finished.get(&experiment).copied().ok_or(experiment)
    }

    /// A run that passes a limit is of a fleet that is far too small.
    fn search(
        &self,
        baseline: Option<Baseline>,
        variation: Variation,
        pace: u64,
        (start, step): (usize, usize),
    ) -> Result<Option<usize>, Experiment> {
        // Where none can do, one run shows how far off the target is.
        let most = if self.floor * pace.min(100) / 100 > self.target {
            start
        } else {
            self.most
        };
        fewest(start, most, step.max(1), |count| {
            let run = self.run(baseline, variation, count, pace)?;
            Ok(run
                .as_ref()
                .is_ok_and(|it| it.own.ttft_micros.p90 <= self.target))
        })
    }

    fn roughly(&self, baseline: Option<Baseline>) -> Result<Option<usize>, Experiment> {
        let given = self.plan.setup.fleet.replicas;
        self.search(baseline, self.variations[0], PACES[0], (given, given / 2))
    }

    fn routing(&self, baseline: Option<Baseline>) -> Result<SizedRouting, Vec<Experiment>> {
        let [rough, settled] = self.variations;
        let guess = self.roughly(baseline).map_err(|it| vec![it])?;
        let tried_last = if self.floor > self.target {
            self.plan.setup.fleet.replicas
        } else {
            self.most
        };
        let all = PACES.map(|pace| match guess {
            _ if pace == PACES[0] => {
                self.search(baseline, settled, pace, (guess.unwrap_or(tried_last), 1))
            }
            Some(guess) => self.search(
                baseline,
                rough,
                pace,
                (guess * pace as usize / 100, guess / 8),
            ),
            None => Ok(None),
        });
        let [Ok(replicas), Ok(least), Ok(most)] = all else {
            return Err(all.into_iter().filter_map(Result::err).collect());
        };
        let finished = self.finished.iter().map(|(it, run)| (*it, *run));
        Ok(SizedRouting {
            baseline,
            replicas,
            least: replicas.map(|it| least.unwrap_or(it).min(it)),
            most: replicas.zip(most).map(|(it, most)| most.max(it)),
            points: size_points(baseline, finished),
        })
    }

    fn so_far(&self, routings: &[Option<Baseline>]) -> Option<String> {
        let clause = |it: &Option<Baseline>| {
            let count = self
                .roughly(*it)
                .ok()?
                .map_or("no number".to_owned(), grouped);
            Some(format!("{count} for {}", name(*it)))
        };
        let clauses: Vec<_> = routings.iter().filter_map(clause).collect();
        (!clauses.is_empty())
            .then(|| format!("Roughly, the replicas that it takes: {}.", listed(&clauses)))
    }

    /// The settled run of its answer, or else of the most replicas that were tried.
    fn digest(&self, routing: &SizedRouting) -> Option<(usize, &'a Digest)> {
        let count = routing
            .replicas
            .or(routing.points.last().map(|it| it.replicas))?;
        let run = self
            .run(routing.baseline, self.variations[1], count, PACES[0])
            .ok()?;
        Some((count, run.as_ref().ok()?))
    }

    /// A clause.
    fn why_none_will_do(&self, routing: &SizedRouting) -> String {
        let (target, prompt) = (
            time(self.target),
            counted(self.profile.long_prompt, "token"),
        );
        if self.floor > self.target {
            return format!(
                "no number of replicas meets {target}: one prompt in ten has {prompt} or more, and \
                 one in ten takes {} to prefill on an idle pod, even with all that it could reuse",
                time(self.floor)
            );
        }
        let opening = format!(
            "no number of replicas meets {target} under {}",
            name(routing.baseline)
        );
        let Some((count, run)) = self.digest(routing) else {
            return format!("{opening}, within cpol's limits");
        };
        let cause = if run.causes.mean_wait_micros > run.own.ttft_micros.mean / 4 {
            format!(
                "requests still queue, and the busiest gets {:.0}% of them",
                100.0 * run.causes.busiest_share
            )
        } else {
            format!("requests hardly wait, but one prompt in ten has {prompt} or more to prefill")
        };
        format!(
            "{opening}: even {} give {}, as {cause}",
            grouped(count),
            time(run.own.ttft_micros.p90)
        )
    }

    fn gpus(&self, replicas: i64) -> Option<i64> {
        match self.plan.fleet_value(FleetField::GpusPerReplica)?.value {
            Value::Int(each) => Some(each * replicas),
            _ => None,
        }
    }

    /// With the GPUs that routing saves.
    fn conclusion(&self, policy: &SizedRouting, best: &SizedRouting) -> (String, Option<i64>) {
        let mut sentences = vec![match policy.replicas {
            Some(count) => format!(
                "Under this policy, {} the 90th percentile of the time to first token within {}. \
                 With the error of the step times, it is {}.",
                counted(count, "replica") + if count == 1 { " keeps" } else { " keep" },
                time(self.target),
                policy.range(),
            ),
            None => capitalised(&self.why_none_will_do(policy)) + ".",
        }];
        let saved = best
            .replicas
            .zip(policy.replicas)
            .map(|(theirs, ours)| theirs as i64 - ours as i64);
        let amount = |replicas: i64| {
            let gpus = self
                .gpus(replicas)
                .map(|it| format!(", which is {}", counted(it, "GPU")));
            counted(replicas, "replica") + &gpus.unwrap_or_default()
        };
        let effect = match saved {
            None => String::new(),
            Some(0) => ", so routing saves none".to_owned(),
            Some(saved @ 1..) => format!(", so routing saves {}", amount(saved)),
            Some(saved) => format!(", so routing costs {}", amount(-saved)),
        };
        match best.replicas {
            Some(count) => sentences.push(format!(
                "The best baseline, {}, takes {}{effect}.",
                name(best.baseline),
                grouped(count)
            )),
            None if policy.replicas.is_some() => {
                sentences.push("With no server, no number would do.".to_owned());
            }
            None => {}
        }
        let cliff = self.digest(policy).and_then(|(_, run)| run.cliff.as_ref());
        sentences.extend(
            cliff
                .filter(|_| self.floor <= self.target)
                .map(|it| it.summary.clone()),
        );
        sentences.extend((!self.plan.goes_on()).then(|| self.plan.stretch()));
        (sentences.join(" "), saved.and_then(|it| self.gpus(it)))
    }

    fn diagnostics(&self, policy: &SizedRouting) -> impl Iterator<Item = Diagnostic> {
        let said = |severity, code, message, help: &str| {
            let mut found = refusal(code, message, help.to_owned());
            found.severity = severity;
            found
        };
        let out_of_reach = policy.replicas.is_none().then(|| {
            let help =
                "Loosen the target, give each replica more or faster GPUs, or try `cpol tune`.";
            said(
                Severity::Warning,
                Code::TargetOutOfReach,
                self.why_none_will_do(policy),
                help,
            )
        });
        let events = (!self.plan.setup.events.is_empty()).then(|| {
            let message = "the Replay's events take no part in a sizing".to_owned();
            said(
                Severity::Note,
                Code::NotModelled,
                message,
                "Replay them with the number that it gives.",
            )
        });
        [out_of_reach, events, self.plan.short_trace()]
            .into_iter()
            .flatten()
    }

    fn report(&self, routings: Vec<SizedRouting>, mut sized: FleetSize) -> FleetSize {
        let (policy, baselines) = (&routings[0], &routings[1..]);
        if policy.points.is_empty() {
            let errors = self.finished.values().filter_map(|it| it.as_ref().err());
            let error = errors.min_by_key(|it| &it.message);
            sized
                .diagnostics
                .splice(..0, error.map(|it| Diagnostic::clone(it)));
            return sized;
        }
        let best = baselines
            .iter()
            .min_by_key(|it| it.replicas.unwrap_or(usize::MAX));
        let (conclusion, gpus_saved) = self.conclusion(policy, best.unwrap_or(policy));
        let of = |baseline| routings.iter().find(|it| it.baseline == baseline)?.replicas;
        sized.diagnostics.extend(self.diagnostics(policy));
        sized.diagnostics.sort_by_key(|it| it.severity);
        FleetSize {
            ok: true,
            replicas: Replicas {
                policy: of(None),
                round_robin: of(Some(Baseline::RoundRobin)),
                least_loaded: of(Some(Baseline::LeastLoaded)),
            },
            conclusion: Some(conclusion),
            gpus_saved,
            routings,
            stretch: Some(self.plan.stretch()),
            assumptions: Some(self.plan.assumptions()),
            fleet: Some(self.plan.setup.resolved.clone()),
            time_caveat: Some(self.plan.time_caveat()),
            traces: self.plan.trace_facts(),
            ..sized
        }
    }
}

impl SizedRouting {
    /// What a sentence calls it.
    pub fn name(&self) -> &'static str {
        name(self.baseline)
    }

    /// From `least` to `most`, in words.
    pub fn range(&self) -> String {
        match (self.least, self.most) {
            (Some(least), Some(most)) if least == most => format!("still {}", grouped(most)),
            (Some(least), Some(most)) => format!("{} to {}", grouped(least), grouped(most)),
            (Some(least), None) => format!("from {} to no number at all", grouped(least)),
            (None, _) => String::new(),
        }
    }
}

/// Those of one way of routing. A finer replay takes a rough one's place.
pub fn size_points<'a>(
    baseline: Option<Baseline>,
    finished: impl Iterator<Item = (&'a Experiment, &'a Measured)>,
) -> Vec<SizePoint> {
    let routed = baseline.map_or(Routed::AS_GIVEN, Routed::Baseline);
    let point = |(it, run): (&Experiment, &Measured)| match (it.variation.twists[0], run) {
        (Some(Twist::Replicas { count, pace }), Ok(run))
            if pace == PACES[0] && it.routed == routed =>
        {
            Some(SizePoint {
                replicas: count,
                reuse: reuse(&run.own),
                ttft_micros: run.own.ttft_micros,
                rough: it.variation.detail == Detail::Rough,
            })
        }
        _ => None,
    };
    let mut points: Vec<_> = finished.filter_map(point).collect();
    points.sort_by_key(|it| (it.replicas, it.rough));
    points.dedup_by_key(|it| it.replicas);
    points
}

impl Study for Sizing {
    type Report = FleetSize;

    fn plan(&self) -> Option<&Plan> {
        self.plan.as_ref()
    }

    fn next(&self, finished: &[Finished]) -> Step<FleetSize> {
        let Some(plan) = &self.plan else {
            return Step::Done(self.sized.clone());
        };
        let sizer = Sizer::new(plan, self.sized.max_ttft_micros, finished);
        let all: Vec<_> = [None]
            .into_iter()
            .chain(plan.baselines().into_iter().map(Some))
            .collect();
        let (mut routings, mut experiments) = (Vec::new(), Vec::new());
        for baseline in &all {
            match sizer.routing(*baseline) {
                Ok(routing) => routings.push(routing),
                Err(wanted) => experiments.extend(wanted),
            }
        }
        if experiments.is_empty() {
            return Step::Done(sizer.report(routings, self.sized.clone()));
        }
        // How many it will take is not known, so this only ever nears the end.
        let share = |runs: usize| 1.0 - (-2.0 * runs as f64 / BATCHES / all.len() as f64).exp();
        Step::Run(Batch {
            shares: share(finished.len())..share(finished.len() + experiments.len()),
            experiments,
            at_once: plan.at_once(),
            so_far: sizer.so_far(&all),
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_search_finds_the_fewest_from_any_start() {
        for (start, step, needed) in
            (0..30).flat_map(|start| (1..=25).map(move |needed| (start, 1 + start % 4, needed)))
        {
            let found = super::fewest(start, 20, step, |count| Ok::<_, ()>(count >= needed));
            assert_eq!(found, Ok(Some(needed).filter(|it| *it <= 20)));
        }
    }
}
