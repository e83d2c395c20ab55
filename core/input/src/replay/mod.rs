//! A Replay document, read.

mod event;

use cpol_base::time_unit::TimeUnit;
use cpol_base::{limits, named_enum};
use cpol_server::Settings;
use cpol_server::lookup::ReasonCode;
use cpol_syntax::diagnostic::{Code, Finding, Findings};
use cpol_syntax::document::Node;
use cpol_syntax::shape::read::Fields;
use cpol_syntax::shape::{self, Dialect, Property, Shape, Type};
use cpol_syntax::source::Span;
use cpol_syntax::words::grouped;
pub use event::{Action, Event, replica_name, replica_number};

use crate::program::Program;
use crate::settings;
use crate::shapes::manifest::API_VERSION;
use crate::shapes::replay::{self as key, v1};
use crate::shapes::server::{MAX_ENTRIES, SERVER};
use crate::store::Store;

named_enum! {
    /// Which model of the engines a Replay has.
    Version {
        V1 = "cpol/v1",
        V2 = "cpol/v2",
    }
}

named_enum! {
    /// What the subscriber says of a block that leaves the GPU.
    Mode {
        Offload = "Offload",
        EventsOnly = "EventsOnly",
    }
}

named_enum! {
    Fallback {
        RoundRobin = "roundRobin",
        LeastLoaded = "leastLoaded",
    }
}

impl Version {
    pub fn of(root: &Node) -> Self {
        Self::from_name(root.text_at(&[&API_VERSION])).unwrap_or(Self::V2)
    }

    pub fn shape(self) -> &'static Shape {
        match self {
            Self::V1 => &v1::REPLAY_SHAPE,
            Self::V2 => &key::REPLAY_SHAPE,
        }
    }
}

/// A place in the text, kept for what only the trace will show.
#[derive(Clone, Debug, Default)]
pub struct Site {
    pub span: Span,
    pub path: String,
}

impl Site {
    fn of(node: &Node) -> Self {
        Self {
            span: node.span(),
            path: node.path(),
        }
    }

    /// Of the field, or of the Replay's `apiVersion` if that is not written.
    fn at(root: &Node, path: &[&Property]) -> Self {
        let version = || Self {
            path: String::new(),
            ..Self::of(root.get(&API_VERSION).as_ref().unwrap_or(root))
        };
        root.at(path).map_or_else(version, |node| Self::of(&node))
    }

