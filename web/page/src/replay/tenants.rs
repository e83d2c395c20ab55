//! Each tenant apart.

use cpol_fleet::report::TenantAnalysis;
use cpol_ui::widgets::{left_out, table};
use yew::prelude::*;

pub(super) const MOST_SHOWN: usize = 20;

pub(super) fn table_of(tenants: &[TenantAnalysis]) -> Html {
    let row = |it: &TenantAnalysis| it.cells().map(Html::from).to_vec();
    let rows = tenants.iter().take(MOST_SHOWN).map(row);
    html! {
        if !tenants.is_empty() {
            <div class="card">
                <h2 class="eyebrow">{"Each tenant"}</h2>
                {table("numbers", "Tenants", &TenantAnalysis::HEADINGS, rows)}
                {left_out(tenants.len().saturating_sub(MOST_SHOWN), "tenant")}
            </div>
        }
    }
}
