//! The segments, and the replicas with what they hold.

use cpol_core::playground::{Edit, Forms, HoldForm, Place, REPLICAS_PER_PAGE, ReplicaForm, SegmentForm};
use cpol_core::report::Kind;
use cpol_core::words::{counted, grouped};
use yew::prelude::*;

use super::{cell, input, prompt};
use crate::session::{Act, Action, Session};
use crate::widgets::{TextInput, button, icon_button, send};

pub fn replicas(session: &Session, act: &Act) -> Html {
    let forms = &session.forms;
    html! {
        <>
            <div class="section-head"><span class="eyebrow">{"Segments"}</span>{button("Add segment", "", act, Action::Edit(Edit::AddSegment))}</div>
            <p class="help">{"Named stretches of prompt, in tokens. Two prompts match as far as their leading segments are the same."}</p>
            <ul class="segments">{for forms.segments.iter().map(|form| segment(form, act))}</ul>
            <div class="section-head"><span class="eyebrow">{"Replicas"}</span>{pager(forms, act)}{button("Add replica", "", act, Action::Edit(Edit::AddReplica))}</div>
            if forms.report_steps > 0 {
                <p class="help">{format!("The scenario also has {}; edit steps in the YAML.", counted(forms.report_steps, "report step"))}</p>
            }
            {for forms.replicas.iter().map(|form| replica(form, &forms.segments, act))}
        </>
    }
}

fn remove(what: String, place: Place, act: &Act) -> Html {
    icon_button("✕", format!("Remove {what}"), send(act, Action::Edit(Edit::Remove(place))))
}

fn segment(form: &SegmentForm, act: &Act) -> Html {
    let (name, old) = (&form.name, form.name.clone());
    let on_commit = act.reform(move |new| Action::Edit(Edit::RenameSegment(old.clone(), new)));
    html! {
        <li>
            <TextInput label={format!("name of the segment {name}")} value={name.clone()} is_live=false {on_commit} />
            {input(&form.tokens, &format!("in {name}"), act)}
            {remove(format!("the segment {name}"), form.tokens.place.clone(), act)}
        </li>
    }
}

fn pager(forms: &Forms, act: &Act) -> Html {
    let first = forms.replicas.first().map_or(0, |replica| replica.position);
    let (page, last_page) =
        (first / REPLICAS_PER_PAGE, forms.replica_count.saturating_sub(1) / REPLICAS_PER_PAGE);
    let turn = |sign, purpose: &str, page| {
        icon_button(sign, purpose.to_owned(), send(act, Action::ReplicaPage(page)))
    };
    html! {
        if last_page > 0 {
            <span class="pager">
                {turn("‹", "Earlier replicas", page.checked_sub(1).unwrap_or(last_page))}
                {format!("{}–{} of {}", grouped(first + 1), grouped(first + forms.replicas.len()), grouped(forms.replica_count))}
                {turn("›", "Later replicas", (page + 1) % (last_page + 1))}
            </span>
        }
    }
}

fn replica(form: &ReplicaForm, segments: &[SegmentForm], act: &Act) -> Html {
    let (id, at) = (&form.id.value, form.position);
    let owner = format!("of {id}");
    let hold = |(number, hold): (usize, &HoldForm)| {
        let name = format!("hold {} of {id}", number + 1);
        let owner = format!("of {name}");
        html! {
            <div class="hold">
                <div class="row">{prompt(hold, segments, &owner, act)}{remove(name, hold.place.clone(), act)}</div>
                <div class="fields">{for hold.controls.iter().map(|control| cell(control, &owner, act))}</div>
            </div>
        }
    };
    html! {
        <div class="replica-card" role="group" aria-label={format!("Replica {id}")}>
            <div class="row">
                {input(&form.id, &format!("of replica {}", at + 1), act)}
                <button type="button" class="quiet" aria-label={format!("Add hold to {id}")} onclick={send(act, Action::Edit(Edit::AddHold(at)))}>{"Add hold"}</button>
                <button type="button" class="quiet" aria-label={format!("Duplicate {id}")} onclick={send(act, Action::Edit(Edit::DuplicateReplica(at)))}>{"Duplicate"}</button>
                {remove(id.clone(), Place::of(Kind::Scenario).key("replicas").item(at), act)}
            </div>
            <div class="fields">{for form.controls.iter().map(|control| cell(control, &owner, act))}</div>
            {for form.holds.iter().enumerate().map(hold)}
            if form.hold_count > form.holds.len() {
                <p class="help">{format!("{} more are in the YAML.", grouped(form.hold_count - form.holds.len()))}</p>
            }
        </div>
    }
}
