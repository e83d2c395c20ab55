//! Changes to one value, key or item that leave the rest of the text as it is.
//!
//! A comment at the end of a line, or on the lines just above it, is a remark on what that line
//! starts. A remark never ends up on something else.

mod insert;
mod layout;
mod remove;

use std::ops::Range;

use serde_yaml::Value as Yaml;

use crate::document::{Node, Style};
use crate::write::{block, inline, json_as_yaml};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Splice {
    range: Range<usize>,
    new: String,
}

impl Splice {
    fn new(range: Range<usize>, new: impl Into<String>) -> Self {
        Self {
            range,
            new: new.into(),
        }
    }
}

pub struct Splicer<'a> {
    pub text: &'a str,
    pub is_json: bool,
}

impl Splicer<'_> {
    /// Makes the splices in the order given, leaving out any that starts before the last one ends.
    pub fn apply(&self, splices: impl IntoIterator<Item = Splice>) -> String {
        let (mut edited, mut done) = (String::with_capacity(self.text.len()), 0);
        for Splice { range, new } in splices {
            if range.start >= done {
                edited.extend([&self.text[done..range.start], &new]);
                done = range.end;
            }
        }
        edited + &self.text[done..]
    }

    pub fn replace(&self, node: &Node, value: &Yaml) -> Splice {
        let is_filled = value.as_mapping().is_some_and(|map| !map.is_empty());
        self.replace_with(
            node,
            inline(value, self.is_json),
            is_filled.then_some(value),
        )
    }

    /// `json` is on one line, and goes in as it is, so that each number keeps its spelling.
    pub fn replace_with_json(&self, node: &Node, json: &str) -> Splice {
        self.replace_with(node, json_as_yaml(json), None)
    }

    /// `fields` is `new` as a value, if it is a map that has any.
    fn replace_with(&self, node: &Node, new: String, fields: Option<&Yaml>) -> Splice {
        let span = node.span().range();
        let Some(colon) = self.after_colon(node) else {
            return Splice::new(span, new);
        };
        let indent = self.column(self.extent(node).start);
        let end = span.end.max(colon);
        let is_bare = !self.has_anchor(node);
        match node.style() {
            // An empty map that gets its first field grows in the style around it.
            _ if let Some(value) = fields
                && is_in_block(node)
                && is_bare
                && node.count() == 0 =>
            {
                let comment = &self.text[end..self.line_end(end)];
                let fields = block(value, indent + 2);
                Splice::new(
                    colon..self.line_end(end),
                    format!("{comment}\n{}", fields.trim_end()),
                )
            }
            _ if node.is_alias() => Splice::new(span, new),
            // The comments inside it go with it, but not the one on its key's line.
            Style::BlockList | Style::BlockMap | Style::Multiline => {
                let key_line = &self.text[colon..self.line_end(colon)];
                let comment = key_line.find(" #").map_or("", |at| &key_line[at..]);
                Splice::new(colon..self.line_end(end), format!(" {new}{comment}"))
            }
            _ if span.is_empty() && is_bare => Splice::new(colon..end, format!(" {new}")),
            _ => Splice::new(span, new),
        }
    }

    pub fn rename_key(&self, node: &Node, name: &str) -> Option<Splice> {
        Some(Splice::new(
            node.key()?.span().range(),
            inline(&name.into(), self.is_json),
        ))
    }
}

fn is_in_block(node: &Node) -> bool {
    node.parent()
        .is_some_and(|parent| matches!(parent.style(), Style::BlockMap | Style::BlockList))
}
