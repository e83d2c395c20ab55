//! What has changed since the baseline was pinned.

use std::rc::Rc;

use cpol_explain::report::LookupChange;
use cpol_model::Message;
use cpol_session::Action;
use cpol_session::cards::{Comparison, Cut, Difference};
use cpol_syntax::words::{counted, grouped};
use cpol_ui::Act;
use cpol_ui::widgets::{button, left_out, rich, send, table, use_answer};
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
    pub comparison: Option<Rc<Comparison>>,
    pub is_pinned: bool,
    pub is_stale: bool,
    pub to: To,
    pub act: Act,
}

#[component]
pub(crate) fn Compare(props: &CompareProps) -> Html {
    let node = use_answer(props.comparison.is_some());
    html! {
        <div ref={node} class="card compare">
            <div class="section-head">
                <h2 class="eyebrow">{"Compare"}</h2>
                if props.comparison.is_none() {
                    <span class="help">
                        {"Pin this policy, edit it, and see what changes in every lookup."}
                    </span>
                }
                {pin_button(props.is_pinned, props.is_stale, &props.to)}
            </div>
            {props.comparison.as_ref().map(|it| changes(it, &props.act)).unwrap_or_default()}
        </div>
    }
}

pub(crate) fn differences(Cut { shown, hidden }: &Cut<Difference>) -> Html {
    html! {
        <>
            for Difference { name, owner, old, new } in shown {
                <p><code>{name}</code>{format!(" {owner}: {old} → {new}")}</p>
            }
            {left_out(*hidden, "difference")}
        </>
    }
}

fn changes(comparison: &Comparison, act: &Act) -> Html {
    let Comparison {
        inputs,
        compared,
        lookups,
        delay,
        refusal,
    } = comparison;
    if let Some(reason) = refusal {
        let words = format!("Nothing was compared: {reason}.");
        return html! { <p class="stale-mark">{rich(&words)}</p> };
    }
    let (changed, all) = (
        lookups.shown.len() + lookups.hidden,
        counted(compared, "lookup"),
    );
    let count = match changed {
        0 if inputs.shown.is_empty() => {
            "The policy is the same as the baseline. Edit it to see what changes.".to_owned()
        }
        0 => format!("Nothing changes in {all}."),
        _ => format!("Changed: {} of {all}.", grouped(changed)),
    };
    let delay = delay.map(|(step, later)| {
        format!(
            " The one at step {} is sent {later} later, under both.",
            step + 1
        )
    });
    html! {
        <>
            {differences(inputs)}
            <p class="help">{count}{delay}</p>
            <ul>{for lookups.shown.iter().map(|change| lookup(change, act))}</ul>
            {left_out(lookups.hidden, "changed lookup")}
        </>
    }
}

fn lookup((change, hidden): &(LookupChange, usize), act: &Act) -> Html {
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
            {left_out(*hidden, "changed replica")}
        </li>
    }
}
