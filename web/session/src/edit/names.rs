//! Renaming and removing a replica or a segment, wherever the Scenario names it.

use cpol_input::edit::{Target, with_root};
use cpol_input::kind::Kind;
use cpol_input::shapes::scenario as key;
use cpol_syntax::document::Node;
use cpol_syntax::shape::read::Fields;
use cpol_syntax::shape::{Property, is_snake_case_of};
use cpol_syntax::splice::{Splice, Splicer};
use cpol_syntax::words::quoted;

use super::{CANNOT, read};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Named {
    Replica,
    Segment,
}

/// A place that names it.
struct Mention<'t> {
    /// The scalar that is the name, or the value whose key is.
    node: Node<'t>,
    is_key: bool,
    /// What has no meaning without it.
    dependant: Node<'t>,
}

impl<'t> Mention<'t> {
    fn value(node: Node<'t>, dependant: &Node<'t>) -> Self {
        Self {
            node,
            is_key: false,
            dependant: dependant.clone(),
        }
    }

    fn key(node: Node<'t>) -> Self {
        Self {
            dependant: node.clone(),
            node,
            is_key: true,
        }
    }

    fn name(&self) -> &'t str {
        self.node
            .key()
            .filter(|_| self.is_key)
            .unwrap_or_else(|| self.node.clone())
            .text()
    }

    /// In the order of the text, which is the order that splices need.
    fn all(named: Named, root: &Node<'t>) -> Vec<Self> {
        let mut all = Vec::new();
        root.walk(&mut |node| {
            all.extend(match named {
                Named::Replica => Self::of_replica(node),
                Named::Segment => Self::of_segment(node),
            });
        });
        all
    }

    fn of_replica(node: &Node<'t>) -> Option<Self> {
        let parent = node.parent()?;
        if is_value_of(node, &key::ID) {
            Some(Self::value(node.clone(), parent))
        } else if is_value_of(node, &key::REPLICA_ID) && is_value_of(parent, &key::STATS) {
            Some(Self::value(node.clone(), node))
        } else if is_value_of(node, &key::REPLICA_ID) {
            Some(Self::value(node.clone(), parent.parent()?))
        } else if is_value_of(parent, &key::DROPPED_AT) {
            Some(Self::key(node.clone()))
        } else {
            (is_value_of(parent, &key::EXPECTED_REPLICAS) && node.is_scalar())
                .then(|| Self::value(node.clone(), node))
        }
    }

    fn of_segment(node: &Node<'t>) -> Option<Self> {
        let parent = node.parent()?;
        if is_value_of(parent, &key::SEGMENTS) {
            return Some(Self::key(node.clone()));
        }
        // A replica cannot hold an empty prompt, though a gateway can ask for one.
        let message = parent
            .parent()
            .filter(|_| is_value_of(parent, &key::PROMPT))?;
        let dependant = match parent.count() {
            1 if is_value_of(message, &key::EVENT) => message.parent()?,
            1 if !is_value_of(message, &key::LOOKUP) => message,
            _ => node,
        };
        Some(Self::value(node.clone(), dependant))
    }
}

/// Only outside the maps whose keys the user chooses, and outside an applied manifest.
fn is_value_of(node: &Node, property: &Property) -> bool {
    let has_key = |node: &Node, property: &Property| {
        node.key().is_some_and(|key| {
            key.text() == property.name || is_snake_case_of(key.text(), property.name)
        })
    };
    let mut outer = std::iter::successors(node.parent(), |node| node.parent());
    has_key(node, property)
        && !outer.any(|outer| {
            [&key::SEGMENTS, &key::DROPPED_AT, &key::APPLY]
                .iter()
                .any(|free| has_key(outer, free))
        })
}

impl Named {
    /// The name of the one that is declared at this position.
    fn at(self, text: &str, position: usize) -> Option<String> {
        read(text, |root| {
            let root = Fields::of(root);
            let name = match self {
                Self::Replica => root
                    .items(&key::REPLICAS)
                    .nth(position)?
                    .text_at(&[&key::ID]),
                Self::Segment => root.entries(&key::SEGMENTS).nth(position)?.key,
            };
            Some(name.to_owned())
        })
    }

