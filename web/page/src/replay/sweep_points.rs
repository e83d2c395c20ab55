//! A sweep's values, beside the baselines.

use cpol_fleet::report::{BaselineTotals, SweepPoint, Swept, Ttft};
use cpol_fleet::{percent, reuse, time};
use cpol_input::policy::{Field, FieldExt};
use cpol_syntax::words::grouped;
use cpol_ui::widgets::{left_out, table};
use yew::prelude::*;

use super::plot::{Mark, Plot, Series, as_count, as_percent, as_time, plot};
use super::tenants;

pub(super) fn plots(swept: &Swept) -> Html {
    let positions: Vec<String> = swept
        .points
        .iter()
        .map(|point| point.value.to_string())
        .collect();
    let draw = |title, format, value: fn(&SweepPoint) -> Option<f64>, round_robin: Option<f64>| {
        let bars = Series {
            name: "routed".to_owned(),
            class: "hit",
            mark: Mark::Bars,
            values: swept.points.iter().map(value).collect(),
        };
        let line = round_robin.map(|level| Series {
            name: "round-robin".to_owned(),
            class: "ideal",
            mark: Mark::Line,
            values: vec![Some(level); positions.len()],
        });
        plot(&Plot {
            title,
            series: [bars].into_iter().chain(line).collect(),
            format,
            positions: &positions,
            events: &[],
            cursor: None,
            on_pick: None,
        })
    };
    let mean = |point: &SweepPoint| Some(point.ttft_micros?.mean as f64);
    html! {
        <div class="plots">
            if let Some(ttft) = swept.round_robin_ttft_micros {
                {draw("Mean time to first token", as_time, mean, Some(ttft.mean as f64))}
            }
            {draw("Reuse", as_percent, |point| Some(point.reuse), swept.round_robin_reuse)}
            {draw("Peak entries", as_count, |point| Some(point.peak_entries as f64), None)}
        </div>
    }
}

fn times(ttft: Option<Ttft>) -> Vec<String> {
    ttft.iter()
        .flat_map(|ttft| [ttft.mean, ttft.p99])
        .map(time)
        .collect()
}

fn trouble(point: &SweepPoint) -> String {
    let named = |labels: &[String], what: &str| match labels.len() {
        0 => None,
        1 | 2 => Some(format!("{} {what}", labels.join(" and "))),
        many => Some(format!("{many} replicas {what}")),
    };
    let gone = (point.gone_hints > 0)
        .then(|| format!("hints to gone pods: {}", grouped(point.gone_hints)));
    let all: Vec<String> = [
        named(&point.overloaded, "overloaded"),
        named(&point.idle, "idle"),
        gone,
    ]
    .into_iter()
    .flatten()
    .collect();
    if all.is_empty() {
        "none".to_owned()
    } else {
        all.join("; ")
    }
}

fn cells(texts: Vec<String>) -> Vec<Html> {
    texts.into_iter().map(Html::from).collect()
}

/// `choose` draws the way to take a value.
pub(super) fn table_of(swept: &Swept, field: Field, choose: &dyn Fn(String) -> Html) -> Html {
    let headings = [
        field.key(),
        "Reuse",
        "Mean first token",
        "99th percentile",
        "Peak entries",
        "Trouble",
        "Choose",
    ];
    let row = |point: &SweepPoint| {
        let value = point.value.to_string();
        let offloaded = if point.loaded > 0.0 {
            format!(" ({} offloaded)", percent(point.loaded))
        } else {
            String::new()
        };
        let mut row = cells(
            [
                vec![value.clone(), percent(point.reuse) + &offloaded],
                times(point.ttft_micros),
                vec![grouped(point.peak_entries), trouble(point)],
            ]
            .concat(),
        );
        row.push(choose(value));
        row
    };
    let baseline = |it: &BaselineTotals| {
        let named = vec![
            it.routing.words().to_owned(),
            percent(cpol_fleet::reuse(&it.totals)),
        ];
        cells(
            [
                named,
                times(Some(it.totals.ttft_micros)),
                vec![String::new(); 3],
            ]
            .concat(),
        )
    };
    html! {
        <>
            {table("numbers", "Sweep", &headings,
                swept.points.iter().map(row).chain(swept.baselines.iter().map(baseline)))}
            {by_tenant(swept, field)}
        </>
    }
}

/// What each value does to the neighbours.
fn by_tenant(swept: &Swept, field: Field) -> Html {
    let all = swept.points.first().map_or(&[][..], |point| &point.tenants);
    let names = all.iter().take(tenants::MOST_SHOWN).map(|it| &*it.tenant);
    let headings: Vec<&str> = [field.key()].into_iter().chain(names).collect();
    let row = |point: &SweepPoint| {
        let each = point.tenants.iter().take(tenants::MOST_SHOWN).map(|it| {
            format!(
                "{}, {}",
                percent(reuse(&it.routed)),
                time(it.routed.ttft_micros.mean)
            )
        });
        cells([point.value.to_string()].into_iter().chain(each).collect())
    };
    html! {
        if !all.is_empty() {
            <p class="help">{"Reuse and mean time to first token, for each tenant:"}</p>
            {table("numbers", "Sweep by tenant", &headings, swept.points.iter().map(row))}
            {left_out(all.len().saturating_sub(tenants::MOST_SHOWN), "tenant")}
        }
    }
}
