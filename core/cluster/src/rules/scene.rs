//! What else changed when a share fell, and which finding that is evidence of.

use cpol_server::lookup::ReasonCode;
use cpol_syntax::words::{counted, grouped, trim_zeros};

use super::falls::Fall;
use super::found::{Context, percent};
use super::traffic::{is_unhinted, is_unknown};
use crate::cluster::Cluster;
use crate::history::change::Stretch;
use crate::history::engines::Engines;
use crate::history::samples::MINUTE;
use crate::history::tally::Tally;
use crate::history::{Restart, Server, Steps};
use crate::report::FindingCode as Code;

/// Before and after. Changed prompts raise evictions too, but only a TTL later.
const NEAR: [i64; 2] = [20 * MINUTE, 10 * MINUTE];
const TELLING_LOOKUPS: u64 = 200;

pub(super) struct Scene<'a> {
    pub server: &'a Server,
    pub fall: Fall<'a>,
    /// The steps just before it, and just after.
    near: [Steps; 2],
    /// Of all models, as evictions have none.
    lookups: &'a Tally,
    engines: Option<&'a Engines>,
}

impl<'a> Scene<'a> {
    pub(super) fn new(
        cluster: &'a Cluster,
        server: &'a Server,
        lookups: &'a Tally,
        fall: Fall<'a>,
    ) -> Self {
        let (before, after) = (fall.before.steps.clone(), fall.step()..fall.after.steps.end);
        let tells = |side: usize| {
            move |it: &Steps| server.length(it) >= NEAR[side] && lookups.over(it) >= TELLING_LOOKUPS
        };
        let earlier = before
            .clone()
            .rev()
            .map(|start| start..before.end)
            .find(tells(0));
        let later = after
            .clone()
            .map(|last| after.start..last + 1)
            .find(tells(1));
        Self {
            server,
            near: [earlier.unwrap_or(before), later.unwrap_or(after)],
            lookups,
            engines: cluster.engines_of(server, fall.model),
            fall,
        }
    }

    pub(super) fn each_lookup(&self, evictions: &Tally) -> [Stretch; 2] {
        self.near
            .clone()
            .map(|steps| Stretch::of(evictions, self.lookups, steps))
    }

    /// Whether they began or at least doubled, for each lookup, against these earlier steps.
    fn surged(&self, evictions: &Tally, earlier: &Steps) -> bool {
        let [before, after] =
            [earlier, &self.near[1]].map(|it| Stretch::of(evictions, self.lookups, it.clone()));
        after.part > 0 && after.share() >= 2.0 * before.share()
    }

