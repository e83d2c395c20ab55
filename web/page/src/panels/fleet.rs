//! The Fleet tab.

use std::rc::Rc;

use cpol_fleet::report::ResolvedFleet;
use cpol_input::shapes::replay::{EVENTS, FOLLOW, GATEWAY, REPLACE, RESTART, SCALE_TO};
use cpol_model::fleet::{filled_in, foreseen};
use cpol_session::Action;
use cpol_session::cards::{EventForm, FleetForm, Follow};
use cpol_session::edit::Edit;
use cpol_syntax::shape::dotted;
use cpol_syntax::words::capitalised;
use cpol_ui::Act;
use cpol_ui::forms::{Rows, cells};
use cpol_ui::widgets::{Select, left_out, remove_button, rich, send};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub(crate) struct FleetPanelProps {
    pub form: Option<Rc<FleetForm>>,
    pub text: String,
    /// That of a run of this text, which also knows what its traffic brought.
    pub replayed: Option<ResolvedFleet>,
    pub has_neighbours: bool,
    /// Hears the name of what a new event is to do.
    pub on_event: Callback<String>,
    pub act: Act,
    /// The neighbours.
    pub children: Html,
}

#[component]
pub(crate) fn FleetPanel(props: &FleetPanelProps) -> Html {
    let FleetPanelProps {
        form,
        text,
        replayed,
        has_neighbours,
        on_event,
        act,
        children,
    } = props;
    let foreseen = use_memo(text.clone(), |text| foreseen(text));
    // It opens for a text that has some, and then stays as the user leaves it.
    let has_mishaps =
        use_state(|| *has_neighbours || form.as_ref().is_some_and(|it| it.event_count > 0));
    let Some(form) = form else {
        return html! { <p class="empty">{"The fleet shows here once the YAML can be read."}</p> };
    };
    let outcome = replayed
        .as_ref()
        .map(Ok)
        .or(foreseen.as_ref().as_ref().map(Result::as_ref));
    let form = filled_in(form, outcome.and_then(Result::ok));
    html! {
        <div class="fleet">
            <Rows controls={&form.usual} {act} />
            {match outcome {
                Some(Ok(fleet)) => html! { <p class="remark" data-fleet="">{&fleet.summary}</p> },
                Some(Err(error)) => html! {
                    <p class="complaint" data-fleet="">
                        {rich(&format!("{}. {}", capitalised(&error.message), error.help))}
                    </p>
                },
                None => Html::default(),
            }}
            <p class="help">
                {"Or drop your Deployment, CacheBackend, config.json or a pod's /metrics here."}
            </p>
            <details class="about" open={*has_mishaps}>
                <summary>{"Events and neighbours"}</summary>
                if form.takes_events { {events(&form, on_event, act)} }
                {children.clone()}
            </details>
            <details class="about">
                <summary>{"More of the engines, gateway, trace and server"}</summary>
                <Rows controls={&form.others} {act} />
                {follow(&form.follow, act)}
            </details>
        </div>
    }
}

fn events(form: &FleetForm, on_pick: &Callback<String>, act: &Act) -> Html {
    let event = |(at, form): (usize, &EventForm)| {
        let name = format!("event {}", at + 1);
        html! {
            <div class="hold row">
                {cells(&form.controls, &format!("of {name}"), act)}
                {remove_button(&name, act, Action::Edit(Edit::Remove(form.place.clone())))}
            </div>
        }
    };
    let actions = [
        ("", "+ event"),
        (SCALE_TO.name, "scale out or in"),
        (RESTART.name, "restart a pod or the server"),
        (REPLACE.name, "replace a pod"),
    ];
    let options = Vec::from(actions.map(|(name, words)| (name.to_owned(), words.to_owned())));
    html! {
        <>
            <div class="section-head">
                <span class="eyebrow">{EVENTS.name}</span>
                <Select class="add" is_action=true label="Add an event" value="" {options}
                    {on_pick} />
            </div>
            <p class="help">{"Scale-outs, restarts and rollouts, timed from the first request."}</p>
            {form.events.iter().enumerate().map(event).collect::<Html>()}
            {left_out(form.event_count - form.events.len(), "event")}
        </>
    }
}

fn follow(follow: &Follow, act: &Act) -> Html {
    html! {
        <div class="knob">
            <span class="knob-name">{dotted(&[&GATEWAY, &FOLLOW])}</span>
            <div class="toolbar">
                for (code, is_on) in &follow.0 {
                    <label class="row help">
                        <input type="checkbox" checked={*is_on}
                            onchange={send(act, Action::Edit(follow.toggle(*code)))} />
                        {code.as_str()}
                    </label>
                }
            </div>
            <p class="help">{rich(FOLLOW.help)}</p>
        </div>
    }
}
