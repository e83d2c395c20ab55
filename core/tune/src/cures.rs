//! What changes outside the policy would give.

use cpol_fleet::Twist;
use cpol_sim::Fallback;
use cpol_syntax::Value;
use cpol_syntax::words::grouped;

use crate::confirm::CLEAR_GAIN;
use crate::report::{Cure, CureKind};
use crate::space::Point;
use crate::tuner::{EXACT, Pending, Tuner, largest_factor, with_twist};

/// The load guards to try, in quarters of a replica's usual peak.
const QUARTERS: [u64; 4] = [2, 3, 4, 6];

impl Tuner<'_> {
    fn best_load_guard(&mut self, point: Point) -> Pending<Option<u64>> {
        let run = self.digest(Some(point), EXACT);
        let peak = run.map_or(0, |run| u64::from(run.causes.usual_peak));
        let (limits, quick) = (
            QUARTERS.map(|it| (peak * it).div_ceil(4).max(1)),
            self.quick,
        );
        let guarded = |most: u64| with_twist(quick, Twist::MaxInFlight(most));
        self.run_points(&[point], &limits.map(guarded))?;
        let cost = |most: &u64| self.cost(Some(point), guarded(*most));
        Ok(limits
            .into_iter()
            .rev()
            .min_by(|a, b| cost(a).total_cmp(&cost(b))))
    }

    /// Those that the Replay does not have already.
    pub(crate) fn cures(&mut self, point: Point) -> Pending<Vec<Cure>> {
        let (setup, mut all) = (&self.plan.setup, Vec::new());
        if !setup.fleet.report_reuse {
            let label = "engines report reused blocks again".to_owned();
            all.push((
                Twist::ReportReuse,
                CureKind::ReportReuse,
                Value::Bool(true),
                label,
            ));
        }
        if setup.gateway.max_in_flight == 0
            && let Some(most) = self.best_load_guard(point)?
        {
            let label = format!(
                "the gateway passes over a pod with {} in flight",
                grouped(most)
            );
            let value = Value::Int(most.cast_signed());
            all.push((
                Twist::MaxInFlight(most),
                CureKind::MaxInFlight,
                value,
                label,
            ));
        }
        if setup.gateway.fallback != Fallback::LeastLoaded {
            let label = "with no hint, the gateway takes the least loaded pod".to_owned();
            let value = Value::Text(Fallback::LeastLoaded.to_string());
            all.push((Twist::LeastLoaded, CureKind::Fallback, value, label));
        }
        let median = self.space.profile.median_prompt;
        let factor = largest_factor(self.plan, self.space, |_, tokens| tokens <= median);
        if factor > 1 {
            let tokens = factor * setup.settings.block_size;
            let label = format!(
                "engines and server use blocks of {} tokens",
                grouped(tokens)
            );
            let value = Value::Int(tokens as i64);
            all.push((
                Twist::LargerBlocks(factor),
                CureKind::BlockSize,
                value,
                label,
            ));
        }
        let current = self.space.current;
        let variations: Vec<_> = all.iter().map(|it| with_twist(EXACT, it.0)).collect();
        self.run_points(&[point, current], &variations)?;

        let telling = (2.0 * self.noise(point)).max(CLEAR_GAIN);
        let limit = (1.0 - telling) * self.cost(Some(point), EXACT);
        let cure = |((_, setting, value, label), variation)| {
            Some(Cure {
                setting,
                value,
                label,
                current: self.figures(Some(current), variation)?,
                recommended: self.figures(Some(point), variation)?,
                helps: self.cost(Some(point), variation) < limit,
            })
        };
        Ok(all.into_iter().zip(variations).filter_map(cure).collect())
    }
}
