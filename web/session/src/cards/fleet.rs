//! The form for a Replay.

use std::rc::Rc;

use cpol_input::kind::{Kind, KindExt};
use cpol_input::shapes::manifest::API_VERSION;
use cpol_input::shapes::replay as key;
use cpol_input::shapes::server::{BLOCK_SIZE, MAX_ENTRIES, SERVER};
use cpol_server::lookup::ReasonCode;
use cpol_syntax::shape::{Property, Shape, Type, dotted};
use serde::{Deserialize, Serialize};

use super::Control;
use super::section::Section;
use crate::analysis::Analysis;
use crate::edit::{Edit, Entry, Place};

const MOST_EVENTS: usize = 50;
const OFFERING: [ReasonCode; 3] = [
    ReasonCode::PrefixMatch,
    ReasonCode::TenantHot,
    ReasonCode::AffinityHint,
];
static USUAL: [&Property; 4] = [
    &key::MODEL,
    &key::GPU,
    &key::GPUS_PER_REPLICA,
    &key::REPLICAS,
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EventForm {
    pub place: Place,
    pub controls: Vec<Control>,
}

/// The reason codes whose hints the gateway takes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Follow(pub Vec<(ReasonCode, bool)>);

impl Follow {
    pub fn toggle(&self, code: ReasonCode) -> Edit {
        let followed = self.0.iter().filter(|(it, is_on)| *is_on != (*it == code));
        let place = Place::of(Kind::Replay)
            .field(&key::GATEWAY)
            .field(&key::FOLLOW);
        Edit::Set(
            place,
            Entry::Names(followed.map(|(it, _)| it.to_string()).collect()),
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FleetForm {
    /// An older Replay has no field for them.
    pub takes_events: bool,
    pub usual: Rc<[Control]>,
    pub others: Rc<[Control]>,
    pub follow: Follow,
    /// The first of them.
    pub events: Vec<EventForm>,
    pub event_count: usize,
}

impl FleetForm {
    pub(crate) fn of(analysis: &Analysis) -> Self {
        let root = Section::root(analysis, Kind::Replay);
        let shape =
            (Kind::Replay.shape_at(root.fields.text(&API_VERSION))).unwrap_or(Kind::Replay.shape());
        let rank = |control: &Control| {
            USUAL
                .iter()
                .position(|it| dotted(&[&key::FLEET, it]) == control.name)
        };
        let (mut usual, mut others): (Vec<_>, Vec<_>) = settings(&root, shape)
            .into_iter()
            .partition(|it| rank(it).is_some());
        usual.sort_by_key(rank);
        others.push(Control {
            placeholder: analysis.reading.replay_tenant(),
            ..root.control(&key::TENANT_ID)
        });
        let gateway = root.object(&key::GATEWAY).fields;
        let is_followed = |code: ReasonCode| {
            gateway
                .get(&key::FOLLOW)
                .is_none_or(|list| list.items().any(|item| item.text() == code.as_str()))
        };
        Self {
            takes_events: shape.property(key::EVENTS.name).is_some(),
            usual: usual.into(),
            others: others.into(),
            follow: Follow(OFFERING.map(|code| (code, is_followed(code))).into()),
            events: root
                .items(&key::EVENTS, 0..MOST_EVENTS)
                .map(|(_, it)| event(it))
                .collect(),
            event_count: root.fields.items(&key::EVENTS).count(),
        }
    }
}

/// Every single value of this version's fleet, gateway and trace, and the server's main two.
fn settings(root: &Section, replay: &Shape) -> Vec<Control> {
    let mut controls = Vec::new();
    for outer in replay.properties {
        let inner: &[&Property] = match outer.kind {
            _ if outer.name == SERVER.name => &[&BLOCK_SIZE, &MAX_ENTRIES],
            Type::Object(shape) => shape.properties,
            _ => &[],
        };
        for property in inner {
            match property.kind {
                Type::Object(step) if outer.name == key::FLEET.name => {
                    let section = root.object(outer);
                    controls.extend(step.properties.iter().map(|it| Control {
                        name: dotted(&[outer, property, it]),
                        ..section.nested(property, it)
                    }));
                }
                Type::List(_) | Type::Object(_) => {}
                _ => controls.push(root.nested(outer, property)),
            }
        }
    }
    controls
}

fn event(event: Section) -> EventForm {
    let actions = [&key::SCALE_TO, &key::RESTART, &key::REPLACE]
        .into_iter()
        .filter(|action| event.fields.get(action).is_some());
    let required = [&key::AT].into_iter().chain(actions).map(|it| Control {
        is_required: true,
        ..event.control(it)
    });
    EventForm {
        controls: required
            .chain([event.control(&key::EVENT_TENANT_ID)])
            .collect(),
        place: event.place,
    }
}
