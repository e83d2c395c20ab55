//! The values of a Replay that a fleet's files or its hardware may also give.

use cpol_base::named_enum;
use cpol_syntax::document::{Node, Scalar};
use cpol_syntax::shape::read::{Fields, int};
use cpol_syntax::shape::{Property, Type};
use cpol_syntax::write::to_value;
use serde_yaml::Value as Yaml;

use super::Site;
use crate::shapes::replay as key;

named_enum! {
    /// Each is named by its path in a Replay.
    FleetField {
        Model = "fleet.model",
        Gpu = "fleet.gpu",
        GpusPerReplica = "fleet.gpusPerReplica",
        Replicas = "fleet.replicas",
        Mode = "fleet.mode",
        CacheTokens = "fleet.cacheTokens",
        OffloadTokens = "fleet.offloadTokens",
        SharedOffloadTokens = "fleet.sharedOffloadTokens",
        OffloadChunkTokens = "fleet.offloadChunkTokens",
        MaxSeqs = "fleet.maxSeqs",
        MaxBatchTokens = "fleet.maxBatchTokens",
        FrontEndMicros = "fleet.frontEndMicrosPerToken",
        MaxConcurrency = "fleet.maxConcurrency",
        ReportReuse = "fleet.reportReuse",
        FixedMicros = "fleet.step.fixedMicros",
        TokensPerSecond = "fleet.step.tokensPerSecond",
        ContextTokensPerSecond = "fleet.step.contextTokensPerSecond",
        PairsPerSecond = "fleet.step.pairsPerSecond",
        LoadTokensPerSecond = "fleet.step.loadTokensPerSecond",
        Follow = "gateway.follow",
        Warmup = "gateway.warmup",
        Fallback = "gateway.fallback",
        MaxInFlight = "gateway.maxInFlight",
        BlockSize = "server.blockSize",
        MaxEntries = "server.maxEntries",
        LoggedModels = "trace.models",
        LoggedAdapters = "trace.adapters",
    }
}

#[derive(Clone, Debug)]
pub struct Written {
    pub field: FleetField,
    pub value: Yaml,
    pub site: Site,
}

impl FleetField {
    /// From the Replay down to it.
    pub fn path(self) -> Vec<&'static Property> {
        let inner = |outer: &mut Type, name| {
            let Type::Object(shape) = outer else {
                return None;
            };
            shape.property(name).inspect(|it| *outer = it.kind)
        };
        let names = self.as_str().split('.');
        names
            .scan(Type::Object(&key::REPLAY_SHAPE), inner)
            .collect()
    }

    pub fn default(self) -> Option<Yaml> {
        let property = self.path().pop()?;
        Some(scalar(property, property.default?))
    }

    /// `root` has been checked.
    pub(super) fn written(self, root: &Node) -> Option<Written> {
        let path = self.path();
        let node = (path.iter()).try_fold(root.clone(), |node, it| Fields::of(&node).get(it))?;
        let property = path.last()?;
        let value = match property.kind {
            Type::List(_) => node.items().map(|it| it.text()).collect(),
            _ if node.is_map() => to_value(&node),
            _ => scalar(property, node.text()),
        };
        Some(Written {
            field: self,
            value,
            site: Site::of(&node),
        })
    }
}

fn scalar(property: &Property, text: &str) -> Yaml {
    match property.kind {
        Type::Int { .. } => int(text).unwrap_or(0).into(),
        Type::Bool => (Scalar::resolve(text) == Scalar::Bool(true)).into(),
        _ => text.into(),
    }
}
