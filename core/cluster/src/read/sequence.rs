//! Scrapes that have no times, in the order given.

use cpol_syntax::diagnostic::{Code, Problem, Problems};
use cpol_syntax::words::{counted, quoted};

use super::damage::cut_off;
use super::scrape::Scrape;
use crate::history::samples::{SCRAPE_APART, Samples};

/// More are not listed one by one.
const FEW: usize = 8;

/// `files` has each one's file. Returns a line for each.
pub(super) fn add(
    mut scrapes: Vec<Scrape>,
    files: &[&str],
    samples: &mut Samples,
    problems: &mut Problems,
) -> Vec<String> {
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
    for (at, scrape) in scrapes.iter().enumerate() {
        let earlier = scrapes[..at].last();
        earlier.inspect(|it| compare(it, scrape, problems));
        // With no start time to say otherwise, a counter that has gone has fallen to 0.
        let unsure = earlier.filter(|it| it.start_time.and(scrape.start_time).is_none());
        let gone = unsure
            .iter()
            .flat_map(|it| it.counters.keys())
            .filter(|it| !scrape.counters.contains_key(it));
        let all = scrape
            .counters
            .iter()
            .chain(scrape.others.iter().map(|it| (&it.0, &it.1)));
        for (series, value) in all.chain(gone.map(|it| (it, &0))) {
            if let Some(track) = samples.track(false, series.clone()) {
                track.samples.push((at as i64 * SCRAPE_APART, *value));
            }
        }
        samples.scrapes.push(scrape.name.clone());
    }
    match scrapes.len() {
        ..=FEW => (scrapes.iter())
            .map(|it| {
                format!(
                    "{}: a scrape with {}",
                    it.name,
                    counted(it.lookups(), "lookup")
                )
            })
            .collect(),
        count => vec![counted(count, "scrape")],
    }
}

/// A scrape that is cut off, filtered or out of order must not pass for a restart.
fn compare(earlier: &Scrape, later: &Scrape, problems: &mut Problems) {
    const LAST_NUMBER: &str = "this scrape is cut off in its last number";
    let (mut has_fallen, mut gone, mut is_doubted) = (false, 0, false);
    for (series, before) in earlier.counters.iter().filter(|(_, count)| **count > 0) {
        match later.counters.get(series) {
            Some(now) if now >= before => {}
            Some(_) if later.doubtful.as_ref() == Some(series) => is_doubted = true,
            Some(_) => has_fallen = true,
            None => gone += 1,
        }
    }
    let order = earlier
        .start_time
        .zip(later.start_time)
        .map(|(before, now)| now.total_cmp(&before));
    let has_started = order.is_some_and(std::cmp::Ordering::is_ne);
    // A cut can only shorten a number, and no server started in the 1970s.
    let is_stub =
        |it: &&Scrape| has_started && it.is_start_time_doubtful() && it.start_time < Some(1e9);
    let lacks = format!(
        "it lacks {} that {} has",
        counted(gone, "counter"),
        earlier.name
    );
    let thin = |message, help| Problem::new(Code::ThinEvidence, later.end, message, help);
    if let Some(cut) = [later, earlier].into_iter().find(is_stub) {
        problems.error(cut_off(cut.end, LAST_NUMBER));
    } else if has_fallen || has_started {
        if order.is_some_and(std::cmp::Ordering::is_le) {
            let message = format!(
                "by its start time and counters, this scrape is older than {}",
                earlier.name
            );
            problems.warn(thin(
                message,
                "Give the scrapes oldest first, and take them all from one server pod.",
            ));
        }
    } else if is_doubted {
        problems.error(cut_off(later.end, LAST_NUMBER));
    } else if gone > 0 && !later.has_tail && earlier.has_tail {
        problems.error(cut_off(
            later.end,
            format!("this scrape is cut off: {lacks}"),
        ));
    } else if gone > 0 && order.is_some() {
        let message = format!("the server did not restart before this scrape, yet {lacks}");
        problems.warn(thin(message, "Filter all scrapes alike, or not at all."));
    }
}
