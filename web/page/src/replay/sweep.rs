//! One field swept over several values.

use std::rc::Rc;

use cpol_fleet::report::{SweepPoint, Swept};
use cpol_fleet::usual_values;
use cpol_input::policy::{Field, FieldExt};
use cpol_model::replay::{self, Export, Message};
use cpol_session::Action;
use cpol_session::cards::PolicyForm;
use cpol_session::edit::Edit;
use cpol_syntax::words::grouped;
use cpol_ui::Act;
use cpol_ui::widgets::{Select, TextInput, button, rich, table, use_in_view};
use yew::prelude::*;

use super::plot::{Mark, Plot, Series, as_count, as_percent, plot};
use super::results::download;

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
                    placeholder={usual_values(field).join(", ")}
                    on_input={to.reform(Message::SweepValues)} />
                {button("Sweep", "", to, Message::Sweep)}
            </div>
            {props.sweep.as_ref().map(|sweep| results(&sweep.swept, props)).unwrap_or_default()}
        </div>
    }
}

fn results(
    swept: &Swept,
    SweepProps {
        form,
        is_stale,
        to,
        act,
        ..
    }: &SweepProps,
) -> Html {
    let Some(field) = swept.field.filter(|_| swept.ok) else {
        let error = swept
            .diagnostics
            .first()
            .map(|error| format!("{}. {}", error.message, error.help))
            .unwrap_or_default();
        return html! { <p class="stale-mark" role="alert">{rich(&error)}</p> };
    };
    let positions: Vec<String> = swept
        .points
        .iter()
        .map(|point| point.value.to_string())
        .collect();
    let draw = |title: &str, format, value: fn(&SweepPoint) -> f64| {
        let series = Series {
            name: title.to_owned(),
            class: "hit",
            mark: Mark::Bars,
            values: swept
                .points
                .iter()
                .map(|point| Some(value(point)))
                .collect(),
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
        let choose = form.as_ref().filter(|_| !is_stale).map(|form| {
            if form
                .knobs
                .iter()
                .any(|knob| knob.field == field && knob.effective == value)
            {
                html! { <span class="badge">{"in use"}</span> }
            } else {
                button(
                    "Use this value",
                    "link",
                    act,
                    Action::Edit(Edit::Policy(form.policy.clone(), field, value.clone())),
                )
            }
        });
        let cells = [
            value,
            format!("{:.1}%", 100.0 * point.reuse),
            format!("{:.2}×", point.imbalance),
            grouped(point.peak_entries),
        ];
        cells
            .into_iter()
            .map(Html::from)
            .chain([choose.unwrap_or_default()])
            .collect()
    };
    let headings = [field.key(), "reuse", "imbalance", "peak entries", "choose"];
    html! {
        <div class={classes!("outcome", is_stale.then_some("stale"))}>
            if *is_stale {
                <p class="stale-mark">{"Stale: the policy or fleet has changed. Sweep again."}</p>
            }
            <div class="plots">
                {draw("Reuse", as_percent, |point| point.reuse)}
                {draw("Imbalance", |ratio| as_count(ratio) + "×", |point| point.imbalance)}
                {draw("Peak entries", as_count, |point| point.peak_entries as f64)}
            </div>
            {table("numbers", "Sweep", &headings, swept.points.iter().map(row))}
            <div class="toolbar">
                {download("Download the sweep as JSON", Export::SweepJson, *is_stale, to)}
                {download("Download the sweep as CSV", Export::SweepCsv, *is_stale, to)}
            </div>
        </div>
    }
}
