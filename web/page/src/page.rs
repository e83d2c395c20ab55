//! The page as a whole. It holds the model, and hands each component its part.

use std::rc::Rc;

use cpol_model::{Message, Model, Screen};
use cpol_ui::widgets::Notice;
use cpol_ui::{Act, Host};
use gloo::events::EventListener;
use yew::prelude::*;

use crate::browser::Window;
use crate::header::{Footer, Header};
use crate::reference::Reference;
use crate::{To, listeners, panels, replay, results};

#[derive(Properties, PartialEq)]
pub(crate) struct PageProps {
    pub host: Host,
}

pub(crate) struct Page {
    model: Model,
    /// Made once, because a new callback is a changed prop.
    to: To,
    act: Act,
    _listeners: Vec<EventListener>,
}

impl Component for Page {
    type Message = Message;
    type Properties = PageProps;

    fn create(context: &Context<Self>) -> Self {
        let to = context.link().callback(|message| message);
        Self {
            model: Model::new(Rc::new(Window::new(
                context.props().host.clone(),
                to.clone(),
            ))),
            act: to.reform(Message::Act),
            _listeners: listeners::listen(&to),
            to,
        }
    }

    fn update(&mut self, _: &Context<Self>, message: Message) -> bool {
        self.model.update(message)
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let Self { model, to, act, .. } = self;
        let (session, screen) = (&model.session, model.screen);
        let results = match screen {
            Screen::Lookup => results::layout(session, to, act),
            Screen::Replay => replay::layout(model, to, act),
            Screen::Reference => html! { <Reference /> },
        };
        html! {
            <>
                <Header {screen} origin={(!model.is_unsaved).then(|| model.origin.clone())}
                    drafts={&model.drafts} can_undo={session.undo.can_undo()}
                    can_redo={session.undo.can_redo()} {to} />
                <main class={classes!((screen == Screen::Reference).then_some("single"))}>
                    <div class="toast">
                        <Notice text={session.notice.clone()} {act} />
                        if let Some(value) = session.notice.as_ref().and(model.uncopied.clone()) {
                            <textarea readonly=true rows="4" aria-label="Text to copy" {value} />
                        }
                    </div>
                    if screen != Screen::Reference {
                        <section class="inputs" aria-label="Input">
                            {panels::layout(model, &context.props().host, to, act)}
                        </section>
                    }
                    // The key gives each screen its own scroll position.
                    <section key={screen.as_str()} class="results" aria-label="Result" tabindex="0"
                        aria-busy={model.is_busy().to_string()}>{results}</section>
                </main>
                <Footer is_unsaved={model.is_unsaved} />
            </>
        }
    }
}
