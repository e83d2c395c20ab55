//! A slider with a strip under it that shows where the verdict differs.

use cpol_core::playground::Band;
use yew::prelude::*;

use crate::lookup::tone;
use crate::widgets::{percent, send, value_of};

pub struct Slider<'a> {
    pub label: String,
    /// The thumb is at `position` of `0..=last`.
    pub position: usize,
    pub last: usize,
    pub value: i64,
    pub bands: &'a [Band],
    /// How far along a value lies, from 0 to 1.
    pub share: &'a dyn Fn(i64) -> f64,
    pub words: &'a dyn Fn(i64) -> String,
    pub on_slide: Callback<usize>,
    pub on_jump: Callback<i64>,
}

pub fn slider(slider: &Slider) -> Html {
    const MOST_LISTED: usize = 4;
    let Slider { bands, share, words, value, .. } = *slider;
    let segment = |(at, band): (usize, &Band)| {
        let (start, end) = (share(band.from), bands.get(at + 1).map_or(1.0, |next| share(next.from)));
        html! {
            <rect class={classes!(tone(band.verdict.code), (at % 2 == 1).then_some("alternate"))} x={percent(start)} width={percent(end - start)} height="5">
                <title>{format!("from {}: {}", words(band.from), band.verdict)}</title>
            </rect>
        }
    };
    let flip = |band: &Band| {
        html! {
            <li>
                <i class={tone(band.verdict.code)} />
                <button type="button" class="link" onclick={send(&slider.on_jump, band.from)}>{"from "}{words(band.from)}</button>
                {" "}{band.verdict.to_string()}
            </li>
        }
    };
    let oninput = slider.on_slide.reform(|event: InputEvent| value_of(&event).parse().unwrap_or(0));
    html! {
        <div class="slider">
            <input type="range" min="0" max={slider.last.to_string()} value={slider.position.to_string()}
                aria-label={slider.label.clone()} aria-valuetext={words(value)} {oninput} />
            if !bands.is_empty() {
                <svg class="bands" height="5" aria-hidden="true">{for bands.iter().enumerate().map(segment)}</svg>
            }
            if bands.len() > 1 {
                <ul class="legend flips" aria-label={format!("Where the verdict changes: {}", slider.label)}>{for bands.iter().skip(1).take(MOST_LISTED).map(flip)}</ul>
            }
        </div>
    }
}
