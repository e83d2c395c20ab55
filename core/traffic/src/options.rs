//! How a log is to be read.

use cpol_base::log::{LogField, Served};

/// How a request log is to be read. By default its layout is one of the built-in ones, and a replay
/// takes its busiest model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LogOptions {
    /// Of two for one field, the later counts.
    pub(crate) fields: Vec<(LogField, String)>,
    pub(crate) served: Served,
    pub(crate) has_examples: bool,
    /// Whether a diagnostic may quote a prompt.
    pub(crate) has_excerpts: bool,
    pub(crate) omits_texts: bool,
}

impl LogOptions {
    /// Says where in a row a field is, as in `request.received_at`.
    pub fn field(mut self, field: LogField, path: impl Into<String>) -> Self {
        self.fields.push((field, path.into()));
        self
    }

    /// The names of the fleet's model. With none, those that it had stay.
    pub fn models(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        replace(&mut self.served.models, names);
        self
    }

    /// The names of the `LoRA` adapters on its pods. With none, those that it had stay.
    pub fn adapters(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        replace(&mut self.served.adapters, names);
        self
    }

    /// Whether a replay's result may quote prompts, as its breakers' examples do. By default it
    /// names rows.
    pub fn excerpts(mut self, has_excerpts: bool) -> Self {
        (self.has_excerpts, self.has_examples) = (has_excerpts, has_excerpts);
        self
    }

    /// For the page, which opens the examples and takes them out of what it exports.
    #[doc(hidden)]
    pub fn with_examples(mut self) -> Self {
        self.has_examples = true;
        self
    }

    /// Whether each prompt comes with its text and its token ids. By default it does.
    pub fn texts(mut self, has_texts: bool) -> Self {
        self.omits_texts = !has_texts;
        self
    }

    /// The same with no model or adapter named, as for a neighbour's log.
    pub fn of_any_model(mut self) -> Self {
        self.served = Served::default();
        self
    }
}

fn replace(names: &mut Vec<String>, new: impl IntoIterator<Item = impl Into<String>>) {
    let new: Vec<String> = new.into_iter().map(Into::into).collect();
    if !new.is_empty() {
        *names = new;
    }
}
