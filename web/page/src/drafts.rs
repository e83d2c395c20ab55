//! The menu of examples and drafts, and the list where drafts are renamed and deleted.

use std::rc::Rc;

use cpol_model::{Draft, DraftId, EXAMPLES, Example, Message, Origin};
use cpol_ui::widgets::{Select, TextInput, button, when};
use yew::prelude::*;

use crate::To;
use crate::dialog::Dialog;

const DRAFT: &str = "draft:";

#[derive(Properties, PartialEq)]
pub(crate) struct LibraryProps {
    pub origin: Origin,
    pub drafts: Rc<[Draft]>,
    pub to: To,
}

#[component]
pub(crate) fn Library(props: &LibraryProps) -> Html {
    let is_listing = use_state(|| false);
    let list = Callback::from({
        let is_listing = is_listing.clone();
        move |is_on| is_listing.set(is_on)
    });
    let LibraryProps { origin, drafts, to } = props;
    let group = |title: &'static str, is_nudge: bool| {
        let rows: Vec<Html> = drafts
            .iter()
            .filter(|draft| draft.is_nudge == is_nudge)
            .map(|draft| {
                html! { <Row key={&*draft.id.0} draft={draft.clone()} {to} list={&list} /> }
            })
            .collect();
        html! { if !rows.is_empty() { <h3 class="eyebrow">{title}</h3><ul>{for rows}</ul> } }
    };
    html! {
        <div class="library">
            {menu(origin, drafts, to)}
            if !drafts.is_empty() { {button("Drafts", "", &list, true)} }
            if *is_listing {
                <Dialog title="Drafts" on_close={list.reform(|()| false)}>
                    <p class="help">{"They stay in this browser until you delete them."}</p>
                    {group("Your own", false)}
                    {group("Examples with a knob turned", true)}
                </Dialog>
            }
        </div>
    }
}

/// The user's own work comes first, so that no number of changed examples buries it.
fn menu(origin: &Origin, drafts: &[Draft], to: &To) -> Html {
    let of_drafts = |is_nudge: bool, noun: &'static str| {
        drafts
            .iter()
            .filter(move |draft| draft.is_nudge == is_nudge)
            .map(move |draft| {
                (
                    format!("{DRAFT}{}", draft.id.0),
                    format!("{noun}: {} ({})", draft.name, saved(draft)),
                )
            })
    };
    let examples = EXAMPLES
        .iter()
        .map(|example| (example.name.to_owned(), example.title().to_owned()));
    let options: Vec<_> = std::iter::once((String::new(), "Examples".to_owned()))
        .chain(of_drafts(false, "Draft"))
        .chain(examples)
        .chain(of_drafts(true, "Changed"))
        .collect();
    let value = match origin {
        Origin::Example(name) => name.clone(),
        Origin::Draft(id) => format!("{DRAFT}{}", id.0),
        Origin::Elsewhere => String::new(),
    };
    let on_pick = when(to, |value: String| {
        let draft = value
            .strip_prefix(DRAFT)
            .map(|id| Message::PickDraft(DraftId(id.to_owned())));
        draft.or_else(|| Example::named(&value).map(Message::PickExample))
    });
    html! { <Select class="examples" label="Examples and drafts" {value} {options} {on_pick} /> }
}

fn saved(draft: &Draft) -> String {
    if !draft.is_saved {
        return "not saved".to_owned();
    }
    let date = js_sys::Date::new(&draft.saved_at.into());
    let (year, month, day) = (date.get_full_year(), date.get_month() + 1, date.get_date());
    format!(
        "{year}-{month:02}-{day:02} {:02}:{:02}",
        date.get_hours(),
        date.get_minutes()
    )
}

#[derive(Properties, PartialEq)]
struct RowProps {
    pub draft: Draft,
    pub to: To,
    /// Shows or hides the list.
    pub list: Callback<bool>,
}

#[component]
fn Row(props: &RowProps) -> Html {
    let RowProps { draft, to, list } = props;
    let is_asking = use_state(|| false);
    let ask = Callback::from({
        let is_asking = is_asking.clone();
        move |is_on| is_asking.set(is_on)
    });
    let id = draft.id.clone();
    let on_finish = to.reform(move |name| Message::RenameDraft(id.clone(), name));
    let (page, list) = (to.clone(), list.clone());
    let open = Callback::from(move |id| {
        list.emit(false);
        page.emit(Message::PickDraft(id));
    });
    // Keep takes the place of Delete, so that a double click deletes nothing.
    html! {
        <li>
            <TextInput label="Name of the draft" value={draft.name.clone()} is_apart=true
                {on_finish} />
            if *is_asking {
                <span class="help">{"This cannot be undone."}</span>
                {button("Delete for good", "danger", to, Message::DeleteDraft(draft.id.clone()))}
                {button("Keep it", "", &ask, false)}
            } else {
                <span class="help">{saved(draft)}</span>
                {button("Open", "", &open, draft.id.clone())}
                {button("Delete", "", &ask, true)}
            }
        </li>
    }
}
