//! The inside of `<cpol-playground>`: the verdict, the lanes and a few knobs.

use std::rc::Rc;

use cpol_explain::report::Evaluation;
use cpol_input::policy::{Field, FieldExt};
use cpol_session::link::{self, Content, Link};
use cpol_session::{
    Action, Changed, Prompting, Session, Tab, Viewpoint, evaluated_view, quick_bands,
};
use cpol_syntax::words::{counted, quoted};
use cpol_ui::editor::Editor;
use cpol_ui::forms::{Knobs, ReplicaTable};
use cpol_ui::lookup::answer;
use cpol_ui::widgets::{Notices, Tabs, button, rich, send};
use cpol_ui::{Act, Focus, Host, keep_click, to_js, undo_shortcut};
use gloo::timers::callback::Timeout;
use serde::Serialize;
use yew::prelude::*;

use crate::REQUESTS;

const PAUSE_MS: u32 = 150;
/// A policy with no Scenario is tried on this one.
const DONOR: &str = include_str!("../../../scenarios/four-fates.yaml");
const USUAL_KNOBS: &str = "minimumMatchedTokens routingFloorScore evictionTTL";

/// The element's attributes.
#[derive(PartialEq)]
pub(crate) struct Options {
    pub knobs: Option<String>,
    pub lookup: Option<String>,
    /// The reader's text from before the element was taken out of the document.
    pub edited: Option<String>,
}

#[derive(Properties, PartialEq)]
pub(crate) struct EmbedProps {
    pub host: Host,
    pub text: String,
    pub options: Options,
    pub on_result: js_sys::Function,
}

/// What the glue is told after each evaluation. Mirrored in web/glue/wasm.d.ts.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Shown<'a> {
    detail: Detail<'a>,
    link: Vec<(&'static str, link::Value)>,
    is_edited: bool,
    /// The text has requests, which this build cannot read, so the result is void.
    wants_requests: bool,
}

/// The `detail` of a `cpol-result` event.
#[derive(Serialize)]
struct Detail<'a> {
    text: &'a str,
    lookup: usize,
    result: Evaluation,
}

#[derive(Clone)]
pub(crate) enum Message {
    Act(Action),
    Show(Option<Tab>),
    Reset,
    Paused,
}

#[derive(Default)]
pub(crate) struct Embed {
    session: Session,
    knobs: Vec<Field>,
    /// Of the element's attributes. They stay, for the author to see.
    complaints: Vec<String>,
    /// The open tab under Edit.
    tab: Option<Tab>,
    act: Act,
    root: NodeRef,
    focus: Focus,
    /// The strips wait for a pause, so that they take no time from a slider.
    pause: Option<Timeout>,
}

fn prompting() -> Option<Prompting<'static>> {
    REQUESTS.get().map(|requests| requests.prompting)
}

impl Embed {
    fn open(&mut self, text: &str, context: &Context<Self>) {
        let options = &context.props().options;
        let lookup = options
            .lookup
            .as_deref()
            .and_then(|number| number.trim().parse().ok());
        self.session.open(
            text,
            Viewpoint {
                donor: DONOR.into(),
                lookup,
                ..Viewpoint::default()
            },
        );
        let names = options
            .knobs
            .as_deref()
            .unwrap_or(USUAL_KNOBS)
            .split([' ', ',', '\n'])
            .filter(|name| !name.is_empty());
        self.knobs = names.clone().filter_map(Field::find).collect();
        let unknown = names.filter(|name| Field::find(name).is_none());
        self.complaints = unknown
            .map(|name| {
                format!(
                    "`knobs` names {}, which is not a CachePolicy field.",
                    quoted(name)
                )
            })
            .collect();
        self.refresh(context);
        if let Some((written, outcome)) = options.lookup.as_ref().zip(self.session.outcome.as_ref())
            && lookup != Some(outcome.timeline.lookup_number)
        {
            let count = counted(outcome.timeline.lookup_count, "lookup");
            self.complaints.push(format!(
                "`lookup` is {}, but this scenario has {count}, counted from 1.",
                quoted(written)
            ));
        }
    }

