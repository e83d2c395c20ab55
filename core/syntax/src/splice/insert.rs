//! Adding an entry or an item.

use std::ops::Range;

use serde_yaml::Value as Yaml;

use super::layout::own_children;
use super::{Splice, Splicer};
use crate::document::{Node, Style};
use crate::write::{block, inline, map};

impl Splicer<'_> {
    /// Puts `new`, a whole entry or item without its dash, after `sibling` and its remarks.
    fn insert_after(&self, sibling: &Node, new: &str) -> Splice {
        let Range { start, end } = self.extent(sibling);
        let (column, margin) = (
            self.column(start),
            &self.text[self.line_start(start)..start],
        );
        let below = self.end_of_entry(end, column);
        if sibling
            .parent()
            .is_some_and(|parent| parent.style() == Style::BlockList)
        {
            return Splice::new(below..below, format!("\n{:column$}- {new}", ""));
        }
        match (self.has_own_lines(sibling), self.after_comma(end)) {
            (true, Some(_)) => Splice::new(below..below, format!("\n{margin}{new},")),
            (true, None) => Splice::new(
                end..below,
                format!(",{}\n{margin}{new}", &self.text[end..below]),
            ),
            _ if self.starts_line(start) => Splice::new(end..end, format!(",\n{margin}{new}")),
            _ => Splice::new(end..end, format!(", {new}")),
        }
    }

    pub fn insert_entry(&self, parent: &Node, key: &str, value: Yaml) -> Splice {
        let (entry, Range { start, end }) = (map([(key, value)]), parent.span().range());
        let last = own_children(parent).max_by_key(|child| child.span().start);
        let flow = inline(&entry, self.is_json);
        let flow = &flow[1..flow.len() - 1];
        match (parent.style(), last) {
            (Style::BlockMap, last) => {
                let indent = self.column(last.map_or(start, |last| self.extent(&last).start));
                let below = self.end_of_entry(end, indent);
                Splice::new(
                    below..below,
                    format!("\n{}", block(&entry, indent).trim_end()),
                )
            }
            (_, Some(last)) => self.insert_after(&last, flow),
            _ if parent.count() == 0 => self.replace(parent, &entry),
            _ => Splice::new(start + 1..start + 1, format!("{flow}, ")),
        }
    }

    pub fn append_item(&self, list: &Node, value: Yaml) -> Splice {
        match list.items().last() {
            Some(last) => self.insert_after(&last, &inline(&value, self.is_json)),
            None => self.replace(list, &Yaml::Sequence(vec![value])),
        }
    }

    pub fn duplicate_item(&self, item: &Node) -> Splice {
        let Range { start, end } = self.extent(item);
        if item
            .parent()
            .is_none_or(|list| list.style() != Style::BlockList)
        {
            return self.insert_after(item, &self.text[start..end]);
        }
        let below = self.end_of_remarks(end, self.column(start));
        Splice::new(
            below..below,
            format!("\n{}", &self.text[self.line_start(start)..below]),
        )
    }
}
