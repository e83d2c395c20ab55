//! The index after the selected step.

use std::rc::Rc;

use cpol_base::clock::Duration;
use cpol_model::Message;
use cpol_server::Eviction;
use cpol_session::cards::{IndexRow, IndexView, Limit, Victim};
use cpol_syntax::words::{counted, grouped};
use cpol_ui::widgets::{left_out, send, table, use_answer};
use yew::prelude::*;

use crate::To;

#[derive(Properties, PartialEq)]
pub(crate) struct IndexProps {
    pub view: Option<Rc<IndexView>>,
    pub is_open: bool,
    pub step: usize,
    pub later: Duration,
    pub to: To,
}

#[component]
pub(crate) fn Index(props: &IndexProps) -> Html {
    let IndexProps {
        view,
        is_open,
        step,
        later,
        to,
    } = props;
    let node = use_answer(view.is_some());
    html! {
        <div ref={node} class="card">
            <div class="section-head">
                <h2 class="eyebrow">{"Index"}</h2>
                <button type="button" aria-expanded={is_open.to_string()}
                    onclick={send(to, Message::ShowIndex(!is_open))}>
                    {if *is_open { "Hide the index" } else { "Show the index" }}
                </button>
            </div>
            {view.as_ref().map(|view| contents(view, *step, *later)).unwrap_or_default()}
        </div>
    }
}

fn contents(view: &IndexView, step: usize, later: Duration) -> Html {
    const HEADINGS: [&str; 7] = ["replica", "scope", "from", "entries", "age", "uses", "tier"];
    let (entries, evictions) = (view.totals.entries, view.totals.evictions);
    let [ttl, cap, quota] = [evictions.ttl, evictions.cap, evictions.quota].map(grouped);
    let wait = if later == Duration::ZERO {
        String::new()
    } else {
        format!(" and a wait of {later}")
    };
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
                {format!("After step {}{wait}, at +{}. Evicted so far: ", step + 1, view.at)}
                {format!("{ttl} by the TTL, {cap} by the cap, {quota} by quotas.")}
            </p>
            <div class="pair">
                {fill("Cap", "entry", entries, Some(view.max_entries).filter(|cap| *cap > 0))}
                {fill(&format!("Quota of {}", view.tenant), "prefix", view.tenant_prefixes,
                    view.quota)}
            </div>
            if !view.rows.is_empty() {
                {victims(view)}
                {table("", "Entries", &HEADINGS, view.rows.iter().map(row))}
                {left_out(view.hidden_rows, "row")}
            }
        </div>
    }
}

/// Only for the limit that is reached first, since the other's order would not come true.
fn victims(view: &IndexView) -> Html {
    let at_cap = |order: Eviction, victims| {
        next(
            &format!("Next to go at the cap under {order}"),
            order == view.eviction,
            victims,
        )
    };
    match view.first_limit {
        Some(Limit::Quota) => html! {
            <>
                {next("Next to go at the quota", true, &view.next_at_quota)}
                <p class="help">
                    {"The quota is reached before the cap. It takes the oldest prefix from all "}
                    {"its holders, under LRU and LFU alike."}
                </p>
            </>
        },
        Some(Limit::Cap) => html! {
            <>
                <div class="pair">
                    {at_cap(Eviction::Lru, &view.next_lru)}
                    {at_cap(Eviction::Lfu, &view.next_lfu)}
                </div>
                <p class="help">{"Uses are counted only while the policy says LFU."}</p>
            </>
        },
        None => html! { <p class="help">{"With no cap and no quota, only the TTL evicts."}</p> },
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

fn next(title: &str, is_in_force: bool, victims: &[Victim]) -> Html {
    html! {
        <div class="victims">
            <p>
                <b>{title}</b>{" "}
                if is_in_force { <span class="badge">{"in force"}</span> }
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
