//! The controls and what they show. They are read from the tree, not from the checked program, so
//! that a control holding a bad value keeps showing it.

use serde::{Deserialize, Serialize};

use super::edit::{Hop, Place, child, find_kind, find_policy};
use super::write::manifest_text;
use crate::document::Node;
use crate::manifest::{Field, Kind, PolicySpec, Recognised};
use crate::policy::{Store, ValueSource, resolve_field};
use crate::replay::shapes::REPLAY;
use crate::report::{PolicyRef, results};
use crate::scenario::shapes::{HOLD, LOOKUP, REPLICA, STEP};
use crate::shape::{Shape, Type};

pub const REPLICAS_PER_PAGE: usize = 12;
const MOST_ROWS: usize = 50;

results! {
    pub struct Control {
        pub name: String,
        pub help: String,
        pub place: Place,
        /// As written; empty if it is absent.
        pub value: String,
        pub placeholder: String,
        /// Empty for free text.
        pub choices: Vec<String>,
    }

    pub struct Knob {
        pub field: Field,
        /// As written; empty if it is absent.
        pub written: String,
        /// What the server enforces; empty if it is unset.
        pub effective: String,
        pub source: ValueSource,
    }

    pub struct PolicyForm {
        pub policy: PolicyRef,
        pub knobs: Vec<Knob>,
        pub shadowed: Vec<String>,
        /// The namespaces of the text's other policies.
        pub elsewhere: Vec<String>,
        pub manifest: String,
    }

    pub struct SegmentForm {
        pub name: String,
        pub tokens: Control,
    }

    /// A hold or a request.
    pub struct HoldForm {
        pub place: Place,
        /// `None` if it is written with wire fields.
        pub prompt: Option<Vec<String>>,
        pub controls: Vec<Control>,
    }

    pub struct ReplicaForm {
        pub position: usize,
        pub id: Control,
        pub controls: Vec<Control>,
        pub holds: Vec<HoldForm>,
        pub hold_count: usize,
    }

    #[derive(Default)]
    pub struct Forms {
        pub policy: Option<PolicyForm>,
        pub segments: Vec<SegmentForm>,
        /// One page of them.
        pub replicas: Vec<ReplicaForm>,
        pub replica_count: usize,
        /// Steps that report, which the table does not show.
        pub report_steps: usize,
        pub request: Option<HoldForm>,
        pub replay: Vec<Control>,
    }
}

impl PolicyForm {
    /// `store` is the one in force at the selected step.
    pub(super) fn new(policy: PolicyRef, found: &[Recognised], store: &Store) -> Self {
        let node = find_policy(found, &policy).filter(|_| policy.exists).and_then(|root| root.get("spec"));
        let spec = node.as_ref().map(PolicySpec::read).unwrap_or_default();
        let knob = |field: &Field| {
            let (effective, source) = resolve_field(&spec, *field);
            let written = node.as_ref().map_or("", |spec| spec.text_at(field.as_str())).to_owned();
            Knob {
                field: *field,
                written,
                effective: effective.map(|value| value.to_string()).unwrap_or_default(),
                source,
            }
        };
        let mut elsewhere: Vec<String> = store
            .policies()
            .map(|other| other.namespace.clone())
            .filter(|other| *other != policy.namespace)
            .take(MOST_ROWS)
            .collect();
        elsewhere.dedup();
        Self {
            knobs: Field::ALL.iter().map(knob).collect(),
            shadowed: store
                .policies_in(&policy.namespace)
                .skip(1)
                .take(MOST_ROWS)
                .map(|other| other.name.clone())
                .collect(),
            elsewhere,
            manifest: manifest_text(&policy, &spec),
            policy,
        }
    }
}

/// A map in the text, written or not, whose fields can be given controls.
struct Section<'t> {
    node: Option<Node<'t>>,
    place: Place,
    shape: &'static Shape,
    /// The Scenario's `defaults`, which stand in for absent keys.
    defaults: Option<Node<'t>>,
}

impl<'t> Section<'t> {
    fn inner(&self, node: Option<Node<'t>>, place: Place, shape: &'static Shape) -> Self {
        Self { node, place, shape, defaults: self.defaults.clone() }
    }

