//! A slider with a strip under it that shows where the verdict differs.

use cpol_session::Axis;
use cpol_session::cards::Band;
use yew::prelude::*;

use crate::lookup::tone;
use crate::widgets::{percent, send, value_of};

#[derive(Properties, PartialEq)]
pub struct SliderProps {
    pub label: AttrValue,
    pub axis: Axis,
    pub value: i64,
    pub bands: Vec<Band>,
    pub on_change: Callback<i64>,
}

#[component]
pub fn Slider(props: &SliderProps) -> Html {
    let &SliderProps {
        ref label,
        axis,
        value,
        ref bands,
        ref on_change,
    } = props;
    let segment = |(at, band): (usize, &Band)| {
        let start = axis.share(band.from);
        let end = bands.get(at + 1).map_or(1.0, |next| axis.share(next.from));
        html! {
            <rect class={shade(bands, at)} x={percent(start)}
                width={percent(end - start)} height="5">
                <title>{format!("from {}: {}", axis.words(band.from), band.verdict)}</title>
            </rect>
        }
    };
    let flip = |(at, pair): (usize, &[Band])| {
        let (before, band) = (&pair[0].verdict, &pair[1]);
        let winner = band
            .verdict
            .winner
            .as_ref()
            .filter(|_| before.code == band.verdict.code);
        html! {
            <li title={band.verdict.to_string()}>
                <i class={shade(bands, at + 1)} />
                <button type="button" class="link" onclick={send(on_change, band.from)}>
                    {"from "}{axis.words(band.from)}
                </button>
                {" "}{winner.map_or(band.verdict.code.to_string(), |winner| format!("→ {winner}"))}
            </li>
        }
    };
    let oninput = on_change
        .reform(move |event: InputEvent| axis.value_at(value_of(&event).parse().unwrap_or(0)));
    html! {
        <div class="slider">
            <input type="range" min="0" max={axis.last_stop().to_string()}
                value={axis.stop_of(value).to_string()}
                aria-label={label} aria-valuetext={axis.words(value)} {oninput} />
            <svg class="bands" height="5" aria-hidden="true">
                {for bands.iter().enumerate().map(segment)}
            </svg>
            <ul class="legend flips">
                {for bands.windows(2).enumerate().map(flip)}
                if bands.len() == 1 { <li>{"The verdict is the same all along."}</li> }
            </ul>
        </div>
    }
}

/// Neighbours of one colour differ in their winner, so every other one is paler.
fn shade(bands: &[Band], at: usize) -> Classes {
    let colour = tone(bands[at].verdict.code);
    let alike = bands[..at]
        .iter()
        .rev()
        .take_while(|band| tone(band.verdict.code) == colour);
    classes!(colour, (alike.count() % 2 == 1).then_some("alternate"))
}
