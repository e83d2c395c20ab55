//! A Replay document, read. Its version ends here: an older one is converted.

mod event;
mod log;
mod site;
mod v1;

use cpol_base::limits;
use cpol_base::time_unit::TimeUnit;
use cpol_server::Settings;
use cpol_server::lookup::ReasonCode;
use cpol_sim::{Fallback, Fleet, Gateway, Mode, StepCost};
use cpol_syntax::diagnostic::{Code, Problems};
use cpol_syntax::document::Node;
use cpol_syntax::shape::read::Fields;
use cpol_syntax::shape::{self, Dialect, Type};
use cpol_syntax::words::grouped;
pub use event::Event;
pub use log::LogSetup;
pub use site::Site;

use crate::settings;
use crate::shapes::manifest::API_VERSION;
use crate::shapes::replay as key;
use crate::shapes::server::{MAX_ENTRIES, SERVER};
use crate::store::Store;

const USUAL_TENANT: &str = "serving";

#[derive(Clone, Debug, Default)]
pub struct Sites {
    pub version: Site,
    pub replicas: Site,
    pub cache_tokens: Site,
    pub max_entries: Site,
}

#[derive(Clone, Debug)]
pub struct Setup {
    pub tenant: String,
    is_tenant_open: bool,
    pub settings: Settings,
    pub trace_block_size: Option<usize>,
    pub time_unit: Option<TimeUnit>,
    pub log: LogSetup,
    pub fleet: Fleet,
    pub gateway: Gateway,
    /// In written order.
    pub events: Vec<Event>,
    pub sites: Sites,
}

impl Setup {
    pub(crate) fn read(root: &Node, problems: &mut Problems) -> Self {
        let (errors_before, fields) = (problems.errors(), Fields::of(root));
        let mut setup = Self::from_fields(&fields);
        if root.text_at(&[&API_VERSION]) == key::v1::VERSION {
            v1::convert(root, &mut setup.fleet, problems);
        } else {
            shape::check(
                root,
                Type::Object(&key::REPLAY_SHAPE),
                Dialect::Cpol,
                problems,
            );
        }
        if problems.errors() > errors_before {
            return setup;
        }
        let events = fields.items(&key::EVENTS);
        setup.events = events
            .filter_map(|node| Event::read(&node, problems))
            .collect();
        setup.sites = Sites {
            version: Site::at(root, &[&API_VERSION]),
            replicas: Site::at(root, &[&key::FLEET, &key::REPLICAS]),
            cache_tokens: Site::at(root, &[&key::FLEET, &key::CACHE_TOKENS]),
            max_entries: Site::at(root, &[&SERVER, &MAX_ENTRIES]),
        };
        setup.check(root, problems);
        setup
    }

    fn check(&self, root: &Node, problems: &mut Problems) {
        let block_size = self.settings.block_size;
        if self.fleet.replicas > limits::REPLICAS {
            let message = format!(
                "this passes the limit of {} replicas",
                grouped(limits::REPLICAS)
            );
            problems.error(self.sites.replicas.problem(
                Code::Limit,
                message,
                "Model a part of the fleet.",
            ));
        }
        if let Some(size) = self
            .trace_block_size
            .filter(|size| !size.is_multiple_of(block_size))
        {
            problems.error(
                Site::at(root, &[&key::TRACE, &key::TRACE_BLOCK_SIZE]).problem(
                    Code::InvalidValue,
                    format!(
                        "`trace.blockSize`, {size}, is not a multiple of `server.blockSize`, \
                     {block_size}"
                    ),
                    "Use a server block size that divides the trace's.",
                ),
            );
        }
        if self.fleet.cache_tokens < block_size as u64 {
            problems.error(self.sites.cache_tokens.problem(
                Code::OutOfRange,
                format!("`cacheTokens` is less than one block of {block_size} tokens"),
                "Give each engine room for a block.",
            ));
        }
    }

    /// What is replayed for a text with no Replay: the defaults, as a tenant that it governs.
    pub fn for_policies(store: &Store) -> Self {
        let mut setup = Self::default();
        if store.policies_in(&setup.tenant).next().is_none()
            && let Some(first) = store.policies().min_by_key(|policy| policy.span.start)
        {
            setup.tenant.clone_from(&first.namespace);
        }
        setup
    }

    /// A Replay that names no tenant asks as that of the only policy.
    pub(crate) fn settle_tenant(&mut self, store: &Store) {
        let mut policies = store.policies();
        if let (true, Some(only), None) = (self.is_tenant_open, policies.next(), policies.next()) {
            self.tenant.clone_from(&only.namespace);
        }
    }

    fn from_fields(fields: &Fields) -> Self {
        let (trace, gateway) = (fields.object(&key::TRACE), fields.object(&key::GATEWAY));
        let fleet = fleet_of(&fields.object(&key::FLEET));
        let tenant = fields.get(&key::TENANT_ID);
        let written =
            |fields: &Fields, property| fields.get(property).map(|_| fields.int(property));
        Self {
            tenant: tenant.as_ref().map_or(USUAL_TENANT, Node::text).to_owned(),
            is_tenant_open: tenant.is_none(),
            settings: settings::read(fields),
            trace_block_size: written(&trace, &key::TRACE_BLOCK_SIZE).map(|size| size as usize),
            time_unit: TimeUnit::from_name(trace.text(&key::TIME_UNIT)),
            log: LogSetup::read(fields),
            gateway: Gateway {
                follow: match gateway.get(&key::FOLLOW) {
                    Some(codes) => codes
                        .items()
                        .filter_map(|code| ReasonCode::from_name(code.text()))
                        .collect(),
                    None => vec![
                        ReasonCode::PrefixMatch,
                        ReasonCode::TenantHot,
                        ReasonCode::AffinityHint,
                    ],
                },
                warmup: written(&gateway, &key::WARMUP)
                    .map_or(fleet.replicas as u64, i64::cast_unsigned),
                fallback: Fallback::from_name(gateway.text(&key::FALLBACK))
                    .unwrap_or(Fallback::RoundRobin),
                max_in_flight: gateway.int(&key::MAX_IN_FLIGHT) as u64,
            },
            fleet,
            events: Vec::new(),
            sites: Sites::default(),
        }
    }
}

impl Default for Setup {
    fn default() -> Self {
        Self::from_fields(&Fields::default())
    }
}

fn fleet_of(fleet: &Fields) -> Fleet {
    let count = |property| fleet.int(property) as u64;
    let mode = Mode::from_name(fleet.text(&key::MODE)).unwrap_or(Mode::Offload);
    Fleet {
        replicas: usize::try_from(count(&key::REPLICAS)).unwrap_or(usize::MAX),
        mode,
        cache_tokens: count(&key::CACHE_TOKENS),
        offload_tokens: match mode {
            Mode::Offload => count(&key::OFFLOAD_TOKENS),
            Mode::EventsOnly => 0,
        },
        max_seqs: count(&key::MAX_SEQS),
        max_batch_tokens: count(&key::MAX_BATCH_TOKENS),
        step: StepCost {
            fixed_micros: count(&key::DECODE_MS_PER_TOKEN).saturating_mul(1_000),
            tokens_per_second: count(&key::PREFILL_TOKENS_PER_SECOND),
            load_tokens_per_second: count(&key::LOAD_TOKENS_PER_SECOND),
            context_tokens_per_second: 0,
        },
        max_concurrency: count(&key::MAX_CONCURRENCY),
        report_reuse: fleet.flag(&key::REPORT_REUSE),
    }
}
