//! The replay beside what a log or a scrape says really happened.

use cpol_sim::{Fate, Outcome, Traffic};
use cpol_syntax::diagnostic::{Code, Diagnostic, Severity};
use cpol_syntax::words::counted;
use cpol_traffic::Format;

use super::Runs;
use crate::Plan;
use crate::anchors::said_at;
use crate::report::{Comparison, Measure};

/// Shares are far apart by this difference, and anything else by this ratio.
const FAR_SHARE: f64 = 0.1;
const FAR_RATIO: f64 = 1.5;
const HARDWARE: &str =
    "Doubt `fleet.gpu`, `fleet.gpusPerReplica` and `fleet.model`, which set the length of a step.";

fn are_far(measure: Measure, one: f64, other: f64) -> bool {
    if measure.is_share() {
        (one - other).abs() > FAR_SHARE
    } else {
        one.max(other) > FAR_RATIO * one.min(other)
    }
}

/// What was measured, and the requests that it is of.
struct Observation<'a> {
    measure: Measure,
    value: f64,
    source: String,
    requests: &'a [usize],
}

impl Plan {
    /// In the order in which one would explain the next.
    pub(super) fn comparisons(&self, runs: &Runs) -> Vec<Comparison> {
        let own = self.own_tenant();
        let served = self
            .sim()
            .served()
            .filter(|(_, it)| own.is_none_or(|own| own == it.tenant));
        let requests: Vec<usize> = served.map(|(at, _)| at).collect();
        let logged = |at: &usize| self.schedule.measured(*at);
        let having =
            |has: &dyn Fn(&usize) -> bool| requests.iter().copied().filter(has).collect::<Vec<_>>();
        let counted_ones = having(&|at| logged(at).cached_tokens.is_some());
        let timed = having(&|at| logged(at).ttft_micros.is_some());
        let of_log =
            |requests: &[usize]| format!("{} of the log", counted(requests.len(), "request"));
        let cached: f64 = counted_ones
            .iter()
            .filter_map(|at| logged(at).cached_tokens)
            .map(f64::from)
            .sum();
        let micros: f64 = timed
            .iter()
            .filter_map(|at| logged(at).ttft_micros)
            .map(|it| it as f64)
            .sum();
        let unit = timed.iter().find_map(|at| logged(at).assumed_unit);
        let unit = unit.map_or(String::new(), |unit| format!(", taken as {unit}"));
        let mut all = vec![
            Observation {
                measure: Measure::Reuse,
                value: cached / self.input_tokens(&counted_ones),
                source: of_log(&counted_ones),
                requests: &counted_ones,
            },
            Observation {
                measure: Measure::Ttft,
                value: micros / timed.len() as f64,
                source: of_log(&timed) + &unit,
                requests: &timed,
            },
        ];
        if let Some(scraped) = &self.setup.scraped {
            let micros = |seconds: Option<f64>| seconds.map(|it| it * 1e6);
            let figures = [
                (Measure::PromptTokens, scraped.prompt_tokens),
                (Measure::GpuReuse, scraped.hit_rate),
                (
                    Measure::BetweenTokens,
                    micros(scraped.seconds_between_tokens),
                ),
                (Measure::Prefill, micros(scraped.prefill_seconds)),
                (Measure::Ttft, micros(scraped.ttft_seconds)),
            ];
            all.extend(figures.into_iter().filter_map(|(measure, value)| {
                Some(Observation {
                    measure,
                    value: value?,
                    source: "the scrape".to_owned(),
                    requests: &requests,
                })
            }));
        }
        all.sort_by_key(|it| it.measure);
        all.iter().filter_map(|it| self.compare(it, runs)).collect()
    }

    fn input_tokens(&self, requests: &[usize]) -> f64 {
        requests
            .iter()
            .map(|at| f64::from(self.schedule.request(*at).input_tokens))
            .sum()
    }

