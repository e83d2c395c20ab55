//! Text to trees and back: YAML and JSON with their positions, diagnostics, shapes and splices.
//!
//! - It knows no policy and no kind of object. Its callers describe those as shapes.
//! - Every fault is a diagnostic with a place and a way out, and all of them come at once.
//! - A limit is checked before the work that it bounds.
//! - A splice changes one value, key or item, and leaves the rest of the text as it is.

pub mod diagnostic;
pub mod document;
pub mod lexer;
pub mod shape;
pub mod source;
pub mod splice;
mod value;
pub mod words;
pub mod write;

pub use value::Value;
