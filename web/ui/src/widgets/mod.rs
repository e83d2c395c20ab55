//! Small pieces that many views use.

mod notice;
mod problems;
mod select;
mod tabs;
mod text_input;

use cpol_syntax::words::{capitalised, counted};
pub use notice::Notices;
pub use problems::{CodeLink, Manual, Problems};
pub use select::Select;
pub use tabs::Tabs;
pub use text_input::TextInput;
use web_sys::{Element, HtmlInputElement, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

/// The core marks names with backticks. Everything stays text.
pub fn rich(text: &str) -> Html {
    let part = |(at, part): (usize, &str)| {
        if at % 2 == 1 {
            html! { <code>{part}</code> }
        } else {
            part.into()
        }
    };
    text.split('`').enumerate().map(part).collect()
}

/// The same where there can be no markup.
pub fn tooltip(text: &str) -> String {
    text.replace('`', "")
}

/// A clause from the core as a sentence.
pub fn sentence(clause: &str) -> Html {
    rich(&format!("{}.", capitalised(clause)))
}

/// The value of the input, select or textarea that an event came from.
pub fn value_of(event: &Event) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

pub fn send<E: 'static, M: Clone + 'static>(to: &Callback<M>, message: M) -> Callback<E> {
    to.reform(move |_| message.clone())
}

pub fn button<M: Clone + 'static>(
    label: &str,
    class: &'static str,
    to: &Callback<M>,
    message: M,
) -> Html {
    html! { <button type="button" {class} onclick={send(to, message)}>{label}</button> }
}

/// A button that shows a sign, and tells its purpose in words.
pub fn icon_button(sign: &'static str, purpose: String, onclick: Callback<MouseEvent>) -> Html {
    html! {
        <button type="button" class="icon" aria-label={purpose.clone()} title={purpose} {onclick}>
            {sign}
        </button>
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.3}%", 100.0 * share)
}

pub fn table(
    class: &'static str,
    label: &str,
    headings: &[&str],
    rows: impl Iterator<Item = Vec<Html>>,
) -> Html {
    html! {
        <div class="scroll" role="region" aria-label={label.to_owned()} tabindex="0">
            <table {class}>
                <thead>
                    <tr>for heading in headings { <th scope="col">{*heading}</th> }</tr>
                </thead>
                <tbody>
                    for cells in rows {
                        <tr>for cell in cells { <td>{cell}</td> }</tr>
                    }
                </tbody>
            </table>
        </div>
    }
}

/// Passes on the events that `pick` makes something of.
pub fn when<E: 'static, M: 'static>(
    to: &Callback<M>,
    pick: impl Fn(E) -> Option<M> + 'static,
) -> Callback<E> {
    let to = to.clone();
    Callback::from(move |event| {
        if let Some(message) = pick(event) {
            to.emit(message);
        }
    })
}

/// Leaves out the second click of a double click, which would land on what the first one made.
pub fn send_once<M: Clone + 'static>(to: &Callback<M>, message: M) -> Callback<MouseEvent> {
    when(to, move |event: MouseEvent| {
        (event.detail() < 2).then(|| message.clone())
    })
}

pub fn remove_button<M: Clone + 'static>(what: &str, to: &Callback<M>, message: M) -> Html {
    icon_button("✕", format!("Remove {what}"), send_once(to, message))
}

/// A name that keeps its end in view when it is cut short, since that is where pods differ.
pub fn pod_name(name: &str) -> Html {
    const KEPT: usize = 6;
    let cut = name
        .char_indices()
        .nth_back(KEPT - 1)
        .map_or(0, |(at, _)| at);
    html! {
        <span class="name" title={name.to_owned()}>
            <span>{&name[..cut]}</span><span>{&name[cut..]}</span>
        </span>
    }
}

/// Says how many of a list are left out, if any are.
pub fn left_out(count: usize, noun: &str) -> Html {
    let words = format!("Not shown: {}.", counted(count, &format!("more {noun}")));
    html! { if count > 0 { <p class="help">{words}</p> } }
}

/// Scrolls the node into view each time that `cause` becomes something new.
#[hook]
pub fn use_in_view(cause: Option<String>) -> NodeRef {
    let node = use_node_ref();
    use_effect_with((node.clone(), cause), |(node, cause)| {
        if let Some(element) = cause.as_ref().and(node.cast::<Element>()) {
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            element.scroll_into_view_with_scroll_into_view_options(&options);
        }
    });
    node
}

/// Scrolls the node into view when a click opens it, but not if it was open from the start.
#[hook]
pub fn use_answer(is_open: bool) -> NodeRef {
    let has_been_closed = use_mut_ref(|| false);
    *has_been_closed.borrow_mut() |= !is_open;
    let cause = (is_open && *has_been_closed.borrow()).then(String::new);
    use_in_view(cause)
}
