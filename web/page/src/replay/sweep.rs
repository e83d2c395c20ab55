//! One field swept over several values.

use std::rc::Rc;

use cpol_fleet::report::Swept;
use cpol_input::policy::{Field, FieldExt};
use cpol_model::replay::{self, Export, Message};
use cpol_session::Action;
use cpol_session::cards::PolicyForm;
use cpol_session::edit::Edit;
use cpol_ui::Act;
use cpol_ui::widgets::{Problems, Select, TextInput, button, rich, use_in_view};
use yew::prelude::*;

use super::results::download;
use super::{overview, settled, sweep_points};

#[derive(Properties, PartialEq)]
pub(crate) struct SweepProps {
    pub field: Field,
    pub values: AttrValue,
    pub sweep: Option<Rc<replay::Sweep>>,
    pub is_stale: bool,
    pub form: Option<Rc<PolicyForm>>,
    pub to: Callback<Message>,
    pub act: Act,
}

#[component]
pub(crate) fn Sweep(props: &SweepProps) -> Html {
    let &SweepProps {
        field,
        ref values,
        ref to,
        ..
    } = props;
    let options: Vec<_> = Field::ALL
        .iter()
        .map(|field| (field.to_string(), field.key().to_owned()))
        .collect();
    let on_pick =
        to.reform(move |name: String| Message::SweepField(Field::find(&name).unwrap_or(field)));
    let node = use_in_view(props.sweep.as_ref().map(|sweep| format!("{:p}", *sweep)));
    html! {
        <div ref={node} class="card sweep">
            <h2 class="eyebrow">{"Sweep one field"}</h2>
            <div class="toolbar">
                <Select label="Field to sweep" value={field.as_str()} {options} {on_pick} />
                <TextInput label="Values to try" value={values} is_apart=true
                    placeholder={field.usual_values().join(", ")}
                    on_input={to.reform(Message::SweepValues)} />
                {button("Sweep", "", to, Message::Sweep)}
            </div>
            {props.sweep.as_ref().map(|sweep| results(&sweep.swept, props)).unwrap_or_default()}
        </div>
    }
}

fn results(swept: &Swept, props: &SweepProps) -> Html {
    let SweepProps {
        is_stale, to, act, ..
    } = props;
    let (Some(field), Some(verdict)) = (swept.field, &swept.verdict) else {
        let error = swept
            .diagnostics
            .first()
            .map(|error| format!("{}. {}", error.message, error.help));
        return html! { <p class="stale-mark" role="alert">{rich(&error.unwrap_or_default())}</p> };
    };
    let settled_values = cpol_tune::tables::settled_values(field.key(), swept);
    let assumptions = swept.assumptions.as_deref().unwrap_or_default();
    html! {
        <div class={classes!("outcome", is_stale.then_some("stale"))}>
            if *is_stale {
                <p class="stale-mark">{"Stale: the policy or fleet has changed. Sweep again."}</p>
            }
            {overview::verdict(verdict, (assumptions, swept.fleet.as_ref()), &swept.traces,
                Html::default())}
            {settled::table_of(&settled_values)}
            if !settled_values.rows.is_empty() {
                <p class="help">{"Those are settled. What follows is of the trace as it is."}</p>
            }
            if swept.points.iter().any(|it| !it.tenants.is_empty()) {
                <p class="help">{"The plots and the next table are over all tenants."}</p>
            }
            {sweep_points::plots(swept)}
            {sweep_points::table_of(swept, field, &|value| choose(field, value, props))}
            if let Some(caveat) = &swept.time_caveat { <p class="help">{caveat}</p> }
            if !is_stale { <Problems all={swept.diagnostics.clone()} {act} /> }
            <div class="toolbar">
                {download("Download the sweep as JSON", Export::SweepJson, *is_stale, to)}
                {download("Download the sweep as CSV", Export::SweepCsv, *is_stale, to)}
            </div>
        </div>
    }
}

fn choose(field: Field, value: String, props: &SweepProps) -> Html {
    let Some(form) = props.form.as_ref().filter(|_| !props.is_stale) else {
        return Html::default();
    };
    if form
        .knobs
        .iter()
        .any(|knob| knob.field == field && knob.effective == value)
    {
        return html! { <span class="badge">{"in use"}</span> };
    }
    button(
        "Use this value",
        "link",
        &props.act,
        Action::Edit(Edit::Policy(form.policy.clone(), field, value)),
    )
}
