//! Sorts series into servers by their labels, and turns counters into growth.

use std::collections::{BTreeMap, BTreeSet};

use cpol_syntax::words::quoted;

use super::samples::{MINUTE, Moment, Role, SCRAPE_APART, Samples, Series, Track};
use super::tally::Tally;
use super::{Restart, Server};

/// The server's own. Any other is the collector's, and says which process a series is of.
const OWN_LABELS: [&str; 7] = [
    "algorithm",
    "hint_used",
    "model",
    "reason",
    "reason_code",
    "result",
    "tenant_id",
];
/// Prometheus goes on giving a series for five minutes after its last sample.
const OVERLAP: Moment = 6 * MINUTE;
/// In seconds. A start time is worked out from the machine's clock, which may be adjusted.
const JITTER: u64 = 2;

type Labels<'a> = Vec<(&'a str, &'a str)>;

/// Whether it changes when a pod is replaced.
fn is_of_the_pod(label: &str) -> bool {
    ["instance", "pod", "node", "uid", "_id", "hash"]
        .iter()
        .any(|it| label.contains(it))
}

/// The series of one scrape target.
#[derive(Default)]
struct Pod<'a> {
    labels: Labels<'a>,
    tracks: Vec<(&'a Series, &'a Track)>,
    first: Moment,
    last: Moment,
}

/// Each is one pod, or several of which each replaces the one before.
pub(crate) fn servers(samples: &Samples) -> Vec<Server> {
    let mut targets: BTreeMap<(bool, Labels), Vec<_>> = BTreeMap::new();
    for ((is_timed, series), track) in samples.tracks.iter().filter(|it| !it.1.role.is_engines()) {
        let labels = series
            .labels
            .iter()
            .map(|(name, value)| (&**name, &**value));
        let labels = labels.filter(|it| !OWN_LABELS.contains(&it.0)).collect();
        targets
            .entry((*is_timed, labels))
            .or_default()
            .push((series, track));
    }
    // Every program has a start time.
    targets.retain(|_, tracks| tracks.iter().any(|it| it.1.role != Role::StartTime));
    let mut pods = Vec::new();
    for ((is_timed, labels), tracks) in targets {
        let moments = || tracks.iter().flat_map(|it| &it.1.samples).map(|it| it.0);
        let (first, last) = (moments().min().unwrap_or(0), moments().max().unwrap_or(0));
        pods.push((
            is_timed,
            Pod {
                labels,
                tracks,
                first,
                last,
            },
        ));
    }
    pods.sort_by_key(|it| it.1.first);
    let mut kinds: BTreeMap<(bool, Labels), Vec<Vec<Pod>>> = BTreeMap::new();
    for (is_timed, pod) in pods {
        let lasting = pod
            .labels
            .iter()
            .copied()
            .filter(|it| !is_of_the_pod(it.0))
            .collect();
        let lines = kinds.entry((is_timed, lasting)).or_default();
        let overlap = if is_timed { OVERLAP } else { -1 };
        let is_replaced =
            |it: &Pod| it.first < pod.first && it.last < pod.last && it.last <= pod.first + overlap;
        match lines
            .iter_mut()
            .rev()
            .take(64)
            .find(|line| line.last().is_some_and(is_replaced))
        {
            Some(line) => line.push(pod),
            None => lines.push(vec![pod]),
        }
    }
    let are_several = kinds.values().flatten().count() > 1;
    let lines = kinds
        .iter()
        .flat_map(|((is_timed, _), lines)| lines.iter().map(move |it| (*is_timed, it)));
    let server = |(is_timed, line): (bool, &Vec<Pod>)| {
        let mut server = counted(line, is_timed);
        let name = |at: &Moment| samples.scrapes[(at / SCRAPE_APART) as usize].clone();
        server.scrapes = (!is_timed).then(|| server.points.iter().map(name).collect());
        server.name = line
            .last()
            .filter(|_| are_several)
            .map(|it| name_of(&it.labels));
        server
    };
    lines.map(server).collect()
}

fn name_of(labels: &Labels) -> String {
    let telling =
        |it: &&(&str, &str)| ["cluster", "namespace", "job", "instance", "pod"].contains(&it.0);
    let has_such = labels.iter().any(|it| telling(&it));
    let named = labels.iter().filter(|it| !has_such || telling(it));
    let named: Vec<_> = named
        .map(|(name, value)| format!("{name}={}", quoted(value).trim_matches('`')))
        .collect();
    if named.is_empty() {
        "no labels".to_owned()
    } else {
        named.join(", ")
    }
}

/// A series' values, each at its point.
struct Readings<'a> {
    series: &'a Series,
    role: Role,
    values: Vec<(usize, u64)>,
    /// It was counting before its first value, though the server has earlier points.
    is_joined_late: bool,
}

