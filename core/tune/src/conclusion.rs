//! What the procedure has found, in words.

use cpol_fleet::report::{Baseline, BaselineTotals};
use cpol_fleet::{MUCH_WORSE, listed, percent, reuse, span, time};
use cpol_syntax::words::counted;

use crate::confirm::Comparison;
use crate::decide::{Decision, Findings};
use crate::report::{Advice, Confirmation, Cure, Objective};
use crate::score::{cost, figures, measure, reading};
use crate::space::Point;
use crate::tuner::{Routing, Tuner};

impl Tuner<'_> {
    fn read(&self, routing: Routing) -> String {
        let figures = self.figures(routing, self.fine);
        figures.map_or(String::new(), |it| reading(self.objective, it))
    }

    /// A sentence on the best baseline, unless that is round-robin.
    fn better_baseline(&self, point: Point, baselines: &[BaselineTotals]) -> Option<String> {
        let cost_of = |it: &BaselineTotals| cost(self.objective, figures(&it.totals));
        let best = baselines
            .iter()
            .min_by(|a, b| cost_of(a).total_cmp(&cost_of(b)))?;
        let (name, figure) = (
            best.routing.words(),
            reading(self.objective, figures(&best.totals)),
        );
        (best.routing != Baseline::RoundRobin).then(|| {
            if cost_of(best) <= self.cost(Some(point), self.fine) {
                format!("With no server at all, {name} routing does as well or better: {figure}.")
            } else {
                format!("The best baseline, {name}, gives {figure}.")
            }
        })
    }

    fn advice(&self, decision: &Decision) -> String {
        let (what, fields) = (
            measure(self.objective),
            counted(decision.changes.len(), "field"),
        );
        let [now, then] = [self.space.current, decision.point].map(|it| self.read(Some(it)));
        match (decision.advice(), decision.safeguard) {
            (Advice::Change, _) => {
                format!("Change {fields}: the {what} goes from {now} to {then}.")
            }
            (Advice::Safeguard, Some(it)) => format!(
                "Change {fields} for safety: the {what} stays about the same, {then} against \
                 {now}, and the policy bears {} better: {} against {}.",
                self.plan.drill_label(it.drill),
                self.read_in(it.point, it.drill),
                self.read_in(it.fragile, it.drill),
            ),
            (_, Some(it)) => format!(
                "Keep your policy: its {what} is {now}, and a slightly better one is much worse \
                 with {}.",
                self.plan.drill_label(it.drill)
            ),
            _ if self.tried.len() == 1 => {
                format!("Keep your policy: no field is left that could change its {what}, {now}.")
            }
            _ => format!(
                "Keep your policy: its {what} is {now}, and none that was tried is better by \
                 enough to tell from luck."
            ),
        }
    }

    /// That no policy lasts, why, and what does.
    fn what_lasts(&self, findings: &Findings) -> Option<Vec<String>> {
        let run = self.digest(Some(findings.fading?), self.quick)?;
        let mut sentences = vec![format!(
            "No policy lasts{}: the one that starts best reuses {} at first, and {} by {}.",
            self.with_those_kept(),
            percent(run.course[0].reuse),
            percent(reuse(&run.own)),
            span(self.plan.horizon_micros),
        )];
        let Some((at, tuner, under)) = &findings.cured else {
            sentences.extend(run.cliff.as_ref().map(|it| it.summary.clone()));
            return Some(sentences);
        };
        let (cure, settled) = (
            &findings.decision.cures[*at].1,
            tuner.figures(Some(under.point), tuner.fine)?,
        );
        let changes: Vec<_> = under
            .changes
            .iter()
            .map(|it| format!("`{}: {}`", it.field, it.to))
            .collect();
        sentences.push(format!(
            "What lasts is not in the policy: with `{}: {}` and {}, reuse stays at {} and the mean \
             time to first token at {}. {}",
            cure.setting,
            cure.value,
            if changes.is_empty() {
                "your policy".to_owned()
            } else {
                format!("a policy of {}", listed(&changes))
            },
            percent(settled.reuse),
            time(settled.ttft_micros.mean),
            cure.deployment,
        ));
        sentences.extend(self.best_cure(under).map(|it| {
            let figure = reading(self.objective, it.recommended);
            format!(
                "With `{}: {}` too, the {} is {figure}.",
                it.setting,
                it.value,
                measure(self.objective)
            )
        }));
        sentences.push("Until then,".to_owned());
        Some(sentences)
    }

    fn with_those_kept(&self) -> &'static str {
        if self.space.has_kept_fields {
            " with those fields kept"
        } else {
            ""
        }
    }

    fn best_cure<'d>(&self, decision: &'d Decision) -> Option<&'d Cure> {
        let cost_of = |cure: &&Cure| cost(self.objective, cure.recommended);
        let helping = decision
            .cures
            .iter()
            .map(|(_, cure)| cure)
            .filter(|cure| cure.helps);
        helping.min_by(|a, b| cost_of(a).total_cmp(&cost_of(b)))
    }

    /// The best cure, unless the conclusion has led with it.
    fn further_gain(&self, findings: &Findings) -> Option<String> {
        let cure = self
            .best_cure(&findings.decision)
            .filter(|_| findings.cured.is_none())?;
        Some(format!(
            "{} not in the policy: `{}: {}` would give {}. {}",
            if findings.decision.against_round_robin.is_real {
                "A further gain is"
            } else {
                "The cure is"
            },
            cure.setting,
            cure.value,
            reading(self.objective, cure.recommended),
            cure.deployment,
        ))
    }

    pub(crate) fn conclusion(&self, findings: &Findings) -> String {
        let (decision, round_robin) = (&findings.decision, self.read(None));
        let mut sentences = self.what_lasts(findings).unwrap_or_default();
        let mut advice = self.advice(decision);
        if findings.cured.is_some() {
            advice[..1].make_ascii_lowercase();
        }
        sentences.push(advice);
        sentences.push(
            if decision.against_round_robin.is_real || findings.fading.is_some() {
                format!("Round-robin gives {round_robin}.")
            } else {
                format!(
                    "No policy beats round-robin here{}: that gives {round_robin}.",
                    self.with_those_kept()
                )
            },
        );
        sentences.extend(self.better_baseline(decision.point, &findings.baselines));
        sentences.extend(self.price_of_reuse(decision.point));
        let cliff = self
            .digest(Some(decision.point), self.fine)
            .and_then(|it| it.cliff.as_ref());
        sentences.extend(
            cliff
                .filter(|it| !it.has_come && findings.fading.is_none())
                .map(|it| it.summary.clone()),
        );
        sentences.extend(self.further_gain(findings));
        sentences.extend((!self.plan.goes_on()).then(|| self.plan.stretch()));
        sentences.join(" ")
    }

    /// The most reuse may come from sending every request to one pod.
    fn price_of_reuse(&self, point: Point) -> Option<String> {
        let mean = |it| Some(self.figures(Some(it), self.fine)?.ttft_micros.mean);
        let (before, after) = (mean(self.space.current)?, mean(point)?);
        (self.objective != Objective::Mean && after as f64 > MUCH_WORSE * before as f64).then(
            || {
                format!(
                    "Beware: the mean time to first token rises from {} to {}.",
                    time(before),
                    time(after)
                )
            },
        )
    }

    pub(crate) fn confirmation(&self, decision: &Decision) -> Confirmation {
        let Comparison { runs, gain, .. } = decision.against_current;
        let noise = self.noise(decision.point);
        let held = |whose: &str, it: Comparison| {
            format!(
                "On {} that the search did not see, {whose} was {} {} than the current one. ",
                counted(it.runs, "run"),
                percent(it.gain.abs()),
                if it.gain < 0.0 { "worse" } else { "better" },
            )
        };
        let opening = match (decision.advice(), decision.unconfirmed) {
            (Advice::Keep, Some(best)) => held("its best policy", best),
            (Advice::Keep, None) => String::new(),
            _ => held("the recommended policy", decision.against_current),
        };
        Confirmation {
            runs: runs.into(),
            gain,
            noise,
            beats_round_robin: decision.against_round_robin.is_real,
            summary: format!(
                "{opening}Luck alone moves the result by about {} from run to run.",
                percent(noise)
            ),
        }
    }
}
