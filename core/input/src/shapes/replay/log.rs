//! What a Replay says of a request log.

use cpol_base::log::LogField;
use cpol_syntax::shape::{Property, Shape, Type, property};

pub static MODELS: Property = property(
    "models",
    Type::List(&Type::Text),
    "The names of the fleet's model in a log. Absent: the busiest.",
);
pub static ADAPTERS: Property = property(
    "adapters",
    Type::List(&Type::Text),
    "The names of the LoRA adapters on its pods.",
);
pub static FIELDS: Property = property(
    "fields",
    Type::Object(&FIELDS_SHAPE),
    "Where a log's rows have each field, such as `{time: a.b}`.",
);

const fn field(field: LogField, help: &'static str) -> Property {
    property(field.as_str(), Type::Text, help)
}

static FIELDS_SHAPE: Shape = Shape::of(&[
    &field(LogField::Request, "The body, or its messages."),
    &field(LogField::Tools, "The tools, if they are apart."),
    &field(LogField::Time, "When it arrived."),
    &field(LogField::PromptTokens, "The count of the prompt."),
    &field(LogField::OutputTokens, "The count of the answer."),
    &field(LogField::CachedTokens, "The count of cached tokens."),
    &field(
        LogField::FirstToken,
        "The time of the first token, or to it.",
    ),
    &field(LogField::Status, "The HTTP status."),
    &field(LogField::Model, "The name of the model."),
    &field(LogField::Session, "The conversation."),
    &field(LogField::Tenant, "The tenant."),
    &field(LogField::Owner, "Whom to write to about the prompt."),
]);
