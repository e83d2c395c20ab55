//! What each fix to a log's prompts is worth to a fleet. A fix can hurt, so each is replayed.

use std::time::Duration;

use cpol_input::policy::Field;
use cpol_prompt::Spread;
use cpol_prompt::history::{Thing, can_be_mended};
use cpol_syntax::diagnostic::{Code, Diagnostic, no_errors};
use cpol_syntax::source::Source;
use cpol_traffic::report::{PricedFix, Prices, Prompts, Worth};
use cpol_traffic::{PromptReader, Trace};

use crate::study::{Routed, refusal};
use crate::{Digest, Plan, Stopped, Twist, listed, percent, reuse, time};

const MOST_PRICED: usize = 5;
/// Less than these may be luck.
const TELLING_REUSE: f64 = 0.02;
const TELLING_TIME: f64 = 1.05;

fn worth(run: &Digest) -> Worth {
    let (totals, mut worth) = (Plan::judged(run), Worth::default());
    worth.reuse = reuse(&totals);
    (worth.mean_ttft_micros, worth.p90_ttft_micros) =
        (totals.ttft_micros.mean, totals.ttft_micros.p90);
    worth
}

fn is_worse(after: Worth, before: Worth) -> bool {
    after.reuse < before.reuse - TELLING_REUSE
        || after.mean_ttft_micros as f64 > TELLING_TIME * before.mean_ttft_micros as f64
}

struct Pricer<'a> {
    sources: &'a [Source],
    reader: &'a PromptReader,
    horizon: Option<Duration>,
    spread: Spread,
}

impl Pricer<'_> {
    fn plan(&self, things: &[Thing]) -> (Option<Plan>, Vec<Diagnostic>) {
        match self.reader.mended(things) {
            Ok(trace) => Plan::read(
                self.sources,
                &self.horizon.into_iter().fold(trace, Trace::with_horizon),
            ),
            Err(fault) => (
                None,
                vec![refusal(Code::InvalidRequest, fault.message, fault.help)],
            ),
        }
    }

    /// Of the changes that could go with a fix that hurts, the least that makes up for that, or
    /// else the best. Prompts that start alike need their first block kept, and a floor above it.
    fn remedy(&self, plan: &Plan, before: Worth) -> Option<(Vec<String>, Worth)> {
        let profile = plan.profile();
        let settled = plan.rough_and_settled(&profile)[1];
        let floor = (profile.usual_match + 1).next_power_of_two().max(64);
        let guarded = vec![
            (Field::AffinityRouting, "Disabled".to_owned()),
            (Field::MinimumMatchedTokens, floor.to_string()),
        ];
        let mut all = vec![(false, guarded.clone())];
        if !plan.setup.fleet.report_reuse {
            all.splice(..0, [(true, Vec::new())]);
            all.push((true, guarded));
        }
        let run = |at: usize| {
            let (reports, changes) = &all[at];
            let variation = if *reports {
                settled.with_twist(Twist::ReportReuse)
            } else {
                settled
            };
            let run = plan
                .measure(
                    &Routed::Policy(changes.clone()).under(variation),
                    &mut |_| {},
                )
                .ok()?;
            let fields = changes
                .iter()
                .map(|(field, value)| format!("{field}: {value}"));
            let needs = reports
                .then(|| "fleet.reportReuse: true".to_owned())
                .into_iter()
                .chain(fields);
            Some((needs.collect::<Vec<_>>(), worth(&run)))
        };
        let mut runs: Vec<_> = self
            .spread
            .map(all.len(), run)
            .into_iter()
            .flatten()
            .collect();
        runs.sort_by_key(|(_, it)| is_worse(*it, before).then_some(it.mean_ttft_micros));
        runs.into_iter().next()
    }

    fn price(&self, things: &[Thing], label: String, before: Worth) -> Result<PricedFix, Stopped> {
        let plan = match self.plan(things) {
            (Some(plan), _) => plan,
            (None, mut errors) => return Err(errors.swap_remove(0).into()),
        };
        let run = settled(&plan)?;
        let (mut fix, after) = (PricedFix::default(), worth(&run));
        let change = |it: Worth| {
            format!(
                "reuse goes from {} to {}, and the mean time to first token from {} to {}",
                percent(before.reuse),
                percent(it.reuse),
                time(before.mean_ttft_micros),
                time(it.mean_ttft_micros)
            )
        };
        (fix.label, fix.after, fix.hurts) = (label, after, is_worse(after, before));
        fix.summary = format!("Mended, {}.", change(after));
        let cliff = run
            .cliff
            .as_ref()
            .filter(|it| it.has_come)
            .map_or(String::new(), |it| format!(" {}", it.summary));
        if fix.hurts {
            fix.summary = format!("By itself this fix hurts: {}.{cliff}", change(after));
            if let Some((needs, with_those)) = self.remedy(&plan, before) {
                let named = listed(&needs.iter().map(|it| format!("`{it}`")).collect::<Vec<_>>());
                let opening = if is_worse(with_those, before) {
                    "Leave it: even with"
                } else {
                    "Make it only together with"
                };
                let how = if needs[0].starts_with("fleet.") {
                    format!(" {REPORT_REUSE}")
                } else {
                    String::new()
                };
                fix.summary = format!(
                    "{} {opening} {named}, where {}.{how}",
                    fix.summary,
                    change(with_those)
                );
                (fix.needs, fix.with_those) = (needs, Some(with_those));
            }
        } else {
            fix.summary += &cliff;
        }
        Ok(fix)
    }

    fn all(&self, plan: &Plan, result: &Prompts) -> Result<Prices, Stopped> {
        let mut prices = Prices::default();
        prices.before = worth(&settled(plan)?);
        (prices.stretch, prices.assumptions, prices.time_caveat) =
            (plan.stretch(), plan.assumptions(), plan.time_caveat());
        let breakers = || result.breakers.iter().filter(|it| can_be_mended(it.cause));
        let things: Vec<Thing> = breakers().map(|it| (it.cause, it.path.clone())).collect();
        for (breaker, thing) in breakers().zip(&things).take(MOST_PRICED) {
            let mut fix = self.price(
                std::slice::from_ref(thing),
                breaker.label.clone(),
                prices.before,
            )?;
            (fix.cause, fix.path) = (Some(thing.0), thing.1.clone());
            prices.fixes.push(fix);
        }
        if things.len() > 1 {
            prices
                .fixes
                .push(self.price(&things, "all together".to_owned(), prices.before)?);
        }
        Ok(prices)
    }
}

