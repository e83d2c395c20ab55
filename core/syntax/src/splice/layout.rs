//! Where a node, its key and its remarks lie in the text.

use std::ops::Range;

use super::{Splicer, is_in_block};
use crate::document::{Node, Style};

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

/// The children that are written in it, and not merged into it.
pub(super) fn own_children<'t>(parent: &Node<'t>) -> impl Iterator<Item = Node<'t>> + use<'t> {
    let entries = parent.entries().map(|entry| entry.value);
    parent
        .items()
        .chain(entries)
        .filter(|child| !child.is_merged())
}

impl Splicer<'_> {
    pub(super) fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |newline| newline + 1)
    }

    pub(super) fn line_end(&self, at: usize) -> usize {
        self.text[at..]
            .find('\n')
            .map_or(self.text.len(), |newline| at + newline)
    }

    pub(super) fn column(&self, at: usize) -> usize {
        self.text[self.line_start(at)..at].chars().count()
    }

    pub(super) fn starts_line(&self, at: usize) -> bool {
        let before = self.text[..at].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n')
    }

    /// Just past the colon after the node's key.
    pub(super) fn after_colon(&self, node: &Node) -> Option<usize> {
        let rest = self.text[node.key()?.span().range().end..]
            .trim_start()
            .strip_prefix(':')?;
        Some(self.text.len() - rest.len())
    }

    pub(super) fn has_anchor(&self, node: &Node) -> bool {
        let start = node.span().range().start;
        let colon = self.after_colon(node).unwrap_or(start);
        self.text[colon..start.max(colon)].contains('&') && !node.is_alias()
    }

    /// A child with its key or its dash.
    pub(super) fn extent(&self, node: &Node) -> Range<usize> {
        let Range { start, end } = node.span().range();
        match (node.key(), node.parent().map(Node::style)) {
            (Some(key), _) => {
                key.span().range().start..end.max(self.after_colon(node).unwrap_or(end))
            }
            (None, Some(Style::BlockList)) => {
                let mut dashes = self.text[..start].rmatch_indices('-').map(|(at, _)| at);
                dashes.find(|at| self.starts_line(*at)).unwrap_or(start)..end
            }
            _ => start..end,
        }
    }

    /// Just past the comma that follows `end` on its line, if one does.
    pub(super) fn after_comma(&self, end: usize) -> Option<usize> {
        let rest = self.text[end..].trim_start_matches(' ').strip_prefix(',')?;
        Some(self.text.len() - rest.len())
    }

    /// Whether it shares its lines with nothing but a comma and a comment.
    pub(super) fn has_own_lines(&self, node: &Node) -> bool {
        let Range { start, end } = self.extent(node);
        let end = self.after_comma(end).unwrap_or(end);
        let rest = self.text[end..].trim_start_matches([' ', '\t']);
        self.starts_line(start) && (rest.is_empty() || rest.starts_with(['#', '\n']))
    }

    pub(super) fn has_remark(&self, node: &Node) -> bool {
        let Range { start, end } = self.extent(node);
        let ends_in_comment = self.text[end..self.line_end(end)].contains('#');
        (ends_in_comment && (is_in_block(node) || self.has_own_lines(node)))
            || self.start_of_remarks(start) < self.line_start(start)
    }

    /// The start of the comment lines just above what starts a line at `start`, or else of that
    /// line.
    pub(super) fn start_of_remarks(&self, start: usize) -> usize {
        let first = self.line_start(start);
        let above = self.text[..first].split_inclusive('\n').rev();
        let remarks = above.take_while(|line| {
            self.starts_line(start) && is_comment(line) && indentation(line) == start - first
        });
        first - remarks.map(str::len).sum::<usize>()
    }

    /// The end of the line of `end`, or of the comment lines below it that are indented past
    /// `column`.
    pub(super) fn end_of_remarks(&self, end: usize, column: usize) -> usize {
        let last = self.line_end(end);
        let below = self.text[last..].split('\n').skip(1);
        let remarks = below.take_while(|line| is_comment(line) && indentation(line) > column);
        last + remarks.map(|line| line.len() + 1).sum::<usize>()
    }

    /// The same, with the comments that line up with the node if nothing else follows at its depth.
    pub(super) fn end_of_entry(&self, end: usize, column: usize) -> usize {
        let mut below = self.text[self.line_end(end)..].split('\n').skip(1);
        let next = below.find(|line| !line.trim().is_empty() && !is_comment(line));
        let is_last = next.map_or(0, indentation) < column;
        self.end_of_remarks(end, column - usize::from(is_last))
    }
}
