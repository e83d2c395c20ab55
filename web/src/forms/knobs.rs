//! A control for each field of the policy.

use cpol_core::playground::{Edit, Knob, Scale};
use cpol_core::report::{Field, ValueSource};
use cpol_core::shape::Type;
use yew::prelude::*;

use super::{Slider, slider};
use crate::session::{Act, Action, Session};
use crate::widgets::{TextInput, icon_button, rich, send};

pub fn knobs(session: &Session, fields: &[Field], act: &Act) -> Html {
    let Some(form) = session.forms.policy.as_ref().filter(|_| !fields.is_empty()) else {
        return Html::default();
    };
    let one = |field: &Field| {
        let (policy, field) = (form.policy.clone(), *field);
        let set = act.reform(move |text| Action::Edit(Edit::Policy(policy.clone(), field, text)));
        form.knobs.iter().find(|knob| knob.field == field).map(|state| knob(session, state, &set))
    };
    html! { <div class="knobs">{for fields.iter().filter_map(one)}</div> }
}

fn knob(session: &Session, knob: &Knob, set: &Callback<String>) -> Html {
    let (field, property) = (knob.field, knob.field.property());
    let default = property.default.unwrap_or("unset");
    let choice = |choice: &&'static str| {
        html! { <button type="button" aria-pressed={(knob.effective == *choice).to_string()} onclick={send(set, (*choice).to_owned())}>{*choice}</button> }
    };
    let control = match property.kind {
        Type::Choice(choices) => {
            html! { <span class="choices" role="group" aria-label={field.key()}>{for choices.iter().map(choice)}</span> }
        }
        Type::Bool => {
            let is_on = knob.effective == "true";
            html! { <input type="checkbox" role="switch" aria-label={field.key()} checked={is_on} onchange={send(set, (!is_on).to_string())} /> }
        }
        _ => {
            html! { <TextInput label={field.key()} value={knob.written.clone()} placeholder={default} on_commit={set} /> }
        }
    };
    let is_written = knob.source != ValueSource::Default;
    html! {
        <div class="knob">
            <div class="knob-head">
                <span class="knob-name">{field.key()}</span>
                <span class={classes!("source", knob.source.as_str())}>
                    {knob.source.as_str()}
                    if is_written { {icon_button("↺", format!("Reset {} to its default, {default}", field.key()), send(set, String::new()))} }
                </span>
                {control}
            </div>
            {Scale::of(field).map(|scale| scaled(session, knob, scale, set))}
            <p class="help">{rich(property.help)}if is_written { {format!(" Default: {default}.")} }</p>
        </div>
    }
}

fn scaled(session: &Session, knob: &Knob, scale: Scale, set: &Callback<String>) -> Html {
    let (value, last) = (scale.value(&knob.effective), scale.stops.len() - 1);
    let bands = session.bands.knobs.iter().find(|(field, _)| *field == knob.field);
    slider(&Slider {
        label: format!("{} slider", knob.field.key()),
        position: scale.position(value).round() as usize,
        last,
        value,
        bands: bands.map_or(&[], |(_, bands)| bands),
        share: &|value| scale.position(value) / last as f64,
        words: &|value| scale.text(value),
        on_slide: set.reform(move |position: usize| scale.text(scale.stops[position.min(last)])),
        on_jump: set.reform(move |value| scale.text(value)),
    })
}
