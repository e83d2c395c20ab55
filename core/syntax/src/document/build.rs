//! Turns parser events into the tree: aliases, merges, repeated keys and the limits on them.

use cpol_base::limits;
use hashbrown::HashMap;

use super::tree::{Document, NodeId, Repeat, Stored};
use super::{Style, Tree};
use crate::diagnostic::{Code, Problem};
use crate::source::Span;
use crate::words::grouped;

/// What a node would amount to with every alias in it written out.
#[derive(Clone, Copy, Default)]
struct Extent {
    nodes: u64,
    bytes: u64,
    depth: usize,
}

struct Open {
    style: Style,
    start: u32,
    anchor: usize,
    first_pending: usize,
    extent: Extent,
}

#[derive(Default)]
pub(super) struct Builder {
    tree: Tree,
    open: Vec<Open>,
    /// The finished children of all open collections.
    pending: Vec<NodeId>,
    anchors: HashMap<usize, (NodeId, Extent)>,
    added_by_aliases: Extent,
    repeats: Vec<Repeat>,
    last_end: u32,
}

impl Builder {
    pub(super) fn finish(self) -> Tree {
        self.tree
    }

    /// Runs a reader, and forgets what it built if it fails.
    pub(super) fn attempt(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let (nodes, documents, added) = (
            self.tree.nodes.len(),
            self.tree.documents.len(),
            self.added_by_aliases,
        );
        read(self).inspect_err(|_| {
            self.tree.nodes.truncate(nodes);
            self.tree.documents.truncate(documents);
            self.added_by_aliases = added;
            self.open.clear();
            self.pending.clear();
            self.repeats.clear();
            self.anchors = HashMap::new();
        })
    }

    pub(super) fn end_document(&mut self, is_json: bool) {
        self.anchors = HashMap::new();
        let repeats = std::mem::take(&mut self.repeats);
        if let Some(root) = self.pending.pop() {
            self.tree.documents.push(Document {
                root,
                is_json,
                repeats,
            });
        }
    }

    /// A value that is left out has no text, so it is placed just after its key.
    pub(super) fn omitted(&mut self, anchor: usize) {
        let start = self
            .last_end
            .max(self.open.last().map_or(0, |open| open.start));
        self.scalar("", Style::Plain, Span { start, end: start }, anchor);
    }

    /// `anchor` is 0 for none.
    pub(super) fn scalar(&mut self, text: &str, style: Style, span: Span, anchor: usize) {
        let (first, length) = (self.tree.scalars.len() as u32, text.len() as u32);
        self.tree.scalars.push_str(text);
        let node = Stored {
            span,
            first,
            length,
            style,
            is_alias: false,
            is_merged: false,
        };
        self.add(
            node,
            Extent {
                nodes: 1,
                bytes: length.into(),
                depth: 0,
            },
            anchor,
        );
    }

    pub(super) fn open(&mut self, style: Style, span: Span, anchor: usize) -> Result<(), Problem> {
        self.check_depth(1, span)?;
        let extent = Extent {
            nodes: 1,
            bytes: 0,
            depth: 1,
        };
        self.open.push(Open {
            style,
            start: span.start,
            anchor,
            first_pending: self.pending.len(),
            extent,
        });
        Ok(())
    }

    /// `end` is just past the closing bracket; a block collection ends with its last child.
    pub(super) fn close(&mut self, end: u32) -> Result<(), Problem> {
        let Some(Open {
            style,
            start,
            anchor,
            first_pending,
            extent,
        }) = self.open.pop()
        else {
            return Ok(());
        };
        let is_flow = matches!(style, Style::FlowList | Style::FlowMap);
        let span = Span {
            start,
            end: if is_flow { end } else { self.last_end }.max(start),
        };
        let first = self.tree.children.len();
        if matches!(style, Style::BlockMap | Style::FlowMap) {
            let written = self.pending.split_off(first_pending);
            let pairs = self.settle_keys(written.as_chunks().0)?;
            self.tree.children.extend(pairs.as_flattened());
        } else {
            self.tree
                .children
                .extend(self.pending.drain(first_pending..));
        }
        let length = (self.tree.children.len() - first) as u32;
        let node = Stored {
            span,
            first: first as u32,
            length,
            style,
            is_alias: false,
            is_merged: false,
        };
        self.add(node, extent, anchor);
        Ok(())
    }

