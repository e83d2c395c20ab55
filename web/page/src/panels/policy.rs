//! The Policy tab.

use std::rc::Rc;

use cpol_input::policy::Group;
use cpol_model::Message;
use cpol_session::Action;
use cpol_session::cards::{Bands, PolicyForm};
use cpol_ui::Act;
use cpol_ui::forms::Knobs;
use cpol_ui::widgets::{Select, button, rich};
use yew::prelude::*;

use crate::To;

#[derive(Properties, PartialEq)]
pub(crate) struct PolicyPanelProps {
    pub form: Option<Rc<PolicyForm>>,
    pub bands: Rc<Bands>,
    pub is_stale: bool,
    pub is_busy: bool,
    pub to: To,
    pub act: Act,
}

#[component]
pub(crate) fn PolicyPanel(props: &PolicyPanelProps) -> Html {
    let PolicyPanelProps {
        form,
        bands,
        is_stale,
        is_busy,
        to,
        act,
    } = props;
    let Some(form) = form else {
        let words = if *is_busy {
            "Evaluating…"
        } else if *is_stale {
            "Fix the error in the YAML to edit the policy here."
        } else {
            "No policy can govern this request: its `tenantId` is not a valid namespace, so it \
             gets the defaults."
        };
        return html! { <p class="empty">{rich(words)}</p> };
    };
    html! {
        <>
            <div class="section-head">
                <span class="policy-name">
                    <span class="aside">{&form.policy.namespace}{" / "}</span>
                    <b>{if form.policy.exists { &*form.policy.name } else { "no policy" }}</b>
                </span>
                {button("Copy manifest", "", to, Message::CopyManifest)}
            </div>
            {namespace_picker(form, act)}
            for remark in remarks(form) { <p class="remark">{rich(&remark)}</p> }
            for group in Group::ALL {
                <h2 class="eyebrow">{group.as_str()}</h2>
                <Knobs {form} fields={group.fields()} {bands} {act} />
            }
        </>
    }
}

fn namespace_picker(form: &PolicyForm, act: &Act) -> Html {
    let options: Vec<_> = form
        .namespaces
        .iter()
        .map(|name| (name.clone(), name.clone()))
        .collect();
    html! {
        if form.can_pick && options.len() > 1 {
            <label class="remark row">
                {format!("This text has policies in {} namespaces. Show", options.len())}
                <Select label="Namespace" value={form.policy.namespace.clone()} {options}
                    on_pick={act.reform(Action::SelectNamespace)} />
            </label>
        }
    }
}

fn remarks(form: &PolicyForm) -> Vec<String> {
    const MOST_NAMED: usize = 5;
    let others = form
        .namespaces
        .iter()
        .filter(|name| **name != form.policy.namespace);
    let elsewhere: Vec<String> = others.cloned().collect();
    let list = |names: &[String]| match names.split_at_checked(MOST_NAMED) {
        Some((first, [_, ..])) => format!("`{}` and more", first.join("`, `")),
        _ => format!("`{}`", names.join("`, `")),
    };
    let remarks = [
        (!form.policy.exists).then(|| {
            "This namespace has no CachePolicy, so these are the defaults. Changing one adds a \
             policy."
                .to_owned()
        }),
        form.policy.step.map(|step| {
            format!(
                "Step {} applies this policy, and these controls edit that step.",
                step + 1
            )
        }),
        (!form.shadowed.is_empty()).then(|| {
            format!(
                "Shadowed, with no effect: {}. The smallest name wins whole.",
                list(&form.shadowed)
            )
        }),
        (!form.can_pick && !elsewhere.is_empty())
            .then(|| format!("The policies in {} govern other tenants.", list(&elsewhere))),
    ];
    remarks.into_iter().flatten().collect()
}