    fn get(&self, key: &str) -> Option<Node<'t>> {
        child(self.node.as_ref()?, &Hop::Key(key.to_owned())).filter(|node| !node.is_null())
    }

    /// `path` is dotted.
    fn control(&self, path: &str) -> Option<Control> {
        let (key, rest) = path.split_once('.').unwrap_or((path, ""));
        let (property, place) = (self.shape.property(key)?, self.place.key(key));
        let choices: Vec<&str> = match property.kind {
            Type::Object(shape) => {
                return Some(Control {
                    name: path.to_owned(),
                    ..self.inner(self.get(key), place, shape).control(rest)?
                });
            }
            Type::Choice(names) => names.to_vec(),
            Type::WireEnum(names) => names.iter().take(3).map(|(name, _)| *name).collect(),
            Type::Bool => vec!["false", "true"],
            _ => Vec::new(),
        };
        let inherited = self.defaults.as_ref().and_then(|defaults| defaults.get(key)).map(|node| node.text());
        Some(Control {
            name: key.to_owned(),
            help: property.help.to_owned(),
            place,
            value: self.get(key).map_or("", |node| node.text()).to_owned(),
            placeholder: inherited.or(property.default).unwrap_or_default().to_owned(),
            choices: choices.into_iter().map(str::to_owned).collect(),
        })
    }

    fn controls(&self, paths: &[&str]) -> Vec<Control> {
        paths.iter().filter_map(|path| self.control(path)).collect()
    }

    fn with_prompt(&self, paths: &[&str]) -> HoldForm {
        let is_wire = ["prefixHash", "blockHashes", "blockTokenCounts", "tokenIds"]
            .iter()
            .any(|key| self.get(key).is_some());
        let names = self
            .get("prompt")
            .into_iter()
            .flat_map(|prompt| prompt.items())
            .map(|name| name.text().to_owned());
        let mut controls = self.controls(paths);
        controls.retain(|control| control.name != "as" || !is_wire);
        HoldForm { place: self.place.clone(), prompt: (!is_wire).then(|| names.collect()), controls }
    }
}

impl Forms {
    pub(super) fn read(found: &[Recognised], lookup_step: Option<usize>, replica_page: usize) -> Self {
        let replay = Section {
            node: find_kind(found, Kind::Replay),
            place: Place::of(Kind::Replay),
            shape: &REPLAY,
            defaults: None,
        };
        let replay = replay.controls(&[
            "fleet.replicas",
            "fleet.cacheTokens",
            "fleet.reportReuse",
            "fleet.maxConcurrency",
            "server.blockSize",
            "server.maxEntries",
            "trace.blockSize",
            "gateway.warmup",
            "tenantId",
        ]);
        let Some(root) = find_kind(found, Kind::Scenario) else { return Self { replay, ..Self::default() } };
        let scenario = Section {
            defaults: root.get("defaults"),
            node: Some(root),
            place: Place::of(Kind::Scenario),
            shape: Kind::Scenario.shape(),
        };
        let list = |key| scenario.get(key).into_iter().flat_map(|list| list.items());
        let replica_count = list("replicas").count();
        let first = replica_page.min(replica_count.saturating_sub(1) / REPLICAS_PER_PAGE) * REPLICAS_PER_PAGE;
        let replicas = list("replicas").enumerate().skip(first).take(REPLICAS_PER_PAGE);
        Self {
            policy: None,
            segments: segment_forms(&scenario),
            replicas: replicas
                .filter_map(|(at, node)| {
                    replica_form(
                        at,
                        &scenario.inner(Some(node), scenario.place.key("replicas").item(at), &REPLICA),
                    )
                })
                .collect(),
            replica_count,
            report_steps: list("steps").filter(|step| step.written("report").is_some()).count(),
            request: lookup_step.and_then(|at| {
                let step = scenario.inner(list("steps").nth(at), scenario.place.key("steps").item(at), &STEP);
                let lookup = step.inner(Some(step.get("lookup")?), step.place.key("lookup"), &LOOKUP);
                let mut form = lookup.with_prompt(&[
                    "as",
                    "tenantId",
                    "modelId",
                    "hashScheme",
                    "adapterId",
                    "slo.ttftMs",
                ]);
                form.controls.extend(step.controls(&["latency", "deadline"]));
                Some(form)
            }),
            replay,
        }
    }
}

fn segment_forms(scenario: &Section) -> Vec<SegmentForm> {
    let segments =
        scenario.get("segments").into_iter().flat_map(|segments| segments.entries()).take(MOST_ROWS);
    let forms = segments.map(|entry| SegmentForm {
        name: entry.key.to_owned(),
        tokens: Control {
            name: "tokens".to_owned(),
            help: "The segment's length in tokens.".to_owned(),
            place: scenario.place.key("segments").key(entry.key),
            value: entry.value.text().to_owned(),
            placeholder: String::new(),
            choices: Vec::new(),
        },
    });
    forms.collect()
}

fn replica_form(position: usize, replica: &Section) -> Option<ReplicaForm> {
    let holds = || replica.get("holds").into_iter().flat_map(|holds| holds.items());
    let hold_form = |(at, node)| {
        replica.inner(Some(node), replica.place.key("holds").item(at), &HOLD).with_prompt(&[
            "age",
            "tier",
            "adapterId",
        ])
    };
    Some(ReplicaForm {
        position,
        id: replica.control("id")?,
        controls: replica.controls(&["pressure", "hitRate", "hashScheme", "blockSize"]),
        holds: holds().enumerate().take(REPLICAS_PER_PAGE).map(hold_form).collect(),
        hold_count: holds().count(),
    })
}
