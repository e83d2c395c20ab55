//! The YAML editor. It is a plain textarea until CodeMirror has loaded, and stays one if that
//! fails.

use std::rc::Rc;

use cpol_session::{Action, Reveal, assist};
use cpol_syntax::diagnostic::Diagnostic;
use wasm_bindgen::prelude::*;
use yew::prelude::*;

use crate::widgets::value_of;
use crate::{Act, Host, to_js};

type Question = Closure<dyn Fn(String, String) -> JsValue>;

#[wasm_bindgen]
extern "C" {
    /// `web/glue/editor.ts`
    pub type EditorModule;
    #[wasm_bindgen(method, js_name = mountEditor)]
    fn mount_editor(
        this: &EditorModule,
        parent: &web_sys::Element,
        text: &str,
        on_change: &Closure<dyn Fn(String)>,
        complete: &Question,
        hover: &Question,
    ) -> CodeMirror;

    type CodeMirror;
    #[wasm_bindgen(method, js_name = setText)]
    fn set_text(this: &CodeMirror, text: &str);
    #[wasm_bindgen(method, js_name = setDiagnostics)]
    fn set_diagnostics(this: &CodeMirror, diagnostics: JsValue);
    #[wasm_bindgen(method)]
    fn reveal(this: &CodeMirror, line: u32, column: u32);
    #[wasm_bindgen(method)]
    fn destroy(this: &CodeMirror);
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub host: Host,
    pub text: String,
    pub diagnostics: Rc<[Diagnostic]>,
    pub reveal: Option<Reveal>,
    pub act: Act,
}

struct Mounted {
    code_mirror: CodeMirror,
    /// Kept alive for as long as CodeMirror may call them.
    _closures: (Closure<dyn Fn(String)>, Question, Question),
}

impl Drop for Mounted {
    fn drop(&mut self) {
        self.code_mirror.destroy();
    }
}

pub enum Message {
    Loaded(EditorModule),
    Typed(String),
}

#[derive(Default)]
pub struct Editor {
    parent: NodeRef,
    mounted: Option<Mounted>,
    /// What CodeMirror holds already.
    text: String,
    diagnostics: Rc<[Diagnostic]>,
    reveal: Option<Reveal>,
}

impl Component for Editor {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let host = context.props().host.clone();
        context.link().send_future_batch(async move {
            host.load_editor()
                .await
                .ok()
                .map(|module| Message::Loaded(module.unchecked_into()))
        });
        Self::default()
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Typed(text) => {
                self.text.clone_from(&text);
                context.props().act.emit(Action::Typed(text));
                false
            }
            Message::Loaded(module) => {
                let link = context.link().clone();
                // Later, because CodeMirror takes no change while it is telling of one.
                let on_change =
                    Closure::new(move |text| link.send_future(async { Message::Typed(text) }));
                let complete = Closure::new(|before: String, after: String| {
                    to_js(&assist::complete(&format!("{before}{after}"), before.len()))
                });
                let hover = Closure::new(|before: String, after: String| {
                    assist::hover(&format!("{before}{after}"), before.len()).into()
                });
                self.text.clone_from(&context.props().text);
                self.mounted = self.parent.cast().map(|parent| Mounted {
                    code_mirror: module
                        .mount_editor(&parent, &self.text, &on_change, &complete, &hover),
                    _closures: (on_change, complete, hover),
                });
                true
            }
        }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let (Some(Mounted { code_mirror, .. }), props) = (&self.mounted, context.props()) else {
            return;
        };
        let is_new_text = self.text != props.text;
        if is_new_text {
            self.text.clone_from(&props.text);
            code_mirror.set_text(&self.text);
        }
        if is_new_text || self.diagnostics != props.diagnostics {
            self.diagnostics = props.diagnostics.clone();
            code_mirror.set_diagnostics(to_js(&self.diagnostics));
        }
        if let Some(place) = props
            .reveal
            .filter(|place| self.reveal.replace(*place) != Some(*place))
        {
            code_mirror.reveal(place.line, place.column);
        }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let oninput = context
            .link()
            .callback(|event: InputEvent| Message::Typed(value_of(&event)));
        let value = context.props().text.clone();
        html! {
            <div class="editor">
                <div ref={&self.parent} class="code-mirror" hidden={self.mounted.is_none()} />
                if self.mounted.is_none() {
                    <textarea aria-label="YAML" spellcheck="false" wrap="off" {value} {oninput} />
                }
            </div>
        }
    }
}
