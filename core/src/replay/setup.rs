//! A Replay document, read.

use super::shapes::{FLEET, GATEWAY, REPLAY, TRACE};
use crate::diagnostic::{Code, Findings};
use crate::document::Node;
use crate::limits;
use crate::lookup::ReasonCode;
use crate::settings::{SERVER, Settings};
use crate::shape::read::Fields;
use crate::shape::{self, Dialect, Type};
use crate::words::grouped;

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
        shape::check(root, Type::Object(&REPLAY), Dialect::Cpol, findings);
        let setup = Self::from_fields(&Fields::new(Some(root.clone()), &REPLAY));
        if findings.errors() > errors_before {
            return setup;
        }
        let block_size = setup.settings.block_size;
        let mut refuse = |path: &str, code, message: String, help: &str| {
            let place = root.at(path).or_else(|| root.at("server.blockSize"));
            findings.error(place.as_ref().unwrap_or(root).finding(code, message, help));
        };
        if setup.replicas > limits::REPLICAS {
            refuse(
                "fleet.replicas",
                Code::Limit,
                format!("this passes the limit of {} replicas", grouped(limits::REPLICAS)),
                "Model a part of the fleet.",
            );
        }
        if !setup.trace_block_size.is_multiple_of(block_size) {
            let message = format!(
                "`trace.blockSize`, {}, is not a multiple of `server.blockSize`, {block_size}",
                setup.trace_block_size
            );
            refuse(
                "trace.blockSize",
                Code::InvalidValue,
                message,
                "Use a server block size that divides the trace's.",
            );
        }
        if (1..block_size as u64).contains(&setup.cache_tokens) {
            let message = format!("`cacheTokens` is less than one block of {block_size} tokens");
            refuse(
                "fleet.cacheTokens",
                Code::OutOfRange,
                message,
                "Give each engine room for a block, or use 0 for unlimited.",
            );
        }
        setup
    }

    fn from_fields(fields: &Fields) -> Self {
        let (fleet, gateway) = (fields.object("fleet", &FLEET), fields.object("gateway", &GATEWAY));
        let replicas = fleet.int("replicas");
        Self {
            tenant: fields.text("tenantId").to_owned(),
            settings: Settings::read(&fields.object("server", &SERVER)),
            trace_block_size: fields.object("trace", &TRACE).int("blockSize") as usize,
            replicas: usize::try_from(replicas).unwrap_or(usize::MAX),
            cache_tokens: fleet.int("cacheTokens") as u64,
            report_reuse: fleet.flag("reportReuse"),
            max_concurrency: fleet.int("maxConcurrency") as u64,
            prefill_tokens_per_second: fleet.int("prefillTokensPerSecond") as u64,
            decode_ms_per_token: fleet.int("decodeMsPerToken") as u64,
            follow: match gateway.get("follow") {
                Some(codes) => codes.items().filter_map(|code| ReasonCode::from_name(code.text())).collect(),
                None => vec![ReasonCode::PrefixMatch, ReasonCode::TenantHot, ReasonCode::AffinityHint],
            },
            warmup: gateway.get("warmup").map_or(replicas, |_| gateway.int("warmup")) as u64,
        }
    }

    /// The server's blocks in one of the trace's.
    pub fn blocks_per_id(&self) -> usize {
        self.trace_block_size / self.settings.block_size
    }
}

impl Default for Setup {
    fn default() -> Self {
        Self::from_fields(&Fields::new(None, &REPLAY))
    }
}
