//! The whole procedure.

use cpol_fleet::report::BaselineTotals;
use cpol_fleet::study::Routed;
use cpol_fleet::{Stopped, Twist, Variation, reuse};

use crate::confirm::Comparison;
use crate::drills::Safeguard;
use crate::report::{Advice, Cure, TunedField};
use crate::space::Point;
use crate::tuner::{Pending, Tuner};

/// Reuse that differs by less may differ by luck.
const TELLING_REUSE: f64 = 0.02;

/// What the replays of one fleet have settled.
pub(crate) struct Decision {
    pub point: Point,
    pub safeguard: Option<Safeguard>,
    /// The best of the search against the current policy, if its gain did not hold.
    pub unconfirmed: Option<Comparison>,
    pub against_current: Comparison,
    pub against_round_robin: Comparison,
    pub changes: Vec<TunedField>,
    pub cures: Vec<(Twist, Cure)>,
}

impl Decision {
    pub(crate) fn advice(&self) -> Advice {
        match self.safeguard {
            _ if self.changes.is_empty() => Advice::Keep,
            Some(_) if !self.against_current.is_real => Advice::Safeguard,
            _ => Advice::Change,
        }
    }
}

/// That, and what lies beyond the policy.
pub(crate) struct Findings<'a> {
    pub decision: Decision,
    /// If no policy lasts: the one that starts best.
    pub fading: Option<Point>,
    /// Which of the cures makes a policy last, and the same procedure under it.
    pub cured: Option<(usize, Tuner<'a>, Decision)>,
    pub baselines: Vec<BaselineTotals>,
}

impl<'a> Tuner<'a> {
    fn decide(&mut self) -> Pending<Decision> {
        let current = self.space.current;
        self.work_towards(0.3);
        self.run_all(&[Some(current), None], &[self.quick])?;
        self.search()?;
        self.work_towards(0.4);
        let best = self.choose()?;

        self.work_towards(0.65);
        let [gain, _] = self.confirm(best)?;
        let fastest = if gain.is_real { best } else { current };
        self.work_towards(0.85);
        let safeguard = match self.safeguard(fastest)? {
            Some(safeguard) => self.worth_a_change(safeguard)?,
            None => None,
        };
        let point = safeguard.map_or(fastest, |it| it.point);
        self.run_drills(point)?;
        let [against_current, against_round_robin] = self.confirm(point)?;
        self.work_towards(1.0);
        Ok(Decision {
            point,
            safeguard,
            unconfirmed: (fastest != best).then_some(gain),
            against_current,
            against_round_robin,
            changes: self.changed_fields(point, safeguard)?,
            cures: self.cures(point)?,
        })
    }

    /// Whether it still reuses clearly more than round-robin at the horizon, and by matches.
    pub(crate) fn gains_from_matches(&self, point: Point, variation: Variation) -> bool {
        let runs = self
            .digest(Some(point), variation)
            .zip(self.digest(None, self.quick));
        runs.is_some_and(|(ours, theirs)| {
            ours.causes.matches > 0 && reuse(&ours.own) > reuse(&theirs.own) + TELLING_REUSE
        })
    }

    /// Of the policies whose matches end before the horizon, the one that starts best.
    fn best_fading(&self) -> Option<Point> {
        let start = |point: &Point| {
            let run = self.digest(Some(*point), self.quick)?;
            let has_ended = run.cliff.as_ref().is_some_and(|it| it.has_come);
            let fades = has_ended || run.course[0].reuse > reuse(&run.own) + TELLING_REUSE;
            fades.then(|| (run.course[0].ttft_micros.mean, *point))
        };
        let best = self
            .tried
            .iter()
            .filter_map(start)
            .min_by_key(|(mean, _)| *mean);
        best.map(|(_, point)| point).filter(|_| self.plan.goes_on())
    }

    /// An error if the current policy or a baseline cannot be replayed.
    pub(crate) fn find(&mut self) -> Pending<Result<Findings<'a>, Stopped>> {
        let (current, plan) = (self.space.current, self.plan);
        let half = if plan.goes_on() { 0.48 } else { 0.9 };
        self.work_within(0.0..0.02);
        self.work_towards(1.0);
        self.run_all(&[Some(current), None], &[self.quick])?;
        if let Some(Err(error)) = self.measured(Some(current), self.quick) {
            return Ok(Err(error.clone()));
        }
        self.work_within(0.02..half);
        let mut decision = self.decide()?;

        self.work_within(half..half + 0.03);
        let twists: Vec<_> = decision.cures.iter().map(|(twist, _)| *twist).collect();
        self.work_towards(1.0);
        let lasts = decision.against_round_robin.is_real
            && self.gains_from_matches(decision.point, self.fine);
        let fading = self.best_fading().filter(|_| !lasts);
        let mut cured = None;
        if let Some(fading) = fading
            && let Some(twist) = self.most_promising(&twists, fading)?
            && let Some(at) = twists.iter().position(|it| *it == twist)
        {
            let mut tuner = self.under(twist);
            tuner.work_within(half + 0.03..0.94);
            let under = tuner.decide()?;
            if tuner.cost(Some(under.point), tuner.fine) < self.clearly_under(decision.point) {
                decision.cures[at].1.helps = true;
                tuner.work_within(0.94..0.95);
                tuner.work_towards(1.0);
                tuner.run_points(&[under.point], &[Variation::NONE.with_twist(twist)])?;
                cured = Some((at, tuner, under));
            }
        }

        self.work_within(0.95..1.0);
        self.work_towards(0.8);
        self.run_all(
            &[Some(current), Some(decision.point), None],
            &[Variation::NONE],
        )?;
        self.work_towards(1.0);
        let all = plan.baselines();
        let runs = self.run_others(
            all.iter()
                .map(|it| Routed::Baseline(*it).under(self.fine))
                .collect(),
        )?;
        let totals = |(it, run): (_, &Result<_, Stopped>)| {
            run.as_ref()
                .map(|run: &cpol_fleet::Digest| BaselineTotals::new(it, run.own))
                .map_err(Clone::clone)
        };
        let baselines = all
            .into_iter()
            .zip(runs)
            .map(totals)
            .collect::<Result<_, _>>();
        Ok(baselines.map(|baselines| Findings {
            decision,
            fading,
            cured,
            baselines,
        }))
    }
}