    pub fn finding(
        &self,
        code: Code,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Finding {
        Finding::new(code, self.span, message, help).with_path(&self.path)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sites {
    pub version: Site,
    pub replicas: Site,
    pub cache_tokens: Site,
    pub max_entries: Site,
}

#[derive(Clone, Debug)]
pub struct Fleet {
    pub replicas: usize,
    pub mode: Mode,
    /// 0 is unlimited, which only `cpol/v1` allows.
    pub cache_tokens: u64,
    /// 0 if there is no such tier.
    pub offload_tokens: u64,
    pub max_seqs: u64,
    pub max_batch_tokens: u64,
    pub decode_ms_per_token: u64,
    pub prefill_tokens_per_second: u64,
    pub load_tokens_per_second: u64,
    pub max_concurrency: u64,
    pub report_reuse: bool,
}

#[derive(Clone, Debug)]
pub struct Gateway {
    pub follow: Vec<ReasonCode>,
    pub warmup: u64,
    pub fallback: Fallback,
    /// 0 is off.
    pub max_in_flight: u64,
}

#[derive(Clone, Debug)]
pub struct Setup {
    pub version: Version,
    pub tenant: String,
    is_tenant_open: bool,
    pub settings: Settings,
    pub trace_block_size: Option<usize>,
    pub time_unit: Option<TimeUnit>,
    pub fleet: Fleet,
    pub gateway: Gateway,
    /// In written order.
    pub events: Vec<Event>,
    pub sites: Sites,
}

impl Setup {
    pub(crate) fn read(root: &Node, findings: &mut Findings) -> Self {
        let (errors_before, version, fields) =
            (findings.errors(), Version::of(root), Fields::of(root));
        shape::check(root, Type::Object(version.shape()), Dialect::Cpol, findings);
        let mut setup = Self::from_fields(version, &fields);
        if findings.errors() > errors_before {
            if version == Version::V1 {
                findings.errors_mut().skip(errors_before).for_each(offer_v2);
            }
            return setup;
        }
        let events = fields.items(&key::EVENTS);
        setup.events = events
            .filter_map(|node| Event::read(&node, findings))
            .collect();
        setup.sites = Sites {
            version: Site::at(root, &[&API_VERSION]),
            replicas: Site::at(root, &[&key::FLEET, &key::REPLICAS]),
            cache_tokens: Site::at(root, &[&key::FLEET, &key::CACHE_TOKENS]),
            max_entries: Site::at(root, &[&SERVER, &MAX_ENTRIES]),
        };
        setup.check(root, findings);
        setup
    }

    fn check(&self, root: &Node, findings: &mut Findings) {
        let block_size = self.settings.block_size;
        if self.fleet.replicas > limits::REPLICAS {
            let message = format!(
                "this passes the limit of {} replicas",
                grouped(limits::REPLICAS)
            );
            findings.error(self.sites.replicas.finding(
                Code::Limit,
                message,
                "Model a part of the fleet.",
            ));
        }
        if let Some(size) = self
            .trace_block_size
            .filter(|size| !size.is_multiple_of(block_size))
        {
            findings.error(
                Site::at(root, &[&key::TRACE, &key::TRACE_BLOCK_SIZE]).finding(
                    Code::InvalidValue,
                    format!(
                        "`trace.blockSize`, {size}, is not a multiple of `server.blockSize`, \
                     {block_size}"
                    ),
                    "Use a server block size that divides the trace's.",
                ),
            );
        }
        if (1..block_size as u64).contains(&self.fleet.cache_tokens) {
            findings.error(self.sites.cache_tokens.finding(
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

    /// A `cpol/v2` Replay that names no tenant asks as that of the only policy.
    pub(crate) fn settle_tenant(&mut self, store: &Store) {
        let mut policies = store.policies();
        if let (true, Some(only), None) = (self.is_tenant_open, policies.next(), policies.next()) {
            self.tenant.clone_from(&only.namespace);
        }
    }

    fn from_fields(version: Version, fields: &Fields) -> Self {
        let (trace, gateway) = (fields.object(&key::TRACE), fields.object(&key::GATEWAY));
        let fleet = Fleet::read(version, &fields.object(&key::FLEET));
        let written =
            |fields: &Fields, property| fields.get(property).map(|_| fields.int(property));
        Self {
            version,
            tenant: fields.text(&v1::TENANT_ID).to_owned(),
            is_tenant_open: version == Version::V2 && fields.get(&key::TENANT_ID).is_none(),
            settings: settings::read(fields),
            trace_block_size: written(&trace, &key::TRACE_BLOCK_SIZE).map(|size| size as usize),
            time_unit: TimeUnit::from_name(trace.text(&key::TIME_UNIT)),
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

impl Program {
    /// Whose policy a replay of this text is about.
    pub fn replay_tenant(&self) -> String {
        self.replay.as_ref().map_or_else(
            || Setup::for_policies(&self.store).tenant,
            |setup| setup.tenant.clone(),
        )
    }
}

impl Default for Setup {
    fn default() -> Self {
        Self::from_fields(Version::V2, &Fields::default())
    }
}

impl Fleet {
    fn read(version: Version, fleet: &Fields) -> Self {
        let count = |property| fleet.int(property) as u64;
        let (mode, cache_tokens) = match version {
            Version::V1 => (Some(Mode::EventsOnly), &v1::CACHE_TOKENS),
            Version::V2 => (Mode::from_name(fleet.text(&key::MODE)), &key::CACHE_TOKENS),
        };
        let mode = mode.unwrap_or(Mode::Offload);
        Self {
            replicas: usize::try_from(count(&key::REPLICAS)).unwrap_or(usize::MAX),
            mode,
            cache_tokens: count(cache_tokens),
            offload_tokens: if mode == Mode::Offload {
                count(&key::OFFLOAD_TOKENS)
            } else {
                0
            },
            max_seqs: count(&key::MAX_SEQS),
            max_batch_tokens: count(&key::MAX_BATCH_TOKENS),
            decode_ms_per_token: count(&key::DECODE_MS_PER_TOKEN),
            prefill_tokens_per_second: count(&key::PREFILL_TOKENS_PER_SECOND),
            load_tokens_per_second: count(&key::LOAD_TOKENS_PER_SECOND),
            max_concurrency: count(&key::MAX_CONCURRENCY),
            report_reuse: fleet.flag(&key::REPORT_REUSE),
        }
    }
}

/// A field that `cpol/v1` lacks may only need the newer version.
fn offer_v2(error: &mut Finding) {
    let mut names = error.path.split('.');
    let known = names.try_fold(Type::Object(&key::REPLAY_SHAPE), |kind, name| match kind {
        Type::Object(shape) => shape.property(name).map(|property| property.kind),
        _ => None,
    });
    if error.code == Code::UnknownField && known.is_some() {
        error.help = format!("This field needs `apiVersion: {}`.", Version::V2);
    }
}
