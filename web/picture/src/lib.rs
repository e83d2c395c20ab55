//! A lookup's verdict and lanes as HTML that needs no script and no other file.
//!
//! - The embed's own components and styles draw it, so the two cannot drift.
//! - It is one line, and the user's text has no brace in it, so Markdown and template engines
//!   pass it on unchanged.

use std::fmt::Write;

use cpol_input::scenario::Tokenizers;
use cpol_session::{Session, view_of_sources};
use cpol_syntax::diagnostic::{Code, Diagnostic, Problem, Severity, no_errors};
use cpol_syntax::source::{Source, Sources, Span};
use cpol_syntax::words::{counted, is_unprintable};
use cpol_ui::Act;
use cpol_ui::lookup::{answer, draw_parting};
use serde::Serialize;
use yew::LocalServerRenderer;
use yew::prelude::*;

const STYLES: [&str; 5] = [
    include_str!("../../styles/reset.css"),
    include_str!("../../styles/picture.css"),
    include_str!("../../styles/base.css"),
    include_str!("../../styles/lookup.css"),
    include_str!("../../styles/parting.css"),
];
/// The styles are nested in this. It is as specific as two ids, to outweigh a host page's rules.
const SCOPE: &str = ":is(.cpol-picture, #cpol#cpol)";

#[derive(Serialize)]
pub struct Picture {
    pub ok: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` unless it is `ok`.
    pub html: Option<String>,
}

/// Of a lookup by its number from 1. The Scenario is run at once, and only the drawing waits.
pub fn picture(
    sources: &[Source],
    lookup: usize,
    tokenizers: Tokenizers,
) -> impl Future<Output = Picture> + use<> {
    let mut view = view_of_sources(sources, lookup, tokenizers);
    let mut diagnostics = view.diagnostics.clone();
    let count = view.outcome.as_ref().map(|it| it.timeline.lookup_count);
    if let Some(count) = count.filter(|count| !(1..=*count).contains(&lookup)) {
        diagnostics.insert(
            0,
            no_such(lookup, count).locate(Severity::Error, &Sources::new(sources)),
        );
    }
    // As in an embed, the problems of a single text go by its lines.
    for found in view.diagnostics.iter_mut().filter(|_| sources.len() == 1) {
        found.file.clear();
    }
    let mut session = Session::default();
    session.show(view, "");
    let ok = no_errors(&diagnostics);
    let children = ok.then(|| answer(&session, Some(draw_parting), true, &Act::noop()));
    async move {
        let html = match children {
            Some(children) => Some(draw(children).await),
            None => None,
        };
        Picture {
            ok,
            diagnostics,
            html,
        }
    }
}

fn no_such(lookup: usize, count: usize) -> Problem {
    let message = format!(
        "there is no lookup {lookup} to draw: the input has {}",
        counted(count, "lookup")
    );
    let help = "Give a Scenario with a lookup, and count its lookups from 1.";
    Problem::new(Code::OutOfRange, Span::default(), message, help)
}

#[derive(Properties, PartialEq)]
struct FrameProps {
    children: Html,
}

/// The few controls within it are disabled by the fieldset.
#[component]
fn Frame(FrameProps { children }: &FrameProps) -> Html {
    html! { <div class="cpol"><fieldset disabled=true>{children.clone()}</fieldset></div> }
}

async fn draw(children: Html) -> String {
    let renderer = LocalServerRenderer::<Frame>::with_props(FrameProps { children });
    let rules = STYLES.iter().flat_map(|sheet| sheet.lines()).map(str::trim);
    let rules: Vec<&str> = rules
        .filter(|it| !it.is_empty() && !it.starts_with("/*"))
        .collect();
    let mut html = format!(
        r#"<div class="cpol-picture"><style>{SCOPE} {{ {} }}</style>"#,
        rules.join(" ")
    );
    for c in renderer.hydratable(false).render().await.chars() {
        if c == '{' || is_unprintable(c) {
            _ = write!(html, "&#{};", u32::from(c));
        } else {
            html.push(c);
        }
    }
    html + "</div>"
}
