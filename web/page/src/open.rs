//! The Open panel: a box to paste into, what can go there, and the files in use.

use cpol_model::{Message, Model, SAMPLES, Sample, cluster, tokenizers};
use cpol_session::Notice;
use cpol_syntax::words::capitalised;
use cpol_ui::widgets::{button, remove_button, rich, send, when};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use crate::dialog::Dialog;
use crate::{To, files};

/// The one line that the first screen has of it.
pub(crate) fn invitation(to: &To) -> Html {
    html! {
        <p class="help invitation">
            {button("Bring your own", "link", to, Message::ShowOpen(true))}
            {" policy, requests, log, fleet or cluster exports."}
        </p>
    }
}

pub(crate) fn panel(model: &Model, to: &To) -> Html {
    let traces = model
        .replay
        .files
        .iter()
        .map(|it| ("traffic", it.title(), Message::RemoveTrace(it.title())));
    let exports = model.cluster.files.iter().enumerate().map(|(at, it)| {
        (
            "export",
            it.name.clone(),
            Message::Cluster(cluster::Message::Remove(at)),
        )
    });
    let kits = model.tokenizers.kits.iter().map(|it| {
        let forget = tokenizers::Message::Forget(it.name.clone());
        ("tokenizer", it.name.clone(), Message::Tokenizer(forget))
    });
    let in_use: Vec<_> = traces.chain(exports).chain(kits).collect();
    html! {
        <Dialog title="Open" on_close={send(to, Message::ShowOpen(false))}>
            <PasteBox {to} />
            if let Some(Notice(words)) = &model.session.notice {
                <p class="complaint" role="alert">{rich(words)}</p>
            }
            <h3 class="eyebrow">{"What can go here"}</h3>
            <ul class="kinds">for sample in &SAMPLES { {kind(sample, to)} }</ul>
            <p class="help">
                {"Also a model's tokenizer.json and chat template, gzipped files, and a log in "}
                {"several files. Nothing leaves your browser."}
            </p>
            if !in_use.is_empty() {
                <h3 class="eyebrow">{"Files in use"}</h3>
                <ul class="kinds" aria-label="Files in use">
                    for (role, name, remove) in in_use {
                        <li>
                            <p><code>{&name}</code>{" "}<span class="aside">{role}</span></p>
                            {remove_button(&name, to, remove)}
                        </li>
                    }
                </ul>
            }
        </Dialog>
    }
}

fn kind(sample: &'static Sample, to: &To) -> Html {
    html! {
        <li>
            <div>
                <p><b>{capitalised(sample.kind)}</b>{", "}{sample.result}</p>
                <p class="help opening"><code>{sample.opening}</code></p>
            </div>
            <button type="button" aria-label={format!("Sample of {}", sample.kind)}
                onclick={send(to, Message::OpenSample(sample))}>{"Sample"}</button>
        </li>
    }
}

#[derive(Properties, PartialEq)]
struct PasteBoxProps {
    to: To,
}

/// What is known as it is pasted opens at once. Anything else stays, to be mended.
#[component]
fn PasteBox(PasteBoxProps { to }: &PasteBoxProps) -> Html {
    let node = use_node_ref();
    let field = node.clone();
    let onclick = when(to, move |_| {
        Some(Message::Pasted(
            field.cast::<HtmlTextAreaElement>()?.value(),
        ))
    });
    html! {
        <>
            <textarea ref={node} rows="4" aria-label="Text to open" spellcheck="false"
                autofocus=true autocapitalize="off" data-own-undo=""
                placeholder="Paste text, or drop files" />
            <div class="actions">
                <button type="button" class="primary" {onclick}>{"Open this text"}</button>
                {files::open_button("Choose files", &to.reform(Message::OpenFiles))}
            </div>
        </>
    }
}
