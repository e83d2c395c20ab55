//! A request's texts, each in a field.

use cpol_session::Action;
use cpol_session::cards::{Passage, Side};
use cpol_session::edit::{Edit, Entry};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlTextAreaElement};
use yew::prelude::*;

use crate::Act;
use crate::widgets::{TextInput, left_out};

#[derive(Properties, PartialEq)]
pub(super) struct PassagesProps {
    pub side: Side,
    pub act: Act,
}

/// It opens with the cursor where the prompts part.
#[component]
pub(super) fn Passages(PassagesProps { side, act }: &PassagesProps) -> Html {
    let node = use_node_ref();
    let caret = side.caret;
    use_effect_with(node.clone(), move |node| _ = focus_the_parting(node, caret));
    let field = |passage: &Passage| {
        let Passage {
            path,
            role,
            place,
            text,
            has_parting,
        } = passage.clone();
        let on_input =
            act.reform(move |text| Action::Edit(Edit::Set(place.clone(), Entry::Name(text))));
        html! {
            <div key={&*path} class={classes!("passage", has_parting.then_some("parts"))}>
                <span class="aside">{role}{" "}<code>{&path}</code></span>
                <TextInput label={format!("{path} of {}", side.name)} value={text}
                    is_multiline=true {on_input} />
            </div>
        }
    };
    html! {
        <div ref={node} class="passages">
            <div>{for side.passages.iter().map(field)}</div>
            {left_out(side.hidden_passages, "text")}
        </div>
    }
}

fn focus_the_parting(node: &NodeRef, caret: u32) -> Option<()> {
    let root = node.cast::<Element>()?;
    let find = |selector| root.query_selector(selector).ok().flatten();
    let field = find(".parts textarea").or_else(|| find("textarea"))?;
    let field: HtmlTextAreaElement = field.unchecked_into();
    field.set_selection_range(caret, caret).ok()?;
    field.focus().ok()
}
