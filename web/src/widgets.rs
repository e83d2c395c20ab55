//! Small pieces that many views use.

use cpol_core::Severity;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use crate::session::{Act, Action, Session};

/// The core marks names with backticks. Everything stays text.
pub fn rich(text: &str) -> Html {
    let part = |(at, part): (usize, &str)| {
        if at % 2 == 1 {
            html! { <code>{part}</code> }
        } else {
            part.into()
        }
    };
    text.split('`').enumerate().map(part).collect()
}

/// A clause from the core as a sentence.
pub fn sentence(clause: &str) -> Html {
    rich(&format!("{}.", cpol_core::words::capitalised(clause)))
}

/// The value of the input, select or textarea that an event came from.
pub fn value_of(event: &Event) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

pub fn send<E: 'static, M: Clone + 'static>(to: &Callback<M>, message: M) -> Callback<E> {
    to.reform(move |_| message.clone())
}

pub fn button<M: Clone + 'static>(label: &str, class: &'static str, to: &Callback<M>, message: M) -> Html {
    html! { <button type="button" {class} onclick={send(to, message)}>{label}</button> }
}

/// A button that shows a sign, and tells its purpose in words.
pub fn icon_button(sign: &'static str, purpose: String, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" class="icon" aria-label={purpose.clone()} title={purpose} {onclick}>{sign}</button> }
}

pub fn percent(share: f64) -> String {
    format!("{:.3}%", 100.0 * share)
}

pub fn table(
    class: &'static str,
    label: &str,
    headings: &[&str],
    rows: impl Iterator<Item = Vec<Html>>,
) -> Html {
    html! {
        <div class="scroll" role="region" aria-label={label.to_owned()} tabindex="0">
            <table {class}>
                <thead><tr>{for headings.iter().map(|heading| html! { <th scope="col">{*heading}</th> })}</tr></thead>
                <tbody>{for rows.map(|cells| html! { <tr>{for cells.into_iter().map(|cell| html! { <td>{cell}</td> })}</tr> })}</tbody>
            </table>
        </div>
    }
}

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
            let echo = typed.borrow().iter().position(|sent| sent.trim() == value.as_str());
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
    let oninput =
        commit(props.is_live).map(|commit| Callback::from(move |event: InputEvent| commit(value_of(&event))));
    let onchange =
        commit(!props.is_live).map(|commit| Callback::from(move |event: Event| commit(value_of(&event))));
    html! {
        <input ref={node} type="text" aria-label={&props.label} placeholder={&props.placeholder}
            spellcheck="false" autocomplete="off" autocapitalize="off" {oninput} {onchange} />
    }
}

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
        move || node.cast::<HtmlSelectElement>().iter().for_each(|select| select.set_value(&value))
    });
    let onchange = props.on_pick.reform(move |event: Event| {
        let picked = value_of(&event);
        redraw.force_update();
        picked
    });
    html! {
        <select ref={node} class={props.class} aria-label={&props.label} {onchange}>
            {for props.options.iter().map(|(value, words)| html! { <option value={value.clone()}>{words}</option> })}
        </select>
    }
}

/// A tab list with its panel. Arrow keys move between the tabs.
pub fn tabs(
    names: &[&'static str],
    current: &'static str,
    on_pick: &Callback<&'static str>,
    panel: Html,
) -> Html {
    let onkeydown = |event: KeyboardEvent| {
        let tab = event.target_dyn_into::<HtmlElement>();
        let next = tab.and_then(|tab| match event.key().as_str() {
            "ArrowRight" => {
                tab.next_element_sibling().or_else(|| tab.parent_element()?.first_element_child())
            }
            "ArrowLeft" => {
                tab.previous_element_sibling().or_else(|| tab.parent_element()?.last_element_child())
            }
            _ => None,
        });
        if let Some(next) = next.and_then(|next| next.dyn_into::<HtmlElement>().ok()) {
            next.click();
            drop(next.focus());
        }
    };
    let tab = |name: &&'static str| {
        html! { <button type="button" role="tab" aria-selected={(*name == current).to_string()} onclick={send(on_pick, *name)}>{*name}</button> }
    };
    html! {
        <>
            <div class="tabs" role="tablist" aria-label="What to edit" {onkeydown}>{for names.iter().map(tab)}</div>
            <div class={classes!("panel", (current == "YAML").then_some("flush"))} role="tabpanel" aria-label={current}>{panel}</div>
        </>
    }
}

pub fn notice(session: &Session, act: &Act) -> Html {
    html! {
        <div role="status" class="notices">
            if let Some(notice) = &session.notice {
                <p class="notice"><span>{rich(notice)}</span>{icon_button("✕", "Dismiss".to_owned(), send(act, Action::Dismiss))}</p>
            }
        </div>
    }
}

/// A diagnostic in another file, which is a trace, has no line to go to.
pub fn problems(diagnostics: &[cpol_core::Diagnostic], act: &Act) -> Html {
    const MOST_SHOWN: usize = 20;
    let item = |found: &cpol_core::Diagnostic| {
        html! {
            <li class={found.severity.as_str()}>
                <strong>{found.severity.as_str()}</strong>
                <div>
                    if found.file.is_empty() {
                        {button(&format!("line {}", found.line), "link", act, Action::Reveal(found.line, found.column))}{" "}
                    }
                    {rich(&found.message)}
                    <p class="help">{rich(&found.help)}</p>
                </div>
            </li>
        }
    };
    let has_error = diagnostics.iter().any(|found| found.severity == Severity::Error);
    html! {
        <div class="problems" role={has_error.then_some("alert")}>
            if !diagnostics.is_empty() {
                <ul aria-label="Problems">{for diagnostics.iter().take(MOST_SHOWN).map(item)}</ul>
            }
            if diagnostics.len() > MOST_SHOWN {
                <p class="help">{format!("{} more are marked in the YAML.", diagnostics.len() - MOST_SHOWN)}</p>
            }
        </div>
    }
}
