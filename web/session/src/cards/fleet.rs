//! The form for a Replay.

use std::rc::Rc;

use cpol_input::kind::Kind;
use cpol_input::replay::Version;
use cpol_input::shapes::manifest::API_VERSION;
use cpol_input::shapes::replay as key;
use cpol_input::shapes::server::{BLOCK_SIZE, MAX_ENTRIES, SERVER};
use cpol_server::lookup::ReasonCode;
use cpol_syntax::shape::{Property, Type, dotted};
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
static USUAL: [[&Property; 2]; 6] = [
    [&key::FLEET, &key::REPLICAS],
    [&key::FLEET, &key::MODE],
    [&key::FLEET, &key::CACHE_TOKENS],
    [&key::FLEET, &key::OFFLOAD_TOKENS],
    [&key::FLEET, &key::PREFILL_TOKENS_PER_SECOND],
    [&key::GATEWAY, &key::MAX_IN_FLIGHT],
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
    /// It is a `cpol/v1` Replay, which has no events and no neighbours.
    pub is_older: bool,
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
        let version = root.fields.node.as_ref().map_or(Version::V2, Version::of);
        let rank = |control: &Control| USUAL.iter().position(|path| dotted(path) == control.name);
        let (mut usual, mut others): (Vec<_>, Vec<_>) = settings(&root, version)
            .into_iter()
            .partition(|it| rank(it).is_some());
        usual.sort_by_key(rank);
        others.push(Control {
            placeholder: analysis.reading.replay_tenant(),
            ..root.control(&key::TENANT_ID)
        });
        let is_older = version == Version::V1;
        (if is_older { &mut usual } else { &mut others }).push(model(&root));
        let gateway = root.object(&key::GATEWAY).fields;
        let is_followed = |code: ReasonCode| {
            gateway
                .get(&key::FOLLOW)
                .is_none_or(|list| list.items().any(|item| item.text() == code.as_str()))
        };
        Self {
            is_older,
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
fn settings(root: &Section, version: Version) -> Vec<Control> {
    let mut controls = Vec::new();
    for outer in version.shape().properties {
        let inner: &[&Property] = match outer.kind {
            _ if outer.name == SERVER.name => &[&BLOCK_SIZE, &MAX_ENTRIES],
            Type::Object(shape) => shape.properties,
            _ => &[],
        };
        controls.extend(
            inner
                .iter()
                .filter(|it| !matches!(it.kind, Type::List(_)))
                .map(|it| root.nested(outer, it)),
        );
    }
    controls
}

fn model(root: &Section) -> Control {
    Control {
        help: "`cpol/v1` is the older model, whose engines never queue.".to_owned(),
        choices: [Version::V2, Version::V1]
            .map(|version| version.to_string())
            .into(),
        ..root.control(&API_VERSION)
    }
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
