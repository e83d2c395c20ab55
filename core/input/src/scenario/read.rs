//! Reads a Scenario's header and its `replicas`.

use std::sync::Arc;

use cpol_base::clock::{Duration, Instant};
use cpol_server::Settings;
use cpol_server::message::Load;
use cpol_syntax::diagnostic::{Code, Problems};
use cpol_syntax::document::{Entry, Node};
use cpol_syntax::shape::read::{Fields, int};
use cpol_syntax::shape::{self, Dialect, Type};
use cpol_syntax::words::quoted;
use hashbrown::{HashMap, HashSet};

use super::budget::Budget;
use super::payload::{Shorthand, Wire};
use super::requests::{ReadRequests, Tokenizers, Wants};
use super::{Action, OwnedKeys, Payload, Piece, ReportStep, Scenario, Step, USUAL_NAME};
use crate::settings;
use crate::shapes::manifest::KIND;
use crate::shapes::scenario as key;

pub(super) struct Reader<'a, 'f> {
    pub problems: &'f mut Problems,
    pub budget: Budget<'a>,
    pub settings: Settings,
    pub segments: HashMap<&'a str, Piece>,
    pub requests: Option<Box<dyn ReadRequests>>,
    /// Of the replicas that give their own.
    pub block_sizes: HashMap<&'a str, usize>,
    /// Equal prompts are hashed once.
    pub payloads: HashMap<Shorthand, Arc<Payload>>,
    /// For every message that has no hashes.
    pub no_payload: Arc<Payload>,
    /// Equal keys share one copy.
    names: HashMap<&'a str, Arc<str>>,
    defaults: OwnedKeys,
}

/// Reads on past faults, to report them all. What it returns is fit to run only if there were none.
pub fn read(root: &Node, tokenizers: Option<Tokenizers>, problems: &mut Problems) -> Scenario {
    shape::check(
        root,
        Type::Object(&key::SCENARIO_SHAPE),
        Dialect::Cpol,
        problems,
    );
    let fields = Fields::of(root);
    let start = Instant::parse_rfc3339(fields.text(&key::START)).unwrap_or(Instant::DEFAULT_START);
    let wants = Wants::of(&fields);
    let tokenizers = tokenizers.filter(|_| wants.is_some());
    let mut reader = Reader {
        requests: tokenizers.map(|it| (it.start)(it, &fields, problems)),
        problems,
        budget: Budget::new(start),
        settings: settings::read(&fields),
        segments: HashMap::new(),
        block_sizes: HashMap::new(),
        payloads: HashMap::new(),
        no_payload: Arc::new(Payload::from_wire(Wire::default())),
        names: HashMap::new(),
        defaults: OwnedKeys::default(),
    };
    reader.defaults = reader.keys(&fields.object(&key::DEFAULTS));
    reader.budget.advance(
        Duration::ZERO,
        fields.get(&key::START).as_ref().unwrap_or(root),
    );
    fields
        .entries(&key::SEGMENTS)
        .for_each(|entry| reader.segment(&entry));

    let (mut setup, mut steps) = (Vec::new(), Vec::new());
    for replica in fields.items(&key::REPLICAS).filter(Node::is_map) {
        if reader.can_go_on() {
            reader.replica(&replica, start, &mut setup);
        }
    }
    setup.sort_by_key(|report| report.at);
    for (at, step) in fields
        .items(&key::STEPS)
        .enumerate()
        .filter(|(_, step)| step.is_map())
    {
        if reader.can_go_on() {
            steps.extend(reader.step(at, &step));
        }
    }

    let Reader {
        mut budget,
        settings,
        requests,
        ..
    } = reader;
    if let Some(refusal) = budget.refusal.take() {
        problems.error(refusal);
    }
    Scenario {
        title: fields.text(&key::TITLE).to_owned(),
        description: fields.text(&key::DESCRIPTION).trim().to_owned(),
        start,
        settings,
        reported_blocks: budget.reported_blocks,
        work: budget.most_work(setup.len() + steps.len()),
        cost: budget.cost,
        least_result_bytes: budget.least_result_bytes,
        span: root.get(&KIND).map_or(root.span(), |kind| kind.span()),
        spare_names: spare_names(&steps),
        wants,
        requests: requests.map(|it| it.finish(&setup, &steps, settings.block_size)),
        setup,
        steps,
    }
}

