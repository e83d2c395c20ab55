//! The controls and what they show. They are read from the tree, not from the checked program, so
//! that a control holding a bad value keeps showing it.

use std::rc::Rc;

use cpol_input::kind::Kind;
use cpol_input::shapes::{replay, scenario as key, server};
use cpol_input::store::Store;
use cpol_syntax::document::Node;
use cpol_syntax::shape::read::Fields;
use cpol_syntax::shape::{Property, Type, dotted};
use serde::{Deserialize, Serialize};

use super::PolicyForm;
use crate::analysis::Analysis;
use crate::edit::Place;

pub const REPLICAS_PER_PAGE: usize = 12;
const MOST_ROWS: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Control {
    pub name: String,
    pub help: String,
    pub place: Place,
    /// As written; empty if it is absent.
    pub value: String,
    pub placeholder: String,
    /// Empty for free text.
    pub choices: Vec<String>,
    /// Emptying it on the way to another value would take its row away.
    pub is_required: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SegmentForm {
    pub name: String,
    pub tokens: Control,
}

/// A hold or a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HoldForm {
    pub place: Place,
    /// `None` if it is written with wire fields.
    pub prompt: Option<Vec<String>>,
    pub controls: Vec<Control>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplicaForm {
    pub position: usize,
    pub id: Control,
    pub controls: Vec<Control>,
    pub holds: Vec<HoldForm>,
    pub hold_count: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Replicas {
    /// One page of them.
    pub shown: Vec<Rc<ReplicaForm>>,
    pub count: usize,
    /// Steps that report, which the table does not show.
    pub report_steps: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Forms {
    pub policy: Option<Rc<PolicyForm>>,
    pub segments: Rc<[SegmentForm]>,
    pub replicas: Rc<Replicas>,
    pub request: Option<Rc<HoldForm>>,
    pub replay: Rc<[Control]>,
}

/// A map in the text, written or not, whose fields can be given controls.
struct Section<'t> {
    fields: Fields<'t>,
    place: Place,
    /// The Scenario's `defaults`, which stand in for absent keys.
    defaults: Fields<'t>,
}

impl<'t> Section<'t> {
    fn root(analysis: &'t Analysis, kind: Kind) -> Self {
        let fields = Fields {
            node: analysis.reading.parsed.first(kind),
        };
        Self {
            defaults: fields.object(&key::DEFAULTS),
            fields,
            place: Place::of(kind),
        }
    }

    fn inner(&self, node: Option<Node<'t>>, place: Place) -> Self {
        Self {
            fields: Fields { node },
            place,
            defaults: self.defaults.clone(),
        }
    }

    fn object(&self, property: &Property) -> Self {
        self.inner(self.fields.get(property), self.place.field(property))
    }

    /// Each item of a list in `range`, with its position.
    fn items(
        &self,
        list: &Property,
        range: std::ops::Range<usize>,
    ) -> impl Iterator<Item = (usize, Self)> {
        let items = self
            .fields
            .items(list)
            .enumerate()
            .take(range.end)
            .skip(range.start);
        items.map(|(at, node)| (at, self.inner(Some(node), self.place.field(list).item(at))))
    }

    fn control(&self, property: &Property) -> Control {
        let choices: Vec<&str> = match property.kind {
            Type::Choice(names) => names.to_vec(),
            Type::WireEnum(names) => names.iter().take(3).map(|(name, _)| *name).collect(),
            Type::Bool => vec!["false", "true"],
            _ => Vec::new(),
        };
        Control {
            name: property.name.to_owned(),
            help: property.help.to_owned(),
            place: self.place.field(property),
            value: self
                .fields
                .get(property)
                .map_or("", |node| node.text())
                .to_owned(),
            placeholder: self.defaults.text(property).to_owned(),
            choices: choices.into_iter().map(str::to_owned).collect(),
            is_required: property.is_required,
        }
    }

    fn controls(&self, properties: &[&Property]) -> Vec<Control> {
        properties
            .iter()
            .map(|property| self.control(property))
            .collect()
    }

    fn nested(&self, outer: &Property, inner: &Property) -> Control {
        Control {
            name: dotted(&[outer, inner]),
            ..self.object(outer).control(inner)
        }
    }

    /// `None` if it is written with wire fields.
    fn prompt(&self) -> Option<Vec<String>> {
        let is_wire = key::WIRE_FIELDS
            .iter()
            .any(|wire| self.fields.get(wire).is_some());
        (!is_wire).then(|| {
            self.fields
                .items(&key::PROMPT)
                .map(|name| name.text().to_owned())
                .collect()
        })
    }
}

impl Forms {
    /// `store` is the one in force at the selected step.
    pub(crate) fn of(analysis: &Analysis, store: &Store) -> Self {
        let scenario = Section::root(analysis, Kind::Scenario);
        let request = analysis
            .selected()
            .and_then(|selected| request(&scenario, selected.step));
        Self {
            policy: PolicyForm::of(analysis, store).map(Rc::new),
            segments: segments(&scenario).into(),
            replicas: replicas(&scenario, analysis.query.replica_page).into(),
            request: request.map(Rc::new),
            replay: fleet(&Section::root(analysis, Kind::Replay)).into(),
        }
    }
}

fn fleet(root: &Section) -> Vec<Control> {
    let nested = [
        (&replay::FLEET, &replay::REPLICAS),
        (&replay::FLEET, &replay::CACHE_TOKENS),
        (&replay::FLEET, &replay::REPORT_REUSE),
        (&replay::FLEET, &replay::MAX_CONCURRENCY),
        (&server::SERVER, &server::BLOCK_SIZE),
        (&server::SERVER, &server::MAX_ENTRIES),
        (&replay::TRACE, &replay::TRACE_BLOCK_SIZE),
        (&replay::GATEWAY, &replay::WARMUP),
    ];
    let nested = nested
        .into_iter()
        .map(|(outer, inner)| root.nested(outer, inner));
    nested.chain([root.control(&replay::TENANT_ID)]).collect()
}

fn segments(scenario: &Section) -> Vec<SegmentForm> {
    let forms = scenario
        .fields
        .entries(&key::SEGMENTS)
        .take(MOST_ROWS)
        .map(|entry| SegmentForm {
            name: entry.key.to_owned(),
            tokens: Control {
                name: "tokens".to_owned(),
                help: "The segment's length in tokens.".to_owned(),
                place: scenario.place.field(&key::SEGMENTS).key(entry.key),
                value: entry.value.text().to_owned(),
                placeholder: String::new(),
                choices: Vec::new(),
                is_required: true,
            },
        });
    forms.collect()
}

fn replicas(scenario: &Section, page: usize) -> Replicas {
    let count = scenario.fields.items(&key::REPLICAS).count();
    let first = page.min(count.saturating_sub(1) / REPLICAS_PER_PAGE) * REPLICAS_PER_PAGE;
    let shown = scenario.items(&key::REPLICAS, first..first + REPLICAS_PER_PAGE);
    let reports = scenario
        .fields
        .items(&key::STEPS)
        .filter(|step| step.get(&key::REPORT).is_some());
    Replicas {
        shown: shown
            .map(|(at, section)| replica(at, &section).into())
            .collect(),
        count,
        report_steps: reports.count(),
    }
}

fn replica(position: usize, replica: &Section) -> ReplicaForm {
    let hold = |(_, hold): (usize, Section)| HoldForm {
        prompt: hold.prompt(),
        controls: hold.controls(&[&key::AGE, &key::TIER, &key::ADAPTER]),
        place: hold.place,
    };
    ReplicaForm {
        position,
        id: replica.control(&key::ID),
        controls: replica.controls(&[
            &key::PRESSURE,
            &key::HIT_RATE,
            &key::SCHEME,
            &key::OWN_BLOCK_SIZE,
        ]),
        holds: replica
            .items(&key::HOLDS, 0..REPLICAS_PER_PAGE)
            .map(hold)
            .collect(),
        hold_count: replica.fields.items(&key::HOLDS).count(),
    }
}

fn request(scenario: &Section, at: usize) -> Option<HoldForm> {
    let (_, step) = scenario.items(&key::STEPS, at..at + 1).next()?;
    step.fields.get(&key::LOOKUP)?;
    let lookup = step.object(&key::LOOKUP);
    let prompt = lookup.prompt();
    let mut controls = Vec::from_iter(prompt.is_some().then(|| lookup.control(&key::SENT_AS)));
    controls.extend(lookup.controls(&[&key::TENANT, &key::MODEL, &key::SCHEME, &key::ADAPTER]));
    controls.push(lookup.nested(&key::SLO, &key::TTFT_MS));
    controls.extend(step.controls(&[&key::LATENCY, &key::DEADLINE]));
    Some(HoldForm {
        place: lookup.place,
        prompt,
        controls,
    })
}
