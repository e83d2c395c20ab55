//! The plots over time.

use cpol_base::clock::Duration;
use cpol_fleet::report::{Analysis, Period};
use cpol_model::replay::Message;
use cpol_server::lookup::ReasonCode;
use cpol_ui::widgets::left_out;
use yew::prelude::*;

use super::plot::{Mark, Plot, Series, as_count, as_percent, as_time, class_of, plot};

const MOST_EVENTS_NAMED: usize = 12;

type Reading<'a> = &'a dyn Fn(&Period) -> Option<f64>;

pub(super) fn clock(seconds: f64) -> String {
    let step = if seconds >= 600.0 { 60.0 } else { 1.0 };
    Duration::seconds(((seconds / step).round() * step) as i64).to_string()
}

/// Counted in periods. The last one runs on past the last request, and takes the events there.
pub(super) fn event_positions(analysis: &Analysis) -> Vec<f64> {
    let count = analysis.timeline.len() as f64;
    let period = analysis
        .timeline
        .first()
        .map_or(1.0, |first| first.end_seconds.max(1e-9));
    analysis
        .events
        .iter()
        .map(|event| (event.at_seconds / period).min(count))
        .collect()
}

fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

fn series(
    analysis: &Analysis,
    name: &str,
    class: &'static str,
    mark: Mark,
    value: Reading,
) -> Series {
    Series {
        name: name.to_owned(),
        class,
        mark,
        values: analysis.timeline.iter().map(value).collect(),
    }
}

struct Charts<'a> {
    current: &'a Analysis,
    /// Only one with the same periods.
    baseline: Option<&'a Analysis>,
}

impl Charts<'_> {
    fn line(&self, name: &str, class: &'static str, value: Reading) -> Series {
        series(self.current, name, class, Mark::Line, value)
    }

    fn bars(&self, name: &str, class: &'static str, value: Reading) -> Series {
        series(self.current, name, class, Mark::Bars, value)
    }

    /// `others`, with the baseline and this policy drawn over them.
    fn over(&self, mut others: Vec<Series>, value: Reading) -> Vec<Series> {
        others.extend(
            self.baseline
                .map(|it| series(it, "baseline", "guess", Mark::Line, value)),
        );
        others.push(self.line("this policy", "hit", value));
        others
    }

    fn ttft(&self) -> Vec<Series> {
        let round_robin = self.line("round-robin", "none", &|it| {
            Some(it.round_robin_mean_ttft_micros? as f64)
        });
        self.over(vec![round_robin], &|it| Some(it.mean_ttft_micros? as f64))
    }

    fn reuse(&self) -> Vec<Series> {
        let has_offload = self.current.timeline.iter().any(|it| it.loaded_tokens > 0);
        let mut others = Vec::from_iter(has_offload.then(|| {
            self.bars("its part from the offload tier", "pale", &|it| {
                share(it.loaded_tokens, it.input_tokens)
            })
        }));
        others.push(self.line("one unlimited cache", "ideal", &|it| {
            share(it.ideal_reused_tokens, it.input_tokens)
        }));
        others.push(self.line("round-robin", "none", &|it| {
            share(it.round_robin_reused_tokens, it.input_tokens)
        }));
        self.over(others, &|it| share(it.reused_tokens, it.input_tokens))
    }

    fn codes(&self) -> Vec<Series> {
        let occurs = |code: &&ReasonCode| {
            self.current
                .timeline
                .iter()
                .any(|it| it.reason_codes.contains_key(code.as_str()))
        };
        let bars = |code: &ReasonCode| {
            self.bars(code.as_str(), class_of(*code), &|it| {
                share(
                    it.reason_codes.get(code.as_str()).copied().unwrap_or(0),
                    it.reason_codes.values().sum(),
                )
            })
        };
        ReasonCode::ALL.iter().filter(occurs).map(bars).collect()
    }

    fn entries(&self) -> Vec<Series> {
        let cap = self.current.sizing.max_entries;
        // A cap far above the peak would flatten the line.
        let is_near = self
            .current
            .timeline
            .iter()
            .any(|it| (1..=it.entries.saturating_mul(5)).contains(&cap));
        let cap = is_near.then(|| self.line("cap", "fault", &|_| Some(cap as f64)));
        self.over(Vec::from_iter(cap), &|it| Some(it.entries as f64))
    }

    fn evictions(&self) -> Vec<Series> {
        vec![
            self.bars("TTL", "none", &|it| Some(it.evictions.ttl as f64)),
            self.bars("cap", "fault", &|it| Some(it.evictions.cap as f64)),
            self.bars("quota", "guess", &|it| Some(it.evictions.quota as f64)),
        ]
    }

    fn gone_hints(&self) -> Vec<Series> {
        vec![self.bars("hints", "fault", &|it| Some(it.gone_hints as f64))]
    }
}

pub(super) fn over_time(
    current: &Analysis,
    baseline: Option<&Analysis>,
    cursor: Option<usize>,
    to: &Callback<Message>,
) -> Html {
    let ends = |analysis: &Analysis| -> Vec<String> {
        analysis
            .timeline
            .iter()
            .map(|period| clock(period.end_seconds))
            .collect()
    };
    let (positions, events) = (ends(current), event_positions(current));
    let charts = Charts {
        current,
        baseline: baseline.filter(|it| ends(it) == positions),
    };
    let draw = |title, series, format, pick: fn(usize) -> Message| {
        plot(&Plot {
            title,
            series,
            format,
            positions: &positions,
            events: &events,
            cursor,
            on_pick: Some(&to.reform(pick)),
        })
    };
    let entries = match current.sizing.max_entries {
        0 => "Index entries, with no cap".to_owned(),
        cap => format!("Index entries, against a cap of {}", as_count(cap as f64)),
    };
    let named = current
        .events
        .iter()
        .take(MOST_EVENTS_NAMED)
        .map(|it| format!("{} at {}", it.label, clock(it.at_seconds)));
    let named = named.collect::<Vec<_>>().join("; ");
    html! {
        <>
            <div class="plots">
                {draw("Mean time to first token", charts.ttft(), as_time, Message::ExplainSlowest)}
                {draw("Prompt tokens reused", charts.reuse(), as_percent, Message::Explain)}
                {draw("Reason codes", charts.codes(), as_percent, Message::Explain)}
                {draw(&entries, charts.entries(), as_count, Message::Explain)}
                {draw("Evictions by cause", charts.evictions(), as_count, Message::Explain)}
                if current.gone_hints > 0 {
                    {draw("Hints to a pod that was gone", charts.gone_hints(), as_count,
                        Message::Explain)}
                }
            </div>
            if !named.is_empty() { <p class="help">{"Upright lines: "}{named}{"."}</p> }
            {left_out(current.events.len().saturating_sub(MOST_EVENTS_NAMED), "event")}
        </>
    }
}
