//! Changes to one value, key or item that leave the rest of the text, comments included, as it is.

use std::ops::Range;

use serde_yaml::Value as Yaml;

use crate::document::{Node, Style};
use crate::write::{block, inline, map};

pub struct Splicer<'a> {
    pub text: &'a str,
    pub is_json: bool,
}

impl Splicer<'_> {
    fn with(&self, range: Range<usize>, new: &str) -> String {
        [&self.text[..range.start], new, &self.text[range.end..]].concat()
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |newline| newline + 1)
    }

    fn line_end(&self, at: usize) -> usize {
        self.text[at..]
            .find('\n')
            .map_or(self.text.len(), |newline| at + newline)
    }

    fn column(&self, at: usize) -> usize {
        self.text[self.line_start(at)..at].chars().count()
    }

    fn starts_line(&self, at: usize) -> bool {
        self.text[self.line_start(at)..at].trim().is_empty()
    }

    /// Just past the colon after the node's key.
    fn after_colon(&self, node: &Node) -> Option<usize> {
        let key_end = node.key()?.span().range().end;
        let rest = &self.text[key_end..];
        rest.trim_start()
            .starts_with(':')
            .then(|| key_end + rest.len() - rest.trim_start().len() + 1)
    }

    /// A child with its key or its dash.
    fn extent(&self, node: &Node) -> Range<usize> {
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

    pub fn replace(&self, node: &Node, value: &Yaml) -> String {
        let (span, new) = (node.span().range(), inline(value, self.is_json));
        let Some(colon) = self.after_colon(node) else {
            return self.with(span, &new);
        };
        let is_in_block = node
            .parent()
            .is_some_and(|parent| parent.style() == Style::BlockMap);
        let indent = self.column(self.extent(node).start);
        let end = span.end.max(colon);
        let is_bare = !self.text[colon..span.start.max(colon)].contains('&') || node.is_alias();
        match node.style() {
            // An empty map that gets its first field grows in the style around it.
            _ if is_in_block
                && is_bare
                && node.count() == 0
                && value.as_mapping().is_some_and(|map| !map.is_empty()) =>
            {
                let comment = &self.text[end..self.line_end(end)];
                self.with(
                    colon..self.line_end(end),
                    &format!("{comment}\n{}", block(value, indent + 2).trim_end()),
                )
            }
            _ if node.is_alias() => self.with(span, &new),
            Style::BlockList | Style::BlockMap | Style::Multiline => {
                let margin = " ".repeat(indent);
                let comments: String = self
                    .comments_in(colon..end, node)
                    .flat_map(|comment| ["\n", &margin, comment])
                    .collect();
                self.with(colon..end, &format!(" {new}{comments}"))
            }
            _ if span.is_empty() && is_bare => self.with(colon..end, &format!(" {new}")),
            _ => self.with(span, &new),
        }
    }

    /// The comments in a stretch of text that is about to go with `node`.
    fn comments_in(&self, range: Range<usize>, node: &Node) -> impl Iterator<Item = &str> {
        let mut scalars = Vec::new();
        node.walk(&mut |inner| scalars.extend(inner.is_scalar().then(|| inner.span().range())));
        let mut covered_to = 0;
        self.text[range.clone()]
            .match_indices('#')
            .filter_map(move |(at, _)| {
                let at = range.start + at;
                let is_comment = at >= covered_to
                    && self.text[..at].ends_with(char::is_whitespace)
                    && !scalars.iter().any(|scalar| scalar.contains(&at));
                is_comment.then(|| {
                    covered_to = self.line_end(at);
                    &self.text[at..covered_to]
                })
            })
    }

    fn own_children<'t>(parent: &Node<'t>) -> Vec<Node<'t>> {
        let mut children: Vec<Node> = parent
            .items()
            .chain(parent.entries().map(|entry| entry.value))
            .filter(|child| !child.is_merged())
            .collect();
        children.sort_by_key(|child| child.span().start);
        children
    }

    /// Puts `new`, a whole entry or item without its dash, after `sibling`.
    pub fn insert_after(&self, sibling: &Node, new: &str) -> String {
        let Range { start, end } = self.extent(sibling);
        let indent = " ".repeat(self.column(start));
        match sibling.parent().map(Node::style) {
            Some(Style::BlockMap) => self.with(
                self.line_end(end)..self.line_end(end),
                &format!("\n{indent}{new}"),
            ),
            Some(Style::BlockList) => self.with(
                self.line_end(end)..self.line_end(end),
                &format!("\n{indent}- {new}"),
            ),
            _ if self.starts_line(start) => self.with(
                end..end,
                &format!(",\n{}{new}", &self.text[self.line_start(start)..start]),
            ),
            _ => self.with(end..end, &format!(", {new}")),
        }
    }

    pub fn insert_entry(&self, parent: &Node, key: &str, value: Yaml) -> String {
        let entry = map([(key, value)]);
        let last = Self::own_children(parent).pop();
        let flow = inline(&entry, self.is_json);
        let flow = &flow[1..flow.len() - 1];
        match (parent.style(), last) {
            (Style::BlockMap, last) => {
                let indent = self.column(
                    last.map_or(parent.span().range().start, |last| self.extent(&last).start),
                );
                let end = self.line_end(parent.span().range().end);
                self.with(end..end, &format!("\n{}", block(&entry, indent).trim_end()))
            }
            (_, Some(last)) => self.insert_after(&last, flow),
            _ if parent.count() == 0 => self.replace(parent, &entry),
            _ => self.with(
                parent.span().range().start + 1..parent.span().range().start + 1,
                &format!("{flow}, "),
            ),
        }
    }

    pub fn append_item(&self, list: &Node, value: Yaml) -> String {
        match list.items().last() {
            Some(last) => self.insert_after(&last, &inline(&value, self.is_json)),
            None => self.replace(list, &Yaml::Sequence(vec![value])),
        }
    }

    pub fn duplicate_item(&self, item: &Node) -> String {
        let Range { start, end } = self.extent(item);
        match item.parent().map(Node::style) {
            Some(Style::BlockList) => {
                let end = self.line_end(end);
                self.with(
                    end..end,
                    &format!("\n{}", &self.text[self.line_start(start)..end]),
                )
            }
            _ => self.insert_after(item, &self.text[start..end]),
        }
    }

    pub fn rename_key(&self, node: &Node, name: &str) -> Option<String> {
        Some(self.with(
            node.key()?.span().range(),
            &inline(&name.into(), self.is_json),
        ))
    }

    pub fn remove(&self, node: &Node) -> Option<String> {
        let parent = node.parent()?;
        if parent.count() == 1 {
            return Some(self.replace(
                parent,
                &if parent.is_map() {
                    map([])
                } else {
                    Yaml::Sequence(Vec::new())
                },
            ));
        }
        let siblings = Self::own_children(parent);
        let at = siblings
            .iter()
            .position(|sibling| sibling.span() == node.span())?;
        let Range { start, end } = self.extent(node);
        let is_block = matches!(parent.style(), Style::BlockMap | Style::BlockList);
        if is_block && self.starts_line(start) {
            let (lines, indent) = (
                self.line_start(start)..self.line_end(end),
                self.column(start),
            );
            // A field's remark outlives it. A removed item takes its own remarks along.
            let comments = self
                .comments_in(lines.clone(), node)
                .filter(|_| parent.is_map());
            let margin = " ".repeat(indent);
            let kept: String = comments
                .flat_map(|comment| [&margin, comment, "\n"])
                .collect();
            return Some(self.with(lines.start..(lines.end + 1).min(self.text.len()), &kept));
        }
        Some(match siblings.get(at + 1) {
            Some(next) => self.with(start..self.extent(next).start, ""),
            None => self.with(self.extent(siblings.get(at.checked_sub(1)?)?).end..end, ""),
        })
    }
}
