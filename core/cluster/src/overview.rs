//! The shares that were seen, findings or none, and their course over time.

use std::collections::BTreeMap;

use cpol_syntax::words::{counted, quoted};

use crate::cluster::Cluster;
use crate::history::tally::sum;
use crate::history::{Server, Steps, in_words};
use crate::report::{Finding, FindingMark, History, HistoryPeriod};
use crate::rules::percent;

const MOST_HISTORIES: usize = 20;
const MOST_PERIODS: usize = 72;

pub(crate) fn histories(cluster: &Cluster, findings: &[(Finding, Option<usize>)]) -> Vec<History> {
    let all = cluster
        .servers
        .iter()
        .flat_map(|server| server.models().into_iter().map(move |it| (server, it)));
    let mut all: Vec<_> = all.collect();
    let is_about = |it: &Finding, server: &Server, model: &str| {
        it.server == server.name && it.model.as_deref().is_none_or(|it| it == model)
    };
    all.sort_by_cached_key(|(server, model)| {
        !findings
            .iter()
            .any(|it| it.0.model.is_some() && is_about(&it.0, server, model))
    });
    let history = |(server, model): (&Server, &str)| {
        let (steps, width) = (
            server.judged(),
            server.judged().len().div_ceil(MOST_PERIODS),
        );
        let starts = (1..steps.end).step_by(width);
        let marks = findings
            .iter()
            .enumerate()
            .filter(|(_, it)| is_about(&it.0, server, model));
        let mark = |(finding, it): (usize, &(_, Option<usize>))| {
            Some(FindingMark {
                finding,
                position: (it.1? - 1) as f64 / width as f64,
            })
        };
        History {
            server: server.name.clone(),
            model: model.to_owned(),
            summary: summary(server, model),
            reason_codes: reason_codes(server, model, &steps),
            periods: starts
                .map(|it| period(cluster, server, model, &(it..steps.end.min(it + width))))
                .collect(),
            marks: marks.filter_map(mark).collect(),
        }
    };
    all.into_iter().take(MOST_HISTORIES).map(history).collect()
}

fn reason_codes(server: &Server, model: &str, steps: &Steps) -> BTreeMap<String, u64> {
    let all = server.lookups[model]
        .iter()
        .map(|(code, it)| (code.clone(), it.over(steps)));
    all.filter(|it| it.1 > 0).collect()
}

fn summary(server: &Server, model: &str) -> String {
    let shares = |steps: &Steps| {
        let mut codes = Vec::from_iter(reason_codes(server, model, steps));
        codes.sort_by_key(|it| std::cmp::Reverse(it.1));
        let all = sum(codes.iter().map(|it| it.1));
        let each = codes.iter().take(10).map(|(code, count)| {
            format!(
                "{} {}",
                percent(*count, all),
                quoted(code).trim_matches('`')
            )
        });
        let each = each.collect::<Vec<_>>().join(", ");
        counted(all, "lookup") + &if all > 0 { format!(" ({each})") } else { each }
    };
    let steps = server.judged();
    let of_server = server
        .name
        .as_ref()
        .map_or(String::new(), |it| format!(" on `{it}`"));
    let before = if steps.start > 0 {
        format!(", and {} before", shares(&(0..1)))
    } else {
        String::new()
    };
    let started = server.started.map_or(String::new(), |it| {
        format!(" The server had started at {}.", in_words(it))
    });
    format!(
        "{}{of_server} had {} {}{before}.{started}",
        quoted(model),
        shares(&steps),
        server.during(&steps)
    )
}

fn period(cluster: &Cluster, server: &Server, model: &str, steps: &Steps) -> HistoryPeriod {
    let reuse = cluster
        .engines_of(server, model)
        .and_then(|it| it.reuse(&server.moments(steps)));
    HistoryPeriod {
        label: server.label(steps.start - 1),
        reason_codes: reason_codes(server, model, steps),
        prefixes: server.prefixes_after(steps),
        ttl_evictions: server.ttl_evictions.over(steps),
        cap_evictions: server.cap_evictions.over(steps),
        quota_evictions: sum(server.quota_evictions.values().map(|it| it.over(steps))),
        engine_hit_rate: reuse.map(|it| it.0 as f64 / it.1 as f64),
    }
}
