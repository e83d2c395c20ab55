//! Paths into a request's view, which is [`Chat::to_json`](crate::request::Chat::to_json).

use crate::request::Prompt;
use crate::{Json, Request};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Key(String),
    At(usize),
}

impl Step {
    pub(crate) fn key(name: &str) -> Self {
        Self::Key(name.to_owned())
    }

    pub(super) fn is(&self, name: &str) -> bool {
        matches!(self, Self::Key(key) if key == name)
    }
}

pub(super) fn of(request: &Request) -> Json {
    match request.prompt() {
        Prompt::Chat(chat) => chat.to_json(),
        Prompt::Text(text) => Json::object([("prompt", text.as_str().into())]),
        Prompt::Ids(_) => Json::object([("prompt", Json::Null)]),
    }
}

pub(super) fn at<'a>(view: &'a Json, path: &[Step]) -> Option<&'a Json> {
    path.iter().try_fold(view, |value, step| match step {
        Step::Key(key) => value.get(key),
        Step::At(at) => value.as_list()?.get(*at),
    })
}

pub(super) fn at_mut<'a>(view: &'a mut Json, path: &[Step]) -> Option<&'a mut Json> {
    path.iter()
        .try_fold(view, |value, step| match (step, value) {
            (Step::Key(key), value) => value.get_mut(key),
            (Step::At(at), Json::List(items)) => items.get_mut(*at),
            _ => None,
        })
}

pub(super) fn with(view: &Json, path: &[Step], value: Json) -> Json {
    let mut edited = view.clone();
    if let Some(place) = at_mut(&mut edited, path) {
        *place = value;
    }
    edited
}
