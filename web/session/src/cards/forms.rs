//! The forms for a Scenario.

use std::rc::Rc;

use cpol_input::kind::Kind;
use cpol_input::shapes::{scenario as key, server};
use cpol_input::store::Store;
use cpol_syntax::write::{inline, to_value};
use serde::{Deserialize, Serialize};

use super::section::Section;
use super::{Control, FleetForm, PolicyForm};
use crate::analysis::Analysis;
use crate::edit::Place;

pub const REPLICAS_PER_PAGE: usize = 12;
const MOST_ROWS: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SegmentForm {
    pub name: String,
    pub tokens: Control,
    /// Then it has no length to set.
    pub is_request: bool,
}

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
    pub id: String,
    pub controls: Vec<Control>,
    pub holds: Vec<HoldForm>,
    pub hold_count: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RequestForm {
    pub step: usize,
    /// Of the step.
    pub place: Place,
    /// `None` if it is written with wire fields.
    pub prompt: Option<Vec<String>>,
    pub controls: Rc<[Control]>,
    /// On one line.
    pub expect: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Segments {
    /// The first of them.
    pub shown: Vec<SegmentForm>,
    pub count: usize,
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
    /// The title, the description, the keys that replicas and lookups share, and the server.
    pub about: Rc<[Control]>,
    pub segments: Rc<Segments>,
    pub replicas: Rc<Replicas>,
    pub request: Option<Rc<RequestForm>>,
    /// `None` unless the query is for a replay.
    pub fleet: Option<Rc<FleetForm>>,
}

impl Forms {
    /// Those that the embed shows. `store` is the one in force at the selected step.
    pub(crate) fn of(analysis: &Analysis, store: &Store) -> Self {
        let scenario = Section::root(analysis, Kind::Scenario);
        Self {
            policy: PolicyForm::of(analysis, store).map(Rc::new),
            about: about(&scenario).into(),
            segments: segments(&scenario).into(),
            replicas: replicas(&scenario, analysis.query.replica_page).into(),
            ..Self::default()
        }
    }

    /// Those that only the page shows.
    pub(crate) fn add_the_pages(&mut self, analysis: &Analysis) {
        let scenario = Section::root(analysis, Kind::Scenario);
        let request = analysis
            .selected()
            .and_then(|selected| request(&scenario, selected.step));
        self.request = request.map(Rc::new);
        let is_replay = analysis.query.viewpoint.is_replay;
        self.fleet = is_replay.then(|| FleetForm::of(analysis).into());
    }
}

fn about(scenario: &Section) -> Vec<Control> {
    let prose = |property| Control {
        is_prose: true,
        ..scenario.control(property)
    };
    let mut about = vec![prose(&key::TITLE), prose(&key::DESCRIPTION)];
    about.extend(shared(scenario));
    about
}

fn shared(scenario: &Section) -> Vec<Control> {
    let defaults = [&key::TENANT, &key::MODEL, &key::SCHEME].map(|inner| (&key::DEFAULTS, inner));
    let server = [&server::BLOCK_SIZE, &server::MAX_ENTRIES].map(|inner| (&server::SERVER, inner));
    defaults
        .into_iter()
        .chain(server)
        .map(|(outer, inner)| scenario.nested(outer, inner))
        .collect()
}

fn segments(scenario: &Section) -> Segments {
    let forms = scenario
        .fields
        .entries(&key::SEGMENTS)
        .take(MOST_ROWS)
        .map(|entry| SegmentForm {
            name: entry.key.to_owned(),
            is_request: entry.value.is_map(),
            tokens: Control {
                name: "tokens".to_owned(),
                help: "The segment's length in tokens.".to_owned(),
                place: scenario.place.field(&key::SEGMENTS).key(entry.key),
                value: entry.value.text().to_owned(),
                placeholder: String::new(),
                choices: Vec::new(),
                is_required: true,
                is_prose: false,
            },
        });
    Segments {
        shown: forms.collect(),
        count: scenario.fields.entries(&key::SEGMENTS).count(),
    }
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
        id: replica.fields.text(&key::ID).to_owned(),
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

fn request(scenario: &Section, at: usize) -> Option<RequestForm> {
    let (_, step) = scenario.items(&key::STEPS, at..at + 1).next()?;
    step.fields.get(&key::LOOKUP)?;
    let lookup = step.object(&key::LOOKUP);
    let prompt = lookup.prompt();
    let mut controls = Vec::from_iter(prompt.is_some().then(|| lookup.control(&key::SENT_AS)));
    controls.extend(lookup.controls(&[&key::TENANT, &key::MODEL, &key::SCHEME, &key::ADAPTER]));
    controls.push(lookup.nested(&key::SLO, &key::TTFT_MS));
    controls.extend(step.controls(&[&key::LATENCY, &key::DEADLINE]));
    let expect = step
        .fields
        .get(&key::EXPECT)
        .map(|expect| inline(&to_value(&expect), false));
    Some(RequestForm {
        step: at,
        place: step.place,
        prompt,
        controls: controls.into(),
        expect,
    })
}
