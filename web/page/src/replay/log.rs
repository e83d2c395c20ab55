//! Picking a log's models, and its fields where no layout fits.

use std::collections::BTreeMap;

use cpol_base::log::LogField;
use cpol_model::replay::LogChoice;
use cpol_syntax::words::counted;
use cpol_traffic::report::{LogChoices, ModelRole};
use cpol_ui::widgets::{Select, button};
use yew::prelude::*;

const MOST_MODELS: usize = 50;
const ROLES: [(ModelRole, &str); 3] = [
    (ModelRole::Model, "this fleet's model"),
    (ModelRole::Adapter, "an adapter on it"),
    (ModelRole::Other, "another fleet's"),
];

#[derive(Properties, PartialEq)]
struct ChoicesProps {
    choices: LogChoices,
    to: Callback<LogChoice>,
}

/// Nothing where there is nothing to pick.
pub(super) fn choices(choices: &LogChoices, to: &Callback<LogChoice>) -> Html {
    let has_models =
        choices.models.len() > 1 || choices.models.iter().any(|it| it.role != ModelRole::Model);
    html! {
        <>
            if !choices.keys.is_empty() { <FieldPicker choices={choices.clone()} {to} /> }
            if has_models { <ModelPicker choices={choices.clone()} {to} /> }
        </>
    }
}

/// What has been picked since the last run.
#[hook]
fn use_picks<T: 'static>(choices: &LogChoices) -> UseStateHandle<BTreeMap<String, T>> {
    let picks = use_state(BTreeMap::new);
    let reset = picks.setter();
    use_effect_with(choices.clone(), move |_| reset.set(BTreeMap::new()));
    picks
}

fn with<T: Clone>(picks: &BTreeMap<String, T>, name: &str, pick: T) -> BTreeMap<String, T> {
    let mut picks = picks.clone();
    picks.insert(name.to_owned(), pick);
    picks
}

#[component]
fn FieldPicker(ChoicesProps { choices, to }: &ChoicesProps) -> Html {
    let picks = use_picks::<String>(choices);
    let path_of = |field: &LogField| {
        let path = picks
            .get(field.as_str())
            .or(choices.suggested_fields.get(field.as_str()));
        (*field, path.cloned().unwrap_or_default())
    };
    let fields: Vec<_> = LogField::ALL.iter().map(path_of).collect();
    let keys = choices.keys.iter().map(|key| (key.clone(), key.clone()));
    let options: Vec<_> = [(String::new(), "none of these".to_owned())]
        .into_iter()
        .chain(keys)
        .collect();
    let row = |(field, path): &(LogField, String)| {
        let (picks, name) = (picks.clone(), field.as_str());
        let on_pick = move |path| picks.set(with(&picks, name, path));
        html! {
            <li>
                <code>{name}</code>
                <Select label={format!("Where a row has its {name}")} value={path.clone()}
                    options={options.clone()} {on_pick} />
            </li>
        }
    };
    html! {
        <section class="card picks" aria-label="The log's fields">
            <h2 class="eyebrow">{"Say where this log keeps each field"}</h2>
            <p class="help">
                {"A replay needs the request and its time. The counts let cpol check its reading."}
            </p>
            <ul>{for fields.iter().map(row)}</ul>
            <div class="actions">
                {button("Read the log so", "primary", to, LogChoice::Fields(fields.clone()))}
            </div>
        </section>
    }
}

#[component]
fn ModelPicker(ChoicesProps { choices, to }: &ChoicesProps) -> Html {
    let picks = use_picks::<ModelRole>(choices);
    let roles = {
        let models = choices.models.clone();
        move |picks: &BTreeMap<String, ModelRole>| -> Vec<_> {
            let all = models.iter();
            all.map(|it| {
                (
                    it.name.clone(),
                    picks.get(&it.name).copied().unwrap_or(it.role),
                )
            })
            .collect()
        }
    };
    let options = Vec::from(ROLES.map(|(role, words)| (role.to_string(), words.to_owned())));
    let row = |((name, role), requests): ((String, ModelRole), u64)| {
        let (picks, roles, to, own) = (picks.clone(), roles.clone(), to.clone(), name.clone());
        let on_pick = move |picked: String| {
            let all = with(&picks, &own, ModelRole::from_name(&picked).unwrap_or(role));
            to.emit(LogChoice::Roles(roles(&all)));
            picks.set(all);
        };
        html! {
            <li key={&*name}>
                <span>
                    <code>{&name}</code>{" "}
                    <span class="aside">{counted(requests, "request")}</span>
                </span>
                <Select label={format!("What {name} is")} value={role.as_str()}
                    options={options.clone()} {on_pick} />
            </li>
        }
    };
    let rows = roles(&picks)
        .into_iter()
        .zip(choices.models.iter().map(|it| it.requests));
    html! {
        <section class="card picks" aria-label="The log's models">
            <h2 class="eyebrow">{"The log's models"}</h2>
            <p class="help">
                {"One fleet serves one model, under any number of names. Each adapter has blocks "}
                {"of its own."}
            </p>
            <ul>{for rows.take(MOST_MODELS).map(row)}</ul>
            {cpol_ui::widgets::left_out(choices.models.len().saturating_sub(MOST_MODELS), "model")}
        </section>
    }
}
