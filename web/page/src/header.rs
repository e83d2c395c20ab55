//! The bars above and below.

use std::rc::Rc;

use cpol_model::{Draft, DraftId, EXAMPLES, Example, Message, Origin, Screen};
use cpol_session::Action;
use cpol_ui::widgets::{Select, button, icon_button, send};
use yew::prelude::*;

use crate::{To, files, theme};

const DRAFT: &str = "draft:";

#[derive(Properties, PartialEq)]
pub(crate) struct HeaderProps {
    pub screen: Screen,
    /// `None` while the text is kept nowhere.
    pub origin: Option<Origin>,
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
    let onchange = files::on_pick(to.reform(Message::OpenFile));
    let switch_theme = Callback::from(|_| theme::switch());
    html! {
        <header>
            <h1><img src="icon.svg" alt="" width="22" height="22" />{"cpol"}</h1>
            <nav aria-label="Views">
                for screen in Screen::ALL {
                    <button type="button" aria-current={(*screen == props.screen).then_some("page")}
                        onclick={send(to, Message::Show(*screen))}>{screen.as_str()}</button>
                }
            </nav>
            {menu(props)}
            <div class="tools">
                <label class="button">
                    {"Open"}<input type="file" class="unseen" data-open="" {onchange} />
                </label>
                {button("Share", "", to, Message::Share)}
                {button("Download", "", to, Message::Download)}
                {history("↶", "Undo", props.can_undo, Action::Undo)}
                {history("↷", "Redo", props.can_redo, Action::Redo)}
                {icon_button("◐", "Switch between light and dark".to_owned(), switch_theme)}
            </div>
        </header>
    }
}

fn menu(
    HeaderProps {
        origin, drafts, to, ..
    }: &HeaderProps,
) -> Html {
    let drafts = drafts
        .iter()
        .map(|draft| (format!("{DRAFT}{}", draft.id.0), label(draft)));
    let examples = EXAMPLES
        .iter()
        .map(|example| (example.name.to_owned(), example.title().to_owned()));
    let options: Vec<_> = std::iter::once((String::new(), "Examples".to_owned()))
        .chain(examples)
        .chain(drafts)
        .collect();
    let value = match origin {
        Some(Origin::Example(example)) => example.name.to_owned(),
        Some(Origin::Draft(id)) => format!("{DRAFT}{}", id.0),
        _ => String::new(),
    };
    let to = to.clone();
    let on_pick = move |value: String| match (Example::named(&value), value.strip_prefix(DRAFT)) {
        (Some(example), _) => to.emit(Message::PickExample(example)),
        (_, Some(id)) => to.emit(Message::PickDraft(DraftId(id.to_owned()))),
        _ => {}
    };
    html! { <Select class="examples" label="Examples and drafts" {value} {options} {on_pick} /> }
}

fn label(
    Draft {
        title, saved_at, ..
    }: &Draft,
) -> String {
    let date = js_sys::Date::new(&(*saved_at).into());
    let day = format!(
        "{}-{:02}-{:02}",
        date.get_full_year(),
        date.get_month() + 1,
        date.get_date()
    );
    let title = if title.is_empty() { "untitled" } else { title };
    format!(
        "Draft: {title} ({day} {:02}:{:02})",
        date.get_hours(),
        date.get_minutes()
    )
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
                {", and is not part of it. Nothing leaves your browser."}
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
