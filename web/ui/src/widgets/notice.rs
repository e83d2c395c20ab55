//! The answer to an action that changes nothing else on the screen.

use cpol_session::{Action, Notice};
use gloo::timers::callback::Timeout;
use yew::prelude::*;

use super::{icon_button, rich, send};
use crate::Act;

/// Time to notice it, and then to read it slowly.
const SHOWN_MS: u32 = 3_000;
const MS_PER_CHARACTER: u32 = 70;

#[derive(Properties, PartialEq)]
pub struct NoticesProps {
    pub notice: Option<Notice>,
    pub act: Act,
}

/// It clears itself.
#[component]
pub fn Notices(props: &NoticesProps) -> Html {
    let act = props.act.clone();
    use_effect_with(props.notice.clone(), |notice| {
        let millis = notice
            .as_ref()
            .map(|Notice(words)| SHOWN_MS + MS_PER_CHARACTER * words.len() as u32);
        let timer = millis.map(|millis| Timeout::new(millis, move || act.emit(Action::Dismiss)));
        || drop(timer)
    });
    html! {
        <div role="status" class="notices">
            if let Some(Notice(words)) = &props.notice {
                <p class="notice">
                    <span>{rich(words)}</span>
                    {icon_button("✕", "Dismiss".to_owned(), send(&props.act, Action::Dismiss))}
                </p>
            }
        </div>
    }
}
