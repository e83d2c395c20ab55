//! The flags that say how a request log is read.

use cpol_core::{LogField, LogOptions};
use cpol_syntax::words::{nearest, one_of};

#[derive(clap::Args)]
pub(crate) struct LogFlags {
    /// Where a log's rows have a field, if no built-in layout says, as in time=a.b. May be repeated
    #[arg(long, value_name = "FIELD=PATH", value_parser = field_and_path)]
    log_field: Vec<(LogField, String)>,
    /// A name of the fleet's model in a log. May be repeated
    #[arg(long, value_name = "NAME")]
    model: Vec<String>,
    /// The name of an adapter on the fleet's pods. May be repeated
    #[arg(long, value_name = "NAME")]
    adapter: Vec<String>,
}

fn field_and_path(text: &str) -> Result<(LogField, String), String> {
    let parts = text.split_once('=').filter(|(_, path)| !path.is_empty());
    let (name, path) = parts.ok_or("write a field and a path, as in time=a.b")?;
    let names = || LogField::NAMES.iter().copied();
    let field = LogField::from_name(name).ok_or_else(|| match nearest(name, names()) {
        Some(meant) => format!("there is no such field; did you mean `{meant}`?"),
        None => format!("the field is one of {}", one_of(names())),
    })?;
    Ok((field, path.to_owned()))
}

impl LogFlags {
    /// The flags win over `options`.
    pub(crate) fn over(&self, options: LogOptions) -> LogOptions {
        let options = options.models(&self.model).adapters(&self.adapter);
        (self.log_field.iter()).fold(options, |all, (field, path)| all.field(*field, path))
    }
}
