//! Series with their times: Prometheus' answers, `/federate` text and `OpenMetrics`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use cpol_syntax::diagnostic::{Code, Problem, Problems};
use cpol_syntax::door::{ASK_PROMETHEUS, is_scrape, is_series};
use cpol_syntax::source::{Span, lines};
use cpol_syntax::words::quoted;
use serde::Deserialize;

use super::damage::cut_off;
use crate::history::samples::{Moment, OURS, Role, Samples, Series};

/// From 2001 to 2200, in seconds.
const TIMES: Range<f64> = 1e9..7.28e9;

#[derive(Deserialize)]
struct Answer<'a> {
    error: Option<String>,
    #[serde(borrow)]
    data: Option<Data<'a>>,
}

#[derive(Deserialize)]
struct Data<'a> {
    #[serde(borrow)]
    result: Vec<Row<'a>>,
}

#[derive(Deserialize)]
struct Row<'a> {
    metric: BTreeMap<String, String>,
    #[serde(borrow, default)]
    values: Vec<(f64, &'a str)>,
    value: Option<(f64, Cow<'a, str>)>,
}

/// Without a byte order mark, or the headers that `curl -i` prints.
fn body(text: &str) -> &str {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let blank = lines(text)
        .find(|it| it.1.trim().is_empty())
        .filter(|_| text.starts_with("HTTP/"));
    blank.map_or(text, |(at, _)| text[at..].trim_start())
}

fn is_answer(text: &str) -> bool {
    body(text).starts_with('{')
        && ["\"resultType\"", "\"errorType\""]
            .iter()
            .any(|it| text.contains(it))
}

/// A line's series as it is written, its value, and its time if it has one.
fn parts(line: &str) -> (&str, Option<&str>, Option<&str>) {
    let line = line.split(" # {").next().unwrap_or(line);
    let end = line.rfind('}').map(|it| it + 1).or(line.find([' ', '\t']));
    let (series, rest) = line.split_at(end.unwrap_or(line.len()));
    let mut words = rest.split_whitespace();
    (series, words.next(), words.next())
}

pub(super) fn is_timed(text: &str) -> bool {
    let is_telling = |line: &&str| line.starts_with(OURS) || line.starts_with("vllm");
    let first = lines(text)
        .map(|it| it.1.trim_start_matches('\u{feff}').trim())
        .find(is_telling);
    is_answer(text)
        || (first.is_some_and(|it| is_series(it) && parts(it).2.is_some()) && is_scrape(text))
}

/// `OpenMetrics` has seconds, and Prometheus' own text milliseconds.
fn moment(time: f64) -> Option<Moment> {
    let seconds = [time, time / 1e3]
        .into_iter()
        .find(|it| TIMES.contains(it))?;
    Some((seconds * 1e3).round() as Moment)
}

/// `None` for NaN, which marks a series as stale.
fn sample(time: Option<f64>, value: Option<&str>) -> Result<Option<(Moment, u64)>, &'static str> {
    let moment = time.and_then(moment).ok_or("has no time since 2001")?;
    match value.and_then(|it| it.parse::<f64>().ok()) {
        Some(value) if value.is_nan() => Ok(None),
        Some(value) if (0.0..u64::MAX as f64).contains(&value) => Ok(Some((moment, value as u64))),
        _ => Err("has a value that is no count"),
    }
}

type Found = Vec<(Series, Vec<(Moment, u64)>)>;

/// Returns how many series it has that are used.
pub(super) fn read(
    text: &str,
    base: usize,
    samples: &mut Samples,
    problems: &mut Problems,
) -> usize {
    let read = if is_answer(text) {
        answers(text, base)
    } else {
        exposition(text, base, problems)
    };
    let found = match read {
        Ok(found) if found.is_empty() => {
            let message = "this history has no series of the inference-cache server";
            problems.error(Problem::new(
                Code::WrongScrape,
                Span::new(base, base),
                message,
                ASK_PROMETHEUS,
            ));
            found
        }
        read => read
            .map_err(|error| problems.error(*error))
            .unwrap_or_default(),
    };
    let is_range = found.iter().any(|it| it.1.len() > 1);
    let start = found
        .iter()
        .flat_map(|it| &it.1)
        .map(|it| it.0)
        .min()
        .filter(|_| is_range);
    let count = found.len();
    for (series, values) in found {
        if let Some(track) = samples.track(true, series) {
            track.samples.extend(values);
            track.range_start = track.range_start.into_iter().chain(start).min();
        }
    }
    count
}

