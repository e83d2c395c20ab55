//! Chat templates.

mod bounds;
mod content;
mod context;
mod errors;
mod program;
mod python;
mod source;

use cpol_base::clock::Instant;
use cpol_prompt::request::Chat;
use cpol_prompt::{Fault, Template};
use minijinja::Value;

use self::context::Habits;
use self::errors::{Refusal, describe, fault, invalid};
use self::program::Program;
use crate::survive;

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
    fn render(&self, chat: &Chat, now: Instant) -> Result<String, Fault> {
        let variables = context::variables(chat, self.habits, &self.named_tokens, now);
        let fuel = bounds::fuel(&variables, chat.messages.len());
        let outcome = survive(|| Ok(self.program.run(variables, fuel)));
        let text = outcome.unwrap_or_else(|reason| Err(invalid(reason)));
        text.map_err(|error| fault(&error))
    }
}
