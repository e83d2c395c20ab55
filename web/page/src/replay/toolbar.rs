//! Choosing the traffic, and starting a run.

use cpol_model::{Message, Traffic, replay};
use cpol_session::TrafficName;
use cpol_ui::widgets::{Select, send, when};
use yew::prelude::*;

use crate::compare::pin_button;
use crate::{To, files};

#[derive(Properties, PartialEq)]
pub(crate) struct ToolbarProps {
    pub traffic: TrafficName,
    pub choices: Vec<Traffic>,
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
        </div>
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
