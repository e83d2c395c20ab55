//! Reads a Scenario's header and its `replicas`.

use std::rc::Rc;

use hashbrown::HashMap;

use super::budget::Budget;
use super::payload::Shorthand;
use super::shapes::{DEFAULTS, HOLD, REPLICA, SCENARIO, STEP};
use super::{Action, OwnedKeys, Payload, ReportStep, Scenario};
use crate::clock::{Duration, Instant};
use crate::diagnostic::{Code, Findings};
use crate::document::Node;
use crate::message::Load;
use crate::settings::{SERVER, Settings};
use crate::shape::read::{Fields, int};
use crate::shape::{self, Dialect, Type};
use crate::words::quoted;

pub(super) struct Reader<'a, 'f> {
    pub findings: &'f mut Findings,
    pub budget: Budget<'a>,
    pub settings: Settings,
    pub segments: HashMap<&'a str, (Rc<str>, i64)>,
    /// Of the replicas that give their own.
    pub block_sizes: HashMap<&'a str, usize>,
    /// Equal prompts are hashed once.
    pub payloads: HashMap<Shorthand, Rc<Payload>>,
    pub reported_blocks: u64,
    defaults: OwnedKeys,
}

/// Reads on past faults, to report them all. What it returns is fit to run only if there were none.
pub fn read(root: &Node, findings: &mut Findings) -> Scenario {
    shape::check(root, Type::Object(&SCENARIO), Dialect::Cpol, findings);
    let fields = Fields::new(Some(root.clone()), &SCENARIO);
    let start = Instant::parse_rfc3339(fields.text("start")).unwrap_or(Instant::DEFAULT_START);
    let segments = fields.get("segments").into_iter().flat_map(|segments| segments.entries());
    let mut reader = Reader {
        findings,
        budget: Budget::new(start),
        settings: Settings::read(&fields.object("server", &SERVER)),
        segments: segments
            .map(|entry| (entry.key, (entry.key.into(), int(&entry.value).unwrap_or(1).max(1))))
            .collect(),
        block_sizes: HashMap::new(),
        payloads: HashMap::new(),
        reported_blocks: 0,
        defaults: OwnedKeys::default(),
    };
    reader.defaults = reader.keys(&fields.object("defaults", &DEFAULTS), "");
    reader.budget.advance(Duration::ZERO, fields.get("start").as_ref().unwrap_or(root));

    let (mut setup, mut steps) = (Vec::new(), Vec::new());
    for replica in fields.items("replicas").filter(Node::is_map) {
        if reader.can_go_on() {
            reader.replica(&replica, start, &mut setup);
        }
    }
    setup.sort_by_key(|report| report.at);
    for (at, step) in fields.items("steps").enumerate().filter(|(_, step)| step.is_map()) {
        if reader.can_go_on() {
            steps.extend(reader.step(at, &step, &Fields::new(Some(step.clone()), &STEP)));
        }
    }

    let Reader { budget, settings, reported_blocks, .. } = reader;
    if let Some(refusal) = budget.refusal {
        findings.error(refusal);
    }
    let work = budget.blocks.saturating_add(8 * (budget.candidates + (setup.len() + steps.len()) as u64));
    let (title, description) =
        (fields.text("title").to_owned(), fields.text("description").trim().to_owned());
    let deleted = steps.iter().filter_map(|step| match &step.action {
        Action::Delete { namespace, name, .. } => Some((namespace.clone(), name.clone())),
        _ => None,
    });
    Scenario {
        title,
        description,
        start,
        settings,
        setup,
        deleted: deleted.collect(),
        steps,
        reported_blocks,
        work,
    }
}

impl<'a> Reader<'a, '_> {
    fn can_go_on(&self) -> bool {
        self.budget.refusal.is_none() && !self.findings.is_full()
    }

    /// `defaults` fills a key that is absent. An explicit `""` stays empty.
    pub fn keys(&self, fields: &Fields, adapter: &str) -> OwnedKeys {
        let key = |name, default: &Rc<str>| {
            fields.get(name).map_or_else(|| default.clone(), |node| node.text().into())
        };
        OwnedKeys {
            tenant: key("tenantId", &self.defaults.tenant),
            model: key("modelId", &self.defaults.model),
            scheme: key("hashScheme", &self.defaults.scheme),
            adapter: adapter.into(),
        }
    }

    /// One report for each hold, then one for the stats, which also makes an empty replica a candidate.
    fn replica(&mut self, node: &Node<'a>, start: Instant, reports: &mut Vec<ReportStep>) {
        let fields = Fields::new(Some(node.clone()), &REPLICA);
        let Some(id_node) = fields.get("id") else { return };
        let id = id_node.text();
        if !self.budget.add_replica(id, &id_node) {
            let message = format!("there is already a replica {}", quoted(id));
            self.findings.error(id_node.finding(
                Code::RepeatedReplica,
                message,
                "Give it another id, or merge the two lists of holds.",
            ));
        }
        if let Some(own) = fields.get("blockSize") {
            let (size, server) =
                (fields.int("blockSize").clamp(1, i32::MAX.into()) as usize, self.settings.block_size);
            self.block_sizes.insert(id, size);
            if size != server {
                let message = format!(
                    "{} hashes blocks of {size} tokens and lookups use {server}, so no prompt will match it",
                    quoted(id)
                );
                self.findings.warn(own.finding(
                    Code::BlockSizeMismatch,
                    message,
                    "Give the engine and the server one block size.",
                ));
            }
        }
        let (replica, keys) = (Rc::<str>::from(id), self.keys(&fields, ""));
        let mut report = |age, prefixes, load| {
            reports.push(ReportStep {
                replica: replica.clone(),
                keys: keys.clone(),
                at: Some(start - age),
                prefixes,
                load,
            });
        };
        for hold in fields.items("holds").filter(Node::is_map) {
            let hold = Fields::new(Some(hold), &HOLD);
            report(hold.duration("age"), self.held_item(&hold, id).into_iter().collect(), None);
        }
        let has_stats = fields.get("pressure").is_some() || fields.get("hitRate").is_some();
        report(fields.duration("statsAge"), Vec::new(), has_stats.then(|| load(&fields)));
    }
}

pub(super) fn load(fields: &Fields) -> Load {
    Load { hit_rate: fields.float("hitRate"), pressure: fields.float("pressure") }
}
