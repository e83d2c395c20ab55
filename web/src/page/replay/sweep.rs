//! One field swept over several values.

use cpol_core::playground::Edit;
use cpol_core::replay::usual_values;
use cpol_core::report::{Field, SweepPoint, Swept};
use cpol_core::words::grouped;
use yew::prelude::*;

use super::plot::{Mark, Plot, Series, as_count, as_percent, plot};
use super::{Export, Message, Replay};
use crate::session::{Act, Action, Session};
use crate::widgets::{Select, TextInput, button, rich, table};

pub fn card(replay: &Replay, session: &Session, to: &Callback<Message>, act: &Act) -> Html {
    let field = replay.sweep_field;
    let options: Vec<_> =
        Field::ALL.iter().map(|field| (field.to_string(), field.key().to_owned())).collect();
    let on_pick = to.reform(move |name: String| Message::SweepField(Field::find(&name).unwrap_or(field)));
    html! {
        <div class="card sweep">
            <h2 class="eyebrow">{"Sweep one field"}</h2>
            <div class="toolbar">
                <Select label="Field to sweep" value={field.as_str()} {options} {on_pick} />
                <TextInput label="Values to try" value={replay.sweep_values.clone()} placeholder={usual_values(field).join(", ")} on_commit={to.reform(Message::SweepValues)} />
                {button("Sweep", "", to, Message::Sweep)}
            </div>
            {replay.swept.as_ref().map(|swept| results(swept, session, to, act))}
        </div>
    }
}

fn results(swept: &Swept, session: &Session, to: &Callback<Message>, act: &Act) -> Html {
    let Some(field) = swept.field.filter(|_| swept.ok) else {
        let error = swept
            .diagnostics
            .first()
            .map(|error| format!("{}. {}", error.message, error.help))
            .unwrap_or_default();
        return html! { <p class="stale-mark" role="alert">{rich(&error)}</p> };
    };
    let positions: Vec<String> = swept.points.iter().map(|point| point.value.to_string()).collect();
    let draw = |title: &str, format, value: fn(&SweepPoint) -> f64| {
        let series = Series {
            name: title.to_owned(),
            class: "hit",
            mark: Mark::Bars,
            values: swept.points.iter().map(|point| Some(value(point))).collect(),
        };
        plot(&Plot {
            title,
            series: vec![series],
            format,
            positions: &positions,
            cursor: None,
            on_pick: None,
        })
    };
    let row = |point: &SweepPoint| {
        let value = point.value.to_string();
        let choose = session.forms.policy.as_ref().map(|form| {
            match form.knobs.iter().any(|knob| knob.field == field && knob.effective == value) {
                true => html! { <span class="badge">{"in use"}</span> },
                false => button(
                    "Use this value",
                    "link",
                    act,
                    Action::Edit(Edit::Policy(form.policy.clone(), field, value.clone())),
                ),
            }
        });
        let cells = [
            value,
            format!("{:.1}%", 100.0 * point.reuse),
            format!("{:.2}×", point.imbalance),
            grouped(point.peak_entries),
        ];
        cells.into_iter().map(Html::from).chain([choose.unwrap_or_default()]).collect()
    };
    html! {
        <>
            <div class="plots">
                {draw("Reuse", as_percent, |point| point.reuse)}
                {draw("Imbalance", |ratio| format!("{}×", as_count(ratio)), |point| point.imbalance)}
                {draw("Peak entries", as_count, |point| point.peak_entries as f64)}
            </div>
            {table("numbers", "Sweep", &[field.key(), "reuse", "imbalance", "peak entries", "choose"], swept.points.iter().map(row))}
            <div class="toolbar">
                {button("Download the sweep as JSON", "", to, Message::Download(Export::SweepJson))}
                {button("Download the sweep as CSV", "", to, Message::Download(Export::SweepCsv))}
            </div>
        </>
    }
}
