//! Taking out a value, an entry or an item.

use std::ops::Range;

use serde_yaml::Value as Yaml;

use super::layout::own_children;
use super::{Splice, Splicer, is_in_block};
use crate::document::{Node, Style};
use crate::write::map;

impl Splicer<'_> {
    /// Makes a field null, which means absent, and leaves its key in its place.
    pub fn blank(&self, node: &Node) -> Splice {
        let is_on_one_line = matches!(node.style(), Style::Plain | Style::Quoted);
        match self.after_colon(node) {
            Some(colon) if is_on_one_line && is_in_block(node) && !self.has_anchor(node) => {
                Splice::new(colon..self.extent(node).end, "")
            }
            _ => self.replace(node, &Yaml::Null),
        }
    }

    /// Removes a field, unless that would orphan a remark on it or let a merged value through.
    pub fn unset(&self, node: &Node) -> Option<Splice> {
        let has_merge = self.text[node.parent()?.span().range()].contains("<<");
        if has_merge || (node.is_scalar() && self.has_remark(node)) {
            Some(self.blank(node))
        } else {
            self.remove(node)
        }
    }

    /// Removes an entry or an item, together with its remarks.
    pub fn remove(&self, node: &Node) -> Option<Splice> {
        let parent = node.parent()?;
        if parent.count() == 1 {
            let empty = if parent.is_map() {
                map([])
            } else {
                Yaml::Sequence(Vec::new())
            };
            return Some(self.replace(parent, &empty));
        }
        let (Range { start, end }, place) = (self.extent(node), node.span().start);
        let lines = || {
            let last = self.end_of_remarks(end, self.column(start));
            self.start_of_remarks(start)..(last + 1).min(self.text.len())
        };
        let has_own_lines = self.has_own_lines(node);
        if has_own_lines && (is_in_block(node) || self.after_comma(end).is_some()) {
            return Some(Splice::new(lines(), ""));
        }
        let siblings = || own_children(parent).map(|sibling| (sibling.span().start, sibling));
        if let Some((_, next)) = siblings()
            .filter(|(at, _)| *at > place)
            .min_by_key(|(at, _)| *at)
        {
            let next = self.extent(&next).start;
            // What is between them stays if it is a remark on the line or on the next one.
            let is_on_its_line = is_in_block(node) || next < self.line_end(end);
            let comma = self.after_comma(end).filter(|_| !is_on_its_line);
            return Some(Splice::new(start..comma.unwrap_or(next), ""));
        }
        let (_, previous) = siblings()
            .filter(|(at, _)| *at < place)
            .max_by_key(|(at, _)| *at)?;
        let previous = self.extent(&previous).end;
        let comma = self.after_comma(previous).unwrap_or(previous);
        Some(if has_own_lines {
            Splice::new(previous..lines().end, &self.text[comma..lines().start])
        } else {
            let between = &self.text[comma..start];
            Splice::new(
                previous..end,
                if between.contains('#') { between } else { "" },
            )
        })
    }
}
