//! The index after the selected step.

use cpol_core::playground::{IndexRow, IndexView, Victim};
use cpol_core::words::{counted, grouped};
use yew::prelude::*;

use crate::widgets::table;

pub fn index(view: &IndexView, step: usize) -> Html {
    let evictions = view.totals.evictions;
    let row = |row: &IndexRow| {
        let age = if row.is_stale { format!("{} (stale)", row.age) } else { row.age.clone() };
        let tier = row.tier.as_str().trim_start_matches("CACHE_TIER_").to_owned();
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
            <p class="help">{format!(
                "After step {}, at +{}. Evicted so far: {} by the TTL, {} by the cap, {} by quotas.",
                step + 1, view.at, grouped(evictions.ttl), grouped(evictions.cap), grouped(evictions.quota),
            )}</p>
            <div class="pair">
                {fill("Cap", counted(view.totals.entries, "entry"), view.totals.entries, Some(view.max_entries).filter(|cap| *cap > 0))}
                {fill(&format!("Quota of {}", view.tenant), counted(view.tenant_prefixes, "prefix"), view.tenant_prefixes, view.quota)}
            </div>
            if !view.rows.is_empty() {
                {table("", "Entries", &["replica", "scope", "from", "entries", "age", "uses", "tier"], view.rows.iter().map(row))}
                if view.hidden_rows > 0 { <p class="help">{format!("{} more rows are not shown.", grouped(view.hidden_rows))}</p> }
                <div class="pair">{next("LRU", !view.is_lfu, &view.next_lru)}{next("LFU", view.is_lfu, &view.next_lfu)}</div>
                <p class="help">{"Uses are counted only while the policy says LFU."}</p>
            }
        </div>
    }
}

fn fill(title: &str, amount: String, used: u64, limit: Option<u64>) -> Html {
    html! {
        <div>
            <p><b>{title}</b>{": "}{amount}{limit.map_or(", with no limit".to_owned(), |limit| format!(" of {}", grouped(limit)))}</p>
            if let Some(limit) = limit { <progress aria-label={title.to_owned()} value={used.to_string()} max={limit.max(1).to_string()} /> }
        </div>
    }
}

fn next(order: &str, is_in_force: bool, victims: &[Victim]) -> Html {
    let victim = |victim: &Victim| html! { <li>{format!("{}, {}", victim.replica, victim.block)}<span class="aside">{format!(" {} old, {}", victim.age, counted(victim.uses, "use"))}</span></li> };
    html! {
        <div>
            <p><b>{format!("Next to go under {order}")}</b>{" "}if is_in_force { <span class="badge">{"in force"}</span> }</p>
            <ol>{for victims.iter().map(victim)}</ol>
        </div>
    }
}
