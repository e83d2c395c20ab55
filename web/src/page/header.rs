//! The bars above and below.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::examples::EXAMPLES;
use super::{Message, Origin, Page, View};
use crate::session::{Act, Action};
use crate::widgets::{Select, button, icon_button, send};

/// For a file input's `onchange`. It clears the input, so that the same file can be picked again.
pub fn on_file(on_pick: Callback<web_sys::File>) -> Callback<Event> {
    Callback::from(move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        input.files().and_then(|files| files.get(0)).into_iter().for_each(|file| on_pick.emit(file));
        input.set_value("");
    })
}

pub fn header(page: &Page, to: &Callback<Message>, act: &Act) -> Html {
    let drafts = page.drafts.iter().map(|draft| (format!("draft:{}", draft.id), draft.label.clone()));
    let examples = EXAMPLES.iter().map(|example| (example.name.to_owned(), example.title().to_owned()));
    let options: Vec<_> =
        std::iter::once((String::new(), "Examples".to_owned())).chain(examples).chain(drafts).collect();
    let current = match &page.origin {
        Origin::Example(name) => (*name).to_owned(),
        Origin::Draft(id) if !page.is_unsaved => format!("draft:{id}"),
        _ => String::new(),
    };
    let onchange = on_file(to.reform(Message::OpenFile));
    let link = |(view, name): (View, &'static str)| {
        html! { <button type="button" aria-current={(view == page.view).then_some("page")} onclick={send(to, Message::Show(view))}>{name}</button> }
    };
    let undo = &page.session.undo;
    html! {
        <header>
            <h1><img src="icon.svg" alt="" width="22" height="22" />{"cpol"}</h1>
            <nav aria-label="Views">{for [(View::Lookup, "Lookup"), (View::Replay, "Replay"), (View::Reference, "Reference")].into_iter().map(link)}</nav>
            <Select class="examples" label="Examples and drafts" value={current} {options} on_pick={to.reform(Message::Pick)} />
            <div class="tools">
                <label class="button">{"Open"}<input type="file" class="unseen" data-open="" {onchange} /></label>
                {button("Share", "", to, Message::Share)}
                {button("Download", "", to, Message::Download)}
                <button type="button" class="icon" aria-label="Undo" title="Undo" disabled={!undo.can_undo()} onclick={send(act, Action::Undo)}>{"↶"}</button>
                <button type="button" class="icon" aria-label="Redo" title="Redo" disabled={!undo.can_redo()} onclick={send(act, Action::Redo)}>{"↷"}</button>
                {icon_button("◐", "Switch between light and dark".to_owned(), send(to, Message::SwitchTheme))}
            </div>
        </header>
    }
}

pub fn footer(is_unsaved: bool) -> Html {
    html! {
        <footer>
            <span>
                {"Models "}<a href="https://github.com/cachebox-project/inference-cache" rel="noopener">{"inference-cache"}</a>
                {" at "}<code>{cpol_core::SERVER_COMMIT}</code>{", and is not part of it. Nothing leaves your browser."}
            </span>
            if is_unsaved { <strong role="status">{"Browser storage is blocked or full, so this draft is not saved. Use Download."}</strong> }
        </footer>
    }
}
