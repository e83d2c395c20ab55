//! Small charts in SVG. They stretch to their box, so all their words are HTML around them.

use cpol_server::lookup::ReasonCode;
use cpol_ui::widgets::{percent, send};
use yew::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mark {
    Line,
    /// A line with a dot at each value. Those above `top` sit on the top edge.
    Dots {
        top: f64,
    },
    /// A line across the whole plot, at its first value.
    Level,
    /// Stacked on the bars of the series before it.
    Bars,
}

pub(crate) struct Series {
    pub name: String,
    pub class: &'static str,
    pub mark: Mark,
    /// `None` where there is nothing to measure.
    pub values: Vec<Option<f64>>,
}

pub(crate) struct Plot<'a> {
    pub title: &'a str,
    pub series: Vec<Series>,
    pub format: fn(f64) -> String,
    /// What each position along the bottom is called.
    pub positions: &'a [String],
    /// Where events fall, counted in positions.
    pub events: &'a [f64],
    pub cursor: Option<usize>,
    pub on_pick: Option<&'a Callback<usize>>,
}

pub(crate) fn class_of(code: ReasonCode) -> &'static str {
    match code {
        ReasonCode::PrefixMatch | ReasonCode::AffinityHint | ReasonCode::NoHint => {
            cpol_ui::lookup::tone(code)
        }
        _ => "fault",
    }
}

/// The first round number that is at least `value`.
pub(super) fn ceiling(value: f64) -> f64 {
    if value <= 0.0 {
        return 1.0;
    }
    let magnitude = 10f64.powf(value.max(1e-3).log10().floor());
    [1.0, 1.2, 1.6, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0]
        .into_iter()
        .map(|step| step * magnitude)
        .find(|round| *round >= value - 1e-9)
        .unwrap_or(10.0 * magnitude)
}

/// Each point has its column, and then the heights of its bar's two ends and of its value.
fn mark(
    series: &Series,
    mut points: impl Iterator<Item = (f64, f64, f64, f64)>,
    count: usize,
) -> Html {
    let pieces: Vec<String> = match series.mark {
        Mark::Bars => points
            .map(|(x, low, high, _)| format!("M{:.2} {low:.2}V{high:.2}h.84V{low:.2}z", x + 0.08))
            .collect(),
        Mark::Level => Vec::from_iter(points.next().map(|(.., y)| format!("M0 {y:.2}H{count}"))),
        Mark::Line | Mark::Dots { .. } => points
            .map(|(x, .., y)| format!("L{} {y:.2}", x + 0.5))
            .collect(),
    };
    let (d, class) = (
        pieces.concat(),
        if series.mark == Mark::Bars {
            "bars"
        } else {
            "line"
        },
    );
    // A stroke of no length with round ends stays round, however the plot is stretched.
    let dots = matches!(series.mark, Mark::Dots { .. })
        .then(|| (pieces.join("h0") + "h0").replace('L', "M"));
    html! {
        if !d.is_empty() {
            <path class={classes!(class, series.class)} d={d.replacen('L', "M", 1)} />
            if let Some(d) = dots { <path class={classes!("dots", series.class)} {d} /> }
        }
    }
}