/// One, or several that follow each other: Prometheus gives 11,000 points at a time.
fn answers(text: &str, base: usize) -> Result<Found, Box<Problem>> {
    let invalid = |message: String| {
        Box::new(Problem::new(
            Code::InvalidExport,
            Span::new(base, base),
            message,
            ASK_PROMETHEUS,
        ))
    };
    let mut found = Found::new();
    for answer in serde_json::Deserializer::from_str(body(text)).into_iter::<Answer>() {
        let answer = answer.map_err(|error| {
            let end = base + text.trim_end().len();
            if error.is_eof() {
                Box::new(cut_off(
                    Span::new(end, end),
                    "this JSON is cut off: it ends before its brackets close",
                ))
            } else {
                invalid(
                    "this answer of Prometheus is not a list of series with their values"
                        .to_owned(),
                )
            }
        })?;
        if let Some(error) = answer.error {
            return Err(invalid(format!(
                "Prometheus refused the query: {}",
                quoted(&error)
            )));
        }
        for Row {
            metric: mut labels,
            values,
            value,
        } in answer.data.into_iter().flat_map(|it| it.result)
        {
            let nameless = "these series have no names, as after `rate` or `sum`, and cpol needs \
                the counters themselves";
            let name = labels
                .remove("__name__")
                .ok_or_else(|| invalid(nameless.to_owned()))?;
            if Role::of(&name).is_some() {
                let all = values
                    .into_iter()
                    .chain(value.as_ref().map(|it| (it.0, &*it.1)));
                let all: Result<_, _> = all
                    .filter_map(|it| sample(Some(it.0), Some(it.1)).transpose())
                    .collect();
                let all =
                    all.map_err(|fault| invalid(format!("a point of {} {fault}", quoted(&name))))?;
                found.push((Series { name, labels }, all));
            }
        }
    }
    Ok(found)
}

fn exposition(text: &str, base: usize, problems: &mut Problems) -> Result<Found, Box<Problem>> {
    let (mut found, mut known) = (Found::new(), BTreeMap::new());
    let (mut span, mut awaits_end) = (Span::default(), false);
    for (at, whole) in lines(text) {
        let line = whole.trim_start_matches('\u{feff}').trim();
        awaits_end &= line != "# EOF";
        let name = line.split([' ', '\t', '{']).next().unwrap_or(line);
        let is_last = at + whole.len() == text.len();
        if line.is_empty() || line.starts_with('#') || (Role::of(name).is_none() && !is_last) {
            continue;
        }
        span = Span::new(base + at, base + at + whole.len());
        let refusal = |fault: &str| match fault {
            _ if is_last => cut_off(span, "this scrape is cut off in its last line"),
            _ => Problem::new(
                Code::InvalidExport,
                span,
                format!("this line {fault}"),
                "Export it again, as it is sent.",
            ),
        };
        let (written, value, time) = parts(line);
        let time = time.and_then(|it| it.parse().ok());
        let sample = sample(time, value).map_err(refusal)?;
        awaits_end = time.is_some_and(|it| TIMES.contains(&it));
        if !known.contains_key(written) && Role::of(name).is_some() {
            let parsed = Series::parse(&format!("{written} 0"));
            known.insert(written, found.len());
            found.push((parsed.ok_or_else(|| refusal("is no series"))?.0, Vec::new()));
        }
        if let Some(at) = known.get(written) {
            found[*at].1.extend(sample);
        }
    }
    if awaits_end {
        problems.warn(cut_off(
            span,
            "this OpenMetrics text may be cut off, as it does not end with `# EOF`",
        ));
    }
    Ok(found)
}
