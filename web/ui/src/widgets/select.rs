//! A drop-down menu.

use wasm_bindgen::prelude::*;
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
    /// Picking does something, so a key opens the menu and does not pick.
    #[prop_or_default]
    pub is_action: bool,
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
    let onkeydown = props
        .is_action
        .then(|| Callback::from(|event| open_on_key(&event)));
    html! {
        <select ref={node} class={props.class} aria-label={&props.label} {onchange} {onkeydown}>
            for (value, words) in &props.options {
                <option value={value.clone()} selected={*value == *props.value}>{words}</option>
            }
        </select>
    }
}

#[wasm_bindgen]
extern "C" {
    type Menu;
    /// It throws in a browser that lacks it, where these keys open the menu anyway.
    #[wasm_bindgen(method, catch, js_name = showPicker)]
    fn show_picker(this: &Menu) -> Result<(), JsValue>;
}

fn open_on_key(event: &KeyboardEvent) {
    let key = event.key();
    let picks = key.chars().count() == 1
        || key.starts_with("Arrow")
        || key.starts_with("Page")
        || key == "Home"
        || key == "End";
    let is_shortcut = event.ctrl_key() || event.meta_key() || event.alt_key();
    let menu = event
        .target_dyn_into::<HtmlSelectElement>()
        .filter(|_| picks && !is_shortcut);
    if menu.is_some_and(|menu| menu.unchecked_ref::<Menu>().show_picker().is_ok()) {
        event.prevent_default();
    }
}
