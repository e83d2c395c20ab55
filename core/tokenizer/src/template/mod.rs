//! Chat templates.

mod bounds;
mod content;
mod context;
mod program;
mod python;
mod source;

use std::error::Error as _;

use cpol_base::clock::Instant;
use cpol_prompt::{Fault, Request, Template};
use minijinja::{Error, ErrorKind, Value};

use self::context::Habits;
use self::program::Program;
use crate::{shortened, survive};

/// What `raise_exception` was given.
#[derive(Debug)]
struct Refusal(String);

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}

fn invalid(detail: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOperation, detail.into())
}

/// One template, compiled.
pub struct ChatTemplate {
    program: Program,
    habits: Habits,
    named_tokens: Vec<(Value, Value)>,
}

impl ChatTemplate {
    /// `named_tokens` are variables, such as `bos_token`, each with its text.
    pub fn new(text: &str, named_tokens: &[(String, String)]) -> Result<Self, Fault> {
        let compiled = survive(|| {
            let source = source::prepare(text)?;
            let habits = Habits {
                takes_parts: content::is_looped_over(&source).map_err(|error| describe(&error))?,
                knows_developer: text.contains("'developer'") || text.contains("\"developer\""),
            };
            let program = Program::new(source).map_err(|error| describe(&error))?;
            Ok((program, habits))
        });
        let (program, habits) = compiled.map_err(|reason| {
            Fault::new(
                format!("the chat template cannot be read: {reason}"),
                "Correct the template, or get the model's own again.",
            )
        })?;
        let variable = |(name, text): &(String, String)| (name.into(), text.into());
        Ok(Self {
            program,
            habits,
            named_tokens: named_tokens.iter().map(variable).collect(),
        })
    }
}

impl Template for ChatTemplate {
    fn render(&self, request: &Request, now: Instant) -> Result<String, Fault> {
        let Some(chat) = request.chat() else {
            return Ok(String::new());
        };
        let variables = context::variables(chat, self.habits, &self.named_tokens, now);
        let fuel = bounds::fuel(&variables, chat.messages.len());
        let outcome = survive(|| Ok(self.program.run(variables, fuel)));
        let text = outcome.unwrap_or_else(|reason| Err(invalid(reason)));
        text.map_err(|error| fault(&error))
    }
}

fn place(error: &Error) -> String {
    let line = error.line().map(|line| format!(" at line {line}"));
    line.unwrap_or_default()
}

fn describe(error: &Error) -> String {
    let what = error.detail().map(shortened);
    let what = what.unwrap_or_else(|| error.kind().to_string());
    format!("{what}{}", place(error))
}

fn fault(error: &Error) -> Fault {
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
