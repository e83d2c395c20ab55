//! The four plots over time.

use cpol_base::clock::Duration;
use cpol_fleet::report::{Analysis, Period};
use cpol_server::lookup::ReasonCode;
use yew::prelude::*;

use super::plot::{Mark, Plot, Series, as_count, as_percent, plot};

pub(crate) fn clock(seconds: f64) -> String {
    let step = if seconds >= 600.0 { 60.0 } else { 1.0 };
    Duration::seconds(((seconds / step).round() * step) as i64).to_string()
}

fn series(
    analysis: &Analysis,
    name: &str,
    class: &'static str,
    mark: Mark,
    value: &dyn Fn(&Period) -> Option<f64>,
) -> Series {
    Series {
        name: name.to_owned(),
        class,
        mark,
        values: analysis.timeline.iter().map(value).collect(),
    }
}

fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

pub(crate) fn over_time(
    current: &Analysis,
    baseline: Option<&Analysis>,
    cursor: Option<usize>,
    on_pick: &Callback<usize>,
) -> Html {
    let positions: Vec<String> = current
        .timeline
        .iter()
        .map(|period| clock(period.end_seconds))
        .collect();
    let draw = |title, series, format| {
        plot(&Plot {
            title,
            series,
            format,
            positions: &positions,
            cursor,
            on_pick: Some(on_pick),
        })
    };
    let both = |value: &dyn Fn(&Period) -> Option<f64>| {
        let baseline =
            baseline.map(|baseline| series(baseline, "baseline", "guess", Mark::Line, value));
        baseline
            .into_iter()
            .chain([series(current, "this policy", "hit", Mark::Line, value)])
            .collect::<Vec<_>>()
    };

    let mut reuse = vec![
        series(
            current,
            "one unlimited cache",
            "ideal",
            Mark::Line,
            &|period| share(period.ideal_reused_tokens, period.input_tokens),
        ),
        series(current, "round-robin", "none", Mark::Line, &|period| {
            share(period.round_robin_reused_tokens, period.input_tokens)
        }),
    ];
    reuse.extend(both(&|period| {
        share(period.reused_tokens, period.input_tokens)
    }));

    let occurring = ReasonCode::ALL.iter().filter(|code| {
        current
            .timeline
            .iter()
            .any(|period| period.reason_codes.contains_key(code.as_str()))
    });
    let codes = occurring.map(|code| {
        let class = if matches!(
            code,
            ReasonCode::PrefixMatch | ReasonCode::AffinityHint | ReasonCode::NoHint
        ) {
            cpol_ui::lookup::tone(*code)
        } else {
            "fault"
        };
        series(current, code.as_str(), class, Mark::Bars, &|period| {
            share(
                period.reason_codes.get(code.as_str()).copied().unwrap_or(0),
                period.requests,
            )
        })
    });

    let mut entries = both(&|period| Some(period.entries as f64));
    let (cap, peak) = (
        current.sizing.max_entries,
        current
            .timeline
            .iter()
            .map(|period| period.entries)
            .max()
            .unwrap_or(0),
    );
    // A cap far above the peak would flatten the line.
    if (1..=peak.saturating_mul(5)).contains(&cap) {
        entries.insert(
            0,
            series(current, "cap", "fault", Mark::Line, &|_| Some(cap as f64)),
        );
    }
    let entries_title = if cap > 0 {
        format!("Index entries, against a cap of {}", as_count(cap as f64))
    } else {
        "Index entries, with no cap".to_owned()
    };

    let evictions = vec![
        series(current, "TTL", "none", Mark::Bars, &|period| {
            Some(period.evictions.ttl as f64)
        }),
        series(current, "cap", "fault", Mark::Bars, &|period| {
            Some(period.evictions.cap as f64)
        }),
        series(current, "quota", "guess", Mark::Bars, &|period| {
            Some(period.evictions.quota as f64)
        }),
    ];
    html! {
        <div class="plots">
            {draw("Prompt tokens reused", reuse, as_percent)}
            {draw("Reason codes", codes.collect(), as_percent)}
            {draw(&entries_title, entries, as_count)}
            {draw("Evictions by cause", evictions, as_count)}
        </div>
    }
}