fn spare_names(steps: &[Step]) -> HashMap<String, String> {
    let deleted = steps.iter().filter_map(|step| match &step.action {
        Action::Delete {
            namespace, name, ..
        } => Some((&**namespace, &**name)),
        _ => None,
    });
    let deleted: HashSet<(&str, &str)> = deleted.collect();
    let crowded = deleted.iter().filter(|(_, name)| *name == USUAL_NAME);
    let spare = |&(namespace, _): &(&str, &str)| {
        let mut names = (2..usize::MAX).map(|number| format!("{USUAL_NAME}-{number}"));
        let name = names.find(|name| !deleted.contains(&(namespace, &**name)))?;
        Some((namespace.to_owned(), name))
    };
    crowded.filter_map(spare).collect()
}

impl<'a> Reader<'a, '_> {
    pub(super) fn can_go_on(&self) -> bool {
        self.budget.refusal.is_none() && !self.problems.is_full()
    }

    pub(super) fn name(&mut self, name: &'a str) -> Arc<str> {
        self.names
            .entry(name)
            .or_insert_with(|| name.into())
            .clone()
    }

    fn segment(&mut self, Entry { key, value }: &Entry<'a>) {
        // A request that is faulty or unread fills a block, so that no second complaint follows.
        let stand_in = if value.is_map() {
            self.settings.block_size as i64
        } else {
            1
        };
        let length = int(value.text()).unwrap_or(stand_in).max(1);
        let mut piece = Piece {
            name: (*key).into(),
            length: u32::try_from(length).unwrap_or(u32::MAX),
            real: None,
        };
        if let Some(requests) = self.requests.as_mut().filter(|_| value.is_map()) {
            requests.add(&mut piece, value, &mut self.budget, self.problems);
        }
        self.segments.insert(key, piece);
    }

    /// `defaults` fills a key that is absent. An explicit `""` stays empty.
    pub(super) fn keys(&mut self, fields: &Fields<'a>) -> OwnedKeys {
        let mut keys = self.defaults.clone();
        for (property, key) in [
            (&key::TENANT, &mut keys.tenant),
            (&key::MODEL, &mut keys.model),
            (&key::SCHEME, &mut keys.scheme),
            (&key::ADAPTER, &mut keys.adapter),
        ] {
            if let Some(node) = fields.get(property) {
                *key = self.name(node.text());
            }
        }
        keys
    }

    /// One report for each hold, then one for the stats, which also makes an empty replica a
    /// candidate.
    fn replica(&mut self, node: &Node<'a>, start: Instant, reports: &mut Vec<ReportStep>) {
        let fields = Fields::of(node);
        let Some(id_node) = fields.get(&key::ID) else {
            return;
        };
        let id = id_node.text();
        if !self.budget.add_replica(id, &id_node) {
            let message = format!("there is already a replica {}", quoted(id));
            self.problems.error(id_node.problem(
                Code::RepeatedReplica,
                message,
                "Give it another id, or merge the two lists of holds.",
            ));
        }
        if let Some(own) = fields.get(&key::OWN_BLOCK_SIZE) {
            let (size, server) = (
                fields.int(&key::OWN_BLOCK_SIZE).clamp(1, i32::MAX.into()) as usize,
                self.settings.block_size,
            );
            self.block_sizes.insert(id, size);
            if size != server {
                let message = format!(
                    "{} hashes blocks of {size} tokens and lookups use {server}, so no prompt \
                     will match it",
                    quoted(id)
                );
                self.problems.warn(own.problem(
                    Code::BlockSizeMismatch,
                    message,
                    "Give the engine and the server one block size.",
                ));
            }
        }
        let (replica, keys) = (self.name(id), self.keys(&fields));
        let mut report = |age, prefixes, load| {
            reports.push(ReportStep {
                replica: replica.clone(),
                keys: keys.clone(),
                at: Some(start - age),
                prefixes,
                load,
            });
        };
        for node in fields.items(&key::HOLDS).filter(Node::is_map) {
            if !self.can_go_on() {
                return;
            }
            self.budget.add_message(&keys, &node);
            let held = self.held_item(&node, id, &keys);
            let age = Fields::of(&node).duration(&key::AGE);
            report(age, held.map_or_else(Vec::new, |held| vec![held]), None);
        }
        self.budget.add_message(&keys, node);
        self.budget.add_partition(&keys, node);
        let has_stats =
            fields.get(&key::PRESSURE).is_some() || fields.get(&key::HIT_RATE).is_some();
        report(
            fields.duration(&key::STATS_AGE),
            Vec::new(),
            has_stats.then(|| load(&fields)),
        );
    }
}

pub(super) fn load(fields: &Fields) -> Load {
    Load {
        hit_rate: fields.float(&key::HIT_RATE),
        pressure: fields.float(&key::PRESSURE),
    }
}