    pub(super) fn restart(&self) -> Option<&'a Restart> {
        let (server, step) = (self.server, self.fall.step());
        let is_near = |it: &&Restart| {
            let between = it.step.min(step) + 1..it.step.max(step);
            it.step == step
                || (server.is_timed()
                    && (between.is_empty() || server.length(&between) < 5 * MINUTE))
        };
        server.restarts.iter().find(is_near)
    }

    fn shares(&self, is_wanted: impl Fn(&str) -> bool) -> [Stretch; 2] {
        let [part, all] = [&is_wanted as &dyn Fn(&str) -> bool, &|_| true]
            .map(|it| self.server.answers(Some(self.fall.model), it));
        [&self.fall.before, &self.fall.after].map(|it| Stretch::of(&part, &all, it.steps.clone()))
    }

    /// The findings that it is evidence of, the surest first.
    pub(super) fn causes(&self) -> Vec<Code> {
        let (server, Fall { before, after, .. }) = (self.server, &self.fall);
        let took_its_place = |is_wanted: fn(&str) -> bool| {
            let [was, is] = self.shares(is_wanted);
            is.share() - was.share() >= (before.share() - after.share()) / 2.0
        };
        // The oldest entries go first, and a hot block's turn may come later.
        let crowded = |it: &Tally| self.surged(it, &self.near[0]) || self.surged(it, &before.steps);
        let is_cliff =
            after.is_below(before, 2) && self.surged(&server.ttl_evictions, &self.near[0]);
        let is_refused = took_its_place(|it| it == ReasonCode::PolicyRequiresChain.as_str());
        let all = [
            (Code::ServerRestarted, self.restart().is_some()),
            (
                Code::Timeouts,
                took_its_place(|it| it == ReasonCode::Timeout.as_str()),
            ),
            (Code::WrongKeys, took_its_place(is_unknown)),
            (Code::IndexEmpty, took_its_place(is_unhinted)),
            (Code::NoHints, is_refused),
            (Code::TtlCliff, is_cliff),
            (Code::AtCap, crowded(&server.cap_evictions)),
            (Code::AtQuota, server.quota_evictions.values().any(crowded)),
        ];
        all.into_iter().filter(|it| it.1).map(|it| it.0).collect()
    }

    /// Totals do not say when a share fell, unless its cause is absent from them.
    fn is_dated(&self, cause: Code) -> bool {
        !self.fall.is_from_totals()
            || match cause {
                Code::ServerRestarted => true,
                Code::TtlCliff => self.server.ttl_evictions.over(&(0..1)) == 0,
                _ => false,
            }
    }

    pub(super) fn sentence(&self, cause: Code) -> String {
        let (server, Fall { before, after, .. }) = (self.server, &self.fall);
        let [was, is] = [before, after].map(|it| percent(it.part, it.whole));
        let last = server.point(after.steps.end - 1);
        let when = if !self.is_dated(cause) {
            let first = server.point(0);
            format!(
                "of lookups: that is all until {first}, against those from then to {last}. It may \
                 have fallen long before"
            )
        } else if server.is_timed() {
            server.when(self.fall.step())
        } else {
            format!("of lookups {}", server.when(self.fall.step()))
        };
        let end = if self.fall.has_recovered {
            format!(", and was back after {last}")
        } else {
            String::new()
        };
        format!("PREFIX_MATCH fell from {was} to {is} {when}{end}.")
    }

    pub(super) fn evidence(&self) -> Vec<(&'static str, u64)> {
        let (Fall { before, after, .. }, ttl) = (&self.fall, &self.server.ttl_evictions);
        let mut all = vec![
            ("lookupsBefore", before.whole),
            ("prefixMatchesBefore", before.part),
            ("lookups", after.whole),
            ("prefixMatches", after.part),
            ("ttlEvictions", ttl.over(&after.steps)),
        ];
        if let Some([was, is]) = self.engine_reuse() {
            all.extend([
                ("engineHitsBefore", was.0),
                ("engineQueriesBefore", was.1),
                ("engineHits", is.0),
                ("engineQueries", is.1),
            ]);
        }
        all
    }

    fn engine_reuse(&self) -> Option<[(u64, u64); 2]> {
        let reuse = |it: &Stretch| self.engines?.reuse(&self.server.moments(&it.steps));
        Some([reuse(&self.fall.before)?, reuse(&self.fall.after)?])
    }

    /// Whether the pods lost over a tenth of their reuse. `None` if the files do not say.
    pub(super) fn pods_lost_reuse(&self) -> Option<bool> {
        let [was, is] = self.engine_reuse()?.map(|it| it.0 as f64 / it.1 as f64);
        Some(is < 0.9 * was)
    }

    fn evictions(&self, by: &str, evictions: &Tally) -> Option<String> {
        let [was, is] = self.each_lookup(evictions).map(|it| it.share());
        let [from, to] = [was, is].map(|it| {
            let decimals = (2.0 - it.log10().floor()).clamp(0.0, 6.0) as usize;
            trim_zeros(&format!("{it:.decimals$}")).to_owned()
        });
        Some(match is / was {
            _ if was + is == 0.0 => return None,
            _ if was == 0.0 => format!("Evictions by {by} began, at {to} for each lookup."),
            0.75..1.33 => format!("Evictions by {by} were steady, at {to} for each lookup."),
            _ => format!("Evictions by {by} went from {from} to {to} for each lookup."),
        })
    }

    fn changes(&self) -> Vec<String> {
        let (server, mut all) = (self.server, Vec::new());
        for code in ReasonCode::ALL {
            let [was, is] = self.shares(|it| it == code.as_str());
            if is.share() - was.share() >= 0.02 {
                all.push(format!(
                    "{code} rose from {} to {}.",
                    percent(was.part, was.whole),
                    percent(is.part, is.whole)
                ));
            }
        }
        all.extend(self.evictions("the TTL", &server.ttl_evictions));
        all.extend(self.evictions("the cap", &server.cap_evictions));
        let differ = |a: u64, b: u64| a.abs_diff(b) > a.max(b) / 4;
        if let [Some(was), Some(is)] = self.near.each_ref().map(|it| server.prefixes_after(it))
            && differ(was, is)
        {
            all.push(format!(
                "The index went from {} to {}.",
                grouped(was),
                counted(is, "prefix")
            ));
        }
        let hourly =
            |it: &Steps| (self.lookups.over(it) as f64 * 3.6e6 / server.length(it) as f64) as u64;
        let [was, is] = self.near.each_ref().map(hourly);
        if server.is_timed() && !self.fall.is_from_totals() && differ(was, is) {
            all.push(format!(
                "Lookups went from {} to {} an hour.",
                grouped(was),
                grouped(is)
            ));
        }
        if let Some([was, is]) = self.engine_reuse() {
            let verdict = if self.pods_lost_reuse() == Some(true) {
                "The pods lost reuse too"
            } else {
                "Only the index lost it"
            };
            all.push(format!(
                "{verdict}: vLLM had cached {} of the tokens before, and {} after.",
                percent(was.0, was.1),
                percent(is.0, is.1)
            ));
        }
        let around = server.moments(&(self.near[0].start..self.near[1].end));
        let starts = self.engines.map_or(0, |it| it.starts.over(&around));
        all.extend(
            (starts > 0).then(|| format!("{} started about then.", counted(starts, "engine"))),
        );
        all
    }

    pub(super) fn context(&self, cause: Code) -> Context {
        let step = Some(self.fall.step()).filter(|_| self.is_dated(cause));
        Context {
            model: Some(self.fall.model.to_owned()),
            changes: self.changes(),
            ..Context::from(self.server, step)
        }
    }
}