    fn refresh(&mut self, context: &Context<Self>) {
        let (props, text) = (context.props(), self.session.query.text.clone());
        let (view, result) = evaluated_view(&self.session.query, prompting());
        let wants_requests = view.lacks_tokens;
        self.session.show(view, &text);
        let link = Link {
            content: Content::Text(text.clone()),
            viewpoint: self.session.viewpoint_to_keep(),
        };
        let shown = Shown {
            detail: Detail {
                text: &text,
                lookup: self.session.lookup_number(),
                result,
            },
            link: link.parameters(),
            is_edited: text != props.text,
            wants_requests,
        };
        // The glue's callback only queues its work, and cannot throw.
        drop(
            props
                .on_result
                .call1(&wasm_bindgen::JsValue::NULL, &to_js(&shown)),
        );
        let link = context.link().clone();
        self.pause = Some(Timeout::new(PAUSE_MS, move || {
            link.send_message(Message::Paused);
        }));
    }
}

impl Component for Embed {
    type Message = Message;
    type Properties = EmbedProps;

    fn create(context: &Context<Self>) -> Self {
        let mut embed = Self {
            act: context.link().callback(Message::Act),
            ..Self::default()
        };
        let EmbedProps { text, options, .. } = context.props();
        embed.open(options.edited.as_ref().unwrap_or(text), context);
        embed
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Reset => self.open(&context.props().text, context),
            Message::Paused if self.session.is_stale => self.session.bands = Rc::default(),
            Message::Paused => {
                self.session.bands =
                    quick_bands(&self.session.query, &self.knobs, prompting()).into();
            }
            Message::Show(tab) => (self.tab, self.session.reveal) = (tab, None),
            Message::Act(Action::SelectLane(lane)) if self.session.lane.as_ref() == Some(&lane) => {
                self.session.lane = None;
            }
            Message::Act(action) => {
                if matches!(action, Action::Reveal(..)) {
                    self.tab = Some(Tab::Yaml);
                }
                if self.session.act(action, js_sys::Date::now()) != Changed::OnlyTheLook {
                    self.refresh(context);
                }
            }
        }
        true
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.focus.restore(self.root.cast());
    }

    fn view(&self, context: &Context<Self>) -> Html {
        self.focus.note(self.root.cast());
        let (Self { session, act, .. }, link) = (self, context.link());
        let to = link.callback(|message: Message| message);
        let onkeydown =
            link.batch_callback(|event: KeyboardEvent| undo_shortcut(&event).map(Message::Act));
        let policy = session
            .forms
            .policy
            .as_ref()
            .filter(|_| !self.knobs.is_empty());
        let toggle = send(&to, Message::Show(self.tab.xor(Some(Tab::Replicas))));
        html! {
            <div ref={&self.root} class="frame" {onkeydown}
                onpointerdown={|event| _ = keep_click(&event)}>
                for complaint in &self.complaints {
                    <p class="notice complaint" role="alert"><span>{rich(complaint)}</span></p>
                }
                // Above the result, whose height changes, so that a slider stays under the pointer.
                if let Some(form) = policy {
                    <Knobs {form} fields={self.knobs.clone()} bands={&session.bands} {act} />
                }
                {answer(session, REQUESTS.get().map(|it| it.draw), false, act)}
                <div class="actions">
                    <button type="button" aria-expanded={self.tab.is_some().to_string()}
                        onclick={toggle}>{"Edit"}</button>
                    {button("Reset", "", &to, Message::Reset)}
                    // The glue gives it its address.
                    <a class="playground" target="_blank" rel="noopener">
                        {"Open in the playground"}
                    </a>
                </div>
                if let Some(tab) = self.tab { {self.editing(tab, context)} }
                <Notices notice={session.notice.clone()} {act} />
            </div>
        }
    }
}

impl Embed {
    fn editing(&self, current: Tab, context: &Context<Self>) -> Html {
        const TABS: &[Tab] = &[Tab::Replicas, Tab::Yaml];
        let Self { session, act, .. } = self;
        let on_pick = context.link().callback(|tab| Message::Show(Some(tab)));
        html! {
            <div class="editing">
                <Tabs all={TABS} {current} {on_pick}>
                    if current == Tab::Yaml {
                        <Editor host={context.props().host.clone()}
                            text={session.query.text.clone()}
                            diagnostics={&session.diagnostics} reveal={session.reveal} {act} />
                    } else {
                        <ReplicaTable about={&session.forms.about}
                            segments={&session.forms.segments}
                            replicas={&session.forms.replicas} {act} />
                    }
                </Tabs>
            </div>
        }
    }
}
