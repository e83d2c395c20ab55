//! A cluster's findings, above the case that one of them has opened as.

use std::cell::Cell;
use std::rc::Rc;

use cpol_cluster::note::headline;
use cpol_cluster::report::{Diagnosis, Finding};
use cpol_model::cluster::{DiagnosisPart, Message};
use cpol_model::{Model, Screen};
use cpol_syntax::diagnostic::{Code, Diagnostic};
use cpol_syntax::words::counted;
use cpol_ui::widgets::{CodeLink, icon_button, left_out, remove_button, rich, send};
use gloo::utils::document;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

use crate::To;

const MOST_SHOWN: usize = 40;

thread_local! {
    /// Each document draws its results afresh, so this is all that outlives a click on a case.
    static IS_PICKED: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn layout(model: &Model, to: &To) -> Html {
    let cluster = &model.cluster;
    let names: Vec<String> = cluster.files.iter().map(|file| file.name.clone()).collect();
    html! {
        if let Some(part) = model.diagnosis_part().filter(|_| model.screen() != Screen::Reference) {
            <Findings {part} {names} diagnosis={cluster.diagnosis.clone()}
                is_busy={cluster.is_busy()} {to} />
        }
    }
}

#[derive(Properties, PartialEq)]
struct FindingsProps {
    part: DiagnosisPart,
    names: Vec<String>,
    diagnosis: Option<Rc<Diagnosis>>,
    is_busy: bool,
    to: To,
}

#[component]
fn Findings(props: &FindingsProps) -> Html {
    let FindingsProps {
        part,
        names,
        diagnosis,
        is_busy,
        to,
    } = props;
    let to = to.reform(|message| {
        IS_PICKED.set(matches!(message, Message::Open(_)));
        cpol_model::Message::Cluster(message)
    });
    let has_answer = diagnosis.is_some();
    use_effect_with((*part, has_answer), |_| {
        show_what_is_new(IS_PICKED.take());
    });
    let heading = match diagnosis.as_deref() {
        None if *is_busy => "Reading the exports…".to_owned(),
        None | Some(Diagnosis { ok: false, .. }) => {
            "These exports could not be diagnosed".to_owned()
        }
        Some(Diagnosis { findings, .. }) if findings.is_empty() => {
            "No findings in these exports".to_owned()
        }
        Some(Diagnosis { findings, .. }) => {
            format!("{} in your cluster", counted(findings.len(), "finding"))
        }
    };
    html! {
        <section class="card findings" aria-label="Findings" aria-busy={is_busy.to_string()}>
            <div class="section-head">
                <h2 aria-live="polite">{heading}</h2>
                {icon_button("✕", "Close the findings".to_owned(), send(&to, Message::Close))}
            </div>
            {files(names, &to)}
            if let Some(diagnosis) = diagnosis { {body(diagnosis, *part, &to)} }
        </section>
    }
}

/// Keeps the focus on what was picked, and brings its answer into view; or else the findings.
fn show_what_is_new(is_picked: bool) -> Option<()> {
    let find = |selector| document().query_selector(selector).ok().flatten();
    if is_picked {
        let picked = find(".findings [aria-current=true]")?;
        picked.unchecked_ref::<HtmlElement>().focus().ok()?;
    }
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    let target = find(if is_picked {
        ".outcome .verdict"
    } else {
        ".findings h2"
    })?;
    target.scroll_into_view_with_scroll_into_view_options(&options);
    Some(())
}

fn files(names: &[String], to: &Callback<Message>) -> Html {
    let earlier = |at, name: &str| {
        icon_button(
            "←",
            format!("Read {name} earlier"),
            send(to, Message::MoveUp(at)),
        )
    };
    html! {
        <div class="exports">
            <ol aria-label="Exports, in the order read">
                for (at, name) in names.iter().enumerate() {
                    <li>
                        if at > 0 { {earlier(at, name)} }
                        <span>{name}</span>
                        {remove_button(name, to, Message::Remove(at))}
                    </li>
                }
            </ol>
            <span class="help">{"Drop or paste more. Scrapes go oldest first."}</span>
        </div>
    }
}

fn body(diagnosis: &Diagnosis, part: DiagnosisPart, to: &Callback<Message>) -> Html {
    let Diagnosis {
        ok,
        diagnostics,
        findings,
        gaps,
        replicas,
        replays,
        ..
    } = diagnosis;
    let faults = diagnostics.iter().filter(|it| it.code != Code::SkippedKind);
    let faults: Vec<&Diagnostic> = faults.take(MOST_SHOWN).collect();
    let opener = |label: &str, own: DiagnosisPart| {
        html! {
            <button type="button" aria-current={(own == part).to_string()}
                onclick={send(to, Message::Open(own))}>{label}</button>
        }
    };
    html! {
        <>
            if !faults.is_empty() {
                <div class="problems" role={(!ok).then_some("alert")}>
                    <ul>for found in faults { {fault(found)} }</ul>
                </div>
            }
            if !ok { <p class="help">{"Remove that file above, or add another in its place."}</p> }
            if !findings.is_empty() {
                <ol class="found">
                    for (at, one) in findings.iter().take(MOST_SHOWN).enumerate() {
                        {finding((diagnosis, one), DiagnosisPart::Finding(at), part, to)}
                    }
                </ol>
                {left_out(findings.len().saturating_sub(MOST_SHOWN), "finding")}
            }
            {crate::history::histories(diagnosis, to)}
            if !gaps.is_empty() {
                <details open={findings.is_empty() && replicas.is_none()}>
                    <summary>{format!("Not judged: {}", counted(gaps.len(), "question"))}</summary>
                    <ul>for gap in gaps { <li>{rich(gap)}</li> }</ul>
                </details>
            }
            if *ok {
                <div class="actions">
                    if replicas.is_some() {
                        {opener("Edit all your replicas", DiagnosisPart::Replicas)}
                    }
                    for (at, replay) in replays.iter().take(MOST_SHOWN).enumerate() {
                        {opener(&format!("Replay {}", replay.backend), DiagnosisPart::Replay(at))}
                    }
                    <button type="button" onclick={send(to, Message::DownloadNote)}>
                        {"Download an incident note"}
                    </button>
                </div>
            }
        </>
    }
}

fn fault(found: &Diagnostic) -> Html {
    html! {
        <li class={found.severity.as_str()}>
            <strong>{found.severity.as_str()}</strong>
            <div>
                <b>{format!("{}, line {}: ", found.file, found.line)}</b>{rich(&found.message)}
                <p class="help">{rich(&found.help)}<CodeLink code={found.code} /></p>
            </div>
        </li>
    }
}

fn finding(
    (diagnosis, finding): (&Diagnosis, &Finding),
    own: DiagnosisPart,
    shown: DiagnosisPart,
    to: &Callback<Message>,
) -> Html {
    let (is_open, onclick) = (own == shown, send(to, Message::Open(own)));
    let Finding {
        code,
        changes,
        candidates,
        help,
        caveat,
        ..
    } = finding;
    html! {
        <li data-finding={code.as_str()} class={is_open.then_some("open")}>
            <button type="button" aria-current={is_open.to_string()} {onclick}>
                <span class="code">{code.as_str()}</span>
                <span class="evidence">{rich(&headline(diagnosis, finding))}</span>
                <span class="go">{if is_open { "Shown below" } else { "Open in the lanes" }}</span>
            </button>
            if is_open {
                <dl>
                    {listed("Then too", changes)}
                    <dt>{"What to do"}</dt><dd>{rich(help)}</dd>
                    {listed("Candidates", candidates)}
                    <dt>{"Cannot tell"}</dt><dd>{rich(caveat)}</dd>
                </dl>
            }
        </li>
    }
}

fn listed(title: &str, items: &[String]) -> Html {
    html! {
        if !items.is_empty() {
            <dt>{title}</dt><dd><ul>for item in items { <li>{rich(item)}</li> }</ul></dd>
        }
    }
}
