//! A box over the page, which Escape or Done closes.

use cpol_ui::widgets::{button, send};
use web_sys::HtmlDialogElement;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub(crate) struct DialogProps {
    pub title: AttrValue,
    pub on_close: Callback<()>,
    pub children: Html,
}

#[component]
pub(crate) fn Dialog(props: &DialogProps) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        drop(
            node.cast::<HtmlDialogElement>()
                .map(|dialog| dialog.show_modal()),
        );
    });
    // Closing it the browser's way gives the focus back.
    let dialog = node.clone();
    let close = Callback::from(move |()| dialog.cast().iter().for_each(HtmlDialogElement::close));
    html! {
        <dialog ref={node} aria-label={&props.title} onclose={send(&props.on_close, ())}>
            <div class="section-head">
                <h2>{&props.title}</h2>
                {button("Done", "", &close, ())}
            </div>
            {props.children.clone()}
        </dialog>
    }
}
