//! The Request tab.

use std::rc::Rc;

use cpol_input::shapes::scenario::{EXPECT, LOOKUP};
use cpol_session::Action;
use cpol_session::cards::{RequestForm, Segments};
use cpol_session::edit::Edit;
use cpol_ui::Act;
use cpol_ui::forms::{Prompt, Rows};
use cpol_ui::widgets::{button, remove_button};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub(crate) struct RequestPanelProps {
    pub form: Option<Rc<RequestForm>>,
    pub number: usize,
    pub segments: Rc<Segments>,
    pub act: Act,
}

#[component]
pub(crate) fn RequestPanel(props: &RequestPanelProps) -> Html {
    let RequestPanelProps {
        form,
        number,
        segments,
        act,
    } = props;
    let edit = act.reform(Action::Edit);
    let remove = |form: &Rc<RequestForm>| {
        remove_button(
            &format!("lookup {number}"),
            &edit,
            Edit::Remove(form.place.clone()),
        )
    };
    html! {
        <>
            <div class="section-head">
                <span class="eyebrow">
                    if form.is_some() { {"Lookup "}{*number} } else { {"No lookup yet"} }
                </span>
                {button("Add lookup", "", &edit, Edit::AddLookup)}
                {form.as_ref().map(remove).unwrap_or_default()}
            </div>
            if let Some(form) = form {
                <div key={form.step}>
                    <div class="knob">
                        <span class="knob-name">{"prompt"}</span>
                        <Prompt place={form.place.field(&LOOKUP)} names={form.prompt.clone()}
                            {segments} owner="of the request" {act} />
                        <p class="help">{"Segments in order. Their lengths are under Replicas."}</p>
                    </div>
                    {expectation(form, &edit, act)}
                    <Rows controls={&form.controls} {act} />
                </div>
            }
        </>
    }
}

fn expectation(form: &RequestForm, edit: &Callback<Edit>, act: &Act) -> Html {
    html! {
        <div class="knob">
            <div class="knob-head">
                <span class="knob-name">{EXPECT.name}</span>
                if form.expect.is_some() {
                    {button("Expect nothing", "", edit, Edit::Remove(form.place.field(&EXPECT)))}
                }
                {button("Expect this answer", "", act, Action::Expect)}
            </div>
            if let Some(expect) = &form.expect { <p class="help"><code>{expect}</code></p> }
            <p class="help">{"Any other answer is a warning here, and fails cpol eval."}</p>
        </div>
    }
}
