//! Small pieces that many views use.

mod notice;
mod problems;
mod select;
mod tabs;
mod text_input;

use cpol_syntax::words::capitalised;
pub use notice::Notice;
pub use problems::Problems;
pub use select::Select;
pub use tabs::Tabs;
pub use text_input::TextInput;
use web_sys::HtmlInputElement;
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
