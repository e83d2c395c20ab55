//! The segments, and the replicas with what they hold.

use std::rc::Rc;

use cpol_input::kind::Kind;
use cpol_input::shapes::scenario::REPLICAS;
use cpol_session::Action;
use cpol_session::cards::{HoldForm, REPLICAS_PER_PAGE, ReplicaForm, Replicas, SegmentForm};
use cpol_session::edit::{Edit, Place};
use cpol_syntax::words::{counted, grouped};
use yew::prelude::*;

use super::Prompt;
use super::controls::{cells, input};
use crate::Act;
use crate::widgets::{TextInput, button, icon_button, send};

#[derive(Properties, PartialEq)]
pub struct ReplicaTableProps {
    pub segments: Rc<[SegmentForm]>,
    pub replicas: Rc<Replicas>,
    pub act: Act,
}

#[component]
pub fn ReplicaTable(props: &ReplicaTableProps) -> Html {
    let ReplicaTableProps {
        segments,
        replicas,
        act,
    } = props;
    html! {
        <>
            <div class="section-head">
                <span class="eyebrow">{"Segments"}</span>
                {button("Add segment", "", act, Action::Edit(Edit::AddSegment))}
            </div>
            <p class="help">
                {"Named stretches of prompt, in tokens. "}
                {"Two prompts match as far as their leading segments are the same."}
            </p>
            <ul class="segments">{for segments.iter().map(|form| segment(form, act))}</ul>
            <div class="section-head">
                <span class="eyebrow">{"Replicas"}</span>
                {pager(replicas, act)}
                {button("Add replica", "", act, Action::Edit(Edit::AddReplica))}
            </div>
            if replicas.report_steps > 0 {
                <p class="help">
                    {"The scenario also has "}{counted(replicas.report_steps, "report step")}
                    {"; edit steps in the YAML."}
                </p>
            }
            for form in &replicas.shown {
                <ReplicaCard {form} {segments} {act} />
            }
        </>
    }
}

fn remove(what: &str, place: Place, act: &Act) -> Html {
    icon_button(
        "✕",
        format!("Remove {what}"),
        send(act, Action::Edit(Edit::Remove(place))),
    )
}

fn segment(form: &SegmentForm, act: &Act) -> Html {
    let (name, old) = (&form.name, form.name.clone());
    let on_commit = act.reform(move |new| Action::Edit(Edit::RenameSegment(old.clone(), new)));
    let label = format!("name of the segment {name}");
    html! {
        <li>
            <TextInput {label} value={name.clone()} is_live=false {on_commit} />
            {input(&form.tokens, &format!("in {name}"), act)}
            {remove(&format!("the segment {name}"), form.tokens.place.clone(), act)}
        </li>
    }
}

fn pager(Replicas { shown, count, .. }: &Replicas, act: &Act) -> Html {
    let first = shown.first().map_or(0, |replica| replica.position);
    let (page, last_page) = (
        first / REPLICAS_PER_PAGE,
        count.saturating_sub(1) / REPLICAS_PER_PAGE,
    );
    let turn = |sign, purpose: &str, page| {
        icon_button(
            sign,
            purpose.to_owned(),
            send(act, Action::ReplicaPage(page)),
        )
    };
    html! {
        if last_page > 0 {
            <span class="pager">
                {turn("‹", "Earlier replicas", page.checked_sub(1).unwrap_or(last_page))}
                {grouped(first + 1)}{"–"}{grouped(first + shown.len())}{" of "}{grouped(count)}
                {turn("›", "Later replicas", (page + 1) % (last_page + 1))}
            </span>
        }
    }
}

#[derive(Properties, PartialEq)]
struct ReplicaCardProps {
    form: Rc<ReplicaForm>,
    segments: Rc<[SegmentForm]>,
    act: Act,
}

#[component]
fn ReplicaCard(props: &ReplicaCardProps) -> Html {
    let ReplicaCardProps {
        form,
        segments,
        act,
    } = props;
    let (id, at) = (&form.id.value, form.position);
    let hold = |(number, hold): (usize, &HoldForm)| {
        let name = format!("hold {} of {id}", number + 1);
        let owner = format!("of {name}");
        html! {
            <div class="hold">
                <div class="row">
                    <Prompt place={hold.place.clone()} names={hold.prompt.clone()} {segments}
                        owner={owner.clone()} {act} />
                    {remove(&name, hold.place.clone(), act)}
                </div>
                {cells(&hold.controls, &owner, act)}
            </div>
        }
    };
    let quiet = |words: &'static str, purpose: String, edit| {
        html! {
            <button type="button" class="quiet" aria-label={purpose}
                onclick={send(act, Action::Edit(edit))}>{words}</button>
        }
    };
    let unshown = form.hold_count - form.holds.len();
    html! {
        <div class="replica-card" role="group" aria-label={format!("Replica {id}")}>
            <div class="row">
                {input(&form.id, &format!("of replica {}", at + 1), act)}
                {quiet("Add hold", format!("Add hold to {id}"), Edit::AddHold(at))}
                {quiet("Duplicate", format!("Duplicate {id}"), Edit::DuplicateReplica(at))}
                {remove(id, Place::of(Kind::Scenario).field(&REPLICAS).item(at), act)}
            </div>
            {cells(&form.controls, &format!("of {id}"), act)}
            {for form.holds.iter().enumerate().map(hold)}
            if unshown > 0 { <p class="help">{grouped(unshown)}{" more are in the YAML."}</p> }
        </div>
    }
}
