//! Finding a better policy: the controls, and the trials as they come in.

use cpol_input::policy::{Field, FieldExt};
use cpol_model::replay::{Message, TuneMessage, Tuning};
use cpol_syntax::diagnostic::{Code, Severity};
use cpol_syntax::words::counted;
use cpol_tune::report::{CureKind, Objective};
use cpol_tune::{tables, tuned_fields};
use cpol_ui::Act;
use cpol_ui::widgets::{Problems, Select, send};
use yew::prelude::*;

use super::tune_trials::Trials;
use super::{settled, tune_advice, tune_plot};

const AIMS: [(Objective, &str); 3] = [
    (Objective::Mean, "for the mean time to first token"),
    (Objective::P90, "for its 90th percentile"),
    (Objective::Reuse, "for the most reuse"),
];

#[derive(Properties, PartialEq)]
pub(crate) struct TuneProps {
    pub objective: Objective,
    pub kept: Vec<Field>,
    pub tuning: Option<Tuning>,
    /// The trial whose policy the text has.
    pub in_use: Option<usize>,
    /// The setting of the cure, if the text has that and its policy.
    pub cure: Option<CureKind>,
    pub can_run: bool,
    pub is_running: bool,
    /// The notes of the replay below, which need no repeating.
    pub noted: Vec<Code>,
    pub is_stale: bool,
    pub to: Callback<Message>,
    pub act: Act,
}

#[component]
pub(crate) fn Tune(props: &TuneProps) -> Html {
    let to = props.to.reform(Message::Tune);
    let options = AIMS.map(|(aim, words)| (aim.to_string(), words.to_owned()));
    let on_pick = to.reform(|name: String| {
        TuneMessage::Objective(Objective::from_name(&name).unwrap_or_default())
    });
    let kept = match props.kept.len() {
        0 => "Leave fields alone".to_owned(),
        count => format!("Leaving {} alone", counted(count, "field")),
    };
    html! {
        <div class={classes!("tune", props.tuning.as_ref().map(|_| "card"))}>
            <div class="toolbar">
                <button type="button" disabled={!props.can_run}
                    onclick={send(&to, TuneMessage::Start)}>{"Find a better policy"}</button>
                <Select label="Objective" value={props.objective.as_str()}
                    options={options.to_vec()} {on_pick} />
                <details class="kept">
                    <summary>{kept}</summary>
                    for field in tuned_fields() { {keep(field, props.kept.contains(&field), &to)} }
                </details>
            </div>
            if let Some(tuning) = &props.tuning { {results(tuning, props)} }
        </div>
    }
}

fn keep(field: Field, is_kept: bool, to: &Callback<TuneMessage>) -> Html {
    html! {
        <label>
            <input type="checkbox" checked={is_kept}
                onchange={send(to, TuneMessage::Keep(field, !is_kept))} />
            <span class="unseen">{"Keep "}</span><code>{field.key()}</code>
        </label>
    }
}

/// What there is to say before there is any advice.
fn so_far(tuning: &Tuning, is_running: bool) -> String {
    match (is_running, tuning.trials.len()) {
        (true, 0) => "Replaying your policy…".to_owned(),
        (true, count) => format!(
            "{} {} so far. Cancel keeps them.",
            tuning.so_far.as_deref().unwrap_or_default(),
            counted(count, "trial")
        ),
        (false, 0) => "Stopped before the first trial.".to_owned(),
        (false, count) => format!(
            "Stopped after {}. The best so far is neither confirmed nor drilled, so its gain may \
             be luck.",
            counted(count, "trial")
        ),
    }
}

fn results(tuning: &Tuning, props: &TuneProps) -> Html {
    let &TuneProps {
        in_use,
        is_running,
        is_stale,
        ref act,
        ..
    } = props;
    let (tuned, to) = (tuning.tuned.as_deref(), props.to.reform(Message::Tune));
    // They point at lines of the text that was tuned.
    let mut problems = tuned.filter(|_| !is_stale).map(|it| it.diagnostics.clone());
    if let Some(all) = &mut problems {
        all.retain(|it| it.severity != Severity::Note || !props.noted.contains(&it.code));
    }
    html! {
        <div class={classes!("outcome", is_stale.then_some("stale"))}>
            if is_stale {
                <p class="stale-mark">
                    {"Stale: the text, the traffic or the aim has changed. Search again."}
                </p>
            }
            if let Some(tuned) = tuned {
                {tune_advice::conclusion(tuned)}
                {settled::course(&tables::courses(tuned))}
                {tune_advice::cure(tuned, (props.cure.is_some(), is_stale), &to)}
            } else {
                <p class="so-far">{so_far(tuning, is_running)}</p>
            }
            if !tuning.trials.is_empty() {
                <div class="trials">
                    {tune_plot::plot(tuning, &to)}
                    <Trials tuning={tuning.clone()} {in_use} {is_stale} {to} />
                </div>
            }
            if let Some(all) = problems { <Problems {all} {act} /> }
            if let Some(tuned) = tuned.filter(|it| it.ok) {
                {tune_advice::evidence(tuned, is_stale, &props.to)}
            }
        </div>
    }
}
