//! Two prompts side by side, where they part.

use cpol_prompt::report::{Excerpt, ExcerptPiece, Parting, PartingCause, PieceKind};
use cpol_session::cards::{Parted, Side};
use cpol_session::edit::Edit;
use cpol_session::{Action, Outcome};
use cpol_syntax::words::{counted, grouped, printable};
use yew::prelude::*;

use super::passages::Passages;
use crate::Act;
use crate::widgets::{button, rich};

/// A value, so that a build which never names [`draw_parting`] links none of this.
pub type DrawParting = fn(&Outcome, &Act) -> Option<Callback<String, Option<Html>>>;

/// Draws a replica's parting, from its id.
pub fn draw_parting(outcome: &Outcome, act: &Act) -> Option<Callback<String, Option<Html>>> {
    let (partings, act) = (outcome.partings.clone()?, act.clone());
    Some(Callback::from(move |id: String| {
        let parted = partings.of_replica(&id)?.clone();
        Some(html! { <PartingView {parted} replica={id} act={&act} /> })
    }))
}

#[derive(Properties, PartialEq)]
struct PartingProps {
    parted: Parted,
    replica: String,
    act: Act,
}

#[component]
fn PartingView(props: &PartingProps) -> Html {
    let PartingProps {
        parted,
        replica,
        act,
    } = props;
    let Parted {
        parting,
        sides: [held, sought],
        fix,
    } = parted;
    let shows_spaces = parting.cause == PartingCause::Whitespace;
    let has = |kind| {
        let mut pieces = parting.earlier.pieces.iter().chain(&parting.later.pieces);
        pieces.any(|piece| piece.kind == kind)
    };
    html! {
        <div class="parting" data-cause={parting.cause.as_str()} role="group"
            aria-label="Where the prompts part">
            <p class="cause">{rich(&parting.summary)}</p>
            {figures(parting)}
            if let Some(advice) = &parting.fix {
                <div class="remedy fix">
                    <p>{rich(&advice.summary)}</p>
                    if !fix.is_empty() {
                        {button("Apply the fix", "primary", act,
                            Action::Edit(Edit::Replace(fix.clone())))}
                    }
                </div>
            }
            <div class="sides">
                <SideView role={format!("held by {replica}")} side={held.clone()}
                    excerpt={parting.earlier.clone()} {shows_spaces} {act} />
                <SideView role="looked up" side={sought.clone()} excerpt={parting.later.clone()}
                    {shows_spaces} {act} />
            </div>
            <ul class="legend">
                for (kind, words) in LEGEND.iter().filter(|(kind, _)| has(*kind)) {
                    <li><span class={kind.as_str()}>{*words}</span></li>
                }
                <li><span class="edge" data-block="2" />{"a block starts"}</li>
            </ul>
        </div>
    }
}

const LEGEND: [(PieceKind, &str); 3] = [
    (PieceKind::Shared, "shared"),
    (PieceKind::Differing, "differs"),
    (PieceKind::EqualAgain, "the same, but too late to share"),
];

fn figures(parting: &Parting) -> Html {
    let full_blocks = counted(parting.shared_blocks, "full block");
    let all = [
        (parting.shared_tokens, "tokens shared", &*full_blocks),
        (parting.lost_tokens, "tokens lost", "from there to the end"),
        (
            parting.recoverable_tokens,
            "recoverable",
            "without this one difference",
        ),
    ];
    html! {
        <ul class="figures">
            for (at, (count, name, aside)) in all.into_iter().enumerate() {
                // A longer text that is missing altogether is nothing to recover.
                if at == 0 || (1..=parting.lost_tokens).contains(&count) {
                    <li class="term">
                        <span><b>{grouped(count)}</b>{" "}{name}</span>{" "}
                        <span class="aside">{aside}</span>
                    </li>
                }
            }
        </ul>
    }
}

#[derive(Properties, PartialEq)]
struct SideProps {
    role: AttrValue,
    side: Side,
    excerpt: Excerpt,
    shows_spaces: bool,
    act: Act,
}

#[component]
fn SideView(props: &SideProps) -> Html {
    let SideProps {
        role,
        side,
        excerpt,
        shows_spaces,
        act,
    } = props;
    let is_editing = use_state(|| false);
    let onclick = {
        let is_editing = is_editing.clone();
        move |_| is_editing.set(!*is_editing)
    };
    let length = counted(excerpt.tokens, "token");
    let cut = |tokens: u64, side: &str| {
        let words = format!("… {} {side}", counted(tokens, "token"));
        html! { if tokens > 0 { <p class="aside">{words}</p> } }
    };
    html! {
        <div class="side" role="group" aria-label={format!("The prompt {role}")}>
            <div class="section-head">
                <span>
                    <b>{&side.name}</b>
                    <span class="aside">{format!(" {role}, {length}")}</span>
                </span>
                if !side.passages.is_empty() {
                    <button type="button" class="link" aria-expanded={is_editing.to_string()}
                        {onclick}>{if *is_editing { "Done" } else { "Edit as text" }}</button>
                }
            </div>
            <div class="excerpt">
                {cut(excerpt.tokens_before, "before")}
                <p class="tokens">
                    for it in &excerpt.pieces { {piece(it, *shows_spaces)} }
                </p>
                {cut(excerpt.tokens_after, "after")}
            </div>
            if *is_editing { <Passages side={side.clone()} {act} /> }
        </div>
    }
}

fn piece(piece: &ExcerptPiece, shows_spaces: bool) -> Html {
    let differs = piece.kind == PieceKind::Differing;
    let mut text = String::new();
    for c in piece.text.chars() {
        match c {
            '\n' if differs => text += "↵\n",
            '\r' => text.push('␍'),
            '\t' if differs => text.push('⇥'),
            ' ' if differs && shows_spaces => text.push('·'),
            '\u{a0}' if differs => text.push('⍽'),
            '\n' | '\t' => text.push(c),
            _ => text.push(printable(c)),
        }
    }
    html! {
        <>
            if let Some(block) = piece.starts_block {
                <span class="edge" data-block={(block + 1).to_string()} />
            }
            if differs {
                <mark class={piece.kind.as_str()}>{text}</mark>
            } else {
                <span class={piece.kind.as_str()}>{text}</span>
            }
        </>
    }
}
