//! The left side: the same text, edited through tabs.

mod fleet;
mod neighbours;
mod policy;
mod request;

use cpol_model::{Message, Model, replay};
use cpol_session::{Session, Tab};
use cpol_ui::editor::Editor;
use cpol_ui::forms::ReplicaTable;
use cpol_ui::widgets::{Tabs, pod_name, tooltip};
use cpol_ui::{Act, Host};
use fleet::FleetPanel;
use neighbours::Neighbours;
use policy::PolicyPanel;
use request::RequestPanel;
use yew::prelude::*;

use crate::To;

pub(crate) fn layout(model: &Model, host: &Host, to: &To, act: &Act) -> Html {
    let (session, forms) = (&model.session, &model.session.forms);
    let panel = match model.tab {
        Tab::Policy => html! {
            <PolicyPanel form={forms.policy.clone()} bands={&session.bands}
                is_stale={session.is_stale} is_busy={model.is_busy()} {to} {act} />
        },
        Tab::Replicas => html! {
            <ReplicaTable about={&forms.about} segments={&forms.segments}
                replicas={&forms.replicas} {act} />
        },
        Tab::Request => html! {
            <RequestPanel form={forms.request.clone()} number={session.lookup_number().max(1)}
                segments={&forms.segments} {act} />
        },
        Tab::Fleet => html! {
            <FleetPanel form={forms.fleet.clone()} text={session.query.text.clone()} {act}
                replayed={model.replayed_fleet()}
                has_neighbours={!session.query.viewpoint.neighbours.is_empty()}
                on_event={to.reform(|action| Message::Replay(replay::Message::AddEvent(action)))}>
                <Neighbours all={session.query.viewpoint.neighbours.clone()}
                    choices={model.replay.choices()} to={to.reform(Message::Neighbour)} />
            </FleetPanel>
        },
        Tab::Yaml => html! {
            <Editor host={host.clone()} text={session.query.text.clone()}
                diagnostics={&session.diagnostics} reveal={session.reveal} {act} />
        },
    };
    // A field that is being typed in must not carry over to another document.
    let key = format!("{} {:?}", model.tab, session.document);
    html! {
        <>
            {echo(session)}
            <Tabs all={model.screen().tabs()} current={model.tab} on_pick={to.reform(Message::Tab)}>
                <div {key}>{panel}</div>
            </Tabs>
        </>
    }
}

/// On a narrow screen the result is out of sight while editing, so one line of it comes along.
fn echo(session: &Session) -> Option<Html> {
    if let Some(error) = session.diagnostics.first().filter(|_| session.is_stale) {
        let words = tooltip(&error.message);
        return Some(html! { <p class="echo error" aria-hidden="true">{words}</p> });
    }
    let response = &session.outcome.as_ref()?.lanes.as_ref()?.lookup.response;
    Some(html! {
        <p class="echo" aria-hidden="true">
            {response.reason_code.as_str()}
            if let Some(top) = response.replica_scores.first() {
                {" → "}{pod_name(&top.replica_id)}
            }
        </p>
    })
}
