//! A Replay document, read.

use cpol_base::limits;
use cpol_server::Settings;
use cpol_server::lookup::ReasonCode;
use cpol_syntax::diagnostic::{Code, Findings};
use cpol_syntax::document::Node;
use cpol_syntax::shape::read::Fields;
use cpol_syntax::shape::{self, Dialect, Property, Type};
use cpol_syntax::words::grouped;

use crate::settings;
use crate::shapes::replay as key;
use crate::shapes::server::{BLOCK_SIZE, SERVER};
use crate::store::Store;

#[derive(Clone, Debug)]
pub struct Setup {
    pub tenant: String,
    pub settings: Settings,
    pub trace_block_size: usize,
    pub replicas: usize,
    /// 0 is unlimited.
    pub cache_tokens: u64,
    pub report_reuse: bool,
    pub max_concurrency: u64,
    pub prefill_tokens_per_second: u64,
    pub decode_ms_per_token: u64,
    pub follow: Vec<ReasonCode>,
    pub warmup: u64,
}

impl Setup {
    pub(crate) fn read(root: &Node, findings: &mut Findings) -> Self {
        let errors_before = findings.errors();
        shape::check(
            root,
            Type::Object(&key::REPLAY_SHAPE),
            Dialect::Cpol,
            findings,
        );
        let setup = Self::from_fields(&Fields::of(root));
        if findings.errors() > errors_before {
            return setup;
        }
        let block_size = setup.settings.block_size;
        let mut refuse = |path: &[&Property], code, message: String, help: &str| {
            let place = root.at(path).or_else(|| root.at(&[&SERVER, &BLOCK_SIZE]));
            findings.error(place.as_ref().unwrap_or(root).finding(code, message, help));
        };
        if setup.replicas > limits::REPLICAS {
            refuse(
                &[&key::FLEET, &key::REPLICAS],
                Code::Limit,
                format!(
                    "this passes the limit of {} replicas",
                    grouped(limits::REPLICAS)
                ),
                "Model a part of the fleet.",
            );
        }
        if !setup.trace_block_size.is_multiple_of(block_size) {
            let message = format!(
                "`trace.blockSize`, {}, is not a multiple of `server.blockSize`, {block_size}",
                setup.trace_block_size
            );
            refuse(
                &[&key::TRACE, &key::TRACE_BLOCK_SIZE],
                Code::InvalidValue,
                message,
                "Use a server block size that divides the trace's.",
            );
        }
        if (1..block_size as u64).contains(&setup.cache_tokens) {
            let message = format!("`cacheTokens` is less than one block of {block_size} tokens");
            refuse(
                &[&key::FLEET, &key::CACHE_TOKENS],
                Code::OutOfRange,
                message,
                "Give each engine room for a block, or use 0 for unlimited.",
            );
        }
        setup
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

    fn from_fields(fields: &Fields) -> Self {
        let (fleet, gateway) = (fields.object(&key::FLEET), fields.object(&key::GATEWAY));
        let replicas = fleet.int(&key::REPLICAS);
        Self {
            tenant: fields.text(&key::TENANT_ID).to_owned(),
            settings: settings::read(fields),
            trace_block_size: fields.object(&key::TRACE).int(&key::TRACE_BLOCK_SIZE) as usize,
            replicas: usize::try_from(replicas).unwrap_or(usize::MAX),
            cache_tokens: fleet.int(&key::CACHE_TOKENS) as u64,
            report_reuse: fleet.flag(&key::REPORT_REUSE),
            max_concurrency: fleet.int(&key::MAX_CONCURRENCY) as u64,
            prefill_tokens_per_second: fleet.int(&key::PREFILL_TOKENS_PER_SECOND) as u64,
            decode_ms_per_token: fleet.int(&key::DECODE_MS_PER_TOKEN) as u64,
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
            warmup: gateway
                .get(&key::WARMUP)
                .map_or(replicas, |_| gateway.int(&key::WARMUP)) as u64,
        }
    }

    /// The server's blocks in one of the trace's.
    pub fn blocks_per_id(&self) -> usize {
        self.trace_block_size / self.settings.block_size
    }
}

impl Default for Setup {
    fn default() -> Self {
        Self::from_fields(&Fields::default())
    }
}
