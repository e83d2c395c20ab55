//! Text that the clipboard refused.

use cpol_model::{Copied, Message};
use cpol_ui::widgets::send;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::To;
use crate::dialog::Dialog;

#[derive(Properties, PartialEq)]
pub(crate) struct CopyByHandProps {
    pub what: Copied,
    pub text: String,
    pub to: To,
}

#[component]
pub(crate) fn CopyByHand(props: &CopyByHandProps) -> Html {
    let onfocus = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    let title = format!("Copy the {}", props.what.noun());
    html! {
        <Dialog {title} on_close={send(&props.to, Message::DoneCopying)}>
            <p class="help">{"The browser refused the clipboard. Copy it from here."}</p>
            <textarea readonly=true autofocus=true rows="8" aria-label="Text to copy"
                value={props.text.clone()} {onfocus} />
        </Dialog>
    }
}
