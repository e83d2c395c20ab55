//! What is running, or why nothing is. It stays in view.

use cpol_model::replay::{Message, Stop, Task};
use cpol_ui::widgets::{button, rich};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub(crate) struct StatusProps {
    pub running: Vec<(Task, f64)>,
    pub stop: Option<Stop>,
    /// Why the traffic cannot be had.
    pub missing: Option<String>,
    /// Whether the last run is.
    pub is_stale: bool,
    pub to: Callback<Message>,
}

#[component]
pub(crate) fn Status(props: &StatusProps) -> Html {
    let StatusProps {
        running,
        stop,
        missing,
        is_stale,
        to,
    } = props;
    let fault = |words: &String| html! { <p class="stale-mark" role="alert">{rich(words)}</p> };
    let stop = stop.as_ref().map(|stop| match stop {
        Stop::Cancelled(words) => html! { <p role="status">{words}</p> },
        Stop::Failed(words) => fault(words),
    });
    let is_replaying = running.iter().any(|(task, _)| *task == Task::Run);
    html! {
        <div class="status">
            if let Some(missing) = missing { {fault(missing)} }
            {stop.unwrap_or_default()}
            if !running.is_empty() {
                <div class="toolbar">
                    for (task, share) in running {
                        <label class="progress">
                            {task.doing()}<progress max="1" value={share.to_string()} />
                        </label>
                    }
                    {button("Cancel", "", to, Message::Cancel)}
                </div>
            }
            if *is_stale && !is_replaying && missing.is_none() {
                <p class="stale-mark">
                    {"Stale: the replay is of another policy, fleet or baseline. "}
                    {button("Replay it again", "link", to, Message::Run)}
                </p>
            }
        </div>
    }
}
