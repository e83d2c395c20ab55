//! What cuts a log's shared prefixes short. Each breaker opens its costliest pair in the lanes.

use cpol_fleet::listed;
use cpol_fleet::report::TraceFacts;
use cpol_model::{Message, replay};
use cpol_prompt::report::{Breaker, PartingCause};
use cpol_syntax::words::{capitalised, counted, grouped};
use cpol_traffic::Format;
use cpol_ui::widgets::{button, percent, rich, send};
use yew::prelude::*;

use crate::To;

/// Nothing unless one of `traces` is a log.
pub(super) fn card(breakers: &[Breaker], traces: &[TraceFacts], is_stale: bool, to: &To) -> Html {
    let is_log = |trace: &TraceFacts| trace.format == Format::Log.as_str();
    if !traces.iter().any(is_log) {
        return Html::default();
    }
    let most = breakers
        .first()
        .map_or(1, |it| it.recoverable_tokens.max(1));
    let onclick = send(to, Message::Replay(replay::Message::ShareTrace));
    html! {
        <section class="card breakers" aria-label="Prefix breakers">
            <div class="section-head">
                <h2 class="eyebrow">{"What breaks this log's prefixes"}</h2>
                if traces.iter().any(|trace| trace.estimated) {
                    <span class="badge">{"estimated tokens"}</span>
                }
            </div>
            if breakers.is_empty() {
                <p>{"No tokens are lost: none that were sent before come behind a difference."}</p>
            } else {
                <p class="help">
                    {"No policy wins these tokens back: the prompts must change. These figures \
                        are "}
                    {"for an unlimited cache, and a fix can hurt: "}<code>{"cpol prompts"}</code>
                    {" replays each."}
                </p>
                <ul>for breaker in breakers { {row(breaker, most, to)} }</ul>
            }
            if traces.first().is_some_and(is_log) {
                <div class="sharing">
                    <button type="button" disabled={is_stale} {onclick}>
                        {"Download as a shareable trace"}
                    </button>
                    <span class="help">
                        {"Lengths, times from the start, tenants and numbered blocks. No text."}
                    </span>
                </div>
            }
        </section>
    }
}

fn row(breaker: &Breaker, most: u64, to: &To) -> Html {
    let pair = &breaker.example;
    let times = (pair.earlier_time.clone().zip(pair.later_time.clone()))
        .filter(|_| breaker.cause == PartingCause::Template);
    let open = Message::OpenPair {
        bodies: [pair.earlier.clone(), pair.later.clone()],
        times: times.map(Into::into),
    };
    let share = percent(breaker.recoverable_tokens as f64 / most as f64);
    html! {
        <li data-cause={breaker.cause.as_str()}>
            <span class="what">
                <b>{capitalised(&breaker.label)}</b>
                if let Some(path) = &breaker.path { {" in "}<code>{path}</code> }
                <span class="help">{rich(&breaker.fix)}</span>
                <span class="help">{"For "}{listed(&breaker.groups)}</span>
            </span>
            <svg aria-hidden="true"><rect width={share} height="100%" /></svg>
            <span class="cost">
                <b>{grouped(breaker.recoverable_tokens)}</b>
                {format!(" tokens in {}", counted(breaker.requests, "request"))}
            </span>
            {button("Open a pair", "", to, open)}
        </li>
    }
}
