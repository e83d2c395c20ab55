//! The left side: the same text, edited through four tabs.

use cpol_core::playground::{Edit, PolicyForm};
use cpol_core::report::Field;
use yew::prelude::*;

use super::{Message, Page, View};
use crate::editor::editor;
use crate::forms;
use crate::host::Host;
use crate::session::{Act, Action, Session};
use crate::widgets::{button, rich, tabs};

const GROUPS: [(&str, &[Field]); 4] = [
    ("Filters", &[Field::MinimumMatchedTokens, Field::RoutingFloorScore, Field::MinimumPrefixTokens]),
    ("Eviction", &[Field::EvictionTtl, Field::Eviction]),
    ("Answering", &[Field::AffinityRouting, Field::LookupTimeoutMs]),
    ("Strategy", &[Field::EnableChainMatching, Field::RequireChain, Field::EnableTenantHot]),
];

pub fn tab_names(view: View) -> &'static [&'static str] {
    if view == View::Replay {
        &["Policy", "Fleet", "YAML"]
    } else {
        &["Policy", "Replicas", "Request", "YAML"]
    }
}

pub fn panels(page: &Page, host: &Host, to: &Callback<Message>, act: &Act) -> Html {
    let session = &page.session;
    let panel = match page.tab {
        "Policy" => policy(session, to, act),
        "Replicas" => forms::replicas(session, act),
        "Request" => request(session, act),
        "Fleet" => forms::rows(&session.forms.replay, act),
        _ => editor(session, host, act),
    };
    html! { <>{echo(session)}{tabs(tab_names(page.view), page.tab, &to.reform(Message::Tab), html! { <div key={page.tab}>{panel}</div> })}</> }
}

/// On a narrow screen the result is out of sight while editing, so one line of it comes along.
fn echo(session: &Session) -> Option<Html> {
    let (class, words) = match session.diagnostics.first().filter(|_| session.is_stale) {
        Some(error) => ("echo error", error.message.replace('`', "")),
        None => ("echo", session.outcome.as_ref()?.lookup.as_ref()?.response.to_string()),
    };
    Some(html! { <p {class} aria-hidden="true">{words}</p> })
}

fn policy(session: &Session, to: &Callback<Message>, act: &Act) -> Html {
    let Some(form) = &session.forms.policy else {
        let words = match session.is_stale {
            true => "Fix the error in the YAML to edit the policy here.",
            false => {
                "No policy can govern this request: its `tenantId` is not a valid namespace, so it gets the defaults."
            }
        };
        return html! { <p class="empty">{rich(words)}</p> };
    };
    let group = |(title, fields): (&'static str, &[Field])| html! { <><h2 class="eyebrow">{title}</h2>{forms::knobs(session, fields, act)}</> };
    html! {
        <>
            <div class="section-head">
                <span class="policy-name"><span class="aside">{&form.policy.namespace}{" / "}</span><b>{if form.policy.exists { &*form.policy.name } else { "no policy" }}</b></span>
                {button("Copy manifest", "", to, Message::CopyManifest)}
            </div>
            {for remarks(form).iter().map(|remark| html! { <p class="remark">{rich(remark)}</p> })}
            {for GROUPS.into_iter().map(group)}
        </>
    }
}

fn remarks(form: &PolicyForm) -> Vec<String> {
    let list = |names: &[String]| format!("`{}`", names.join("`, `"));
    let remarks = [
        (!form.policy.exists).then(|| {
            "This namespace has no CachePolicy, so these are the defaults. Changing one adds a policy."
                .to_owned()
        }),
        form.policy
            .step
            .map(|step| format!("Step {} applies this policy, and these controls edit that step.", step + 1)),
        (!form.shadowed.is_empty()).then(|| {
            format!("Shadowed, with no effect: {}. The smallest name wins whole.", list(&form.shadowed))
        }),
        (!form.elsewhere.is_empty())
            .then(|| format!("The policies in {} govern other tenants.", list(&form.elsewhere))),
    ];
    remarks.into_iter().flatten().collect()
}

fn request(session: &Session, act: &Act) -> Html {
    let number = session.outcome.as_ref().map_or(1, |outcome| outcome.lookup_number.max(1));
    let add = act.clone();
    let onclick = move |_| {
        add.emit(Action::Edit(Edit::AddLookup));
        add.emit(Action::SelectStep(usize::MAX));
    };
    html! {
        <>
            <div class="section-head">
                <span class="eyebrow">{if session.forms.request.is_some() { format!("Lookup {number}") } else { "No lookup yet".to_owned() }}</span>
                <button type="button" {onclick}>{"Add lookup"}</button>
            </div>
            if let Some(form) = &session.forms.request {
                <div class="knob">
                    <span class="knob-name">{"prompt"}</span>
                    {forms::prompt(form, &session.forms.segments, "of the request", act)}
                    <p class="help">{"Segments in order. Their lengths are under Replicas."}</p>
                </div>
                {forms::rows(&form.controls, act)}
            }
        </>
    }
}
