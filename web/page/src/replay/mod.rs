//! The Replay screen.

mod charts;
mod overview;
mod plot;
mod results;
mod sweep;
mod toolbar;

use cpol_model::Model;
use cpol_model::replay::Message;
use cpol_session::Action;
use cpol_syntax::words::grouped;
use cpol_ui::Act;
use cpol_ui::lookup::Explained;
use cpol_ui::widgets::{Problems, rich};
use results::Results;
use sweep::Sweep;
use toolbar::Toolbar;
use yew::prelude::*;

use crate::To;

const ASSUMPTIONS: [&str; 5] = [
    "The gateway follows the server's top replica, and otherwise goes round-robin.",
    "Each engine keeps an LRU cache, and reports new blocks and evictions at once, with none lost.",
    "Engines do not report blocks that they reuse, as vLLM by default does not, unless \
     reportReuse is set.",
    "Pressure is unfinished requests over maxConcurrency, reported every 10 s. Requests never \
     queue.",
    "All replicas share one tenant, model and hash scheme.",
];

pub(crate) fn layout(
    Model {
        replay, session, ..
    }: &Model,
    page: &To,
    act: &Act,
) -> Html {
    let to = &page.reform(cpol_model::Message::Replay);
    let is_outdated = replay.is_outdated(session);
    let current = replay
        .run
        .as_ref()
        .filter(|_| !is_outdated)
        .map(|run| &run.current);
    let problems = current.map_or(&*session.diagnostics, |result| &result.diagnostics);
    html! {
        <div class="replay">
            <div class="introduction">
                <h2>{"Replay traffic under this policy"}</h2>
                <p>
                    {"Drop in a trace in Mooncake's JSON Lines format, or pick a synthetic "}
                    {"workload. This measures cache reuse and balance. "}
                    {"It does not predict latency."}
                </p>
            </div>
            <Toolbar traffic={replay.traffic.clone()} file={replay.file.clone()}
                doing={replay.doing()} is_pinned={session.query.baseline.is_some()}
                is_stale={session.is_stale} to={page} />
            if let Some(failure) = &replay.failure {
                <p class="stale-mark" role="alert">{rich(failure)}</p>
            }
            <Problems all={problems.to_vec()} {act} />
            <div class={classes!("outcome", is_outdated.then_some("stale"))}>
                if is_outdated {
                    <p class="stale-mark">
                        {"Stale: the policy, the fleet or the baseline has changed. Run it again."}
                    </p>
                }
                if let Some(run) = &replay.run {
                    <Results {run} period={replay.period} {to}>{request(replay, to, act)}</Results>
                }
            </div>
            <Sweep field={replay.sweep_field} values={replay.sweep_values.clone()}
                swept={replay.swept.clone()} form={session.forms.policy.clone()} {to} {act} />
            <div class="card">
                <h2 class="eyebrow">{"What the model assumes"}</h2>
                <ul class="assumptions">for assumption in ASSUMPTIONS { <li>{assumption}</li> }</ul>
            </div>
        </div>
    }
}

fn request(replay: &cpol_model::replay::Replay, to: &Callback<Message>, act: &Act) -> Option<Html> {
    let lanes = replay.explained.as_ref()?;
    let (to, act) = (to.clone(), act.clone());
    let act = Callback::from(move |action| match action {
        Action::SelectLane(lane) => to.emit(Message::SelectLane(lane)),
        other => act.emit(other),
    });
    Some(html! {
        <div class="request">
            <h2>{"Request "}{grouped(lanes.lookup.step + 1)}{", at +"}{&lanes.lookup.at}</h2>
            <Explained lanes={lanes.clone()} picked={replay.lane.clone()} filter={None::<String>}
                always_details=true {act} />
        </div>
    })
}
