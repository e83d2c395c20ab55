//! Made-up histories, a point a minute from midnight on 2026-12-30.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::*;

pub(crate) const MIDNIGHT: u64 = 1_798_588_800;
pub(crate) const MATCH: &str = "PREFIX_MATCH";
pub(crate) const HINT: &str = "AFFINITY_HINT";

/// From 0 to 1.
pub(crate) fn random(seed: impl std::hash::Hash) -> f64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(seed) as f64 / u64::MAX as f64
}

type Labels = Vec<(String, String)>;

/// Each series' name and labels, with its points.
#[derive(Default)]
pub(crate) struct Night(BTreeMap<Labels, Vec<(u64, u64)>>);

impl Night {
    fn series(&mut self, name: &str, labels: &[(&str, &str)]) -> &mut Vec<(u64, u64)> {
        let labels = [&[("__name__", name)], labels].concat().into_iter();
        self.0
            .entry(labels.map(|it| (it.0.into(), it.1.into())).collect())
            .or_default()
    }

    /// `what` is a reason code, or `ttl`, `cap`, `prefixes`, `started`, `hits` or `queries`.
    pub(crate) fn add(&mut self, (pod, model): (&str, &str), minute: u64, what: &str, count: u64) {
        let (name, label) = match what {
            "ttl" | "cap" => ("inferencecache_index_evictions_total", ("reason", what)),
            "prefixes" => ("inferencecache_index_entries", ("model", model)),
            "started" => ("process_start_time_seconds", ("pod", pod)),
            "hits" => ("vllm:prefix_cache_hits_total", ("model_name", model)),
            "queries" => ("vllm:prefix_cache_queries_total", ("model_name", model)),
            _ => (
                "inferencecache_lookup_route_calls_total",
                ("reason_code", what),
            ),
        };
        let mut labels = vec![("pod", pod), label];
        labels.extend((label.0 == "reason_code").then_some(("model", model)));
        labels.dedup();
        let points = self.series(name, &labels);
        let before = points
            .last()
            .filter(|_| name.ends_with("_total"))
            .map_or(0, |it| it.1);
        points.push((MIDNIGHT + 60 * minute, before + count));
    }

    /// `each` gives what happened in the minute that starts then.
    pub(crate) fn with(
        mut self,
        whose: (&str, &str),
        minutes: std::ops::Range<u64>,
        each: impl Fn(u64) -> Vec<(&'static str, u64)>,
    ) -> Self {
        for minute in minutes {
            for (what, count) in each(minute) {
                self.add(whose, minute + 1, what, count);
            }
        }
        self
    }

    pub(crate) fn of(hours: u64, each: impl Fn(u64) -> Vec<(&'static str, u64)>) -> Self {
        Self::default().with(("a", "llama"), 0..60 * hours, each)
    }

    pub(crate) fn json(&self) -> String {
        let row = |(labels, points): (&Labels, &Vec<(u64, u64)>)| {
            let values: Vec<_> = points
                .iter()
                .map(|it| json!([it.0, it.1.to_string()]))
                .collect();
            json!({"metric": labels.iter().cloned().collect::<BTreeMap<_, _>>(), "values": values})
        };
        let result: Vec<_> = self.0.iter().map(row).collect();
        json!({"status": "success", "data": {"resultType": "matrix", "result": result}}).to_string()
    }

    /// `zeros` end each time: three make milliseconds.
    pub(crate) fn text(&self, zeros: &str) -> String {
        let mut text = String::new();
        for (labels, points) in &self.0 {
            let written: Vec<_> = labels[1..]
                .iter()
                .map(|it| format!("{}={:?}", it.0, it.1))
                .collect();
            for (time, value) in points {
                writeln!(
                    text,
                    "{}{{{}}} {value} {time}{zeros}",
                    labels[0].1,
                    written.join(",")
                )
                .unwrap();
            }
        }
        text
    }

    /// Each finding's code, and the time of day at which it began.
    #[track_caller]
    pub(crate) fn found(&self) -> Vec<String> {
        let diagnosis = diagnose(&[&self.json()]);
        assert_eq!(diagnosis.diagnostics, []);
        let brief = |it: &cpol_cluster::report::Finding| {
            format!(
                "{} {}",
                it.code,
                it.at.as_ref().map_or("", |it| &it[11..16])
            )
        };
        diagnosis.findings.iter().map(brief).collect()
    }
}

/// A minute of 100 lookups, so many of which match, with steady evictions.
pub(crate) fn matching(matches: u64) -> Vec<(&'static str, u64)> {
    vec![
        (MATCH, matches),
        (HINT, 100 - matches),
        ("ttl", 1_000),
        ("prefixes", 40_000),
    ]
}

/// From 70% to 10% at 03:00.
pub(crate) fn falling(minute: u64) -> Vec<(&'static str, u64)> {
    matching(if minute < 180 { 70 } else { 10 })
}
