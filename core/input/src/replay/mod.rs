//! A Replay document, as it is written. Its version ends here: an older one is converted.

mod event;
mod field;
mod log;
mod older;
mod site;

use cpol_base::time_unit::TimeUnit;
use cpol_server::Settings;
use cpol_syntax::diagnostic::Problems;
use cpol_syntax::document::Node;
use cpol_syntax::shape::read::Fields;
use cpol_syntax::shape::{self, Dialect, Type};
pub use event::Event;
pub use field::{FleetField, Written};
pub use log::LogSetup;
pub use site::Site;

use crate::kind::{Kind, KindExt};
use crate::settings;
use crate::shapes::manifest::API_VERSION;
use crate::shapes::replay as key;
use crate::store::Store;

const USUAL_TENANT: &str = "serving";

#[derive(Clone, Debug)]
pub struct Replay {
    pub tenant: String,
    /// Whether that was written, or is the only policy's.
    pub is_tenant_settled: bool,
    pub settings: Settings,
    pub trace_block_size: Option<(usize, Site)>,
    pub time_unit: Option<TimeUnit>,
    pub log: LogSetup,
    /// Of two for one field, the first holds.
    pub written: Vec<Written>,
    /// Whether a fleet's files and its hardware may fill in the rest.
    pub is_open: bool,
    pub workload: Option<(String, Site)>,
    /// In written order.
    pub events: Vec<Event>,
    /// Of its `apiVersion`.
    pub site: Site,
}

impl Replay {
    pub(crate) fn read(root: &Node, problems: &mut Problems) -> Self {
        let (errors_before, fields) = (problems.errors(), Fields::of(root));
        let version = root.text_at(&[&API_VERSION]);
        let shape = Kind::Replay.shape_at(version).unwrap_or(&key::REPLAY_SHAPE);
        shape::check(root, Type::Object(shape), Dialect::Cpol, problems);
        (problems.errors_mut().skip(errors_before)).for_each(older::offer_another_version);
        let mut replay = Self::from_fields(&fields);
        if problems.errors() > errors_before {
            return replay;
        }
        replay.is_open = version == key::VERSION;
        if !replay.is_open {
            replay.written = older::converted(root, problems);
        }
        (replay.written).extend(FleetField::ALL.iter().filter_map(|it| it.written(root)));
        let events = fields.items(&key::EVENTS);
        replay.events = events
            .filter_map(|node| Event::read(&node, problems))
            .collect();
        replay.site = Site::at(root, &[&API_VERSION]);
        replay
    }

    /// What is replayed for a text with no Replay: the defaults, as a tenant that it governs.
    pub fn for_policies(store: &Store) -> Self {
        let mut replay = Self::from_fields(&Fields::default());
        if store.policies_in(&replay.tenant).next().is_none()
            && let Some(first) = store.policies().min_by_key(|policy| policy.span.start)
        {
            replay.tenant.clone_from(&first.namespace);
        }
        replay.settle_tenant(store);
        replay
    }

    /// A Replay that names no tenant asks as that of the only policy.
    pub(crate) fn settle_tenant(&mut self, store: &Store) {
        let mut policies = store.policies();
        if let (false, Some(only), None) =
            (self.is_tenant_settled, policies.next(), policies.next())
        {
            self.tenant.clone_from(&only.namespace);
            self.is_tenant_settled = true;
        }
    }

    fn from_fields(fields: &Fields) -> Self {
        let (trace, tenant) = (fields.object(&key::TRACE), fields.get(&key::TENANT_ID));
        let block_size = trace.get(&key::TRACE_BLOCK_SIZE);
        let workload = fields.object(&key::FLEET).get(&key::WORKLOAD);
        Self {
            tenant: tenant.as_ref().map_or(USUAL_TENANT, Node::text).to_owned(),
            is_tenant_settled: tenant.is_some(),
            settings: settings::read(fields),
            trace_block_size: block_size
                .map(|it| (trace.int(&key::TRACE_BLOCK_SIZE) as usize, Site::of(&it))),
            time_unit: TimeUnit::from_name(trace.text(&key::TIME_UNIT)),
            log: LogSetup::read(fields),
            written: Vec::new(),
            is_open: true,
            workload: workload.map(|it| (it.text().to_owned(), Site::of(&it))),
            events: Vec::new(),
            site: Site::default(),
        }
    }
}
