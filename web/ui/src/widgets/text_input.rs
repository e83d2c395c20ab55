//! A one-line field.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::value_of;

#[derive(Properties, PartialEq)]
pub struct TextInputProps {
    pub label: AttrValue,
    pub value: AttrValue,
    #[prop_or_default]
    pub placeholder: AttrValue,
    /// Commit each keystroke, and not only Enter or leaving the field.
    #[prop_or(true)]
    pub is_live: bool,
    pub on_commit: Callback<String>,
}

/// Shows what is being typed, until the text behind it changes for some other reason.
#[component]
pub fn TextInput(props: &TextInputProps) -> Html {
    let node = use_node_ref();
    let typed = use_mut_ref(Vec::<String>::new);
    use_effect_with(props.value.clone(), {
        let (node, typed) = (node.clone(), typed.clone());
        move |value| {
            // A slow view echoes earlier keystrokes back, which must not undo the later ones.
            let echo = typed
                .borrow()
                .iter()
                .position(|sent| sent.trim() == value.as_str());
            match (echo, node.cast::<HtmlInputElement>()) {
                (Some(at), _) => drop(typed.borrow_mut().drain(..=at)),
                (None, Some(input)) => {
                    typed.borrow_mut().clear();
                    input.set_value(value);
                }
                (None, None) => {}
            }
        }
    });
    let commit = |is_on: bool| {
        let (on_commit, typed) = (props.on_commit.clone(), typed.clone());
        is_on.then_some(move |value: String| {
            typed.borrow_mut().push(value.clone());
            on_commit.emit(value);
        })
    };
    let oninput = commit(props.is_live)
        .map(|commit| Callback::from(move |event: InputEvent| commit(value_of(&event))));
    let onchange = commit(!props.is_live)
        .map(|commit| Callback::from(move |event: Event| commit(value_of(&event))));
    html! {
        <input ref={node} type="text" aria-label={&props.label} placeholder={&props.placeholder}
            spellcheck="false" autocomplete="off" autocapitalize="off" {oninput} {onchange} />
    }
}
