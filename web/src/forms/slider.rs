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
    let Slider { bands, share, words, value, .. } = *slider;
    // Neighbours of one colour differ in their winner, so every other one is paler.
    let shade = |at: usize| {
        let colour = tone(bands[at].verdict.code);
        let alike_before =
            bands[..at].iter().rev().take_while(|band| tone(band.verdict.code) == colour).count();
        classes!(colour, (alike_before % 2 == 1).then_some("alternate"))
    };
    let segment = |(at, band): (usize, &Band)| {
        let (start, end) = (share(band.from), bands.get(at + 1).map_or(1.0, |next| share(next.from)));
        html! {
            <rect class={shade(at)} x={percent(start)} width={percent(end - start)} height="5">
                <title>{format!("from {}: {}", words(band.from), band.verdict)}</title>
            </rect>
        }
    };
    let flip = |(at, pair): (usize, &[Band])| {
        let (before, band) = (&pair[0].verdict, &pair[1]);
        let winner = band.verdict.winner.as_ref().filter(|_| before.code == band.verdict.code);
        html! {
            <li title={band.verdict.to_string()}>
                <i class={shade(at + 1)} />
                <button type="button" class="link" onclick={send(&slider.on_jump, band.from)}>{"from "}{words(band.from)}</button>
                {" "}{winner.map_or(band.verdict.code.to_string(), |winner| format!("→ {winner}"))}
            </li>
        }
    };
    let oninput = slider.on_slide.reform(|event: InputEvent| value_of(&event).parse().unwrap_or(0));
    html! {
        <div class="slider">
            <input type="range" min="0" max={slider.last.to_string()} value={slider.position.to_string()}
                aria-label={slider.label.clone()} aria-valuetext={words(value)} {oninput} />
            <svg class="bands" height="5" aria-hidden="true">{for bands.iter().enumerate().map(segment)}</svg>
            <ul class="legend flips">
                {for bands.windows(2).enumerate().map(flip)}
                if bands.len() == 1 { <li>{"The verdict is the same all along."}</li> }
            </ul>
        </div>
    }
}
