//! How many replicas a target takes.

use cpol_fleet::report::Baseline;
use cpol_model::replay::{Export, Message, Sizing, USUAL_TARGET};
use cpol_tune::report::{FleetSize, SizePoint};
use cpol_tune::tables;
use cpol_ui::Act;
use cpol_ui::widgets::{Problems, TextInput, rich, use_in_view};
use yew::prelude::*;

use super::plot::{Mark, Plot, Series, as_time, plot};
use super::results::download;
use super::settled::table_of;

/// A fleet that is far too small would flatten the rest, so the plot ends at so many targets.
const TALLEST: f64 = 3.0;
const MOST_COLUMNS: usize = 120;

#[derive(Properties, PartialEq)]
pub(crate) struct SizeProps {
    pub target: AttrValue,
    pub sizing: Option<Sizing>,
    pub can_run: bool,
    pub is_running: bool,
    pub is_stale: bool,
    pub to: Callback<Message>,
    pub act: Act,
}

#[component]
pub(crate) fn Size(props: &SizeProps) -> Html {
    let to = &props.to;
    let node = use_in_view(
        props
            .sizing
            .as_ref()
            .map(|it| it.sized.is_some().to_string()),
    );
    let onsubmit = to.reform(|event: SubmitEvent| {
        event.prevent_default();
        Message::Size
    });
    html! {
        <div ref={node} class="card size">
            <h2 class="eyebrow">{"How many replicas?"}</h2>
            <form class="toolbar" {onsubmit}>
                <span>{"Nine in ten first tokens within"}</span>
                <TextInput label="Target" value={&props.target} placeholder={USUAL_TARGET}
                    is_apart=true on_input={to.reform(Message::Target)} />
                <button disabled={!props.can_run}>{"Count the replicas"}</button>
            </form>
            if let Some(sizing) = &props.sizing { {results(sizing, props)} }
        </div>
    }
}

fn results(sizing: &Sizing, props: &SizeProps) -> Html {
    let so_far = sizing
        .so_far
        .as_deref()
        .unwrap_or("There is no answer yet.");
    let state = if props.is_running {
        "Still counting."
    } else {
        "Stopped."
    };
    html! {
        <div class={classes!("outcome", props.is_stale.then_some("stale"))}>
            if props.is_stale {
                <p class="stale-mark">
                    {"Stale: the text, the traffic or the target has changed. Count again."}
                </p>
            }
            if let Some(sized) = &sizing.sized {
                {answer(sizing, sized, props)}
            } else {
                <p class="so-far">{state}{" "}{so_far}</p>
                {curves(sizing)}
            }
        </div>
    }
}

fn answer(sizing: &Sizing, sized: &FleetSize, props: &SizeProps) -> Html {
    let SizeProps {
        is_stale, to, act, ..
    } = props;
    let count = sized
        .replicas
        .policy
        .map_or("none".to_owned(), |it| it.to_string());
    html! {
        <>
            if let Some(conclusion) = &sized.conclusion {
                <div class="verdict none" data-replicas={count}>
                    <p class="finding" role="status">{rich(conclusion)}</p>
                    for it in [&sized.stretch, &sized.assumptions].into_iter().flatten() {
                        <p class="help">{rich(it)}</p>
                    }
                </div>
                {curves(sizing)}
                {table_of(&tables::replicas(sized))}
                <p class="help">{sized.time_caveat.clone().unwrap_or_default()}</p>
                <div class="toolbar">
                    {download("Download the count as Markdown", Export::SizingMarkdown,
                        *is_stale, to)}
                    {download("Download the count as JSON", Export::SizingJson, *is_stale, to)}
                </div>
            }
            if !is_stale { <Problems all={sized.diagnostics.clone()} {act} /> }
        </>
    }
}

fn curves(sizing: &Sizing) -> Html {
    let all = || sizing.curves.iter().flat_map(|(_, points)| points);
    let counts = || all().map(|it| it.replicas);
    let Some((least, most)) = counts().min().zip(counts().max()) else {
        return Html::default();
    };
    let (target, step) = (
        sizing.target_micros() as f64,
        (most - least) / MOST_COLUMNS + 1,
    );
    let columns: Vec<usize> = (least..=most).step_by(step).collect();
    let fastest = all().map(|it| it.ttft_micros.p90).min().unwrap_or(0) as f64;
    let top = TALLEST * target.max(fastest / 2.0);
    let line = |(baseline, points): &(Option<Baseline>, Vec<SizePoint>)| {
        let at = |count: &usize| {
            points
                .iter()
                .find(|it| (*count..count + step).contains(&it.replicas))
        };
        Series {
            name: baseline.map_or("this policy", Baseline::words).to_owned(),
            class: match baseline {
                None => "hit",
                Some(Baseline::RoundRobin) => "none",
                Some(Baseline::LeastLoaded) => "guess",
                Some(_) => "cured",
            },
            mark: Mark::Dots { top },
            values: columns
                .iter()
                .map(|it| Some(at(it)?.ttft_micros.p90 as f64))
                .collect(),
        }
    };
    let level = Series {
        name: "the target".to_owned(),
        class: "fault",
        mark: Mark::Level,
        values: vec![Some(target); columns.len()],
    };
    plot(&Plot {
        title: "90th percentile of the time to first token, against replicas",
        series: sizing.curves.iter().map(line).chain([level]).collect(),
        format: as_time,
        positions: &columns.iter().map(usize::to_string).collect::<Vec<_>>(),
        events: &[],
        cursor: None,
        on_pick: None,
    })
}
