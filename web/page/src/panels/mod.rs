//! The left side: the same text, edited through tabs.

mod policy;
mod request;

use cpol_model::{Message, Model};
use cpol_session::{Session, Tab};
use cpol_ui::editor::Editor;
use cpol_ui::forms::{ReplicaTable, Rows};
use cpol_ui::widgets::Tabs;
use cpol_ui::{Act, Host};
use policy::PolicyPanel;
use request::RequestPanel;
use yew::prelude::*;

use crate::To;

pub(crate) fn layout(model: &Model, host: &Host, to: &To, act: &Act) -> Html {
    let (session, forms) = (&model.session, &model.session.forms);
    let panel = match model.tab {
        Tab::Policy => html! {
            <PolicyPanel form={forms.policy.clone()} bands={&session.bands}
                is_stale={session.is_stale} {to} {act} />
        },
        Tab::Replicas => html! {
            <ReplicaTable segments={&forms.segments} replicas={&forms.replicas} {act} />
        },
        Tab::Request => html! {
            <RequestPanel form={forms.request.clone()} number={session.lookup_number().max(1)}
                segments={&forms.segments} {act} />
        },
        Tab::Fleet => html! { <Rows controls={&forms.replay} {act} /> },
        Tab::Yaml => html! {
            <Editor host={host.clone()} text={session.query.text.clone()}
                diagnostics={&session.diagnostics} reveal={session.reveal} {act} />
        },
    };
    html! {
        <>
            {echo(session)}
            <Tabs all={model.screen.tabs()} current={model.tab} on_pick={to.reform(Message::Tab)}>
                <div key={model.tab.as_str()}>{panel}</div>
            </Tabs>
        </>
    }
}

/// On a narrow screen the result is out of sight while editing, so one line of it comes along.
fn echo(session: &Session) -> Option<Html> {
    let (class, words) = match session.diagnostics.first().filter(|_| session.is_stale) {
        Some(error) => ("echo error", error.message.replace('`', "")),
        None => (
            "echo",
            session
                .outcome
                .as_ref()?
                .lanes
                .as_ref()?
                .lookup
                .response
                .to_string(),
        ),
    };
    Some(html! { <p {class} aria-hidden="true">{words}</p> })
}
