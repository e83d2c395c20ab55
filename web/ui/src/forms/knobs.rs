//! A control for each field of the policy.

use std::rc::Rc;

use cpol_input::policy::{Field, FieldExt, Scale, ValueSource};
use cpol_input::store::PolicyRef;
use cpol_session::cards::{Band, Bands, Knob, PolicyForm};
use cpol_session::edit::Edit;
use cpol_session::{Action, Axis};
use cpol_syntax::shape::Type;
use yew::prelude::*;

use super::Slider;
use super::controls::live;
use crate::Act;
use crate::widgets::{TextInput, icon_button, rich, send};

#[derive(Properties, PartialEq)]
pub struct KnobsProps {
    pub form: Rc<PolicyForm>,
    pub fields: Vec<Field>,
    pub bands: Rc<Bands>,
    pub act: Act,
}

#[component]
pub fn Knobs(props: &KnobsProps) -> Html {
    let KnobsProps {
        form,
        fields,
        bands,
        act,
    } = props;
    let knobs = fields
        .iter()
        .filter_map(|field| form.knobs.iter().find(|knob| knob.field == *field));
    html! {
        <div class="knobs">
            for knob in knobs {
                <KnobRow policy={form.policy.clone()} knob={knob.clone()}
                    bands={bands.of_knob(knob.field).to_vec()} {act} />
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct KnobRowProps {
    policy: PolicyRef,
    knob: Knob,
    bands: Vec<Band>,
    act: Act,
}

#[component]
fn KnobRow(props: &KnobRowProps) -> Html {
    let (knob, field, policy) = (&props.knob, props.knob.field, props.policy.clone());
    let set = props
        .act
        .reform(move |text| Action::Edit(Edit::Policy(policy.clone(), field, text)));
    let default = field.property().default.unwrap_or("unset");
    let is_written = knob.source != ValueSource::Default;
    let reset = format!("Reset {} to its default, {default}", field.key());
    html! {
        <div class="knob">
            <div class="knob-head">
                <span class="knob-name">{field.key()}</span>
                <span class={classes!("source", knob.source.as_str())}>
                    {knob.source.as_str()}
                    if is_written { {icon_button("↺", reset, send(&set, String::new()))} }
                </span>
                {control(props, default, &set)}
            </div>
            if let Some(scale) = Scale::of(field) {
                <Slider label={format!("{} slider", field.key())} axis={Axis::Knob(scale)}
                    value={scale.value(&knob.effective)} bands={props.bands.clone()}
                    on_change={set.reform(move |value| scale.text(value))} />
            }
            <p class="help">
                {rich(field.property().help)}
                if is_written { {format!(" Default: {default}.")} }
            </p>
        </div>
    }
}

fn control(
    KnobRowProps {
        policy, knob, act, ..
    }: &KnobRowProps,
    default: &'static str,
    set: &Callback<String>,
) -> Html {
    let label = knob.field.key();
    match knob.field.property().kind {
        Type::Choice(choices) => html! {
            <span class="choices" role="group" aria-label={label}>
                for choice in choices {
                    <button type="button" aria-pressed={(knob.effective == *choice).to_string()}
                        onclick={send(set, (*choice).to_owned())}>{*choice}</button>
                }
            </span>
        },
        Type::Bool => {
            let is_on = knob.effective == "true";
            html! {
                <input type="checkbox" role="switch" aria-label={label} checked={is_on}
                    onchange={send(set, (!is_on).to_string())} />
            }
        }
        _ => {
            let (policy, field) = (policy.clone(), knob.field);
            let (on_input, on_finish) = live(act, move |entered| {
                Some(match entered {
                    Some(typed) => Edit::Policy(policy.clone(), field, typed),
                    None => Edit::BlankPolicy(policy.clone(), field),
                })
            });
            html! {
                <TextInput {label} value={knob.written.clone()} placeholder={default}
                    {on_input} {on_finish} />
            }
        }
    }
}
