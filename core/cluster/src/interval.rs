//! What happened between two scrapes.

use std::collections::BTreeMap;

use cpol_server::lookup::ReasonCode;
use cpol_syntax::diagnostic::{Code, Problem, Problems};
use cpol_syntax::words::{counted, quoted};

use crate::read::scrape::{LOOKUPS, Scrape, Series, cut_off};

const EVICTIONS: &str = "inferencecache_index_evictions_total";
const QUOTA_EVICTIONS: &str = "inferencecache_tenant_evictions_total";

pub(crate) struct Interval {
    /// Such as "between `a` and `b`".
    pub when: String,
    /// After a restart, they are since that.
    pub counts: Counts,
    /// From the server's start to the interval's. `None` for a lone scrape.
    pub before: Option<Counts>,
    pub restart: Option<Restart>,
}

pub(crate) struct Restart {
    pub fallen_counters: u64,
    /// Before and after, in seconds since 1970.
    pub start_times: Option<(f64, f64)>,
}

#[derive(Default)]
pub(crate) struct Counts {
    /// By reason code and model.
    pub lookups: BTreeMap<(String, String), u64>,
    pub ttl_evictions: u64,
    pub cap_evictions: u64,
    /// By tenant.
    pub quota_evictions: BTreeMap<String, u64>,
}

pub(crate) fn sum(counts: impl IntoIterator<Item = u64>) -> u64 {
    counts.into_iter().fold(0, u64::saturating_add)
}

impl Counts {
    fn of<'a>(counters: impl Iterator<Item = (&'a Series, u64)>) -> Self {
        let mut counts = Self::default();
        for (series, count) in counters.filter(|(_, count)| *count > 0) {
            let label = |name| series.label(name).to_owned();
            let total = match (&*series.name, series.label("reason")) {
                (LOOKUPS, _) => {
                    (counts.lookups.entry((label("reason_code"), label("model")))).or_default()
                }
                (EVICTIONS, "ttl") => &mut counts.ttl_evictions,
                (EVICTIONS, "cap") => &mut counts.cap_evictions,
                (QUOTA_EVICTIONS, _) => counts
                    .quota_evictions
                    .entry(label("tenant_id"))
                    .or_default(),
                _ => continue,
            };
            *total = total.saturating_add(count);
        }
        counts
    }

    fn since_start(scrape: &Scrape) -> Self {
        Self::of(
            scrape
                .counters
                .iter()
                .map(|(series, count)| (series, *count)),
        )
    }

    /// The lookups whose reason code starts so.
    pub(crate) fn starting(&self, prefix: &str) -> u64 {
        let answered = self
            .lookups
            .iter()
            .filter(|((code, _), _)| code.starts_with(prefix));
        sum(answered.map(|(_, count)| *count))
    }

    pub(crate) fn answered(&self, code: ReasonCode) -> u64 {
        self.starting(code.as_str())
    }

    pub(crate) fn total(&self) -> u64 {
        self.starting("")
    }
}

/// By their files, if those tell them apart.
pub(crate) fn name(scrapes: &mut [Scrape], files: &[&str]) {
    let mut distinct = files.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    let are_named = distinct.len() == files.len() && !files.contains(&"");
    for (at, (scrape, file)) in scrapes.iter_mut().zip(files).enumerate() {
        scrape.name = if are_named {
            quoted(file)
        } else {
            format!("scrape {}", at + 1)
        };
    }
}

pub(crate) fn between(scrapes: &[Scrape], problems: &mut Problems) -> Vec<Interval> {
    if let [only] = scrapes {
        return vec![Interval {
            when: "since the server started".to_owned(),
            counts: Counts::since_start(only),
            before: None,
            restart: None,
        }];
    }
    let pairs = scrapes.windows(2);
    pairs
        .map(|pair| interval(&pair[0], &pair[1], problems))
        .collect()
}

fn interval(earlier: &Scrape, later: &Scrape, problems: &mut Problems) -> Interval {
    let restart = restart(earlier, later, problems);
    let growth = later.counters.iter().map(|(series, count)| {
        let before = earlier.counters.get(series).filter(|_| restart.is_none());
        (series, count.saturating_sub(before.copied().unwrap_or(0)))
    });
    Interval {
        when: format!("between {} and {}", earlier.name, later.name),
        counts: Counts::of(growth),
        before: Some(Counts::since_start(earlier)),
        restart,
    }
}

/// A counter is absent until it is first used, so one that has gone has fallen to 0; unless the
/// scrape is cut off or filtered.
fn restart(earlier: &Scrape, later: &Scrape, problems: &mut Problems) -> Option<Restart> {
    let (mut fallen, mut gone, mut is_doubted) = (0, 0, false);
    for (series, before) in earlier.counters.iter().filter(|(_, count)| **count > 0) {
        match later.counters.get(series) {
            Some(now) if now >= before => {}
            Some(_) if later.doubtful.as_ref() == Some(series) => is_doubted = true,
            Some(_) => fallen += 1,
            None => gone += 1,
        }
    }
    let start_times = earlier.start_time.zip(later.start_time);
    let order = start_times.map(|(before, now)| now.total_cmp(&before));
    // A cut can only shorten a number, and no server started in the 1970s.
    let is_stub = |it: &Scrape| it.is_start_time_doubtful() && it.start_time < Some(1e9);
    let has_started = order.is_some_and(std::cmp::Ordering::is_ne);
    if let Some(cut) = [later, earlier]
        .into_iter()
        .find(|it| has_started && is_stub(it))
    {
        problems.error(cut_off(
            cut.end,
            "this scrape is cut off in its last number",
        ));
        return None;
    }
    if fallen == 0 && !has_started {
        let lacks = format!(
            "it lacks {} that {} has",
            counted(gone, "counter"),
            earlier.name
        );
        if is_doubted {
            problems.error(cut_off(
                later.end,
                "this scrape is cut off in its last number",
            ));
            return None;
        } else if gone > 0 && !later.has_tail && earlier.has_tail {
            problems.error(cut_off(
                later.end,
                format!("this scrape is cut off: {lacks}"),
            ));
            return None;
        } else if gone > 0 && start_times.is_some() {
            let message = format!("the server did not restart before this scrape, yet {lacks}");
            let help = "Filter all scrapes alike, or not at all.";
            problems.warn(Problem::new(Code::ThinEvidence, later.end, message, help));
            return None;
        } else if gone == 0 {
            return None;
        }
    }
    if order.is_some_and(std::cmp::Ordering::is_le) {
        let message = format!(
            "by its start time and counters, this scrape is older than {}",
            earlier.name
        );
        let help = "Give the scrapes oldest first, and take them all from one server pod.";
        problems.warn(Problem::new(Code::ThinEvidence, later.end, message, help));
    }
    Some(Restart {
        fallen_counters: fallen + gone + u64::from(is_doubted),
        start_times: start_times.filter(|_| has_started),
    })
}
