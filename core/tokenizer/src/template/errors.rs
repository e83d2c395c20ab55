//! A template's errors, and what is said of them.

use std::error::Error as _;

use cpol_prompt::Fault;
use minijinja::{Error, ErrorKind};

use crate::shortened;

/// What `raise_exception` was given.
#[derive(Debug)]
pub(super) struct Refusal(pub String);

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}

pub(super) fn invalid(detail: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOperation, detail.into())
}

pub(super) fn place(error: &Error) -> String {
    let line = error.line().map(|line| format!(" at line {line}"));
    line.unwrap_or_default()
}

pub(super) fn describe(error: &Error) -> String {
    let what = error.detail().map(shortened);
    let what = what.unwrap_or_else(|| error.kind().to_string());
    format!("{what}{}", place(error))
}

pub(super) fn fault(error: &Error) -> Fault {
    let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
    if let Some(Refusal(words)) = causes.find_map(|cause| cause.downcast_ref()) {
        return Fault::new(
            format!("the chat template refuses this: {}", shortened(words)),
            "vLLM would refuse it too. Change the request as the template asks.",
        );
    }
    let endless = |what| {
        Fault::new(
            format!("the chat template {what}, and was stopped{}", place(error)),
            "Correct the template there, or use the model's own.",
        )
    };
    match (error.kind(), error.detail()) {
        (ErrorKind::OutOfFuel, None) => endless("loops or grows without end"),
        (ErrorKind::OutOfFuel, Some(what)) => endless(what),
        (_, Some("recursion limit exceeded")) => endless("calls itself without end"),
        _ => Fault::new(
            format!("the chat template fails: {}", describe(error)),
            "Check that the request has what the template expects there, or correct the template.",
        ),
    }
}
