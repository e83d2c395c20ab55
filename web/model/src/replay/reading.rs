//! What the user picks of a log. It goes into the Replay, and so into drafts, links and Undo.

use cpol_base::log::LogField;
use cpol_input::kind::Kind;
use cpol_input::shapes::replay::{ADAPTERS, FIELDS, MODELS, TRACE};
use cpol_session::Action;
use cpol_session::edit::{Edit, Entry, Place};
use cpol_traffic::report::ModelRole;

use crate::Model;

#[derive(Clone, Debug)]
pub enum LogChoice {
    /// Each with its path, which is empty where a built-in layout is to say.
    Fields(Vec<(LogField, String)>),
    /// All of the log's names.
    Roles(Vec<(String, ModelRole)>),
}

impl LogChoice {
    fn edit(self) -> Edit {
        let (trace, unset) = (
            Place::of(Kind::Replay).field(&TRACE),
            Entry::Text(String::new()),
        );
        Edit::SetAll(match self {
            Self::Fields(fields) => {
                let set = |(field, path): (LogField, String)| {
                    let entry = if path.is_empty() {
                        unset.clone()
                    } else {
                        Entry::Name(path)
                    };
                    (trace.field(&FIELDS).key(field.as_str()), entry)
                };
                fields.into_iter().map(set).collect()
            }
            Self::Roles(roles) => {
                let set = |(list, role)| {
                    let names = roles
                        .iter()
                        .filter(|it| it.1 == role)
                        .map(|it| it.0.clone());
                    let names: Vec<_> = names.collect();
                    let entry = if names.is_empty() {
                        unset.clone()
                    } else {
                        Entry::Names(names)
                    };
                    (trace.field(list), entry)
                };
                [(&MODELS, ModelRole::Model), (&ADAPTERS, ModelRole::Adapter)]
                    .map(set)
                    .into()
            }
        })
    }
}

impl Model {
    pub(crate) fn read_log(&mut self, choice: LogChoice) {
        self.act(Action::Edit(choice.edit()));
        self.update(crate::Message::Replay(super::Message::Run));
    }
}
