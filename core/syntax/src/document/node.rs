//! A cursor into the tree that remembers how it was reached.

use std::rc::Rc;

use super::tree::{NodeId, Stored};
use super::{Scalar, Style, Tree};
use crate::diagnostic::{Code, Problem};
use crate::source::Span;
use crate::words::quoted;

#[derive(Clone, Copy)]
enum Hop {
    Key(NodeId),
    Item(usize),
}

#[derive(Clone)]
pub struct Node<'a> {
    tree: &'a Tree,
    id: NodeId,
    parent: Option<(Rc<Node<'a>>, Hop)>,
}

pub struct Entry<'a> {
    pub key: &'a str,
    pub value: Node<'a>,
}

impl<'a> Node<'a> {
    pub(super) fn root(tree: &'a Tree, id: NodeId) -> Self {
        Self {
            tree,
            id,
            parent: None,
        }
    }

    /// The same node, as the start of paths.
    pub fn as_root(&self) -> Self {
        Self::root(self.tree, self.id)
    }

    pub fn tree(&self) -> &'a Tree {
        self.tree
    }

    /// Names it without borrowing the tree.
    pub fn id(&self) -> NodeId {
        self.id
    }

    fn stored(&self) -> &'a Stored {
        self.tree.node(self.id)
    }

    pub fn span(&self) -> Span {
        self.stored().span
    }

    pub fn style(&self) -> Style {
        self.stored().style
    }

    pub fn is_map(&self) -> bool {
        self.stored().is_map()
    }

    pub fn is_list(&self) -> bool {
        self.stored().is_list()
    }

    pub fn is_scalar(&self) -> bool {
        self.stored().is_scalar()
    }

    pub fn is_null(&self) -> bool {
        self.style() == Style::Plain && matches!(self.text(), "" | "~" | "null" | "Null" | "NULL")
    }

    /// Whether the text here is `*name`. The children of such a node are written at its anchor.
    pub fn is_alias(&self) -> bool {
        self.stored().is_alias
    }

    /// Whether its key reached the parent through `<<`, and so is written elsewhere.
    pub fn is_merged(&self) -> bool {
        self.key().is_some_and(|key| key.stored().is_merged)
    }

    /// A scalar as written, without quotes. Empty for a collection.
    #[inline]
    pub fn text(&self) -> &'a str {
        self.tree.text(self.id)
    }

    pub fn scalar(&self) -> Option<Scalar<'a>> {
        match self.style() {
            Style::Plain => Some(Scalar::resolve(self.text())),
            _ => self.is_scalar().then(|| Scalar::Text(self.text())),
        }
    }

    /// The number of items or entries.
    pub fn count(&self) -> usize {
        self.tree.children(self.id).len() / if self.is_map() { 2 } else { 1 }
    }

    /// Nothing, unless this is a list.
    pub fn items(&self) -> impl ExactSizeIterator<Item = Node<'a>> + use<'a> {
        let (tree, parent) = (self.tree, Rc::new(self.clone()));
        let ids = if self.is_list() {
            tree.children(self.id)
        } else {
            &[]
        };
        ids.iter().enumerate().map(move |(at, id)| Node {
            tree,
            id: *id,
            parent: Some((parent.clone(), Hop::Item(at))),
        })
    }

    /// The item of a list that is written around this byte.
    pub fn item_at(&self, offset: u32) -> Option<Self> {
        let ids = self.tree.children(self.id);
        let at = ids.partition_point(|id| self.tree.node(*id).span.end <= offset);
        let id = *ids.get(at).filter(|_| self.is_list())?;
        (self.tree.node(id).span.start <= offset).then(|| Node {
            tree: self.tree,
            id,
            parent: Some((Rc::new(self.clone()), Hop::Item(at))),
        })
    }

    fn pairs(&self) -> &'a [[NodeId; 2]] {
        if self.is_map() {
            self.tree.children(self.id).as_chunks().0
        } else {
            &[]
        }
    }

    /// Nothing, unless this is a map.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        let (tree, parent) = (self.tree, Rc::new(self.clone()));
        self.pairs().iter().map(move |[key, id]| Entry {
            key: tree.text(*key),
            value: Node {
                tree,
                id: *id,
                parent: Some((parent.clone(), Hop::Key(*key))),
            },
        })
    }

    /// The value of the first key that `is_wanted`, even a null one.
    pub fn find(&self, is_wanted: &dyn Fn(&str) -> bool) -> Option<Self> {
        let [key, id] = *self
            .pairs()
            .iter()
            .find(|[key, _]| is_wanted(self.tree.text(*key)))?;
        Some(Self {
            tree: self.tree,
            id,
            parent: Some((Rc::new(self.clone()), Hop::Key(key))),
        })
    }

    /// The value of a key that the user chose, even a null one. A known field is read with
    /// [`Self::get`].
    pub fn written(&self, key: &str) -> Option<Self> {
        self.find(&|written| written == key)
    }

    /// The key that this is the value of.
    pub fn key(&self) -> Option<Self> {
        match self.parent {
            Some((_, Hop::Key(key))) => Some(Self::root(self.tree, key)),
            _ => None,
        }
    }

    pub fn parent(&self) -> Option<&Self> {
        self.parent.as_ref().map(|(parent, _)| &**parent)
    }

    pub fn path(&self) -> String {
        const LONGEST_KEY: usize = 320;
        let Some((parent, hop)) = &self.parent else {
            return String::new();
        };
        let path = parent.path();
        match hop {
            Hop::Item(at) => format!("{path}[{at}]"),
            Hop::Key(key) => {
                let key = self.tree.text(*key);
                let dot = if path.is_empty() { "" } else { "." };
                format!(
                    "{path}{dot}{}",
                    &key[..key.floor_char_boundary(LONGEST_KEY)]
                )
            }
        }
    }

    /// What a message calls this node.
    pub fn name(&self) -> String {
        match &self.parent {
            Some((parent, Hop::Item(_))) => format!("an item of {}", parent.name()),
            Some((_, Hop::Key(key))) => quoted(self.tree.text(*key)),
            None => "the object".to_owned(),
        }
    }

    /// A problem about the value. It points at the key where the value is absent or takes many
    /// lines.
    pub fn problem(
        &self,
        code: Code,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Problem {
        let is_block = matches!(self.style(), Style::BlockMap | Style::BlockList);
        if is_block || self.span().range().is_empty() {
            return self.key_problem(code, message, help);
        }
        Problem {
            path: self.path(),
            ..Problem::new(code, self.span(), message, help)
        }
    }

    /// A problem about the key.
    pub fn key_problem(
        &self,
        code: Code,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Problem {
        let first_key = || {
            self.pairs()
                .first()
                .map(|[key, _]| self.tree.node(*key).span)
        };
        let span = self
            .key()
            .map(|key| key.span())
            .or_else(first_key)
            .unwrap_or(self.span());
        Problem {
            path: self.path(),
            ..Problem::new(code, span, message, help)
        }
    }

    /// An error for a required `key` that this map lacks.
    pub fn missing(&self, key: &str, help: impl Into<String>) -> Problem {
        let (message, path) = (format!("`{key}` is required"), self.path());
        let path = if path.is_empty() {
            key.to_owned()
        } else {
            format!("{path}.{key}")
        };
        let place = self.written(key).unwrap_or_else(|| self.clone());
        Problem {
            path,
            ..place.key_problem(Code::MissingField, message, help)
        }
    }

    /// Calls `visit` on this node and on everything under it.
    pub fn walk(&self, visit: &mut dyn FnMut(&Node<'a>)) {
        visit(self);
        if self.is_list() {
            self.items().for_each(|item| item.walk(visit));
        } else if self.is_map() {
            self.entries().for_each(|entry| entry.value.walk(visit));
        }
    }
}
