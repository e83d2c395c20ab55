//! Diagnostics, each with a link to its line.

use cpol_session::Action;
use cpol_syntax::diagnostic::{Code, Diagnostic, no_errors};
use yew::prelude::*;

use super::{button, rich};
use crate::Act;

const MOST_SHOWN: usize = 20;

#[derive(Properties, PartialEq)]
pub struct ProblemsProps {
    pub all: Vec<Diagnostic>,
    pub act: Act,
}

#[component]
pub fn Problems(props: &ProblemsProps) -> Html {
    let ProblemsProps { all, act } = props;
    html! {
        <div class="problems" role={(!no_errors(all)).then_some("alert")}>
            if !all.is_empty() {
                <ul aria-label="Problems">
                    {for all.iter().take(MOST_SHOWN).map(|found| problem(found, act))}
                </ul>
            }
            if all.len() > MOST_SHOWN {
                <p class="help">{all.len() - MOST_SHOWN}{" more are marked in the YAML."}</p>
            }
        </div>
    }
}

/// One in another file, which is a trace, has no line to go to.
fn problem(found: &Diagnostic, act: &Act) -> Html {
    let reveal = Action::Reveal(found.line, found.column);
    html! {
        <li class={found.severity.as_str()}>
            <strong>{found.severity.as_str()}</strong>
            <div>
                if found.file.is_empty() {
                    {button(&format!("line {}", found.line), "link", act, reveal)}{" "}
                }
                {rich(&found.message)}
                <p class="help">{rich(&found.help)}<CodeLink code={found.code} /></p>
            </div>
        </li>
    }
}

/// The manual's address, as a context, where there is a manual.
#[derive(Clone, PartialEq)]
pub struct Manual(pub Option<String>);

#[derive(Properties, PartialEq)]
pub struct CodeLinkProps {
    pub code: Code,
}

#[component]
pub fn CodeLink(CodeLinkProps { code }: &CodeLinkProps) -> Html {
    let manual = use_context::<Manual>();
    html! {
        if let Some(Manual(Some(manual))) = manual {
            {" "}
            <a href={format!("{manual}reference/diagnostics/#{code}")} target="_blank">
                {code.as_str()}
            </a>
        }
    }
}