fn counted(line: &[Pod], is_timed: bool) -> Server {
    let ends = line.iter().skip(1).map(|it| it.first).chain([Moment::MAX]);
    let mut tracks = Vec::new();
    for (pod, end) in line.iter().zip(ends) {
        let until_replaced = |track: &Track| track.samples.partition_point(|it| it.0 < end);
        tracks.extend(
            pod.tracks
                .iter()
                .map(|(series, it)| (*series, *it, &it.samples[..until_replaced(it)])),
        );
    }
    let points: BTreeSet<Moment> = tracks.iter().flat_map(|it| it.2).map(|it| it.0).collect();
    let mut points = Vec::from_iter(points);
    let point = |moment| points.partition_point(|it| *it < moment);
    let all: Vec<Readings> = (tracks.iter())
        .map(|(series, track, samples)| Readings {
            series,
            role: track.role,
            values: samples.iter().map(|it| (point(it.0), it.1)).collect(),
            is_joined_late: track.range_start == Some(track.samples[0].0)
                && track.samples[0].0 > points[0],
        })
        .collect();
    let mut starts: Vec<_> = all
        .iter()
        .filter(|it| it.role == Role::StartTime)
        .flat_map(|it| it.values.clone())
        .collect();
    starts.sort_unstable();
    let mut restarts = restarts(&all, &starts, line[1..].iter().map(|it| point(it.first)));

    let last_restart = restarts.last().map_or(0, |it| it.step);
    let slack = if is_timed { OVERLAP } else { 0 };
    let ends = all
        .iter()
        .filter(|it| it.role.is_servers_counter())
        .filter_map(|it| it.values.last());
    let ends = ends.filter(|(end, count)| *count > 0 && *end >= last_restart);
    let cut = ends
        .map(|it| it.0)
        .filter(|end| points[*end] + slack < points[points.len() - 1])
        .min();
    points.truncate(cut.map_or(usize::MAX, |it| it + 1));
    restarts.retain(|it| it.step < points.len());

    let growth = |is_wanted: &dyn Fn(&Readings) -> bool| {
        all.iter()
            .filter(|it| is_wanted(it))
            .flat_map(|it| growth(it, &restarts))
            .collect()
    };
    let evictions =
        |reason| growth(&|it| it.role == Role::Evictions && it.series.label("reason") == reason);
    let by = |role, labels: [&str; 2]| {
        let mut counts: BTreeMap<[String; 2], Vec<_>> = BTreeMap::new();
        for it in all.iter().filter(|it| it.role == role) {
            let key = labels.map(|name| it.series.label(name).to_owned());
            counts
                .entry(key)
                .or_default()
                .extend(self::growth(it, &restarts));
        }
        counts
            .into_iter()
            .map(|(key, counts)| (key, Tally::from_iter(counts)))
    };
    let mut lookups: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for ([model, code], tally) in by(Role::Lookups, ["model", "reason_code"]) {
        lookups.entry(model).or_default().insert(code, tally);
    }
    Server {
        lookups,
        ttl_evictions: evictions("ttl"),
        cap_evictions: evictions("cap"),
        quota_evictions: by(Role::QuotaEvictions, ["tenant_id", ""])
            .map(|([tenant, _], it)| (tenant, it))
            .collect(),
        prefixes: all
            .iter()
            .filter(|it| it.role == Role::Prefixes)
            .flat_map(|it| it.values.clone())
            .collect(),
        started: starts.first().map(|it| it.1.min(1 << 40) as Moment * 1000),
        has_only_lookups: all.iter().all(|it| it.role == Role::Lookups),
        is_cut_short: cut.is_some(),
        points,
        restarts,
        ..Server::default()
    }
}

/// A counter that is gone after a restart is seen to have fallen only when it is back, so each sign
/// is of a restart anywhere between two points.
fn restarts(
    all: &[Readings],
    starts: &[(usize, u64)],
    replacements: impl Iterator<Item = usize>,
) -> Vec<Restart> {
    let mut signs: Vec<_> = replacements.map(|step| (step, step - 1, 0, None)).collect();
    for pair in starts
        .windows(2)
        .filter(|it| it[0].1.abs_diff(it[1].1) > JITTER)
    {
        signs.push((pair[1].0, pair[0].0, 0, Some((pair[0].1, pair[1].1))));
    }
    let counters = all.iter().filter(|it| it.role.is_servers_counter());
    let falls = counters
        .flat_map(|it| it.values.windows(2))
        .filter(|it| it[1].1 < it[0].1);
    signs.extend(falls.map(|pair| (pair[1].0, pair[0].0, 1, None)));
    signs.sort_unstable();
    let mut restarts: Vec<Restart> = Vec::new();
    for (step, after, fallen_counters, start_times) in signs {
        match restarts.last_mut().filter(|it| it.step > after) {
            Some(known) => {
                known.fallen_counters += fallen_counters;
                known.start_times = known.start_times.or(start_times);
            }
            None => restarts.push(Restart {
                step,
                fallen_counters,
                start_times,
            }),
        }
    }
    restarts
}

fn growth<'a>(
    readings: &'a Readings,
    restarts: &'a [Restart],
) -> impl Iterator<Item = (usize, u64)> + 'a {
    let life = |point: usize| restarts.partition_point(|it| it.step <= point);
    let mut previous = readings.values.first().filter(|_| readings.is_joined_late);
    let grown = readings.values.iter().map(move |now| {
        let before = previous.replace(now).filter(|it| life(it.0) == life(now.0));
        (now.0, now.1.saturating_sub(before.map_or(0, |it| it.1)))
    });
    grown.filter(|it| it.1 > 0)
}
