//! The page as a whole. It holds the model, and hands each component its part.

use std::cell::RefCell;
use std::rc::Rc;

use cpol_model::{Message, Model, Screen};
use cpol_session::DocumentId;
use cpol_ui::widgets::Notices;
use cpol_ui::{Act, Host};
use gloo::events::EventListener;
use yew::prelude::*;

use crate::copying::CopyByHand;
use crate::header::{Footer, Header};
use crate::reference::Reference;
use crate::{To, listeners, panels, replay, results, store};

#[derive(Properties, PartialEq)]
pub(crate) struct PageProps {
    pub host: Host,
}

pub(crate) struct Page {
    model: Rc<RefCell<Model>>,
    /// Made once, because a new callback is a changed prop.
    to: To,
    act: Act,
    _listeners: Vec<EventListener>,
    hold_open: Option<EventListener>,
    drawn: DocumentId,
}

impl Component for Page {
    /// The model has changed.
    type Message = ();
    type Properties = PageProps;

    fn create(context: &Context<Self>) -> Self {
        let (model, to) = store::start(
            context.props().host.clone(),
            context.link().callback(|()| ()),
        );
        Self {
            model,
            act: to.reform(Message::Act),
            _listeners: listeners::listen(&to),
            hold_open: None,
            drawn: DocumentId::default(),
            to,
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        let model = self.model.borrow();
        let before = std::mem::replace(&mut self.drawn, model.session.document);
        // On a phone the window scrolls, and not the result. Findings place themselves.
        if before != self.drawn && model.diagnosis_part().is_none() {
            gloo::utils::window().scroll_to_with_x_and_y(0.0, 0.0);
        }
        let is_unsaved = model.has_unsaved_work();
        if is_unsaved != self.hold_open.is_some() {
            self.hold_open = is_unsaved.then(listeners::hold_open);
        }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (model, Self { to, act, .. }) = (&*self.model.borrow(), self);
        let (session, screen) = (&model.session, model.screen());
        let results = match screen {
            Screen::Lookup => html! {
                <>{crate::tokenizer::line(model, to)}{results::layout(session, to, act)}</>
            },
            Screen::Replay => replay::layout(model, to, act),
            Screen::Reference => html! { <Reference /> },
        };
        let class = classes!(
            (screen == Screen::Reference).then_some("single"),
            model.are_bands_outdated().then_some("outdated-bands")
        );
        // Each screen of each document starts at its top.
        let key = format!("{screen} {:?}", session.document);
        html! {
            <>
                <Header {screen} origin={model.origin()} drafts={&model.draft_list}
                    can_undo={session.undo.can_undo()} can_redo={session.undo.can_redo()} {to} />
                <main {class}>
                    if screen != Screen::Reference {
                        <section class="inputs" aria-label="Input">
                            {panels::layout(model, &context.props().host, to, act)}
                        </section>
                    }
                    <section {key} class="results" aria-label="Result" tabindex="0"
                        aria-busy={model.is_busy().to_string()}>
                        {crate::findings::layout(model, to)}{results}
                    </section>
                </main>
                <Notices notice={session.notice.clone()} {act} />
                if let Some((what, text)) = model.uncopied.clone() {
                    <CopyByHand {what} {text} {to} />
                }
                <Footer is_unsaved={model.has_unsaved_work()} />
            </>
        }
    }
}
