//! A finished tuning: what to do, and the evidence for it.

use cpol_model::replay::{Export, Message, TuneMessage};
use cpol_syntax::words::{capitalised, counted};
use cpol_tune::report::{Advice, Cure, Drill, Figures, TenantEffect, Tuned, TunedField};
use cpol_tune::{pair, pair_units, share_of};
use cpol_ui::widgets::{left_out, rich, send_once, table};
use yew::prelude::*;

use super::results::download;
use super::tenants::MOST_SHOWN;

pub(super) fn conclusion(tuned: &Tuned) -> Html {
    let Some((advice, words)) = tuned.advice.zip(tuned.conclusion.as_ref()) else {
        return Html::default();
    };
    let tone = if advice == Advice::Keep {
        "none"
    } else {
        "hit"
    };
    html! {
        <div class={classes!("verdict", tone)} data-advice={advice.as_str()}>
            <p class="finding" role="status">{rich(words)}</p>
            if let Some(confirmation) = &tuned.confirmation {
                <p class="help">{&confirmation.summary}</p>
            }
            if tuned.lasts.is_some() {
                <p class="help">{tuned.stretch.clone().unwrap_or_default()}</p>
            }
            <p class="help">{rich(tuned.assumptions.as_deref().unwrap_or_default())}</p>
            for trace in &tuned.traces { <p class="help">{rich(&trace.summary)}</p> }
        </div>
    }
}

/// The change outside the policy that lasts, with the policy that goes with it.
pub(super) fn cure(
    tuned: &Tuned,
    (is_in_use, is_stale): (bool, bool),
    to: &Callback<TuneMessage>,
) -> Html {
    let Some(cured) = &tuned.cured else {
        return Html::default();
    };
    let (label, message) = if is_in_use {
        ("Undo the cure", TuneMessage::Revert)
    } else {
        ("Apply the cure", TuneMessage::ApplyCure)
    };
    html! {
        <div class="cure">
            <h3 class="eyebrow">{"The cure"}</h3>
            <ul class="reasons">
                <li>
                    <code>{format!("{}: {}", cured.setting, cured.value)}</code>
                    <p>{rich(&cured.deployment)}</p>
                </li>
                for it in &cured.recommended.changes { {change(tuned, it)} }
            </ul>
            <div class="toolbar">
                <button type="button" class={classes!((!is_in_use).then_some("primary"))}
                    disabled={is_stale && !is_in_use} onclick={send_once(to, message)}>
                    {label}
                </button>
                if is_in_use { <span class="badge">{"applied"}</span> }
            </div>
        </div>
    }
}

fn change(tuned: &Tuned, change: &TunedField) -> Html {
    let share = share_of(tuned.objective, change);
    html! {
        <li>
            <code>{format!("{}: {} → {}", change.field, change.from, change.to)}</code>
            {" "}<span class="aside">{share}</span>
            <p>{&change.why}</p>
        </li>
    }
}

fn section(tuned: &Tuned, title: &str, headings: &[&str], rows: Vec<Vec<Html>>) -> Html {
    html! {
        if !rows.is_empty() {
            <div>
                <div class="section-head">
                    <h3 class="eyebrow">{title}</h3>
                    <span class="aside">{capitalised(pair_units(tuned.objective))}</span>
                </div>
                {table("numbers", title, headings, rows.into_iter())}
            </div>
        }
    }
}

/// On a phone it breaks between its two figures.
fn cell(pair: &str) -> Html {
    html! { for figure in pair.split_inclusive(',') { <span class="reading">{figure}</span> } }
}

pub(super) fn evidence(tuned: &Tuned, is_stale: bool, to: &Callback<Message>) -> Html {
    let row = |name: Html, all: &[Figures]| {
        let cells = all.iter().map(|it| cell(&pair(tuned.objective, *it)));
        [name].into_iter().chain(cells).collect::<Vec<Html>>()
    };
    let badge =
        |is_due: bool, word: &str| html! { if is_due { <span class="badge">{word}</span> } };
    let drill = |it: &Drill| {
        let name = html! { <>{capitalised(&it.label)}{" "}{badge(it.failed, "failed")}</> };
        row(name, &[it.current, it.recommended, it.round_robin])
    };
    let tenant = |it: &TenantEffect| row(it.tenant.clone().into(), &[it.current, it.recommended]);
    let cure = |it: &Cure| {
        let name = html! {
            <>
                <code>{format!("{}: {}", it.setting, it.value)}</code>

                <p class="help">{capitalised(&it.label)}</p>
            </>
        };
        row(name, &[it.current, it.recommended])
    };
    let changes = tuned.recommended.as_ref().map_or(&[][..], |it| &it.changes);
    let tenants = tuned.tenants.iter().take(MOST_SHOWN).map(tenant).collect();
    html! {
        <>
            if !changes.is_empty() {
                <div>
                    <h3 class="eyebrow">{"What each field gives"}</h3>
                    <ul class="reasons">for it in changes { {change(tuned, it)} }</ul>
                </div>
            }
            {section(tuned, "Drills", &["Drill", "Current", "Recommended", "Round-robin"],
                tuned.drills.iter().map(drill).collect())}
            {section(tuned, "Drills with the cure", &["Drill", "Current", "Its \
                policy", "Round-robin"],
                tuned.cured.iter().flat_map(|it| &it.drills).map(drill).collect())}
            {section(tuned, "Other tenants", &["Tenant", "Current", "Recommended"], tenants)}
            {left_out(tuned.tenants.len().saturating_sub(MOST_SHOWN), "tenant")}
            {section(tuned, "Outside the policy", &["Setting", "Current", "Recommended"],
                tuned.cures.iter().filter(|it| it.helps).map(cure).collect())}
            <p class="help">
                {counted(tuned.trials.len(), "trial")}{" took "}{counted(tuned.replays, "replay")}
                {". "}{tuned.time_caveat.clone().unwrap_or_default()}
            </p>
            <div class="toolbar">
                {download("Download the manifest", Export::TunedManifest, is_stale, to)}
                {download("Download the tuning as Markdown", Export::TuningMarkdown, is_stale, to)}
                {download("Download the tuning as JSON", Export::TuningJson, is_stale, to)}
            </div>
        </>
    }
}
