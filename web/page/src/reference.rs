//! The Reference screen: the policy's fields, the stages and the reason codes.

use cpol_input::policy::{Field, FieldExt};
use cpol_model::reference::{REASON_CODES, STAGES};
use cpol_ui::widgets::{rich, table};
use yew::prelude::*;

const GOVERNS: &str = "A policy governs the lookups whose `tenantId` equals its namespace. Any \
     other tenant gets these defaults.";
const ORDER: &str = "In order. A request gate drops every replica at once; a fallback may still \
     offer a dropped one.";
const SCORE: &str = "`matched tokens × freshness × pressure factor × SLO bias × distinguishing`. \
     Freshness falls from 1 to 0 over the TTL. The pressure factor is 1 minus the replica's \
     load. The SLO bias rewards fresh entries when `ttftMs` is tight. Distinguishing is the \
     share of serving replicas that hold less, so a prefix that all of them hold scores 0.";

#[component]
pub(crate) fn Reference() -> Html {
    const COLUMNS: [&str; 4] = ["field under spec", "default", "acts at", "what it does"];
    let code = |name: &'static str| html! { <code>{name}</code> };
    let fields = Field::ALL.iter().map(|field| {
        let property = field.property();
        vec![
            code(field.as_str()),
            property.default.unwrap_or("unset").into(),
            code(field.stage().as_str()),
            rich(property.help),
        ]
    });
    let stages = STAGES
        .iter()
        .map(|(stage, meaning)| vec![code(stage.as_str()), rich(meaning)]);
    let reasons = REASON_CODES
        .iter()
        .map(|(reason, meaning)| vec![code(reason.as_str()), rich(meaning)]);
    html! {
        <div class="reference">
            <h2>{"CachePolicy fields"}</h2>
            <p class="help">{rich(GOVERNS)}</p>
            {table("prose", "Fields", &COLUMNS, fields)}
            <h2>{"Stages"}</h2>
            <p class="help">{ORDER}</p>
            {table("prose", "Stages", &["stage", "what it does"], stages)}
            <h2>{"The score"}</h2>
            <p>{rich(SCORE)}</p>
            <h2>{"Reason codes"}</h2>
            {table("prose", "Reason codes", &["code", "what the gateway is told"], reasons)}
        </div>
    }
}
