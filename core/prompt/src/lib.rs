//! A request's tokens, where two prompts part, and what a log loses by that.
//!
//! - It holds no tokenizer library and no template engine. Those stand behind [`Encoder`] and
//!   [`Template`], and the estimate needs neither.
//! - Chat, Messages and Responses bodies become one [`request::Chat`], and one renderer follows.
//! - Keys keep the user's order, because a template prints them in it.
//! - No template is known by name. What one does with a request is found by rendering it again.
//! - [`report`] is plain data, so a view links none of the rest.

mod differences;
mod estimate;
mod fault;
pub mod history;
pub mod json;
pub mod media;
mod parting;
pub mod report;
pub mod request;
mod spread;
mod tokenizer;

pub use fault::Fault;
pub use json::Json;
pub use parting::{Sent, common_prefix, part};
pub use request::Request;
pub use spread::{Job, Spread};
pub use tokenizer::{Encoder, Template, Token, Tokenized, Tokenizer};
