//! Choosing the traffic, and starting a run.

use cpol_fleet::USUAL_HORIZON_HOURS;
use cpol_model::replay::OutlookChange;
use cpol_model::{Message, Traffic, replay};
use cpol_session::{Outlook, TrafficName};
use cpol_ui::widgets::{Select, TextInput, send, when};
use yew::prelude::*;

use crate::compare::pin_button;
use crate::{To, files};

#[derive(Properties, PartialEq)]
pub(crate) struct ToolbarProps {
    pub traffic: TrafficName,
    pub choices: Vec<Traffic>,
    pub outlook: Outlook,
    pub can_run: bool,
    pub is_pinned: bool,
    pub is_stale: bool,
    pub to: To,
}

#[component]
pub(crate) fn Toolbar(props: &ToolbarProps) -> Html {
    let pick = props.to.reform(Message::UseTraffic);
    html! {
        <div class="toolbar">
            {traffic_menu("Traffic".to_owned(), &props.traffic, &props.choices, &pick)}
            {files::open_button("Open a trace", &props.to.reform(Message::OpenFiles))}
            {pin_button(props.is_pinned, props.is_stale, &props.to)}
            <button type="button" class="primary" disabled={!props.can_run}
                onclick={send(&props.to, Message::Replay(replay::Message::Run))}>{"Run"}</button>
            {outlook(props.outlook, &props.to.reform(Message::Outlook))}
        </div>
    }
}

fn outlook(Outlook { scale, horizon }: Outlook, to: &Callback<OutlookChange>) -> Html {
    let summary = match (scale, horizon) {
        (None, None) => "More users, or for longer".to_owned(),
        (Some(scale), None) => format!("{scale}× the users"),
        (None, Some(horizon)) => format!("Going on for {horizon}"),
        (Some(scale), Some(horizon)) => format!("{scale}× the users, for {horizon}"),
    };
    html! {
        <details class="kept outlook">
            <summary>{summary}</summary>
            <p>
                <TextInput label="Scale" placeholder="1" is_apart=true
                    value={scale.map(|it| it.to_string()).unwrap_or_default()}
                    on_finish={to.reform(OutlookChange::Scale)} />
                {"times the users, each at the same pace"}
            </p>
            <p>
                <TextInput label="Horizon" placeholder={format!("{USUAL_HORIZON_HOURS}h")}
                    is_apart=true
                    value={horizon.map(|it| it.to_string()).unwrap_or_default()}
                    on_finish={to.reform(OutlookChange::Horizon)} />
                {"between restarts of the pods and the server"}
            </p>
        </details>
    }
}

pub(crate) fn traffic_menu(
    label: String,
    chosen: &TrafficName,
    choices: &[Traffic],
    to: &Callback<Traffic>,
) -> Html {
    let key = String::from(chosen.clone());
    let mut options: Vec<(String, _)> = choices
        .iter()
        .map(|it| (it.name().into(), it.title()))
        .collect();
    if options.iter().all(|(known, _)| *known != key) {
        options.insert(0, (key.clone(), "Pick the traffic".to_owned()));
    }
    let choices = choices.to_vec();
    let on_pick = when(to, move |key: String| {
        let picked = TrafficName::from(key);
        choices.iter().find(|it| it.name() == picked).cloned()
    });
    html! { <Select {label} value={key} {options} {on_pick} /> }
}
