//! One of a replay's requests, in the lanes.

use cpol_model::replay::{Message, Request};
use cpol_syntax::words::grouped;
use cpol_ui::Act;
use cpol_ui::lookup::Explained;
use cpol_ui::widgets::{rich, use_in_view};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub(crate) struct PickedRequestProps {
    pub request: Request,
    pub to: Callback<Message>,
    pub act: Act,
}

#[component]
pub(crate) fn PickedRequest(props: &PickedRequestProps) -> Html {
    let request = props.request.clone();
    let note =
        Callback::from(move |replica: String| format!("In fact: {}", request.truth(&replica)));
    let Request {
        whole,
        lanes,
        lane,
        window,
        ..
    } = &props.request;
    let (to, act) = (props.to.clone(), props.act.clone());
    let act = Callback::from(move |action| {
        if Request::is_look(&action) {
            to.emit(Message::Look(action));
        } else {
            act.emit(action);
        }
    });
    let title = format!(
        "Request {}, at +{}",
        grouped(lanes.lookup.step + 1),
        lanes.lookup.at
    );
    let node = use_in_view(Some(title.clone()));
    html! {
        <div ref={node} class="request">
            <h2>{title}</h2>
            <div>
                <p class="story">{rich(&whole.summary)}</p>
                if let Some(caveat) = &whole.time_caveat { <p class="help">{caveat}</p> }
            </div>
            <Explained lanes={lanes.clone()} picked={lane.clone()} filter={window.filter.clone()}
                {note} always_details=true {act} />
        </div>
    }
}
