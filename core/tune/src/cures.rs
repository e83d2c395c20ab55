//! What changes outside the policy would give.

use std::mem::discriminant;

use cpol_fleet::Twist;
use cpol_sim::Fallback;
use cpol_syntax::Value;
use cpol_syntax::words::grouped;

use crate::confirm::CLEAR_GAIN;
use crate::report::{Cure, CureKind};
use crate::space::Point;
use crate::tuner::{Pending, Tuner};

/// The load guards to try, in quarters of a replica's usual peak.
const QUARTERS: [u64; 4] = [2, 3, 4, 6];

/// Its setting and value, what it means, and what it takes.
fn describe(twist: Twist, block_size: usize) -> Option<(CureKind, Value, String, String)> {
    Some(match twist {
        Twist::ReportReuse => (
            CureKind::ReportReuse,
            Value::Bool(true),
            "engines report reused blocks again".to_owned(),
            cpol_fleet::REPORT_REUSE.to_owned(),
        ),
        Twist::MaxInFlight(most) => (
            CureKind::MaxInFlight,
            Value::Int(most.cast_signed()),
            format!(
                "the gateway passes over a pod with {} in flight",
                grouped(most)
            ),
            "It takes a gateway that counts each pod's unfinished requests.".to_owned(),
        ),
        Twist::LeastLoaded => (
            CureKind::Fallback,
            Value::Text(Fallback::LeastLoaded.to_string()),
            "with no hint, the gateway takes the least loaded pod".to_owned(),
            "It takes a gateway that counts each pod's unfinished requests.".to_owned(),
        ),
        Twist::LargerBlocks(factor) => {
            let tokens = factor * block_size;
            (
                CureKind::BlockSize,
                Value::Int(tokens as i64),
                format!(
                    "engines and server use blocks of {} tokens",
                    grouped(tokens)
                ),
                format!(
                    "It takes `--block-size {tokens}` on every engine, if its attention backend \
                     has that size, and the same size wherever prompts are hashed."
                ),
            )
        }
        Twist::Replicas { .. } => return None,
    })
}

impl Tuner<'_> {
    fn best_load_guard(&mut self, point: Point) -> Pending<Option<Twist>> {
        let run = self.digest(Some(point), self.fine);
        let peak = run.map_or(0, |run| u64::from(run.causes.usual_peak));
        let guards = QUARTERS.map(|it| Twist::MaxInFlight((peak * it).div_ceil(4).max(1)));
        self.run_points(&[point], &guards.map(|it| self.quick.with_twist(it)))?;
        let cost = |guard: &Twist| self.cost(Some(point), self.quick.with_twist(*guard));
        Ok(guards
            .into_iter()
            .rev()
            .min_by(|a, b| cost(a).total_cmp(&cost(b))))
    }

    /// Those that the Replay does not have already.
    pub(crate) fn cures(&mut self, point: Point) -> Pending<Vec<(Twist, Cure)>> {
        let (setup, profile) = (&self.plan.setup, &self.space.profile);
        let mut all = Vec::from_iter((!setup.fleet.report_reuse).then_some(Twist::ReportReuse));
        if setup.gateway.max_in_flight == 0 {
            all.extend(self.best_load_guard(point)?);
        }
        all.extend((setup.gateway.fallback != Fallback::LeastLoaded).then_some(Twist::LeastLoaded));
        let factor = self
            .plan
            .largest_factor(profile, |_, tokens| tokens <= profile.median_prompt);
        // They make room in the index, which a fleet that has been cured no longer needs.
        all.extend(
            (factor > 1 && self.fine.twists[0].is_none()).then_some(Twist::LargerBlocks(factor)),
        );
        all.retain(|it| {
            self.fine.twists[0].is_none_or(|own| discriminant(&own) != discriminant(it))
        });
        let current = self.space.current;
        let variations: Vec<_> = all.iter().map(|it| self.fine.with_twist(*it)).collect();
        self.run_points(&[point, current], &variations)?;

        let limit = self.clearly_under(point);
        let cure = |(twist, variation)| {
            let (setting, value, label, deployment) = describe(twist, setup.settings.block_size)?;
            let cure = Cure {
                setting,
                value,
                label,
                deployment,
                current: self.figures(Some(current), variation)?,
                recommended: self.figures(Some(point), variation)?,
                helps: self.cost(Some(point), variation) < limit,
            };
            Some((twist, cure))
        };
        Ok(all.into_iter().zip(variations).filter_map(cure).collect())
    }

    /// The cost under which something beats this policy by more than the noise.
    pub(crate) fn clearly_under(&self, point: Point) -> f64 {
        (1.0 - (2.0 * self.noise(point)).max(CLEAR_GAIN)) * self.cost(Some(point), self.fine)
    }

    /// The one under which some policy's matches last and pay best, going by a few likely policies.
    pub(crate) fn most_promising(
        &mut self,
        twists: &[Twist],
        fading: Point,
    ) -> Pending<Option<Twist>> {
        let points = [fading, self.space.likely()];
        let variations: Vec<_> = twists.iter().map(|it| self.quick.with_twist(*it)).collect();
        self.run_points(&points, &variations)?;
        let mut runs: Vec<_> = variations
            .iter()
            .flat_map(|it| points.map(|point| (point, *it)))
            .collect();
        runs.retain(|(point, it)| self.gains_from_matches(*point, *it));
        let cost = |(point, it): &(Point, _)| self.cost(Some(*point), *it);
        Ok(runs
            .iter()
            .min_by(|a, b| cost(a).total_cmp(&cost(b)))
            .and_then(|(_, it)| it.twists[0]))
    }
}