    pub(super) fn alias(&mut self, anchor: usize, span: Span) -> Result<(), Problem> {
        let Some(&(target, extent)) = self.anchors.get(&anchor) else {
            let help =
                "An alias must come after the whole of its anchor's value, in the same document.";
            return Err(Problem::new(
                Code::Syntax,
                span,
                "this alias has no finished anchor",
                help,
            ));
        };
        self.added_by_aliases.nodes += extent.nodes;
        self.added_by_aliases.bytes += extent.bytes;
        let passed = if self.added_by_aliases.nodes > limits::ALIAS_NODES {
            format!("{} nodes", grouped(limits::ALIAS_NODES))
        } else if self.added_by_aliases.bytes > limits::ALIAS_BYTES {
            format!("{} MiB of text", limits::ALIAS_BYTES >> 20)
        } else {
            self.check_depth(extent.depth, span)?;
            self.add(
                Stored {
                    span,
                    is_alias: true,
                    ..*self.tree.node(target)
                },
                extent,
                0,
            );
            return Ok(());
        };
        let message = format!("aliases add more than the limit of {passed}");
        Err(Problem::new(
            Code::Limit,
            span,
            message,
            "Use fewer aliases, and none inside another's anchor.",
        ))
    }

    fn check_depth(&self, more: usize, span: Span) -> Result<(), Problem> {
        if self.open.len() + more > limits::NESTING {
            Err(too_deep(span))
        } else {
            Ok(())
        }
    }

    fn add(&mut self, node: Stored, extent: Extent, anchor: usize) {
        let id = self.tree.nodes.len() as NodeId;
        self.tree.nodes.push(node);
        self.pending.push(id);
        self.last_end = node.span.end;
        if anchor != 0 {
            self.anchors.insert(anchor, (id, extent));
        }
        if let Some(Open { extent: outer, .. }) = self.open.last_mut() {
            outer.nodes += extent.nodes;
            outer.bytes += extent.bytes;
            outer.depth = outer.depth.max(extent.depth + 1);
        }
    }

    /// Leaves one pair for each key: the last one written, or else the first one merged.
    fn settle_keys(&mut self, written: &[[NodeId; 2]]) -> Result<Vec<[NodeId; 2]>, Problem> {
        let tree = &self.tree;
        let mut pairs: Vec<[NodeId; 2]> = Vec::with_capacity(written.len());
        let mut positions: HashMap<&str, usize> = HashMap::with_capacity(written.len());
        let mut merged_maps = Vec::new();
        for &[key, value] in written {
            let (stored, name) = (tree.node(key), tree.text(key));
            if !stored.is_scalar() {
                let message = "a key must be a name, not a list or a map";
                return Err(Problem::new(
                    Code::Syntax,
                    stored.span,
                    message,
                    "Put quotes around it, or remove it.",
                ));
            }
            if name == "<<" && stored.style == Style::Plain {
                merged_maps.extend(if tree.node(value).is_list() {
                    tree.children(value)
                } else {
                    std::slice::from_ref(&value)
                });
                continue;
            }
            let position = *positions.entry(name).or_insert(pairs.len());
            let Some(earlier) = pairs.get_mut(position) else {
                pairs.push([key, value]);
                continue;
            };
            let is_top_level = self.open.is_empty();
            if self.repeats.len() <= limits::DIAGNOSTICS {
                let first = tree.node(earlier[0]).span;
                self.repeats.push(Repeat {
                    key: name.to_owned(),
                    first,
                    second: stored.span,
                    is_top_level,
                });
            }
            *earlier = [key, value];
        }
        let own = pairs.len();
        for map in merged_maps {
            if !tree.node(map).is_map() {
                let help = "Write `<<: *name`, where the anchor `&name` is on a map.";
                return Err(Problem::new(
                    Code::Syntax,
                    tree.node(map).span,
                    "`<<` can only merge maps",
                    help,
                ));
            }
            let inherited = tree.children(map).as_chunks::<2>().0.iter();
            pairs.extend(
                inherited.filter(|[key, _]| positions.insert(tree.text(*key), 0).is_none()),
            );
        }
        drop(positions);
        for [key, _] in &mut pairs[own..] {
            self.tree.nodes.push(Stored {
                is_merged: true,
                ..*self.tree.node(*key)
            });
            *key = self.tree.nodes.len() as NodeId - 1;
        }
        Ok(pairs)
    }
}

pub(super) fn too_deep(span: Span) -> Problem {
    let message = format!(
        "the nesting is deeper than the limit of {} levels",
        limits::NESTING
    );
    Problem::new(
        Code::Limit,
        span,
        message,
        "Look for brackets that are never closed.",
    )
}