/// What it takes to deploy `fleet.reportReuse`.
pub const REPORT_REUSE: &str = "It takes a vLLM after 0.25.1, and a gateway that puts \
    `vllm_xargs: {kv_cache_report_mode: full}` in each request.";

fn settled(plan: &Plan) -> Result<Digest, Stopped> {
    let variation = plan.rough_and_settled(&plan.profile())[1];
    plan.measure(&Routed::AS_GIVEN.under(variation), &mut |_| {})
}

/// Gives `result` its prices: makes the costliest fixes on the whole log, alone and all together,
/// and replays each under the policy and the fleet in `sources`. `result` is what `reader`, which
/// was made `for_pricing`, has finished with. With no `horizon` it is 168 hours.
pub fn price_fixes(
    sources: &[Source],
    reader: &PromptReader,
    horizon: Option<Duration>,
    result: &mut Prompts,
) {
    price_fixes_spread((sources, reader, horizon), Spread::IN_TURN, result);
}

pub fn price_fixes_spread(
    (sources, reader, horizon): (&[Source], &PromptReader, Option<Duration>),
    spread: Spread,
    result: &mut Prompts,
) {
    if !result.ok {
        return;
    }
    let pricer = Pricer {
        sources,
        reader,
        horizon,
        spread,
    };
    let (plan, mut found) = pricer.plan(&[]);
    if let Some(plan) = plan {
        found.extend(plan.short_trace());
        result.prices = pricer
            .all(&plan, result)
            .map_err(|error| found.push(*error))
            .ok();
    }
    found.retain(|it| {
        result
            .diagnostics
            .iter()
            .all(|said| (said.code, &said.message) != (it.code, &it.message))
    });
    result.diagnostics.extend(found);
    result.diagnostics.sort_by_key(|it| it.severity);
    result.ok = no_errors(&result.diagnostics);
}
