//! A drop-down menu.

use web_sys::HtmlSelectElement;
use yew::prelude::*;

use super::value_of;

#[derive(Properties, PartialEq)]
pub struct SelectProps {
    pub label: AttrValue,
    pub value: AttrValue,
    /// Each option's value and words.
    pub options: Vec<(String, String)>,
    pub on_pick: Callback<String>,
    #[prop_or_default]
    pub class: &'static str,
}

/// Always shows `value`; the `selected` attribute stops doing that once the user has picked.
#[component]
pub fn Select(props: &SelectProps) -> Html {
    let (node, redraw) = (use_node_ref(), use_force_update());
    use_effect({
        let (node, value) = (node.clone(), props.value.clone());
        move || {
            node.cast::<HtmlSelectElement>()
                .iter()
                .for_each(|select| select.set_value(&value));
        }
    });
    let onchange = props.on_pick.reform(move |event: Event| {
        let picked = value_of(&event);
        redraw.force_update();
        picked
    });
    html! {
        <select ref={node} class={props.class} aria-label={&props.label} {onchange}>
            for (value, words) in &props.options {
                <option value={value.clone()}>{words}</option>
            }
        </select>
    }
}
