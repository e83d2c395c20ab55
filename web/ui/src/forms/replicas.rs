//! The segments, and the replicas with what they hold.

use std::rc::Rc;

use cpol_session::Action;
use cpol_session::cards::{
    Control, HoldForm, REPLICAS_PER_PAGE, ReplicaForm, Replicas, SegmentForm, Segments,
};
use cpol_session::edit::{Edit, Named};
use cpol_syntax::words::{counted, grouped};
use yew::prelude::*;

use super::controls::{cells, input};
use super::{Prompt, Rows};
use crate::Act;
use crate::widgets::{TextInput, button, icon_button, left_out, remove_button, send};

#[derive(Properties, PartialEq)]
pub struct ReplicaTableProps {
    pub about: Rc<[Control]>,
    pub segments: Rc<Segments>,
    pub replicas: Rc<Replicas>,
    pub act: Act,
}

#[component]
pub fn ReplicaTable(props: &ReplicaTableProps) -> Html {
    let ReplicaTableProps {
        about,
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
            <ul class="segments">
                for (at, form) in segments.shown.iter().enumerate() { {segment(at, form, act)} }
            </ul>
            {left_out(segments.count - segments.shown.len(), "segment")}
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
            <details class="about">
                <summary>{"Title, shared keys and server"}</summary>
                <Rows controls={about} {act} />
            </details>
        </>
    }
}

fn name(label: String, value: &str, named: Named, at: usize, act: &Act) -> Html {
    let on_finish = act.reform(move |new| Action::Edit(Edit::Rename(named, at, new)));
    html! { <TextInput {label} value={value.to_owned()} {on_finish} /> }
}

fn segment(at: usize, form: &SegmentForm, act: &Act) -> Html {
    let what = format!("the segment {}", form.name);
    let discard = Edit::Discard(Named::Segment, at, form.name.clone());
    html! {
        <li>
            {name(format!("name of {what}"), &form.name, Named::Segment, at, act)}
            if form.is_request {
                <span class="help">{"a request"}</span>
            } else {
                {input(&form.tokens, &format!("in {}", form.name), act)}
            }
            {remove_button(&what, act, Action::Edit(discard))}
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
    segments: Rc<Segments>,
    act: Act,
}

#[component]
fn ReplicaCard(props: &ReplicaCardProps) -> Html {
    let ReplicaCardProps {
        form,
        segments,
        act,
    } = props;
    let (id, at) = (&form.id, form.position);
    let hold = |(number, hold): (usize, &HoldForm)| {
        let name = format!("hold {} of {id}", number + 1);
        let owner = format!("of {name}");
        html! {
            <div class="hold">
                <div class="row">
                    <Prompt place={hold.place.clone()} names={hold.prompt.clone()} {segments}
                        owner={owner.clone()} {act} />
                    {remove_button(&name, act, Action::Edit(Edit::Remove(hold.place.clone())))}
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
    let discard = Edit::Discard(Named::Replica, at, id.clone());
    let unshown = form.hold_count - form.holds.len();
    html! {
        <div class="replica-card" role="group" aria-label={format!("Replica {id}")}>
            <div class="row">
                {name(format!("id of replica {}", at + 1), id, Named::Replica, at, act)}
                {quiet("Add hold", format!("Add hold to {id}"), Edit::AddHold(at))}
                {quiet("Duplicate", format!("Duplicate {id}"), Edit::DuplicateReplica(at))}
                {remove_button(id, act, Action::Edit(discard))}
            </div>
            {cells(&form.controls, &format!("of {id}"), act)}
            {form.holds.iter().enumerate().map(hold).collect::<Html>()}
            {left_out(unshown, "hold")}
        </div>
    }
}
