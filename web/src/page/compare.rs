//! What has changed since the baseline was pinned.

use cpol_core::playground::Outcome;
use cpol_core::report::{Diff, LookupChange, Value};
use cpol_core::words::counted;
use yew::prelude::*;

use super::Message;
use crate::session::{Act, Action, Session};
use crate::widgets::{button, send, table};

pub fn pin_button(session: &Session, to: &Callback<Message>) -> Html {
    let is_pinned = session.query.baseline.is_some();
    html! {
        <button type="button" disabled={session.is_stale && !is_pinned} onclick={send(to, Message::PinBaseline(!is_pinned))}>
            {if is_pinned { "Unpin the baseline" } else { "Pin as baseline" }}
        </button>
    }
}

pub fn compare(session: &Session, outcome: &Outcome, to: &Callback<Message>, act: &Act) -> Html {
    html! {
        <div class="card compare">
            <div class="section-head">
                <h2 class="eyebrow">{"Compare"}</h2>
                if outcome.diff.is_none() { <span class="help">{"Pin this policy, edit it, and see what changes in every lookup."}</span> }
                {pin_button(session, to)}
            </div>
            {outcome.diff.as_ref().map(|diff| changes(diff, act))}
        </div>
    }
}

fn changes(diff: &Diff, act: &Act) -> Html {
    let shown = |value: &Option<Value>| value.as_ref().map_or("unset".to_owned(), Value::to_string);
    let lookup = |change: &LookupChange| {
        let (old, new) = (change.old.to_string(), change.new.to_string());
        let rows = change.replicas.iter().map(|replica| {
            [replica.replica_id.clone(), replica.old.to_string(), replica.new.to_string()]
                .map(Html::from)
                .to_vec()
        });
        html! {
            <li>
                <p>
                    {button(&format!("Lookup {}", change.lookup + 1), "link", act, Action::SelectStep(change.step))}{" "}
                    {if old == new { format!("is still {new}") } else { format!("was {old}, and is now {new}") }}
                </p>
                if !change.replicas.is_empty() {
                    {table("", &format!("Changes in lookup {}", change.lookup + 1), &["replica", "baseline", "now"], rows)}
                }
            </li>
        }
    };
    html! {
        <>
            if diff.fields.is_empty() { <p class="help">{"The policy is the same as the baseline. Edit it to see what changes."}</p> }
            {for diff.fields.iter().map(|change| html! {
                <p><code>{change.field.as_str()}</code>{format!(" in {}: {} → {}", change.namespace, shown(&change.old), shown(&change.new))}</p>
            })}
            if diff.lookups.is_empty() && !diff.fields.is_empty() { <p class="help">{format!("Nothing changes in {}.", counted(diff.compared, "lookup"))}</p> }
            <ul>{for diff.lookups.iter().map(lookup)}</ul>
        </>
    }
}
