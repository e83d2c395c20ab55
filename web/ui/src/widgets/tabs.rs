//! The ways of editing the text.

use cpol_session::Tab;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::send;

#[derive(Properties, PartialEq)]
pub struct TabsProps {
    pub all: &'static [Tab],
    pub current: Tab,
    pub on_pick: Callback<Tab>,
    /// The current tab's panel.
    pub children: Html,
}

#[component]
pub fn Tabs(props: &TabsProps) -> Html {
    let TabsProps {
        all,
        current,
        on_pick,
        children,
    } = props;
    let onkeydown = |event| follow_arrows(&event);
    html! {
        <>
            <div class="tabs" role="tablist" aria-label="What to edit" {onkeydown}>
                for tab in *all {
                    <button type="button" role="tab" aria-selected={(tab == current).to_string()}
                        onclick={send(on_pick, *tab)}>{tab.as_str()}</button>
                }
            </div>
            <div class={classes!("panel", (*current == Tab::Yaml).then_some("flush"))}
                role="tabpanel" aria-label={current.as_str()}>{children}</div>
        </>
    }
}

fn follow_arrows(event: &KeyboardEvent) {
    let next = event
        .target_dyn_into::<HtmlElement>()
        .and_then(|tab| match event.key().as_str() {
            "ArrowRight" => tab
                .next_element_sibling()
                .or_else(|| tab.parent_element()?.first_element_child()),
            "ArrowLeft" => tab
                .previous_element_sibling()
                .or_else(|| tab.parent_element()?.last_element_child()),
            _ => None,
        });
    if let Some(next) = next.and_then(|next| next.dyn_into::<HtmlElement>().ok()) {
        next.click();
        drop(next.focus());
    }
}
