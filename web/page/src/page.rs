//! The page as a whole. It holds the model, and hands each component its part.

use std::cell::RefCell;
use std::rc::Rc;

use cpol_model::{Message, Model, Screen};
use cpol_session::DocumentId;
use cpol_ui::widgets::{Manual, Notices};
use cpol_ui::{Act, Focus, Host};
use gloo::events::EventListener;
use gloo::utils::{document, window};
use web_sys::MediaQueryList;
use yew::prelude::*;

use crate::copying::CopyByHand;
use crate::header::{Footer, Header, manual};
use crate::reference::Reference;
use crate::{To, listeners, open, panels, replay, results, store};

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
    focus: Focus,
    /// As in page.css.
    one_column: Option<MediaQueryList>,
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
        let one_column = window().match_media("(width < 900px)").ok().flatten();
        let (mut listeners, link) = (listeners::listen(&to), context.link().clone());
        let redraw = move |_: &Event| link.send_message(());
        listeners.extend(
            one_column
                .as_ref()
                .map(|it| EventListener::new(it, "change", redraw)),
        );
        Self {
            model,
            act: to.reform(Message::Act),
            _listeners: listeners,
            hold_open: None,
            drawn: DocumentId::default(),
            focus: Focus::default(),
            one_column,
            to,
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.focus.restore(document().document_element());
        let model = self.model.borrow();
        let before = std::mem::replace(&mut self.drawn, model.session.document);
        // On a phone the window scrolls, and not the result. Findings place themselves.
        if before != self.drawn && model.diagnosis_part().is_none() {
            window().scroll_to_with_x_and_y(0.0, 0.0);
        }
        let is_unsaved = model.has_unsaved_work();
        if is_unsaved != self.hold_open.is_some() {
            self.hold_open = is_unsaved.then(listeners::hold_open);
        }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (model, Self { to, act, .. }) = (&*self.model.borrow(), self);
        self.focus.note(document().document_element());
        let (session, screen) = (&model.session, model.screen());
        let results = match screen {
            Screen::Lookup => html! {
                <>
                    if model.diagnosis_part().is_none() { {open::invitation(to)} }
                    {crate::tokenizer::line(model, to)}{results::layout(session, to, act)}
                </>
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
        let mut sides = vec![html! {
            <section {key} class="results" aria-label="Result" tabindex="0"
                aria-busy={model.is_busy().to_string()}>
                {crate::findings::layout(model, to)}{results}
            </section>
        }];
        if screen != Screen::Reference {
            // The order for the keyboard is the order on the screen.
            let is_below = self
                .one_column
                .as_ref()
                .is_some_and(MediaQueryList::matches);
            let inputs = html! {
                <section key="inputs" class="inputs" aria-label="Input">
                    {panels::layout(model, &context.props().host, to, act)}
                </section>
            };
            sides.insert(usize::from(is_below), inputs);
        }
        html! {
            <ContextProvider<Manual> context={Manual(manual())}>
                <Header {screen} origin={model.origin()} drafts={&model.draft_list}
                    can_undo={session.undo.can_undo()} can_redo={session.undo.can_redo()} {to} />
                <main {class}>{for sides}</main>
                <Notices notice={session.notice.clone().filter(|_| !model.is_opening)} {act} />
                if model.is_opening { {open::panel(model, to)} }
                if let Some((what, text)) = model.uncopied.clone() {
                    <CopyByHand {what} {text} {to} />
                }
                <Footer is_unsaved={model.has_unsaved_work()} />
            </ContextProvider<Manual>>
        }
    }
}
