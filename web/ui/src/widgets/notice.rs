//! The answer to an action that changes nothing else on the screen.

use cpol_session::Action;
use yew::prelude::*;

use super::{icon_button, rich, send};
use crate::Act;

#[derive(Properties, PartialEq)]
pub struct NoticeProps {
    pub text: Option<String>,
    pub act: Act,
}

#[component]
pub fn Notice(props: &NoticeProps) -> Html {
    html! {
        <div role="status" class="notices">
            if let Some(text) = &props.text {
                <p class="notice">
                    <span>{rich(text)}</span>
                    {icon_button("✕", "Dismiss".to_owned(), send(&props.act, Action::Dismiss))}
                </p>
            }
        </div>
    }
}
