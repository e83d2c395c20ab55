//! What has changed since the baseline was pinned.

use std::rc::Rc;

use cpol_explain::report::{Diff, LookupChange};
use cpol_model::Message;
use cpol_session::Action;
use cpol_syntax::Value;
use cpol_syntax::words::counted;
use cpol_ui::Act;
use cpol_ui::widgets::{button, send, table};
use yew::prelude::*;

use crate::To;

pub(crate) fn pin_button(is_pinned: bool, is_stale: bool, to: &To) -> Html {
    html! {
        <button type="button" disabled={is_stale && !is_pinned}
            onclick={send(to, Message::PinBaseline(!is_pinned))}>
            {if is_pinned { "Unpin the baseline" } else { "Pin as baseline" }}
        </button>
    }
}

#[derive(Properties, PartialEq)]
pub(crate) struct CompareProps {
    pub diff: Option<Rc<Diff>>,
    pub is_pinned: bool,
    pub is_stale: bool,
    pub to: To,
    pub act: Act,
}

#[component]
pub(crate) fn Compare(props: &CompareProps) -> Html {
    html! {
        <div class="card compare">
            <div class="section-head">
                <h2 class="eyebrow">{"Compare"}</h2>
                if props.diff.is_none() {
                    <span class="help">
                        {"Pin this policy, edit it, and see what changes in every lookup."}
                    </span>
                }
                {pin_button(props.is_pinned, props.is_stale, &props.to)}
            </div>
            {props.diff.as_ref().map(|diff| changes(diff, &props.act))}
        </div>
    }
}

fn changes(diff: &Diff, act: &Act) -> Html {
    let shown = |value: &Option<Value>| value.as_ref().map_or("unset".to_owned(), Value::to_string);
    html! {
        <>
            if diff.fields.is_empty() {
                <p class="help">
                    {"The policy is the same as the baseline. Edit it to see what changes."}
                </p>
            }
            for change in &diff.fields {
                <p>
                    <code>{change.field.as_str()}</code>{" in "}{&change.namespace}{": "}
                    {shown(&change.old)}{" → "}{shown(&change.new)}
                </p>
            }
            if diff.lookups.is_empty() && !diff.fields.is_empty() {
                <p class="help">{"Nothing changes in "}{counted(diff.compared, "lookup")}{"."}</p>
            }
            <ul>{for diff.lookups.iter().map(|change| lookup(change, act))}</ul>
        </>
    }
}

fn lookup(change: &LookupChange, act: &Act) -> Html {
    let (old, new, number) = (
        change.old.to_string(),
        change.new.to_string(),
        change.lookup + 1,
    );
    let words = if old == new {
        format!("is still {new}")
    } else {
        format!("was {old}, and is now {new}")
    };
    let rows = change.replicas.iter().map(|replica| {
        [
            replica.replica_id.clone(),
            replica.old.to_string(),
            replica.new.to_string(),
        ]
        .map(Html::from)
        .to_vec()
    });
    let label = format!("Changes in lookup {number}");
    html! {
        <li>
            <p>
                {button(&format!("Lookup {number}"), "link", act, Action::SelectStep(change.step))}
                {" "}{words}
            </p>
            if !change.replicas.is_empty() {
                {table("", &label, &["replica", "baseline", "now"], rows)}
            }
        </li>
    }
}
