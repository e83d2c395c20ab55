//! Choosing the traffic, and starting a run.

use cpol_model::job::Traffic;
use cpol_model::{File, Message, replay};
use cpol_traffic::Workload;
use cpol_ui::widgets::{Select, send, when};
use yew::prelude::*;

use crate::compare::pin_button;
use crate::{To, files};

#[derive(Properties, PartialEq)]
pub(crate) struct ToolbarProps {
    /// `None` if it cannot be had.
    pub traffic: Option<Traffic>,
    pub files: Vec<File>,
    pub is_pinned: bool,
    pub is_stale: bool,
    pub to: To,
}

#[component]
pub(crate) fn Toolbar(props: &ToolbarProps) -> Html {
    let workloads = Workload::ALL.iter().copied().map(Traffic::Workload);
    let all: Vec<Traffic> = workloads
        .chain(props.files.iter().cloned().map(Traffic::File))
        .collect();
    let none = props
        .traffic
        .is_none()
        .then(|| (String::new(), "Pick the traffic".to_owned()));
    let options: Vec<_> = none.into_iter().chain(all.iter().map(option)).collect();
    let value = props
        .traffic
        .as_ref()
        .map(|traffic| option(traffic).0)
        .unwrap_or_default();
    let on_pick = when(&props.to, move |value: String| {
        all.iter()
            .find(|traffic| option(traffic).0 == value)
            .cloned()
            .map(Message::UseTraffic)
    });
    html! {
        <div class="toolbar">
            <Select label="Traffic" {value} {options} {on_pick} />
            {files::open_button("Open a trace", false, &props.to.reform(Message::OpenFiles))}
            {pin_button(props.is_pinned, props.is_stale, &props.to)}
            <button type="button" class="primary" disabled={props.traffic.is_none()}
                onclick={send(&props.to, Message::Replay(replay::Message::Run))}>{"Run"}</button>
        </div>
    }
}

fn option(traffic: &Traffic) -> (String, String) {
    match traffic {
        Traffic::Workload(workload) => (workload.to_string(), workload.title().to_owned()),
        Traffic::File(file) => (format!("file:{}", file.name), file.name.clone()),
    }
}
