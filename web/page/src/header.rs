//! The bars above and below.

use std::rc::Rc;

use cpol_model::{Draft, Message, Origin, Screen};
use cpol_session::Action;
use cpol_ui::widgets::{button, icon_button, send};
use gloo::utils::document;
use yew::prelude::*;

use crate::drafts::Library;
use crate::{To, files, theme};

#[derive(Properties, PartialEq)]
pub(crate) struct HeaderProps {
    pub screen: Screen,
    pub origin: Origin,
    pub drafts: Rc<[Draft]>,
    pub can_undo: bool,
    pub can_redo: bool,
    pub to: To,
}

#[component]
pub(crate) fn Header(props: &HeaderProps) -> Html {
    let to = &props.to;
    let history = |sign: &'static str, name: &'static str, is_enabled: bool, action| {
        html! {
            <button type="button" class="icon" aria-label={name} title={name} disabled={!is_enabled}
                onclick={send(to, Message::Act(action))}>{sign}</button>
        }
    };

    let switch_theme = Callback::from(|_| theme::switch());
    html! {
        <header>
            <h1><img src="icon.svg" alt="" width="22" height="22" />{"cpol"}</h1>
            <nav aria-label="Views">
                for screen in Screen::ALL {
                    <button type="button" aria-current={(*screen == props.screen).then_some("page")}
                        onclick={send(to, Message::Show(*screen))}>{screen.as_str()}</button>
                }
                if let Some(href) = manual() { <a {href} target="_blank">{"Manual"}</a> }
            </nav>
            <Library origin={props.origin.clone()} drafts={&props.drafts} {to} />
            <div class="tools">
                {button("Open", "", to, Message::ShowOpen(true))}
                {button("Share", "", to, Message::Share)}
                {button("Download", "", to, Message::Download)}
                {history("↶", "Undo", props.can_undo, Action::Undo)}
                {history("↷", "Redo", props.can_redo, Action::Redo)}
                {icon_button("◐", "Switch between light and dark".to_owned(), switch_theme)}
            </div>
            // For the tools that drive the page.
            <input type="file" hidden=true multiple=true data-open=""
                onchange={files::on_pick(&to.reform(Message::OpenFiles))} />
        </header>
    }
}

/// Where `index.html` says that the manual is, if anywhere.
pub(crate) fn manual() -> Option<String> {
    let meta = document().query_selector("meta[name=cpol-manual]").ok()??;
    meta.get_attribute("content")
        .filter(|address| !address.is_empty())
}

#[derive(Properties, PartialEq)]
pub(crate) struct FooterProps {
    pub is_unsaved: bool,
}

#[component]
pub(crate) fn Footer(props: &FooterProps) -> Html {
    html! {
        <footer>
            <span>
                {"Models "}
                <a href="https://github.com/cachebox-project/inference-cache" rel="noopener">
                    {"inference-cache"}
                </a>
                {" at "}<code>{cpol_server::SERVER_COMMIT}</code>
                {", and is not part of it. Your text and prompts never leave your browser. "}
                {"The only request to another host is a tokenizer's download, when you click."}
            </span>
            if props.is_unsaved {
                <strong role="status">
                    {"Browser storage is blocked or full, so this draft is not saved. "}
                    {"Use Download."}
                </strong>
            }
        </footer>
    }
}