    /// Every name that the Scenario uses, declared or not.
    pub(super) fn taken(self, text: &str) -> Vec<String> {
        let names = |root: &Node| {
            Mention::all(self, root)
                .iter()
                .map(|it| it.name().to_owned())
                .collect()
        };
        read(text, |root| Some(names(root))).unwrap_or_default()
    }

    /// Changes each mention of `name` until there is none. Splices that overlap take another round.
    fn rewrite(
        self,
        text: &str,
        name: &str,
        change: &dyn Fn(&Splicer, &Mention) -> Option<Splice>,
    ) -> Option<String> {
        let mut text = text.to_owned();
        loop {
            let edited = with_root(&text, Target::Only(Kind::Scenario), |splicer, root| {
                let mut mentions = Mention::all(self, &root?);
                mentions.retain(|mention| mention.name() == name);
                let splices: Option<Vec<Splice>> = mentions
                    .iter()
                    .map(|mention| change(splicer, mention))
                    .collect();
                Some((!mentions.is_empty()).then_some(splicer.apply(splices?)))
            })?;
            match edited {
                None => return Some(text),
                Some(edited) if edited == text => return None,
                Some(edited) => text = edited,
            }
        }
    }

    /// `None` if it is declared without a name of its own, so that nothing refers to it.
    fn unique_at(self, text: &str, position: usize) -> Option<String> {
        let name = self.at(text, position).filter(|name| !name.is_empty())?;
        let namesakes = read(text, |root| {
            let replicas = Fields::of(root).items(&key::REPLICAS);
            Some(
                replicas
                    .filter(|replica| replica.text_at(&[&key::ID]) == name)
                    .count(),
            )
        })?;
        (self == Self::Segment || namesakes == 1).then_some(name)
    }

    /// `Ok(None)` if only its declaration needs the change.
    pub(super) fn rename(
        self,
        text: &str,
        position: usize,
        new: &str,
    ) -> Result<Option<String>, String> {
        let noun = if self == Self::Replica {
            "replica"
        } else {
            "segment"
        };
        if self.at(text, position).ok_or(CANNOT)? == new {
            return Ok(Some(text.to_owned()));
        }
        if new.is_empty() {
            return Err(format!("A {noun} needs a name. To remove it, use its ✕."));
        }
        let is_declared = read(text, |root| {
            let root = Fields::of(root);
            Some(match self {
                Self::Replica => self.taken(text).iter().any(|taken| taken == new),
                // A prompt may name a segment that is missing, and this may be the mending of that.
                Self::Segment => root.entries(&key::SEGMENTS).any(|entry| entry.key == new),
            })
        });
        if is_declared == Some(true) {
            return Err(format!(
                "There is already a {noun} {}. Choose another name.",
                quoted(new)
            ));
        }
        let Some(old) = self.unique_at(text, position) else {
            return Ok(None);
        };
        let renamed = self.rewrite(text, &old, &|splicer, Mention { node, is_key, .. }| {
            if *is_key {
                splicer.rename_key(node, new)
            } else {
                Some(splicer.replace(node, &new.into()))
            }
        });
        Ok(Some(renamed.ok_or(CANNOT)?))
    }

    /// `Ok(None)` if only its declaration needs to go.
    pub(super) fn remove(
        self,
        text: &str,
        position: usize,
        name: &str,
    ) -> Result<Option<String>, String> {
        let has_moved = self.at(text, position).unwrap_or_default() != name;
        if !has_moved && self.unique_at(text, position).is_none() {
            return Ok(None);
        }
        let removed = self.rewrite(text, name, &|splicer, mention| {
            splicer.remove(&mention.dependant)
        });
        Ok(Some(removed.ok_or(CANNOT)?))
    }
}
