//! The inside of `<cpol-playground>`: the verdict, the lanes and a few knobs.

use cpol_core::playground::link::{Content, Link};
use cpol_core::playground::view;
use cpol_core::report::{Evaluation, Field};
use serde::{Deserialize, Serialize};
use yew::prelude::*;

use crate::editor::editor;
use crate::host::{Host, to_js};
use crate::session::{Action, Changed, Session, undo_shortcut};
use crate::widgets::{button, notice, problems, send, tabs};
use crate::{forms, lookup};

const USUAL_KNOBS: &str = "minimumMatchedTokens routingFloorScore evictionTTL";

/// The element's attributes, and the address of the full page.
#[derive(Deserialize, PartialEq)]
pub struct Options {
    knobs: Option<String>,
    lookup: Option<String>,
    playground: String,
}

#[derive(Properties, PartialEq)]
pub struct EmbedProps {
    pub host: Host,
    pub text: String,
    pub options: Options,
    pub on_result: js_sys::Function,
}

/// The `detail` of a `cpol-result` event.
#[derive(Serialize)]
struct Detail<'a> {
    text: &'a str,
    lookup: usize,
    result: Evaluation,
}

#[derive(Clone)]
pub enum Message {
    Act(Action),
    Show(Option<&'static str>),
    Reset,
}

#[derive(Default)]
pub struct Embed {
    session: Session,
    knobs: Vec<Field>,
    /// The open tab under Edit.
    tab: Option<&'static str>,
    link: String,
}

impl Embed {
    fn reset(&mut self, props: &EmbedProps) {
        self.session
            .open(&props.text, props.options.lookup.as_deref().and_then(|number| number.trim().parse().ok()));
        let names = || {
            props
                .options
                .knobs
                .as_deref()
                .unwrap_or(USUAL_KNOBS)
                .split([' ', ',', '\n'])
                .filter(|name| !name.is_empty())
        };
        self.knobs = names().filter_map(Field::find).collect();
        self.session.notice = names()
            .find(|name| Field::find(name).is_none())
            .map(|name| format!("`knobs` names `{name}`, which is not a CachePolicy field."));
        self.refresh(props);
    }

    fn refresh(&mut self, props: &EmbedProps) {
        let text = self.session.query.text.clone();
        self.session.show(view(&self.session.query), &text);
        let lookup = self.session.outcome.as_ref().map_or(0, |outcome| outcome.lookup_number);
        let detail = Detail {
            text: &text,
            lookup,
            result: cpol_core::evaluate(&[cpol_core::Source::new("", &*text)]),
        };
        // The glue's callback only queues an event, and cannot throw.
        drop(props.on_result.call1(&wasm_bindgen::JsValue::NULL, &to_js(&detail)));
        let link = Link {
            content: Content::Text(self.session.whole_text()),
            lookup: Some(lookup),
            is_replay: false,
        };
        self.link = format!("{}#{}", props.options.playground, link.fragment());
    }
}

impl Component for Embed {
    type Message = Message;
    type Properties = EmbedProps;

    fn create(context: &Context<Self>) -> Self {
        let mut embed = Self::default();
        embed.reset(context.props());
        embed
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Reset => self.reset(context.props()),
            Message::Show(tab) => (self.tab, self.session.reveal) = (tab, None),
            Message::Act(Action::SelectLane(lane)) if self.session.lane.as_ref() == Some(&lane) => {
                self.session.lane = None
            }
            Message::Act(action) => {
                if matches!(action, Action::Reveal(..)) {
                    self.tab = Some("YAML");
                }
                if self.session.act(action) != Changed::OnlyTheLook {
                    self.refresh(context.props());
                }
            }
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (session, link) = (&self.session, context.link());
        let (to, act) = (link.callback(|message: Message| message), link.callback(Message::Act));
        let onkeydown = link.batch_callback(|event: KeyboardEvent| undo_shortcut(&event).map(Message::Act));
        let editing = self.tab.map(|tab| {
            let panel = if tab == "YAML" { editor(session, &context.props().host, &act) } else { forms::replicas(session, &act) };
            html! { <div class="editing">{tabs(&["Replicas", "YAML"], tab, &link.callback(|tab| Message::Show(Some(tab))), panel)}</div> }
        });
        html! {
            <div class="frame" {onkeydown}>
                {notice(session, &act)}
                // Above the result, whose height changes, so that a slider stays under the pointer.
                {forms::knobs(session, &self.knobs, &act)}
                {problems(&session.unmet_and_faults().1, &act)}
                <div class={classes!("outcome", session.is_stale.then_some("stale"))}>
                    {lookup::stale_mark(session)}
                    {for session.outcome.iter().map(|outcome| html! {
                        <>{lookup::picker(outcome, &act)}{lookup::explained(outcome, &lookup::Focus::of(session, false), &act)}</>
                    })}
                </div>
                <div class="actions">
                    <button type="button" aria-expanded={self.tab.is_some().to_string()}
                        onclick={send(&to, Message::Show(self.tab.xor(Some("Replicas"))))}>{"Edit"}</button>
                    {button("Reset", "", &to, Message::Reset)}
                    <a href={self.link.clone()} target="_blank" rel="noopener">{"Open in the playground"}</a>
                </div>
                {editing}
            </div>
        }
    }
}
