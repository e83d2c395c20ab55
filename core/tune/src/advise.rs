//! The whole procedure, and its conclusion in words.

use cpol_fleet::report::{Baseline, BaselineTotals};
use cpol_fleet::{Digest, Stopped, percent, reuse, time};
use cpol_syntax::words::counted;

use crate::confirm::Comparison;
use crate::drills::{MUCH_WORSE, Safeguard};
use crate::manifest::Manifest;
use crate::report::{
    Advice, Confirmation, Cure, DrillKind, Objective, Recommended, Tuned, TunedField, TunedPolicy,
};
use crate::score::{cost, figures, measure, reading};
use crate::space::Point;
use crate::tuner::{EXACT, Pending, Routing, Tuner};
use crate::warnings::tenant_effects;

/// What the replays have settled.
pub(crate) struct Decision {
    point: Point,
    safeguard: Option<Safeguard>,
    /// The best of the search against the current policy, if its gain did not hold.
    unconfirmed: Option<Comparison>,
    against_current: Comparison,
    against_round_robin: Comparison,
    changes: Vec<TunedField>,
    cures: Vec<Cure>,
}

impl Decision {
    fn advice(&self) -> Advice {
        match self.safeguard {
            _ if self.changes.is_empty() => Advice::Keep,
            Some(_) if !self.against_current.is_real => Advice::Safeguard,
            _ => Advice::Change,
        }
    }
}

fn yardstick(run: &Digest) -> TunedPolicy {
    TunedPolicy {
        reuse: reuse(&run.own),
        ttft_micros: run.own.ttft_micros,
        summary: run.summary.clone(),
    }
}

