//! The line that says which tokenizer is in use, and offers another.

pub(crate) mod store;

use cpol_model::Model;
use cpol_model::tokenizers::{Arriving, HOST, Kit, Message, model_name};
use cpol_ui::widgets::{TextInput, button, rich, send};
use yew::prelude::*;

use crate::{To, files};

/// Nothing, unless requests are in play.
pub(crate) fn line(model: &Model, to: &To) -> Html {
    let all = &model.tokenizers;
    html! {
        if model.has_tokenizer_in_play() {
            <Line wanted={model.wanted_tokenizer().map(str::to_owned)} kits={all.kits.clone()}
                arriving={all.arriving.clone()} failure={all.failure.clone()}
                is_recounting={model.is_recounting()} {to} />
        }
    }
}

#[derive(Properties, PartialEq)]
struct LineProps {
    wanted: Option<String>,
    kits: Vec<Kit>,
    arriving: Option<Arriving>,
    failure: Option<String>,
    is_recounting: bool,
    to: To,
}

fn megabytes(bytes: u64) -> String {
    let tenths = bytes.div_ceil(100_000);
    format!("{}.{} MB", tenths / 10, tenths % 10)
}

fn download_label() -> String {
    format!("Download from {HOST}")
}

#[component]
fn Line(props: &LineProps) -> Html {
    let LineProps {
        wanted,
        kits,
        arriving,
        failure,
        is_recounting,
        to: page,
    } = props;
    let (to, is_open) = (
        page.reform(cpol_model::Message::Tokenizer),
        use_state(|| false),
    );
    let loaded = kits.iter().find(|kit| Some(&kit.name) == wanted.as_ref());
    let in_use = loaded.map(|kit| kit.name.clone());
    let toggle = use_node_ref();
    // Once one has come or gone the choices have done their work, and the focus needs a new place.
    use_effect_with(kits.len(), {
        let (is_open, toggle) = (is_open.clone(), toggle.clone());
        move |_| {
            if *is_open {
                is_open.set(false);
                drop(toggle.cast::<web_sys::HtmlElement>().map(|it| it.focus()));
            }
        }
    });
    let onclick = {
        let is_open = is_open.clone();
        move |_| is_open.set(!*is_open)
    };
    let lacking = wanted.as_ref().filter(|_| loaded.is_none());
    let offered = lacking.filter(|name| model_name(name).as_ref() == Some(name));
    html! {
        <div class="tokenizer" role="group" aria-label="Tokenizer"
            data-tokenizer={in_use.clone().unwrap_or_default()}>
            <div class="actions">
                <span class="eyebrow">{"Tokenizer"}</span>
                if let Some(name) = &in_use {
                    <code>{name}</code>
                    if *is_recounting {
                        <span class="help" role="status">
                            {"Counting… What is shown is still the estimate."}
                        </span>
                    }
                } else {
                    <span class="badge">{"estimated"}</span>
                    <span class="help">
                        if let Some(name) = lacking {
                            <code>{name}</code>{" is not loaded."}
                        } else {
                            {"Counts are rough until you load the model's own."}
                        }
                    </span>
                }
                if let (Some(name), None, false) = (offered, arriving, *is_open) {
                    {button(&download_label(), "", &to, Message::Download(name.clone()))}
                }
                <button ref={toggle} type="button" class="link" {onclick}
                    aria-expanded={is_open.to_string()}>
                    {if *is_open { "Close" } else { "Choose a tokenizer" }}
                </button>
            </div>
            if *is_open {
                <Choices wanted={wanted.clone()} offered={offered.cloned()} kits={kits.clone()}
                    to={page} />
            }
            if let Some(arriving) = arriving { {progress(arriving, &to)} }
            if let Some(failure) = failure {
                <p class="complaint" role="alert">
                    {rich(failure)}{" "}{button("Dismiss", "link", &to, Message::Cancel)}
                </p>
            }
        </div>
    }
}

fn progress(Arriving { name, received, .. }: &Arriving, to: &Callback<Message>) -> Html {
    let (bytes, total) = received.unwrap_or_default();
    let doing = received.map_or("Reading", |_| "Downloading");
    html! {
        <div class="actions">
            <span role="status">{doing}{" "}<code>{name}</code></span>
            <progress aria-label={doing} max={total.map(|total| total.to_string())}
                value={total.map(|_| bytes.to_string())} />
            <span class="help">if bytes > 0 { {megabytes(bytes)} }</span>
            {button("Cancel", "", to, Message::Cancel)}
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct ChoicesProps {
    wanted: Option<String>,
    offered: Option<String>,
    kits: Vec<Kit>,
    to: To,
}

#[component]
fn Choices(props: &ChoicesProps) -> Html {
    let to = props.to.reform(cpol_model::Message::Tokenizer);
    let typed = use_state(|| props.offered.clone().unwrap_or_default());
    let on_input = {
        let typed = typed.clone();
        Callback::from(move |text| typed.set(text))
    };
    let name = (*typed).clone();
    let onsubmit = to.reform(move |event: SubmitEvent| {
        event.prevent_default();
        Message::Download(name.clone())
    });
    let choice = |name: Option<&String>, label: Html| {
        html! {
            <label>
                <input type="radio" name="tokenizer" checked={name == props.wanted.as_ref()}
                    onchange={send(&to, Message::Use(name.cloned()))} />
                {label}
            </label>
        }
    };
    html! {
        <div class="kits">
            <form class="actions" {onsubmit}>
                <TextInput label="Model's name" placeholder="owner/model" is_apart=true
                    value={(*typed).clone()} {on_input} />
                <button type="submit" class="primary">{download_label()}</button>
                {files::open_button("Open its files",
                    &props.to.reform(cpol_model::Message::OpenFiles))}
            </form>
            <p class="help">
                {rich("Its files are `tokenizer.json`, `tokenizer_config.json` and any \
                    `chat_template.jinja`. This browser keeps them. No prompt is sent anywhere.")}
            </p>
            <ul>
                <li>{choice(None, "The estimate".into())}</li>
                for kit in &props.kits {
                    <li key={&*kit.name}>
                        {choice(Some(&kit.name), html! { <code>{&kit.name}</code> })}
                        <span class="help">
                            {megabytes(kit.bytes())}
                            if kit.files[1..].iter().all(Option::is_none) { {", no template"} }
                        </span>
                        <button type="button" class="link"
                            aria-label={format!("Forget {}", kit.name)}
                            onclick={send(&to, Message::Forget(kit.name.clone()))}>
                            {"Forget"}
                        </button>
                    </li>
                }
            </ul>
        </div>
    }
}
