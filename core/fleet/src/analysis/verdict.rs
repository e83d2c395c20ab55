//! Whether routing helped, against the best that can be done with no server.

use cpol_sim::{Baseline, Request};
use cpol_syntax::words::{capitalised, counted, grouped};

use super::words::{listed, percent, reuse, span, time};
use crate::report::{BaselineTotals, Cliff, Effect, Settled, TenantSummary, Verdict};
use crate::{Digest, Plan};

/// Smaller changes, as shares of the baseline's time, count for nothing.
const TELLING_CHANGE_OF_MEAN: f64 = 0.02;
const TELLING_CHANGE_OF_P99: f64 = 0.10;

/// What a verdict speaks of, with any end of the matches that it shows.
#[derive(Clone, Copy)]
pub(crate) enum Stretch<'a> {
    Trace(Option<&'a Cliff>),
    Settled(Option<&'a Cliff>),
}

/// -1 if `ours` is tellingly less, 1 if it is tellingly more.
fn change(ours: u64, theirs: u64, telling: f64) -> i8 {
    let share = ours as f64 / theirs.max(1) as f64 - 1.0;
    i8::from(share > telling) - i8::from(share < -telling)
}

impl Plan {
    /// How many requests of the Replay's tenant the warm-up routes, and how many there are.
    fn warmup_share(&self) -> (u64, u64) {
        let (own, gateway) = (self.own_tenant(), &self.setup.gateway);
        let is_own = |(_, it): &(_, Request)| Some(it.tenant) == own;
        let requests = self.sim().served().filter(is_own).count() as u64;
        let covered = if gateway.follow.is_empty() {
            0
        } else {
            gateway.warmup.min(requests)
        };
        (covered, requests)
    }

    /// A clause that says so, if that is most of them.
    pub(crate) fn mostly_warmup(&self) -> Option<String> {
        let (covered, requests) = self.warmup_share();
        (2 * covered > requests).then(|| {
            format!(
                "the warm-up covers {} of the {}, so this says little of the policy",
                grouped(covered),
                counted(requests, "request")
            )
        })
    }

    /// `tenant` is named where the totals are one tenant's among several.
    pub(crate) fn verdict(
        &self,
        tenant: Option<&str>,
        routed: &TenantSummary,
        baselines: &[BaselineTotals],
        stretch: Stretch,
    ) -> Verdict {
        let best = baselines.iter().min_by_key(|it| it.totals.ttft_micros.mean);
        let (baseline, best) = best.map_or((Baseline::RoundRobin, routed), |it| {
            (it.routing, &it.totals)
        });
        let subject = tenant.map_or("Routing".to_owned(), |name| {
            format!("For {}, routing", listed(&[name.to_owned()]))
        });
        let (ours, theirs) = (routed.ttft_micros, best.ttft_micros);
        let mean = change(ours.mean, theirs.mean, TELLING_CHANGE_OF_MEAN);
        let warmup = self
            .mostly_warmup()
            .filter(|_| tenant.is_none_or(|it| it == self.setup.tenant));
        let (covered, requests) = self.warmup_share();
        let (effect, opening) = match (mean, change(ours.p99, theirs.p99, TELLING_CHANGE_OF_P99)) {
            _ if warmup.is_some() && covered == requests => (Effect::Negligible, "was never tried"),
            (0, 0) => (Effect::Negligible, "made little difference"),
            (-1 | 0, -1 | 0) => (Effect::Helped, "helped"),
            (0 | 1, 0 | 1) => (Effect::Hurt, "hurt"),
            _ => (Effect::Mixed, "helped some requests and hurt others"),
        };
        let is_surprising = mean != 0 && (mean > 0) == (routed.reused_tokens > best.reused_tokens);
        let tail = if effect == Effect::Mixed || (mean == 0 && effect != Effect::Negligible) {
            format!(
                ", with the 99th percentile at {} against {}",
                time(ours.p99),
                time(theirs.p99)
            )
        } else {
            String::new()
        };
        let (when, cliff) = match stretch {
            Stretch::Trace(cliff) => {
                let only = if cliff.is_some() && effect == Effect::Helped {
                    ", for a while,"
                } else {
                    ""
                };
                (
                    format!(
                        "{only} in the trace's {}",
                        span(self.sim().duration_micros())
                    ),
                    cliff,
                )
            }
            Stretch::Settled(cliff) => (
                format!(" once settled, at {}", span(self.horizon_micros)),
                cliff,
            ),
        };
        let summary = format!(
            "{subject} {opening}{when}: it reuses {} of prompt tokens against {} for {}, the best \
             baseline, {} the mean time to first token is {} against {}{tail}.{}{}",
            percent(reuse(routed)),
            percent(reuse(best)),
            baseline.words(),
            if is_surprising { "yet" } else { "and" },
            time(ours.mean),
            time(theirs.mean),
            warmup.map_or(String::new(), |it| format!(" {}.", capitalised(&it))),
            cliff.map_or(String::new(), |it| format!(" {}", it.summary)),
        );
        Verdict {
            effect,
            baseline: Some(baseline),
            summary,
        }
    }

    /// The Replay's tenant, if it is one of several and has requests.
    pub(crate) fn judged_tenant(&self, run: &Digest) -> Option<&str> {
        Some(&*self.setup.tenant).filter(|_| run.summary.tenants.is_some() && run.own.requests > 0)
    }

    /// That tenant's, or else everyone's.
    pub(crate) fn judged(run: &Digest) -> TenantSummary {
        if run.own.requests > 0 {
            run.own
        } else {
            run.summary.totals()
        }
    }

    /// `others` are those of [`Self::baselines`], in order.
    pub(crate) fn rivals(&self, others: &[&Digest]) -> Vec<BaselineTotals> {
        let rival = |(it, run): (_, &&Digest)| BaselineTotals::new(it, Self::judged(run));
        self.baselines()
            .into_iter()
            .zip(others)
            .map(rival)
            .collect()
    }

    pub(crate) fn settled(&self, run: &Digest, others: &[&Digest]) -> Settled {
        let (totals, baselines) = (Self::judged(run), self.rivals(others));
        let stretch = if self.goes_on() {
            Stretch::Settled
        } else {
            Stretch::Trace
        };
        Settled {
            stretch: self.stretch(),
            verdict: self.verdict(
                self.judged_tenant(run),
                &totals,
                &baselines,
                stretch(run.cliff.as_ref()),
            ),
            reuse: reuse(&totals),
            ttft_micros: totals.ttft_micros,
            imbalance: run.imbalance,
            baselines,
            course: run.course.clone(),
        }
    }
}
