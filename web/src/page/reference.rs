//! The Reference view: the policy's fields, the stages and the reason codes.

use cpol_core::report::Field;
use cpol_core::{ReasonCode, Stage};
use yew::prelude::*;

use crate::widgets::{rich, table};

pub fn reference() -> Html {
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
    html! {
        <div class="reference">
            <h2>{"CachePolicy fields"}</h2>
            <p class="help">{rich("A policy governs the lookups whose `tenantId` equals its namespace. Any other tenant gets these defaults.")}</p>
            {table("prose", "Fields", &["field under spec", "default", "acts at", "what it does"], fields)}
            <h2>{"Stages"}</h2>
            <p class="help">{"In order. A request gate drops every replica at once; a fallback may still offer a dropped one."}</p>
            {table("prose", "Stages", &["stage", "what it does"], Stage::ALL.iter().map(|stage| vec![code(stage.as_str()), rich(stage.meaning())]))}
            <h2>{"The score"}</h2>
            <p>{rich("`matched tokens × freshness × pressure factor × SLO bias × distinguishing`. Freshness falls from 1 to 0 over the TTL. The pressure factor is 1 minus the replica's load. The SLO bias rewards fresh entries when `ttftMs` is tight. Distinguishing is the share of serving replicas that hold less, so a prefix that all of them hold scores 0.")}</p>
            <h2>{"Reason codes"}</h2>
            {table("prose", "Reason codes", &["code", "what the gateway is told"], ReasonCode::ALL.iter().map(|reason| vec![code(reason.as_str()), rich(reason.meaning())]))}
        </div>
    }
}
