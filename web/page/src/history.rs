//! What a cluster's lookups, entries and evictions did over time, with each finding marked.

use cpol_cluster::note::{FEWEST_PERIODS, share};
use cpol_cluster::report::{Diagnosis, History, HistoryPeriod};
use cpol_model::cluster::{DiagnosisPart, Message};
use cpol_server::lookup::ReasonCode;
use cpol_ui::widgets::{rich, send};
use yew::prelude::*;

use crate::replay::plot::{Mark, Plot, Series, as_count, as_percent, class_of, plot};

/// Those with findings come first, and are open.
pub(crate) fn histories(diagnosis: &Diagnosis, to: &Callback<Message>) -> Html {
    html! {
        for (at, it) in diagnosis.histories.iter().enumerate() {
            if it.periods.len() < FEWEST_PERIODS {
                <p class="help">{rich(&it.summary)}</p>
            } else {
                <details class="history" open={at == 0}>
                    <summary>{rich(&it.summary)}</summary>
                    {plots(it)}
                    {marks(diagnosis, it, to)}
                </details>
            }
        }
    }
}

fn plots(history: &History) -> Html {
    let periods = &history.periods;
    let positions: Vec<String> = periods.iter().map(|it| it.label.clone()).collect();
    let events: Vec<f64> = history.marks.iter().map(|it| it.position).collect();
    let series = |name: &str, class, mark, value: &dyn Fn(&HistoryPeriod) -> Option<f64>| Series {
        name: name.to_owned(),
        class,
        mark,
        values: periods.iter().map(value).collect(),
    };
    let draw = |title, mut series: Vec<Series>, format| {
        series.retain(|it| it.values.iter().flatten().any(|it| *it > 0.0));
        let title = match &series[..] {
            [] => return Html::default(),
            [only] if only.mark == Mark::Bars => format!("{title}: {}", only.name),
            _ => String::from(title),
        };
        plot(&Plot {
            title: &title,
            series,
            format,
            positions: &positions,
            events: &events,
            cursor: None,
            on_pick: None,
        })
    };
    let of_code = |code: &ReasonCode| {
        series(code.as_str(), class_of(*code), Mark::Bars, &|it| {
            share(it, *code)
        })
    };
    let mut codes: Vec<Series> = ReasonCode::ALL.iter().map(of_code).collect();
    codes.push(series(
        "tokens that vLLM had cached",
        "ideal",
        Mark::Line,
        &|it| it.engine_hit_rate,
    ));
    let prefixes = series("prefixes", "hit", Mark::Line, &|it| {
        Some(it.prefixes? as f64)
    });
    let evictions = vec![
        series("TTL", "none", Mark::Bars, &|it| {
            Some(it.ttl_evictions as f64)
        }),
        series("cap", "fault", Mark::Bars, &|it| {
            Some(it.cap_evictions as f64)
        }),
        series("quota", "guess", Mark::Bars, &|it| {
            Some(it.quota_evictions as f64)
        }),
    ];
    html! {
        <div class="plots">
            {draw("Reason codes", codes, as_percent as fn(f64) -> String)}
            {draw("Entries in the index", vec![prefixes], as_count)}
            {draw("Evictions", evictions, as_count)}
        </div>
    }
}

fn marks(diagnosis: &Diagnosis, history: &History, to: &Callback<Message>) -> Html {
    let button = |finding: usize, position: f64| {
        let found = &diagnosis.findings[finding];
        let time = found.at.as_ref().and_then(|it| it.get(11..16));
        let place = time.map_or(history.periods[position as usize].label.clone(), |it| {
            format!("{it} UTC")
        });
        let onclick = send(to, Message::Open(DiagnosisPart::Finding(finding)));
        html! { <button type="button" {onclick}>{format!("{} at {place}", found.code)}</button> }
    };
    html! {
        if !history.marks.is_empty() {
            <div class="actions">
                <span class="help">{"Marked:"}</span>
                for it in &history.marks { {button(it.finding, it.position)} }
            </div>
        }
    }
}
