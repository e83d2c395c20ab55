//! Choosing the traffic, and starting and stopping a run.

use cpol_model::File;
use cpol_model::job::Traffic;
use cpol_model::replay::Message;
use cpol_traffic::Workload;
use cpol_ui::widgets::{Select, button};
use yew::prelude::*;

use crate::compare::pin_button;
use crate::{To, files};

const FILE: &str = "file";

#[derive(Properties, PartialEq)]
pub(crate) struct ToolbarProps {
    pub traffic: Traffic,
    pub file: Option<File>,
    /// What is running, and the share of it that is done.
    pub doing: Option<(&'static str, f64)>,
    pub is_pinned: bool,
    pub is_stale: bool,
    pub to: To,
}

#[component]
pub(crate) fn Toolbar(props: &ToolbarProps) -> Html {
    let to = props.to.reform(cpol_model::Message::Replay);
    let workloads = Workload::ALL
        .iter()
        .map(|it| (it.to_string(), it.title().to_owned()));
    let file = props.file.clone();
    let options: Vec<_> = workloads
        .chain(
            file.as_ref()
                .map(|file| (FILE.to_owned(), file.name.clone())),
        )
        .collect();
    let value = if let Traffic::Workload(workload) = props.traffic {
        workload.as_str()
    } else {
        FILE
    };
    let on_pick = to.reform(move |name: String| {
        let traffic = Workload::from_name(&name).map(Traffic::Workload);
        traffic
            .or_else(|| file.clone().map(Traffic::File))
            .map_or(Message::Run, Message::Use)
    });
    let onchange = files::on_pick(to.reform(|file| Message::Use(Traffic::File(file))));
    html! {
        <div class="toolbar">
            <Select label="Traffic" {value} {options} {on_pick} />
            <label class="button">
                {"Open a trace"}<input type="file" class="unseen" {onchange} />
            </label>
            {pin_button(props.is_pinned, props.is_stale, &props.to)}
            if let Some((doing, share)) = props.doing {
                {button("Cancel", "", &to, Message::Cancel)}
                <label class="progress">
                    {doing}<progress max="1" value={share.to_string()} />
                </label>
            } else {
                {button("Run", "primary", &to, Message::Run)}
            }
        </div>
    }
}
