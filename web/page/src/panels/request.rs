//! The Request tab.

use std::rc::Rc;

use cpol_session::Action;
use cpol_session::cards::{HoldForm, SegmentForm};
use cpol_session::edit::Edit;
use cpol_ui::Act;
use cpol_ui::forms::{Prompt, Rows};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub(crate) struct RequestPanelProps {
    pub form: Option<Rc<HoldForm>>,
    pub number: usize,
    pub segments: Rc<[SegmentForm]>,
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
    let add = act.clone();
    let onclick = move |_| {
        add.emit(Action::Edit(Edit::AddLookup));
        add.emit(Action::SelectStep(usize::MAX));
    };
    html! {
        <>
            <div class="section-head">
                <span class="eyebrow">
                    if form.is_some() { {"Lookup "}{*number} } else { {"No lookup yet"} }
                </span>
                <button type="button" {onclick}>{"Add lookup"}</button>
            </div>
            if let Some(form) = form {
                <div class="knob">
                    <span class="knob-name">{"prompt"}</span>
                    <Prompt place={form.place.clone()} names={form.prompt.clone()} {segments}
                        owner="of the request" {act} />
                    <p class="help">{"Segments in order. Their lengths are under Replicas."}</p>
                </div>
                <Rows controls={Rc::from(&form.controls[..])} {act} />
            }
        </>
    }
}
