//! Many prompts' tokens, with each shared start kept once.

use hashbrown::HashMap;

use crate::parting::common_prefix;

/// A stretch of tokens in which no prompt ends or branches off. A root has none.
#[derive(Clone, Copy, Debug)]
struct Node {
    parent: u32,
    /// Its tokens are `start..end` of this one of [`Tokens::tails`].
    tail: u32,
    start: u32,
    end: u32,
    /// The last prompt that ran through it.
    latest: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Tokens {
    nodes: Vec<Node>,
    /// What a prompt had that none before it had.
    tails: Vec<Box<[u32]>>,
    /// For each prompt, the node in which it ends.
    ends: Vec<u32>,
    /// Of the tails.
    pub bytes: u64,
}

impl Tokens {
    fn stretch(&self, node: u32) -> &[u32] {
        let node = self.nodes[node as usize];
        let tail = self.tails.get(node.tail as usize);
        tail.map_or(&[], |tail| &tail[node.start as usize..node.end as usize])
    }

    /// The tokens of the prompt that was added at this position.
    pub fn of(&self, prompt: usize) -> Vec<u32> {
        let (mut stretches, mut node) = (Vec::new(), self.ends[prompt]);
        while let stretch @ [_, ..] = self.stretch(node) {
            stretches.push(stretch);
            node = self.nodes[node as usize].parent;
        }
        stretches.reverse();
        stretches.concat()
    }

    /// Numbers for where the prompt ends, and then for each point on the way back to its start at
    /// which another ends or branches off. Prompts that reach a point agree up to there.
    pub fn points(&self, prompt: usize) -> impl Iterator<Item = u32> {
        let parent = |node: &u32| Some(self.nodes[*node as usize].parent);
        std::iter::successors(Some(self.ends[prompt]), parent)
            .take_while(|node| !self.stretch(*node).is_empty())
    }

    fn push(&mut self, node: Node) -> u32 {
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }
}

#[derive(Default)]
pub(super) struct Tree {
    pub tokens: Tokens,
    /// By their parent and their first token.
    children: HashMap<(u32, u32), u32>,
    roots: HashMap<u32, u32>,
}

/// The earlier prompt that shares the most leading tokens; of equals, the latest.
#[derive(Clone, Copy)]
pub(super) struct Nearest {
    pub prompt: usize,
    pub shared: usize,
    /// Whether one of the two ends there.
    pub is_continued: bool,
}

impl Tree {
    /// A prompt meets only those of its `scope`.
    pub(super) fn insert(&mut self, scope: u32, ids: &[u32]) -> Option<Nearest> {
        let latest = self.tokens.ends.len() as u32;
        let empty = Node {
            parent: 0,
            tail: u32::MAX,
            start: 0,
            end: 0,
            latest,
        };
        let roots = self.roots.entry(scope);
        let mut node = *roots.or_insert_with(|| self.tokens.push(empty));
        let (mut shared, mut nearest) = (0, self.pass(node, latest));
        while let Some(first) = ids.get(shared)
            && let Some(&child) = self.children.get(&(node, *first))
        {
            let stretch = self.tokens.stretch(child);
            let equal = common_prefix(stretch, &ids[shared..]);
            node = if equal < stretch.len() {
                self.split(child, equal)
            } else {
                child
            };
            (shared, nearest) = (shared + equal, self.pass(node, latest));
        }
        let found = (nearest != latest).then(|| Nearest {
            prompt: nearest as usize,
            shared,
            is_continued: shared == ids.len() || self.tokens.ends[nearest as usize] == node,
        });
        if let rest @ [first, ..] = &ids[shared..] {
            let leaf = self.tokens.push(Node {
                parent: node,
                tail: self.tokens.tails.len() as u32,
                end: rest.len() as u32,
                ..empty
            });
            self.tokens.bytes += size_of_val(rest) as u64;
            self.tokens.tails.push(rest.into());
            self.children.insert((node, *first), leaf);
            node = leaf;
        }
        self.tokens.ends.push(node);
        found
    }

    /// Returns the prompt that ran through it before.
    fn pass(&mut self, node: u32, prompt: u32) -> u32 {
        std::mem::replace(&mut self.tokens.nodes[node as usize].latest, prompt)
    }

    /// Returns a new node of its first `length` tokens. It keeps the rest, and its children.
    fn split(&mut self, node: u32, length: usize) -> u32 {
        let (whole, stretch) = (self.tokens.nodes[node as usize], self.tokens.stretch(node));
        let (first, next, cut) = (stretch[0], stretch[length], whole.start + length as u32);
        let upper = self.tokens.push(Node { end: cut, ..whole });
        self.tokens.nodes[node as usize] = Node {
            parent: upper,
            start: cut,
            ..whole
        };
        self.children.insert((whole.parent, first), upper);
        self.children.insert((upper, next), node);
        upper
    }
}
