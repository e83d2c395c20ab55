//! The index after the selected step.

use std::rc::Rc;

use cpol_model::Message;
use cpol_server::Eviction;
use cpol_session::cards::{IndexRow, IndexView, Victim};
use cpol_syntax::words::{counted, grouped};
use cpol_ui::widgets::{send, table};
use yew::prelude::*;

use crate::To;

#[derive(Properties, PartialEq)]
pub(crate) struct IndexProps {
    pub view: Option<Rc<IndexView>>,
    pub is_open: bool,
    pub step: usize,
    pub to: To,
}

#[component]
pub(crate) fn Index(props: &IndexProps) -> Html {
    let IndexProps {
        view,
        is_open,
        step,
        to,
    } = props;
    html! {
        <div class="card">
            <div class="section-head">
                <h2 class="eyebrow">{"Index"}</h2>
                <button type="button" aria-expanded={is_open.to_string()}
                    onclick={send(to, Message::ShowIndex(!is_open))}>
                    {if *is_open { "Hide the index" } else { "Show the index" }}
                </button>
            </div>
            {view.as_ref().map(|view| contents(view, *step))}
        </div>
    }
}

fn contents(view: &IndexView, step: usize) -> Html {
    const HEADINGS: [&str; 7] = ["replica", "scope", "from", "entries", "age", "uses", "tier"];
    let (entries, evictions) = (view.totals.entries, view.totals.evictions);
    let [ttl, cap, quota] = [evictions.ttl, evictions.cap, evictions.quota].map(grouped);
    let row = |row: &IndexRow| {
        let age = if row.is_stale {
            format!("{} (stale)", row.age)
        } else {
            row.age.clone()
        };
        let tier = row
            .tier
            .as_str()
            .trim_start_matches("CACHE_TIER_")
            .to_owned();
        [
            row.replica.clone(),
            row.scope.clone(),
            row.block.clone(),
            grouped(row.entries),
            age,
            grouped(row.uses),
            tier,
        ]
        .map(Html::from)
        .to_vec()
    };
    html! {
        <div class="index">
            <p class="help">
                {format!("After step {}, at +{}. Evicted so far: ", step + 1, view.at)}
                {format!("{ttl} by the TTL, {cap} by the cap, {quota} by quotas.")}
            </p>
            <div class="pair">
                {fill("Cap", "entry", entries, Some(view.max_entries).filter(|cap| *cap > 0))}
                {fill(&format!("Quota of {}", view.tenant), "prefix", view.tenant_prefixes,
                    view.quota)}
            </div>
            if !view.rows.is_empty() {
                {table("", "Entries", &HEADINGS, view.rows.iter().map(row))}
                if view.hidden_rows > 0 {
                    <p class="help">{grouped(view.hidden_rows)}{" more rows are not shown."}</p>
                }
                <div class="pair">
                    {next(Eviction::Lru, view.eviction, &view.next_lru)}
                    {next(Eviction::Lfu, view.eviction, &view.next_lfu)}
                </div>
                <p class="help">{"Uses are counted only while the policy says LFU."}</p>
            }
        </div>
    }
}

fn fill(title: &str, noun: &str, used: u64, limit: Option<u64>) -> Html {
    let of = limit.map_or(", with no limit".to_owned(), |limit| {
        format!(" of {}", grouped(limit))
    });
    html! {
        <div>
            <p><b>{title}</b>{": "}{counted(used, noun)}{of}</p>
            if let Some(limit) = limit {
                <progress aria-label={title.to_owned()} value={used.to_string()}
                    max={limit.max(1).to_string()} />
            }
        </div>
    }
}

fn next(order: Eviction, in_force: Eviction, victims: &[Victim]) -> Html {
    html! {
        <div>
            <p>
                <b>{format!("Next to go under {order}")}</b>{" "}
                if order == in_force { <span class="badge">{"in force"}</span> }
            </p>
            <ol>
                for Victim { replica, block, age, uses } in victims {
                    <li>
                        {replica}{", "}{block}
                        <span class="aside">{format!(" {age} old, {}", counted(uses, "use"))}</span>
                    </li>
                }
            </ol>
        </div>
    }
}