impl Tuner<'_> {
    /// An error if the current policy or round-robin cannot be replayed.
    pub(crate) fn decide(&mut self) -> Pending<Result<Decision, Stopped>> {
        let (current, is_sketched) = (self.space.current, self.quick != EXACT);
        let either = |sketched, exact| if is_sketched { sketched } else { exact };
        self.work_towards(either(0.2, 0.4));
        self.run_all(&[Some(current), None], &[EXACT, self.quick])?;
        for routing in [Some(current), None] {
            if let Some(Err(error)) = self.measured(routing, EXACT) {
                return Ok(Err(error.clone()));
            }
        }
        self.search()?;
        self.work_towards(either(0.27, 0.6));
        let best = self.choose()?;

        self.work_towards(either(0.63, 0.75));
        let [gain, _] = self.confirm(best)?;
        let fastest = if gain.is_real { best } else { current };
        self.work_towards(0.88);
        let safeguard = match self.safeguard(fastest)? {
            Some(safeguard) => self.worth_a_change(safeguard)?,
            None => None,
        };
        let point = safeguard.map_or(fastest, |it| it.point);
        self.run_drills(point)?;
        let [against_current, against_round_robin] = self.confirm(point)?;
        let changes = self.changed_fields(point, safeguard)?;
        self.work_towards(1.0);
        Ok(Ok(Decision {
            point,
            safeguard,
            unconfirmed: (fastest != best).then_some(gain),
            against_current,
            against_round_robin,
            changes,
            cures: self.cures(point)?,
        }))
    }

    fn read(&self, routing: Routing) -> String {
        let figures = self.figures(routing, EXACT);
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
            if cost_of(best) <= self.cost(Some(point), EXACT) {
                format!("With no server at all, {name} routing does as well or better: {figure}.")
            } else {
                format!("The best baseline, {name}, gives {figure}.")
            }
        })
    }

    fn conclusion(&self, decision: &Decision, baselines: &[BaselineTotals]) -> String {
        let (what, fields) = (
            measure(self.objective),
            counted(decision.changes.len(), "field"),
        );
        let [now, then, round_robin] =
            [Some(self.space.current), Some(decision.point), None].map(|it| self.read(it));
        let advice = match (decision.advice(), decision.safeguard) {
            (Advice::Change, _) => {
                format!("Change {fields}: the {what} goes from {now} to {then}.")
            }
            (Advice::Safeguard, Some(it)) => format!(
                "Change {fields} for safety: the {what} stays about the same, {then} against \
                 {now}, and the policy bears {} better: {} against {}.",
                self.label(it.drill),
                self.read_in(it.point, it.drill),
                self.read_in(it.fragile, it.drill),
            ),
            (_, Some(it)) => format!(
                "Keep your policy: its {what} is {now}, and a slightly better one is much worse \
                 with {}.",
                self.label(it.drill)
            ),
            _ if self.tried.len() == 1 => {
                format!("Keep your policy: no field is left that could change its {what}, {now}.")
            }
            _ => format!(
                "Keep your policy: its {what} is {now}, and none that was tried is better by \
                 enough to tell from luck."
            ),
        };
        let beside = if decision.against_round_robin.is_real {
            format!("Round-robin gives {round_robin}.")
        } else {
            let kept = if self.space.has_kept_fields {
                " with those fields kept"
            } else {
                ""
            };
            format!("No policy beats round-robin here{kept}: that gives {round_robin}.")
        };
        let mut sentences = vec![advice, beside];
        sentences.extend(self.better_baseline(decision.point, baselines));
        sentences.extend(self.price_of_reuse(decision.point));
        let cost_of = |cure: &&Cure| cost(self.objective, cure.recommended);
        let helping = decision.cures.iter().filter(|cure| cure.helps);
        if let Some(cure) = helping.min_by(|a, b| cost_of(a).total_cmp(&cost_of(b))) {
            sentences.push(format!(
                "{} not in the policy: `{}: {}` would give {}.",
                if decision.against_round_robin.is_real {
                    "A further gain is"
                } else {
                    "The cure is"
                },
                cure.setting,
                cure.value,
                reading(self.objective, cure.recommended)
            ));
        }
        sentences.join(" ")
    }

    /// The most reuse may come from sending every request to one pod.
    fn price_of_reuse(&self, point: Point) -> Option<String> {
        let mean = |it| Some(self.figures(Some(it), EXACT)?.ttft_micros.mean);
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

    fn confirmation(&self, decision: &Decision) -> Confirmation {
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

    /// `tuned` has what was known before any replay.
    pub(crate) fn report(
        &self,
        decision: Decision,
        manifest: &Manifest,
        mut tuned: Tuned,
    ) -> Result<Tuned, Stopped> {
        let all = [Some(self.space.current), None, Some(decision.point)];
        let [Some(current), Some(round_robin), Some(recommended)] =
            all.map(|routing| self.digest(routing, EXACT))
        else {
            return Ok(tuned);
        };
        tuned.diagnostics.extend(recommended.warnings(round_robin));
        for kind in DrillKind::ALL {
            match self.drill(decision.point, *kind) {
                Some(drill) => {
                    tuned.diagnostics.extend(self.failed_drill(&drill));
                    tuned.drills.push(drill);
                }
                None => tuned.diagnostics.push(self.missing_drill(*kind)),
            }
        }
        let tenants = tenant_effects(&self.plan.setup.tenant, current, recommended);
        tuned.diagnostics.extend(self.hurt_tenants(&tenants));
        tuned
            .diagnostics
            .extend(self.larger_index(current, recommended));
        tuned.diagnostics.sort_by_key(|it| it.severity);

        let mut values: Vec<_> = (decision.changes.iter())
            .map(|it| (it.field, it.to.clone()))
            .collect();
        values.sort_by_key(|(field, _)| *field);
        let own = figures(&recommended.own);
        Ok(Tuned {
            ok: true,
            advice: Some(decision.advice()),
            conclusion: Some(self.conclusion(&decision, &tuned.baselines)),
            confirmation: Some(self.confirmation(&decision)),
            current: Some(yardstick(current)),
            round_robin: Some(yardstick(round_robin)),
            recommended: Some(Recommended {
                manifest: manifest.with(&values)?,
                changes: decision.changes,
                reuse: own.reuse,
                ttft_micros: own.ttft_micros,
                summary: recommended.summary.clone(),
            }),
            cures: decision.cures,
            tenants,
            assumptions: Some(self.plan.assumptions()),
            fleet: Some(self.plan.setup.resolved.clone()),
            time_caveat: Some(self.plan.time_caveat()),
            traces: self.plan.trace_facts(),
            ..tuned
        })
    }
}
