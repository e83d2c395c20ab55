//! A text as trees, with the objects that cpol reads found in them.

use cpol_syntax::diagnostic::{Code, Problem, Problems, Severity};
use cpol_syntax::document::{self, Document, Node, NodeId, Tree};
use cpol_syntax::source::{Sources, Span};
use cpol_syntax::words::quoted;

use crate::kind::Kind;
use crate::recognise::{recognise, skipped};
use crate::shapes::manifest::METADATA;

pub struct Parsed {
    tree: Tree,
    objects: Vec<(Kind, NodeId)>,
    /// Those of other kinds.
    others: Vec<NodeId>,
    /// Whether every document is YAML or JSON, whatever it says.
    pub is_well_formed: bool,
}

impl Parsed {
    pub fn read(sources: &Sources, problems: &mut Problems) -> Self {
        let errors_before = problems.errors();
        let mut tree = document::read(sources, problems);
        sources.namespace.clone_into(&mut tree.namespace);
        let is_well_formed = problems.errors() == errors_before;
        let mut found = Vec::new();
        for (document, root) in tree.documents().filter(|(_, root)| !root.is_null()) {
            let before = found.len();
            recognise(&root, &mut found, problems);
            // Another kind's repeated keys are its own business, unless one hides a lost object.
            let has_own = found[before..].iter().any(|it| it.kind.is_some());
            if has_own || document.repeats.iter().any(|repeat| repeat.is_top_level) {
                warn_of_repeats(document, &root, sources, problems);
            }
        }
        for scrape in &tree.engine_scrapes {
            let start = Span {
                end: scrape.start,
                ..*scrape
            };
            problems.add(Severity::Note, skipped("/metrics", start));
        }
        let ids = || found.iter().map(|object| (object.kind, object.root.id()));
        let objects = ids().filter_map(|(kind, id)| Some((kind?, id))).collect();
        let others = ids()
            .filter_map(|(kind, id)| kind.is_none().then_some(id))
            .collect();
        Self {
            tree,
            objects,
            others,
            is_well_formed,
        }
    }

    /// In file order.
    pub fn objects(&self) -> impl DoubleEndedIterator<Item = (Kind, Node<'_>)> {
        self.objects
            .iter()
            .map(|(kind, id)| (*kind, self.tree.root(*id)))
    }

    pub fn others(&self) -> impl Iterator<Item = Node<'_>> {
        self.others.iter().map(|id| self.tree.root(*id))
    }

    pub fn engine_scrapes(&self) -> &[Span] {
        &self.tree.engine_scrapes
    }

    pub fn first(&self, wanted: Kind) -> Option<Node<'_>> {
        self.objects()
            .find_map(|(kind, root)| (kind == wanted).then_some(root))
    }

    /// Whether the document around this byte is strict JSON.
    pub fn is_json_at(&self, offset: u32) -> bool {
        let earlier = self
            .tree
            .documents()
            .take_while(|(_, root)| root.span().start <= offset);
        earlier.last().is_some_and(|(document, _)| document.is_json)
    }

    /// Lets the objects of the first file stand in for those of the same kind in the others.
    pub fn prefer_first_file(&mut self, sources: &Sources, problems: &mut Problems) {
        let tree = &self.tree;
        let is_in_first = |id: NodeId| sources.file_at(tree.root(id).span().start) == 0;
        let has = |wanted| {
            self.objects
                .iter()
                .any(|(kind, id)| *kind == wanted && is_in_first(*id))
        };
        let has_tenants = has(Kind::CacheTenant);
        if !has(Kind::CachePolicy) && !has_tenants && problems.errors() == 0 {
            let message = "this file has no CachePolicy to run the scenarios against";
            let help = "Name the file that holds your manifest.";
            problems.error(Problem::new(
                Code::NothingUsable,
                Span::default(),
                message,
                help,
            ));
        }
        self.objects.retain(|(kind, id)| match kind {
            Kind::CachePolicy => is_in_first(*id),
            Kind::CacheTenant => is_in_first(*id) == has_tenants,
            Kind::Scenario | Kind::Replay => !is_in_first(*id),
        });
    }
}

/// kubectl accepts a repeated key and keeps the last, so a forgotten `---` silently loses an
/// object.
fn warn_of_repeats(document: &Document, root: &Node, sources: &Sources, problems: &mut Problems) {
    let separator = document
        .repeats
        .iter()
        .find(|repeat| repeat.is_top_level && matches!(&*repeat.key, "apiVersion" | "kind"));
    if let Some(repeat) = separator {
        let message =
            "a second object starts here with no `---` before it, so it overwrites the first";
        problems.warn(Problem {
            path: repeat.key.clone(),
            ..Problem::new(
                Code::MissingSeparator,
                repeat.second,
                message,
                "Put a `---` line above.",
            )
        });
    }
    for repeat in document
        .repeats
        .iter()
        .filter(|repeat| separator.is_none() || !repeat.is_top_level)
    {
        let message = format!(
            "{} is repeated, and this one replaces the one on line {}",
            quoted(&repeat.key),
            sources.line_number(repeat.first.start)
        );
        let path = path_to(root, repeat.second.start).unwrap_or_default();
        problems.warn(Problem {
            path,
            ..Problem::new(
                Code::RepeatedKey,
                repeat.second,
                message,
                "Keep one of them.",
            )
        });
    }
}

/// The path of the key at `offset`, starting at the innermost object around it.
fn path_to(node: &Node, offset: u32) -> Option<String> {
    let node = if node.get(&METADATA).is_some() {
        node.as_root()
    } else {
        node.clone()
    };
    let mut children = node
        .item_at(offset)
        .into_iter()
        .chain(node.entries().map(|entry| entry.value));
    children.find_map(|child| match child.key() {
        Some(key) if key.span().start == offset => Some(child.path()),
        _ if child.span().range().contains(&(offset as usize)) => path_to(&child, offset),
        _ => None,
    })
}
