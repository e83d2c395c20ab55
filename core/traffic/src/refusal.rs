//! A fault in a file, before it has its place.

use cpol_prompt::Fault;
use cpol_syntax::diagnostic::{Code, Diagnostic, Problem, Severity};
use cpol_syntax::source::{Place, Span};

/// A line and a column, from 1.
pub(crate) type Position = (u32, u32);

/// A place among several files. The default is the start of the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Spot {
    pub file: u32,
    pub position: Position,
}

pub(crate) const FORMAT: &str = concat!(
    "Each line is one request: ",
    r#"{"timestamp": 0, "input_length": 600, "output_length": 50, "hash_ids": [0, 1]}"#,
    r#", or in a log {"timestamp": "2026-01-01T09:00:00Z", "body": {"messages": […]}}"#
);

/// A diagnostic that lacks its place.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub code: Code,
    /// Within a request.
    path: Box<str>,
    pub message: String,
    /// [`FORMAT`], if there is no better.
    pub help: Option<String>,
}

impl Refusal {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            path: "".into(),
            message: message.into(),
            help: None,
        }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidTrace, message)
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::new(Code::Limit, message)
    }

    pub(crate) fn of(code: Code, fault: Fault) -> Self {
        Self {
            code,
            ..fault.into()
        }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }

    pub(crate) fn at(self, file: &str, (line, column): Position, severity: Severity) -> Diagnostic {
        let help = self.help.unwrap_or_else(|| FORMAT.to_owned());
        let problem = Problem::new(self.code, Span::default(), self.message, help);
        let (line, column) = (line.max(1), column.max(1));
        let mut found = problem
            .with_path(self.path)
            .error_at(Place { file, line, column });
        found.severity = severity;
        found
    }
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        let message = match fault.path.as_str() {
            "" => fault.message,
            path => format!("at `{path}`, {}", fault.message),
        };
        Self {
            path: fault.path.into(),
            ..Self::new(Code::InvalidRequest, message).with_help(fault.help)
        }
    }
}
