//! Other tenants' traffic, in the Fleet tab.

use cpol_model::Traffic;
use cpol_model::replay::NeighbourChange;
use cpol_session::Neighbour;
use cpol_ui::widgets::{TextInput, button, remove_button, when};
use yew::prelude::*;

use crate::files;
use crate::replay::traffic_menu;

#[derive(Properties, PartialEq)]
pub(crate) struct NeighboursProps {
    pub all: Vec<Neighbour>,
    pub choices: Vec<Traffic>,
    pub to: Callback<NeighbourChange>,
}

#[component]
pub(crate) fn Neighbours(props: &NeighboursProps) -> Html {
    let NeighboursProps { all, choices, to } = props;
    let row = |(at, neighbour): (usize, &Neighbour)| {
        let name = format!("neighbour {}", at + 1);
        let pick = to.reform(move |traffic| NeighbourChange::Use(at, traffic));
        let open = when(&pick, Traffic::of);
        html! {
            <div class="hold neighbour">
                <TextInput label={format!("tenant of {name}")} value={neighbour.tenant.clone()}
                    is_apart=true
                    on_finish={to.reform(move |tenant| NeighbourChange::Rename(at, tenant))} />
                {remove_button(&name, to, NeighbourChange::Remove(at))}
                {traffic_menu(format!("traffic of {name}"), &neighbour.traffic, choices, &pick)}
                {files::open_button("Open its trace", &open)}
            </div>
        }
    };
    html! {
        <>
            <div class="section-head">
                <span class="eyebrow">{"Neighbours"}</span>
                {button("Add neighbour", "", to, NeighbourChange::Add)}
            </div>
            <p class="help">
                {"Other tenants, each with a fleet like this one, under the same index cap. "}
                {"A CachePolicy in a neighbour's namespace governs it."}
            </p>
            {all.iter().enumerate().map(row).collect::<Html>()}
        </>
    }
}
