//! The inside of `<cpol-playground>`: the verdict, the lanes and a few knobs.

use cpol_explain::report::Evaluation;
use cpol_input::policy::{Field, FieldExt};
use cpol_session::link::{Content, Link};
use cpol_session::{Action, Changed, Session, Tab, view};
use cpol_syntax::source::Source;
use cpol_ui::editor::Editor;
use cpol_ui::forms::{Knobs, ReplicaTable};
use cpol_ui::lookup::{Explained, Picker, stale_mark};
use cpol_ui::widgets::{Notice, Problems, Tabs, button, send};
use cpol_ui::{Act, Host, to_js, undo_shortcut};
use serde::{Deserialize, Serialize};
use yew::prelude::*;

const USUAL_KNOBS: &str = "minimumMatchedTokens routingFloorScore evictionTTL";

/// The element's attributes, and the address of the full page.
#[derive(Deserialize, PartialEq)]
pub(crate) struct Options {
    knobs: Option<String>,
    lookup: Option<String>,
    playground: String,
}

#[derive(Properties, PartialEq)]
pub(crate) struct EmbedProps {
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
pub(crate) enum Message {
    Act(Action),
    Show(Option<Tab>),
    Reset,
}

#[derive(Default)]
pub(crate) struct Embed {
    session: Session,
    knobs: Vec<Field>,
    /// The open tab under Edit.
    tab: Option<Tab>,
    link: String,
    act: Act,
}

impl Embed {
    fn reset(&mut self, props: &EmbedProps) {
        self.session.open(
            &props.text,
            props
                .options
                .lookup
                .as_deref()
                .and_then(|number| number.trim().parse().ok()),
        );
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
        let lookup = self.session.lookup_number();
        let detail = Detail {
            text: &text,
            lookup,
            result: cpol_explain::evaluate(&[Source::new("", &*text)]),
        };
        // The glue's callback only queues an event, and cannot throw.
        drop(
            props
                .on_result
                .call1(&wasm_bindgen::JsValue::NULL, &to_js(&detail)),
        );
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
        let mut embed = Self {
            act: context.link().callback(Message::Act),
            ..Self::default()
        };
        embed.reset(context.props());
        embed
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Reset => self.reset(context.props()),
            Message::Show(tab) => (self.tab, self.session.reveal) = (tab, None),
            Message::Act(Action::SelectLane(lane)) if self.session.lane.as_ref() == Some(&lane) => {
                self.session.lane = None;
            }
            Message::Act(action) => {
                if matches!(action, Action::Reveal(..)) {
                    self.tab = Some(Tab::Yaml);
                }
                if self.session.act(action, js_sys::Date::now()) != Changed::OnlyTheLook {
                    self.refresh(context.props());
                }
            }
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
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
            <div class="frame" {onkeydown}>
                <Notice text={session.notice.clone()} {act} />
                // Above the result, whose height changes, so that a slider stays under the pointer.
                if let Some(form) = policy {
                    <Knobs {form} fields={self.knobs.clone()} bands={&session.bands} {act} />
                }
                <Problems all={session.unmet_and_faults().1} {act} />
                <div class={classes!("outcome", session.is_stale.then_some("stale"))}>
                    if session.is_stale { {stale_mark(session.outcome.is_some())} }
                    if let Some(outcome) = &session.outcome {
                        <Picker timeline={&outcome.timeline} {act} />
                        <Explained lanes={outcome.lanes.clone()} picked={session.lane.clone()}
                            filter={session.query.lane_filter.clone()} always_details=false {act} />
                    }
                </div>
                <div class="actions">
                    <button type="button" aria-expanded={self.tab.is_some().to_string()}
                        onclick={toggle}>{"Edit"}</button>
                    {button("Reset", "", &to, Message::Reset)}
                    <a href={self.link.clone()} target="_blank" rel="noopener">
                        {"Open in the playground"}
                    </a>
                </div>
                {self.tab.map(|tab| self.editing(tab, context))}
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
                        <ReplicaTable segments={&session.forms.segments}
                            replicas={&session.forms.replicas} {act} />
                    }
                </Tabs>
            </div>
        }
    }
}