    /// Not finite if there is nothing to take a mean of.
    fn figure(
        &self,
        Observation {
            measure, requests, ..
        }: &Observation,
        outcome: &Outcome,
    ) -> f64 {
        let sum = |of: fn(&Fate) -> u64| {
            requests
                .iter()
                .map(|at| of(&outcome.fates[*at]) as f64)
                .sum::<f64>()
        };
        let (count, input) = (requests.len() as f64, self.input_tokens(requests));
        match measure {
            Measure::PromptTokens => input / count,
            Measure::Reuse => sum(|it| it.reused_tokens.into()) / input,
            Measure::GpuReuse => sum(|it| (it.reused_tokens - it.loaded_tokens).into()) / input,
            Measure::BetweenTokens => {
                let (tokens, micros) = outcome.decoded[self.own_tenant().unwrap_or(0)];
                micros as f64 / tokens as f64
            }
            Measure::Prefill => sum(|it| it.prefill_micros) / count,
            Measure::Ttft => sum(|it| it.ttft_micros) / count,
        }
    }

    fn compare(&self, observation: &Observation, runs: &Runs) -> Option<Comparison> {
        let (measure, measured) = (observation.measure, observation.value);
        let replayed = Some(self.figure(observation, &runs.routed))
            .filter(|it| it.is_finite() && measured.is_finite())?;
        let mut baselines =
            (runs.baselines.iter()).map(|(it, run)| (it, self.figure(observation, run)));
        let near = baselines.find(|(_, figure)| !are_far(measure, measured, *figure));
        let ideal = self.ideal_tokens(observation.requests.iter().copied()) as f64
            / self.input_tokens(observation.requests);
        let doubt = match (measure, near) {
            _ if !are_far(measure, measured, replayed) => None,
            _ if self.schedule.readings[0].format == Format::Synthetic => {
                Some("Doubt the traffic, which is made up. Replay a log of this fleet.".to_owned())
            }
            (Measure::PromptTokens, _) => Some(
                "Doubt the trace: it is not like the \
                traffic that this pod served."
                    .to_owned(),
            ),
            _ if measure.is_share() && measured > 1.0 => Some(
                "More tokens were cached than the prompts have. Doubt the field that counts them."
                    .to_owned(),
            ),
            _ if measure.is_share() && measured == 0.0 => Some(
                "Check that prefix caching is on, and that vLLM has \
                    `--enable-prompt-tokens-details`."
                    .to_owned(),
            ),
            (_, Some((baseline, figure))) => Some(format!(
                "It is near the {} of {}. Doubt `gateway` and the policy: your gateway \
                    may follow no hints.",
                measure.shown(figure),
                baseline.words()
            )),
            _ if measure.is_share() && measured > ideal => Some(
                "No cache could reuse as much of this trace. Doubt the trace: it may be \
                    too short, or a sample."
                    .to_owned(),
            ),
            (Measure::Reuse | Measure::GpuReuse, _) => Some(
                "Doubt `fleet.cacheTokens`, the tiers and `fleet.replicas`, and then \
                    whether `gateway` is like yours."
                    .to_owned(),
            ),
            (Measure::BetweenTokens | Measure::Prefill, _) => Some(HARDWARE.to_owned()),
            (Measure::Ttft, _) => Some(
                "Doubt `fleet.replicas` and whether the trace is all of the traffic, \
                    and then `fleet.gpu`."
                    .to_owned(),
            ),
        };
        Some(Comparison {
            measure,
            source: observation.source.clone(),
            measured,
            replayed,
            round_robin: self.figure(observation, runs.round_robin()),
            doubt,
        })
    }

    /// It gives the first doubt, as that may explain the others.
    pub(crate) fn far_from_measured(&self, all: &[Comparison]) -> Option<Diagnostic> {
        let far = || all.iter().filter(|it| it.doubt.is_some());
        let help = far().next()?.doubt.as_ref()?;
        let clause = |it: &Comparison| {
            let [replayed, measured] =
                [it.replayed, it.measured].map(|value| it.measure.shown(value));
            format!(
                "{} is {replayed}, against {measured} in {}",
                it.measure.words(),
                it.source
            )
        };
        let message = format!(
            "the replay is far from what was measured: {}",
            far().map(clause).collect::<Vec<_>>().join("; ")
        );
        let mut found = match &self.anchors.scrape {
            Some(scrape) => said_at(scrape, Code::FarFromMeasured, message, help),
            None => self
                .schedule
                .error_at(0, Code::FarFromMeasured, &message, help),
        };
        found.severity = Severity::Warning;
        Some(found)
    }
}
