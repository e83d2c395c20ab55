//! Each tenant apart.

use cpol_fleet::report::TenantAnalysis;
use cpol_fleet::{percent, reuse, time};
use cpol_syntax::words::grouped;
use cpol_ui::widgets::{left_out, table};
use yew::prelude::*;

pub(super) const MOST_SHOWN: usize = 20;

pub(super) fn table_of(tenants: &[TenantAnalysis]) -> Html {
    const HEADINGS: [&str; 7] = [
        "Tenant",
        "Requests",
        "Reuse",
        "Round-robin's",
        "Mean first token",
        "Round-robin's",
        "Routing",
    ];
    let row = |TenantAnalysis {
                   tenant,
                   verdict,
                   routed,
                   round_robin,
                   ..
               }: &TenantAnalysis| {
        [
            tenant.clone(),
            grouped(routed.requests),
            percent(reuse(routed)),
            percent(reuse(round_robin)),
            time(routed.ttft_micros.mean),
            time(round_robin.ttft_micros.mean),
            verdict.effect.to_string(),
        ]
        .map(Html::from)
        .to_vec()
    };
    let rows = tenants.iter().take(MOST_SHOWN).map(row);
    html! {
        if !tenants.is_empty() {
            <div class="card">
                <h2 class="eyebrow">{"Each tenant"}</h2>
                {table("numbers", "Tenants", &HEADINGS, rows)}
                {left_out(tenants.len().saturating_sub(MOST_SHOWN), "tenant")}
            </div>
        }
    }
}
