//! What a CacheBackend says of its fleet.

use cpol_input::replay::FleetField as F;
use cpol_sim::Mode;
use cpol_syntax::diagnostic::{Code, Problems};
use cpol_syntax::document::Node;
use cpol_syntax::words::quoted;
use cpol_syntax::write::typed;

use super::workload::Workload;
use super::{Gathered, Named, at, origin, text_at, title};
use crate::formula::{GIB, TIER_SHARE};
use crate::report::FleetSource::{File, Measured};
use crate::values::Origin;

const GPUS_IN_A_NODE: f64 = 8.0;
/// What the controller gives a managed Redis that has no limit.
const USUAL_REDIS_BYTES: f64 = 8.0 * GIB;

/// A warning's end, and its help.
pub(super) const UNSIZED_TIER: (&str, &str) = (
    "has a shared tier of unknown size",
    "It is left out, which flatters routing. Write its room as `fleet.sharedOffloadTokens`.",
);

pub(super) struct Backend<'a>(pub Node<'a>);

/// A Kubernetes quantity, in bytes.
fn bytes(text: &str) -> Option<f64> {
    let (rest, base) = text
        .strip_suffix('i')
        .map_or((text, 1e3), |it| (it, 1_024.0_f64));
    let mut units = [['k', 'K'], ['M'; 2], ['G'; 2], ['T'; 2], ['P'; 2]]
        .into_iter()
        .zip(1..);
    let scaled = units.find_map(|(unit, power)| Some((rest.strip_suffix(unit)?, base.powi(power))));
    let (number, factor) = scaled.unwrap_or((text, 1.0));
    Some(number.parse::<f64>().ok()? * factor).filter(|it| (1.0..1e19).contains(it))
}

impl<'a> Backend<'a> {
    pub(super) fn of(root: Node<'a>) -> Option<Self> {
        let is_ours = text_at(&root, "apiVersion").starts_with("inferencecache.io/");
        (is_ours && text_at(&root, "kind") == "CacheBackend").then_some(Self(root))
    }

    pub(super) fn is_for_sglang(&self) -> bool {
        let named =
            ["spec.runtime", "spec.type", "spec.integration.engine"].map(|it| text_at(&self.0, it));
        named.concat().to_ascii_lowercase().contains("sglang")
    }

    pub(super) fn selects(&self, workload: &Workload) -> bool {
        let [own, its] = [&self.0, &workload.root].map(|it| text_at(it, "metadata.namespace"));
        let labels = at(&self.0, "spec.engineSelector.matchLabels");
        let mut labels = labels.iter().flat_map(Node::entries);
        (own == its || own.is_empty() || its.is_empty())
            && labels.all(|it| workload.label(it.key) == Some(it.value.text()))
    }

    pub(super) fn model(&self) -> Option<Named> {
        let path = "spec.observation.modelID";
        Some((
            at(&self.0, path)?.text().to_owned(),
            origin(&self.0, path, File),
        ))
    }

    /// The bytes that are filled before anything is evicted.
    fn capacity(&self, path: &str, problems: &mut Problems) -> Option<(f64, Origin)> {
        let node = at(&self.0, path)?;
        let found = bytes(node.text());
        if found.is_none() {
            let message = format!("{} is no amount of memory", quoted(node.text()));
            problems.error(node.problem(Code::InvalidValue, message, "Write one such as `128Gi`."));
        }
        Some((TIER_SHARE * found?, origin(&self.0, path, File)))
    }

    /// A pod has so many engines.
    pub(super) fn offer(&self, ranks: u64, gathered: &mut Gathered, problems: &mut Problems) {
        let (
            root,
            Gathered {
                values, deployed, ..
            },
        ) = (&self.0, gathered);
        let path = "spec.integration.mode";
        let mode = at(root, path);
        if let Some(unknown) = mode
            .as_ref()
            .filter(|it| Mode::from_name(it.text()).is_none())
        {
            let message = format!("there is no mode {}", quoted(unknown.text()));
            problems.error(unknown.problem(
                Code::InvalidValue,
                message,
                "Use `Offload` or `EventsOnly`.",
            ));
        }
        values.offer(
            F::Mode,
            mode.map_or(Mode::Offload.as_str(), |it| it.text()),
            &origin(root, path, File),
        );
        let path = "status.matchedEnginePods";
        if let Ok(pods @ 1..) = text_at(root, path).parse::<u64>() {
            values.offer(
                F::Replicas,
                pods.saturating_mul(ranks),
                &origin(root, path, Measured),
            );
        }
        if values.text(F::Mode) == Mode::EventsOnly.as_str() {
            return;
        }
        let path = "spec.lmCache.chunkSizeTokens";
        if let Some(size) = at(root, path) {
            values.offer(
                F::OffloadChunkTokens,
                typed(size.text()),
                &origin(root, path, File),
            );
        }
        let own = self.capacity("spec.lmCache.podLocal.server.l1Capacity", problems);
        let of_node = self.capacity("spec.lmCache.nodeLocal.server.l1Capacity", problems);
        let redis = self.capacity("spec.remoteStorage.redis.resources.limits.memory", problems);
        let mut warn = |path, code, what: &str, help: &str| {
            let site = origin(root, path, File).site;
            problems.warn(site.problem(code, format!("{} {what}", title(root)), help));
        };
        if let Some((bytes, origin)) = own {
            deployed.tier_bytes = Some((bytes / ranks as f64, origin));
        } else if let Some((bytes, origin)) = of_node.filter(|_| !values.has(F::OffloadTokens)) {
            let gpus = Some(values.number(F::GpusPerReplica))
                .filter(|it| *it > 0)
                .unwrap_or(2);
            deployed.tier_bytes = Some((bytes * (gpus as f64 / GPUS_IN_A_NODE).min(1.0), origin));
            let help = "Each pod is given its part of a node of 8 GPUs, as a tier of \
                its own, which flatters \
                 routing. If the pods are on one node, write that tier as `sharedOffloadTokens`.";
            warn(
                "spec.lmCache.topology",
                Code::NotModelled,
                "has a node-local tier, which the pods of a node share",
                help,
            );
        }
        let path = "spec.remoteStorage.ownership";
        match text_at(root, path) {
            _ if at(root, "spec.remoteStorage").is_none() || values.has(F::SharedOffloadTokens) => {
            }
            "External" => warn(path, Code::AssumedFleet, UNSIZED_TIER.0, UNSIZED_TIER.1),
            _ => {
                deployed.shared_tier_bytes = redis.or(Some((
                    TIER_SHARE * USUAL_REDIS_BYTES,
                    origin(root, path, File),
                )));
            }
        }
        let path = "spec.integration.role";
        if ["ReadOnly", "WriteOnly"].contains(&text_at(root, path)) {
            warn(
                path,
                Code::NotModelled,
                "uses its tiers in one direction only",
                "The replay both fills them and loads from them.",
            );
        }
    }
}
