//! The compact tree that every document is read into.

use super::Node;
use crate::source::Span;

pub type NodeId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// A scalar whose type depends on how it is spelled.
    Plain,
    /// A scalar that is a string by its quotes or its tag.
    Quoted,
    /// A `|` or `>` string.
    Multiline,
    BlockList,
    FlowList,
    BlockMap,
    FlowMap,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Stored {
    pub span: Span,
    /// A range of `Tree::scalars` or of `Tree::children`, where a map's keys and values alternate.
    pub first: u32,
    pub length: u32,
    pub style: Style,
    pub is_alias: bool,
    /// For a key: it came in through `<<`.
    pub is_merged: bool,
}

/// A key that lost to another of the same name in its map.
#[derive(Clone, Debug)]
pub struct Repeat {
    pub key: String,
    pub first: Span,
    pub second: Span,
    pub is_top_level: bool,
}

#[derive(Clone, Debug)]
pub struct Document {
    pub(super) root: NodeId,
    pub is_json: bool,
    pub repeats: Vec<Repeat>,
}

#[derive(Debug, Default)]
pub struct Tree {
    pub(super) nodes: Vec<Stored>,
    pub(super) children: Vec<NodeId>,
    pub(super) scalars: String,
    pub(super) documents: Vec<Document>,
    /// The documents that are an engine's `/metrics`, and so have no tree.
    pub engine_scrapes: Vec<Span>,
    /// That of its sources.
    pub namespace: String,
}

impl Tree {
    pub fn documents(&self) -> impl Iterator<Item = (&Document, Node<'_>)> {
        self.documents
            .iter()
            .map(|document| (document, Node::root(self, document.root)))
    }

    /// The node that [`Node::id`] names, as the start of paths.
    pub fn root(&self, id: NodeId) -> Node<'_> {
        Node::root(self, id)
    }

    pub(super) fn node(&self, id: NodeId) -> &Stored {
        &self.nodes[id as usize]
    }

    /// Empty for a collection.
    pub(super) fn text(&self, id: NodeId) -> &str {
        let node = self.node(id);
        if node.is_scalar() {
            &self.scalars[node.range()]
        } else {
            ""
        }
    }

    /// Empty for a scalar.
    pub(super) fn children(&self, id: NodeId) -> &[NodeId] {
        let node = self.node(id);
        if node.is_scalar() {
            &[]
        } else {
            &self.children[node.range()]
        }
    }
}

impl Stored {
    fn range(&self) -> std::ops::Range<usize> {
        self.first as usize..(self.first + self.length) as usize
    }

    pub(super) fn is_scalar(&self) -> bool {
        matches!(self.style, Style::Plain | Style::Quoted | Style::Multiline)
    }

    pub(super) fn is_map(&self) -> bool {
        matches!(self.style, Style::BlockMap | Style::FlowMap)
    }

    pub(super) fn is_list(&self) -> bool {
        matches!(self.style, Style::BlockList | Style::FlowList)
    }
}
