//! Text to trees and back: YAML and JSON with their positions, diagnostics, shapes and splices.
//!
//! - It knows no policy. Its callers describe their objects as shapes.
//! - [`door`] alone says what a file is, and [`bytes`] alone turns a whole one into text.
//! - Every fault is a diagnostic with a place and a way out, and all of them come at once.
//! - A limit is checked before the work that it bounds.
//! - A splice changes one value, key or item, and leaves the rest of the text as it is.

pub mod bytes;
pub mod diagnostic;
pub mod document;
pub mod door;
pub mod lexer;
pub mod markdown;
pub mod shape;
pub mod source;
pub mod splice;
mod value;
pub mod words;
pub mod write;

pub use value::Value;
