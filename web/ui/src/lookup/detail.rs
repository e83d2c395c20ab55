//! One lane up close: its blocks, its score and what would change its fate.

use cpol_explain::report::{Candidate, MatchedRun, Remedy, RequestFacts, ScoreFactors};
use cpol_input::policy::{Field, FieldExt};
use cpol_session::Action;
use cpol_session::edit::Edit;
use cpol_syntax::words::{counted, grouped, rounded};
use yew::prelude::*;

use super::strip::strip;
use crate::Act;
use crate::widgets::{button, rich, sentence, use_in_view};

#[derive(Properties, PartialEq)]
pub(crate) struct DetailProps {
    pub request: RequestFacts,
    pub candidate: Candidate,
    /// By the reader, who then expects to see it.
    pub is_picked: bool,
    pub parting: Option<Html>,
    pub act: Act,
}

#[component]
pub(crate) fn Detail(props: &DetailProps) -> Html {
    let DetailProps {
        request,
        candidate,
        is_picked,
        parting,
        act,
    } = props;
    let node = use_in_view(is_picked.then(|| candidate.replica_id.clone()));
    let score = candidate.factors.as_ref().zip(candidate.run.as_ref());
    html! {
        <div ref={node} class="detail" role="group" aria-label="The selected replica">
            <p class="title">
                <b>{&candidate.replica_id}</b>
                if let Some(stage) = candidate.dropped_at {
                    {" is dropped at "}<code>{stage.as_str()}</code>
                } else {
                    {" is offered"}
                }
            </p>
            <p>{sentence(&candidate.why)}</p>
            if !candidate.strip.is_empty() { {strip(request, candidate)} }
            if let Some(parting) = parting {
                {parting.clone()}
            } else if let Some(words) = &candidate.parting {
                <p>{rich(words)}</p>
            }
            if let Some((factors, run)) = score { {product(factors, run)} }
            if let Some(remedy) = &candidate.remedy { {advice(remedy, act)} }
        </div>
    }
}

fn product(factors: &ScoreFactors, run: &MatchedRun) -> Html {
    let terms = [
        (
            "",
            grouped(factors.matched_tokens),
            "tokens",
            counted(run.blocks, "block"),
        ),
        (
            "×",
            rounded(factors.freshness),
            "freshness",
            format!("{} old", run.age),
        ),
        (
            "×",
            rounded(factors.pressure_factor),
            "pressure",
            format!("load {}", rounded(run.pressure)),
        ),
        (
            "×",
            rounded(factors.slo_bias),
            "SLO bias",
            if factors.slo_bias > 1.0 {
                "tight"
            } else {
                "not tight"
            }
            .to_owned(),
        ),
        (
            "×",
            rounded(factors.distinguishing),
            "distinguishing",
            format!("{} of {} hold it", run.matching, run.serving),
        ),
        (
            "=",
            rounded(run.score),
            "score",
            format!(
                "tier {}",
                run.tier.as_str().trim_start_matches("CACHE_TIER_")
            ),
        ),
    ];
    html! {
        <ol class="product" aria-label="The score">
            for (sign, value, name, source) in terms {
                <li>
                    <span class="sign">{sign}</span>
                    <span class="term">
                        <b>{value}</b>{" "}<span>{name}</span>{" "}
                        <span class="aside">{source}</span>
                    </span>
                </li>
            }
        </ol>
    }
}

fn advice(remedy: &Remedy, act: &Act) -> Html {
    let edit = || {
        Some(Edit::Policy(
            remedy.policy.clone()?,
            Field::find(remedy.field.as_ref()?)?,
            remedy.value.as_ref()?.to_string(),
        ))
    };
    html! {
        <div class="remedy">
            <p>{rich(&remedy.text)}</p>
            if let Some(edit) = edit() { {button("Apply", "primary", act, Action::Edit(edit))} }
        </div>
    }
}
