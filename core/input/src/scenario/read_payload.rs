//! Reads a `prompt`, or the wire fields that it stands for.

use std::sync::Arc;

use cpol_server::hash::WireHash;
use cpol_server::message::Tier;
use cpol_syntax::diagnostic::Code;
use cpol_syntax::document::Node;
use cpol_syntax::shape::Property;
use cpol_syntax::shape::read::{Fields, base64, int, wire_enum};
use cpol_syntax::words::{counted, nearest, quoted};

use super::payload::{SentTokens, Shorthand, Wire};
use super::read::Reader;
use super::{Form, HeldItem, OwnedKeys, Payload, Prompt};
use crate::shapes::scenario as key;

/// A suggestion compares with every name, so a huge table gets one only from its first names.
const SEGMENTS_SEARCHED: usize = 1_000;

impl<'a> Reader<'a, '_> {
    /// `keys` are its report's.
    pub(super) fn held_item(
        &mut self,
        node: &Node<'a>,
        replica: &str,
        keys: &OwnedKeys,
    ) -> Option<HeldItem> {
        let fields = &Fields::of(node);
        let payload = self.replica_payload(fields, replica, Form::Chain)?;
        let (adapter, mut keys) = (fields.text(&key::ADAPTER), keys.clone());
        if !adapter.is_empty() {
            keys.adapter = self.name(adapter);
        }
        let blocks = payload.block_count(self.settings.block_size);
        self.budget.add_held_item(&keys, blocks, node);
        let tier = match fields
            .get(&key::TIER)
            .and_then(|tier| wire_enum(&tier, key::TIERS))
        {
            None | Some(0 | 1) => Tier::T1,
            Some(2) => Tier::T2,
            Some(3) => Tier::T3,
            Some(_) => Tier::Unspecified,
        };
        Some(HeldItem {
            payload,
            tier,
            adapter: adapter.to_owned(),
        })
    }

    /// `None`, with a warning, for a prompt that fills none of the replica's blocks.
    pub(super) fn replica_payload(
        &mut self,
        fields: &Fields,
        replica: &str,
        form: Form,
    ) -> Option<Arc<Payload>> {
        let block_size = self
            .block_sizes
            .get(replica)
            .copied()
            .unwrap_or(self.settings.block_size);
        let payload = self.payload(fields, &key::TOKEN_COUNT, block_size, form);
        let Some(short) = payload
            .shorthand
            .as_ref()
            .filter(|shorthand| shorthand.block_count() == 0)
        else {
            return Some(payload);
        };
        let prompt = fields
            .get(&key::PROMPT)
            .filter(|prompt| prompt.is_list() && prompt.count() == short.prompt.0.len())?;
        let message = format!(
            "{} fill no block of {block_size}, so this changes nothing in the index",
            counted(short.prompt.length(), "token")
        );
        self.problems.warn(prompt.problem(
            Code::ShortPrompt,
            message,
            "Only full blocks are hashed. Use a longer prompt.",
        ));
        None
    }

    pub(super) fn payload(
        &mut self,
        fields: &Fields,
        count_field: &Property,
        block_size: usize,
        form: Form,
    ) -> Arc<Payload> {
        let prompt_node = fields.get(&key::PROMPT);
        let payload = match &prompt_node {
            None => match self.wire(fields, count_field) {
                wire if wire.is_empty() => self.no_payload.clone(),
                wire => Arc::new(Payload::from_wire(wire)),
            },
            Some(node) => {
                for wire in key::WIRE_FIELDS
                    .iter()
                    .filter_map(|property| fields.get(property))
                {
                    let message = format!(
                        "`prompt` stands for the hashes, so {} cannot be beside it",
                        wire.name()
                    );
                    self.problems.error(wire.key_problem(
                        Code::Conflict,
                        message,
                        "Keep one of the two.",
                    ));
                }
                let prompt = self.prompt(node);
                let form = if prompt.length() < block_size as u64 {
                    Form::Tokens
                } else {
                    form
                };
                let shorthand = Shorthand {
                    prompt,
                    block_size,
                    form,
                };
                let payload = self.payloads.entry(shorthand.clone()).or_insert_with(|| {
                    self.budget.add_prompt(&shorthand, node);
                    Arc::new(Payload::from_shorthand(shorthand))
                });
                // The table has one reference and the first message another, so this is the second.
                if Arc::strong_count(payload) == 2 {
                    self.budget
                        .keep_hashes(payload.block_count(block_size), node);
                }
                payload.clone()
            }
        };
        if let Some(place) = prompt_node.as_ref().or(fields.node.as_ref()) {
            self.budget
                .add_blocks(payload.block_count(block_size), place);
        }
        payload
    }

    fn prompt(&mut self, node: &Node) -> Prompt {
        let mut prompt = Prompt::default();
        for item in node.items().filter(Node::is_scalar) {
            match self.segments.get(item.text()) {
                Some(piece) => {
                    let piece = prompt.0.push_mut(piece.clone());
                    if let Some(requests) = &mut self.requests {
                        requests.bring_up_to_date(piece, &item, &mut self.budget, self.problems);
                    }
                }
                None if self.problems.is_full() => break,
                None => {
                    let known = nearest(
                        item.text(),
                        self.segments.keys().copied().take(SEGMENTS_SEARCHED),
                    );
                    let help = known
                        .map_or("Give it a length under `segments`.".to_owned(), |known| {
                            format!("Did you mean {}?", quoted(known))
                        });
                    self.problems.error(item.problem(
                        Code::UnknownSegment,
                        format!("unknown segment {}", quoted(item.text())),
                        help,
                    ));
                }
            }
        }
        self.budget.prompt(prompt.length(), node);
        prompt
    }

    fn wire(&mut self, fields: &Fields, count_field: &Property) -> Wire {
        if let Some(tokens) = fields.get(&key::TOKEN_IDS) {
            self.budget.prompt(tokens.count() as u64, &tokens);
        }
        if self.budget.refusal.is_some() {
            return Wire::default();
        }
        let number = |node: Node| int(node.text()).unwrap_or(0);
        let exact = fields
            .get(&key::PREFIX_HASH)
            .and_then(|node| base64(&node))
            .filter(|bytes| !bytes.is_empty());
        let tokens = fields.items(&key::TOKEN_IDS);
        let tokens: Vec<_> = tokens
            .map(|node| (number(node) as u32).to_le_bytes())
            .collect();
        Wire {
            hashes: fields
                .items(&key::HASHES)
                .map(|node| WireHash::new(&base64(&node).unwrap_or_default()))
                .collect(),
            counts: fields
                .items(&key::COUNTS)
                .map(|node| number(node) as i32)
                .collect(),
            exact: exact.map(|bytes| WireHash::new(&bytes)),
            exact_tokens: fields.int(count_field) as i32,
            tokens: (!tokens.is_empty())
                .then(|| Box::new(SentTokens::new(tokens, self.settings.block_size))),
        }
    }
}
