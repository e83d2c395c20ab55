//! The Replay screen.

mod breakers;
mod charts;
mod load;
mod log;
mod overview;
pub(crate) mod plot;
mod request;
mod results;
mod settled;
mod size;
mod status;
mod sweep;
mod sweep_points;
mod tenants;
mod toolbar;
mod tune;
mod tune_advice;
mod tune_plot;
mod tune_trials;

use cpol_model::Model;
use cpol_model::replay::{Replay, Task};
use cpol_session::cards::Comparison;
use cpol_syntax::diagnostic::{Code, Severity};
use cpol_ui::Act;
use cpol_ui::widgets::Problems;
use request::PickedRequest;
use results::Results;
use size::Size;
use status::Status;
use sweep::Sweep;
use toolbar::Toolbar;
pub(crate) use toolbar::traffic_menu;
use tune::Tune;
use yew::prelude::*;

use crate::To;
use crate::compare::differences;

pub(crate) fn layout(model: &Model, page: &To, act: &Act) -> Html {
    let (replay, session) = (&model.replay, &model.session);
    let (to, viewpoint) = (
        &page.reform(cpol_model::Message::Replay),
        &session.query.viewpoint,
    );
    let (is_stale, traffic) = (replay.is_run_stale(session), replay.traffic(viewpoint));
    let current = replay
        .run
        .as_ref()
        .filter(|_| !is_stale)
        .map(|run| &run.current);
    // A finished run's warnings go under its verdict.
    let problems = current.map_or(&*session.diagnostics, |result| {
        if result.ok { &[] } else { &result.diagnostics }
    });
    // A replay does read a fleet's files.
    let problems = problems
        .iter()
        .filter(|it| it.code != Code::SkippedKind)
        .cloned()
        .collect::<Vec<_>>();
    let said = current.iter().flat_map(|result| &result.diagnostics);
    let notes = said.filter(|it| it.severity == Severity::Note);
    let noted: Vec<_> = notes.map(|it| it.code).collect();
    let comparison = session
        .outcome
        .as_ref()
        .filter(|_| !session.is_stale)
        .and_then(|outcome| outcome.comparison.as_ref());
    let (running, can_run) = (replay.running(), traffic.is_ok());
    let is_tuning = running.iter().any(|(task, _)| *task == Task::Tuning);
    let is_sizing = running.iter().any(|(task, _)| *task == Task::Sizing);
    let cure = (replay.tuning.as_ref()).and_then(|it| it.cure_in(&session.query.text));
    let in_use = (replay.tuning.as_ref()).and_then(|it| it.in_use(&session.query.text));
    html! {
        <div class="replay">
            <div class="introduction">
                <h2>{"Replay traffic under this policy"}</h2>
                <p>
                    {"Drop in a trace or pick a workload, to see what routing gains and costs "}
                    {"against a plain load balancer."}
                </p>
            </div>
            <Toolbar traffic={Replay::own_traffic(viewpoint)} choices={replay.choices()}
                {can_run} is_pinned={viewpoint.baseline.is_some()} outlook={viewpoint.outlook}
                is_stale={session.is_stale} to={page} />
            {crate::tokenizer::line(model, page)}
            <Status {running} stop={replay.stop.clone()} missing={traffic.err()}
                {is_stale} {to} />
            {comparison.map(|comparison| baseline(comparison)).unwrap_or_default()}
            <Problems all={problems} {act} />
            if let Some(choices) = replay.run.as_ref().and_then(|it| it.current.choices.as_ref()) {
                {log::choices(choices, &page.reform(cpol_model::Message::ReadLog))}
            }
            <Tune objective={replay.objective} kept={replay.kept.clone()} {in_use} {can_run}
                tuning={replay.tuning.clone()} is_running={is_tuning}
                {noted} {cure}
                is_stale={replay.is_tuning_stale(session)} {to} {act} />
            <div class={classes!("outcome", is_stale.then_some("stale"))}>
                if let Some(run) = &replay.run {
                    <Results {run} period={replay.period} {is_stale} {to} {page} {act}>
                        if let Some(request) = replay.request.clone() {
                            <PickedRequest {request} {to} {act} />
                        }
                    </Results>
                }
            </div>
            <Size target={replay.target.clone()} sizing={replay.sizing.clone()} {can_run}
                is_running={is_sizing} is_stale={replay.is_sizing_stale(session)} {to} {act} />
            <Sweep field={replay.sweep_field} values={replay.sweep_values.clone()}
                sweep={replay.sweep.clone()} is_stale={replay.is_sweep_stale(session)}
                form={session.forms.policy.clone()} {to} {act} />
        </div>
    }
}

fn baseline(Comparison { inputs, .. }: &Comparison) -> Html {
    html! {
        <div class="remark baseline">
            if inputs.shown.is_empty() {
                {"The baseline is the same as this policy and fleet. Edit either, and run it."}
            } else {
                <b>{"From the baseline to now"}</b>
                {differences(inputs)}
            }
        </div>
    }
}