pub(crate) fn plot(plot: &Plot) -> Html {
    let count = plot.positions.len();
    let value = |series: &Series, at: usize| series.values.get(at).copied().flatten();
    let stack = |below: &[Series], at| {
        below
            .iter()
            .filter(|series| series.mark == Mark::Bars)
            .filter_map(|series| value(series, at))
            .sum::<f64>()
    };
    let reach = |series: &Series, at| match series.mark {
        Mark::Dots { top } => Some(value(series, at)?.min(top)),
        _ => value(series, at),
    };
    let highest = (0..count).map(|at| {
        plot.series
            .iter()
            .filter_map(|series| reach(series, at))
            .fold(stack(&plot.series, at), f64::max)
    });
    let top = ceiling(highest.fold(0.0, f64::max));
    let y = |value: f64| 100.0 - 100.0 * value.min(top) / top;
    let path = |(number, series): (usize, &Series)| {
        let points = (0..count).filter_map(|at| {
            Some((
                at as f64,
                value(series, at)?,
                stack(&plot.series[..number], at),
            ))
        });
        mark(
            series,
            points.map(|(x, value, base)| (x, y(base), y(base + value), y(value))),
            count,
        )
    };
    let column = |(at, name): (usize, &String)| {
        let readings = plot.series.iter().filter_map(|series| {
            Some(format!(
                "\n{}: {}",
                series.name,
                (plot.format)(value(series, at)?)
            ))
        });
        let class = classes!("column", (plot.cursor == Some(at)).then_some("cursor"));
        html! {
            <rect {class} x={at.to_string()} width="1" height="100"
                onclick={plot.on_pick.map(|on_pick| send(on_pick, at))}>
                <title>{name}{readings.collect::<String>()}</title>
            </rect>
        }
    };
    let ticks: Vec<&String> = if count <= 10 {
        plot.positions.iter().collect()
    } else {
        [0, count / 2, count - 1]
            .map(|at| &plot.positions[at])
            .to_vec()
    };
    html! {
        <figure class={classes!("plot", plot.on_pick.map(|_| "pickable"))}>
            <figcaption>{plot.title}</figcaption>
            <div class="y-axis" aria-hidden="true">
                for tick in [top, top / 2.0, 0.0] { <span>{(plot.format)(tick)}</span> }
            </div>
            <svg viewBox={format!("0 0 {count} 100")} preserveAspectRatio="none" role="img"
                aria-label={plot.title.to_owned()}>
                <path class="grid" d={format!("M0 0H{count}M0 50H{count}M0 100H{count}")} />
                {for plot.series.iter().enumerate().map(path)}
                {event_lines(plot.events)}
                {for plot.positions.iter().enumerate().map(column)}
            </svg>
            <div class={classes!("x-axis", (count <= 10).then_some("each"))} aria-hidden="true">
                for tick in ticks { <span>{tick}</span> }
            </div>
            if plot.series.len() > 1 { {legend(&plot.series)} }
        </figure>
    }
}

pub(crate) fn event_lines(positions: &[f64]) -> Html {
    let d = positions
        .iter()
        .map(|x| format!("M{x:.2} 0V100"))
        .collect::<Vec<_>>()
        .concat();
    html! { if !d.is_empty() { <path class="event" {d} /> } }
}

fn legend(all: &[Series]) -> Html {
    html! {
        <ul class="legend">
            for Series { name, class, mark, .. } in all {
                <li>
                    <i class={classes!(*class, (*mark != Mark::Bars).then_some("line"))} />{name}
                </li>
            }
        </ul>
    }
}

/// One labelled horizontal bar. `share` is its length, from 0 to 1.
pub(crate) fn bar(name: &str, class: &'static str, share: f64, reading: String) -> Html {
    html! {
        <li>
            <span>{name}</span>
            <svg height="12" aria-hidden="true">
                <rect class={classes!("bars", class)} width={percent(share)} height="12" rx="2" />
            </svg>
            <b>{reading}</b>
        </li>
    }
}

pub(crate) fn as_percent(share: f64) -> String {
    format!(
        "{}%",
        cpol_syntax::words::trim_zeros(&format!("{:.1}", 100.0 * share))
    )
}

pub(crate) fn as_time(micros: f64) -> String {
    match micros {
        1e6.. => as_count(micros / 1e6) + " s",
        _ => as_count(micros / 1e3) + " ms",
    }
}

pub(crate) fn as_count(count: f64) -> String {
    let scaled = |value: f64, unit: &str| {
        format!(
            "{}{unit}",
            cpol_syntax::words::trim_zeros(&format!("{value:.1}"))
        )
    };
    match count {
        1e6.. => scaled(count / 1e6, "M"),
        1e3.. => scaled(count / 1e3, "k"),
        _ => scaled(count, ""),
    }
}
