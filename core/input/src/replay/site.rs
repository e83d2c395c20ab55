//! Places in a Replay's text.

use cpol_syntax::diagnostic::{Code, Problem};
use cpol_syntax::document::Node;
use cpol_syntax::shape::Property;
use cpol_syntax::source::Span;

use crate::shapes::manifest::API_VERSION;

/// A place in the text, kept for what only the trace will show.
#[derive(Clone, Debug, Default)]
pub struct Site {
    pub span: Span,
    pub path: String,
}

impl Site {
    pub fn of(node: &Node) -> Self {
        Self {
            span: node.span(),
            path: node.path(),
        }
    }

    /// Of the field, or of the Replay's `apiVersion` if that is not written.
    pub(super) fn at(root: &Node, path: &[&Property]) -> Self {
        let version = || Self {
            path: String::new(),
            ..Self::of(root.get(&API_VERSION).as_ref().unwrap_or(root))
        };
        root.at(path).map_or_else(version, |node| Self::of(&node))
    }

    pub fn problem(
        &self,
        code: Code,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Problem {
        Problem::new(code, self.span, message, help).with_path(&self.path)
    }
}
