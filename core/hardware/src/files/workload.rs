//! An object whose pods run an engine.

use cpol_syntax::document::Node;

use super::command_line::CommandLine;
use super::{Named, at, origin, text_at};
use crate::report::FleetSource;
use crate::values::Origin;

/// What the keys of node labels that name a GPU end in.
const GPU_LABELS: [&str; 7] = [
    "gpu.product",
    "gpu.product-name",
    "gke-accelerator",
    "instance-gpu-name",
    "gpu.nvidia.com/class",
    "gpu.nvidia.com/model",
    "gpu-type",
];

/// In the name of a resource that is a part of a GPU.
const SLICE: &str = "/mig-";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Runtime {
    Vllm,
    Sglang,
    /// It has GPUs, and no sign of either.
    Other,
}

pub(super) struct Workload<'a> {
    pub root: Node<'a>,
    pub container: Node<'a>,
    pub runtime: Runtime,
    pub command: CommandLine,
    /// How many a pod starts, in all its containers.
    pub engines: usize,
}

/// Those of `nvidia.com/gpu` or another maker's, or slices of one.
pub(super) fn gpus_of<'a>(container: &Node<'a>) -> Option<Node<'a>> {
    let lists = ["resources.limits", "resources.requests"].into_iter();
    lists
        .filter_map(|it| at(container, it))
        .find_map(|it| it.find(&|key| key.ends_with("/gpu") || key.contains(SLICE)))
}

impl<'a> Workload<'a> {
    /// `None` for one that another object made, such as a Deployment's Pod.
    pub(super) fn of(root: &Node<'a>) -> Option<Self> {
        let mut all = Vec::new();
        root.walk(&mut |node| {
            let is_container =
                node.is_map() && node.written("image").is_some_and(|it| it.is_scalar());
            if is_container && !node.path().contains("initContainers") {
                all.extend(Self::in_container(root, node));
            }
        });
        let is_made = at(root, "metadata.ownerReferences").is_some()
            && ["Pod", "ReplicaSet"].contains(&text_at(root, "kind"));
        let engines = all.iter().filter(|it| it.runtime != Runtime::Other);
        let engines = engines.map(|it| it.engines).sum();
        let best = all.into_iter().min_by_key(|it| {
            (
                it.runtime == Runtime::Other,
                gpus_of(&it.container).is_none(),
            )
        });
        best.filter(|_| !is_made).map(|it| Self { engines, ..it })
    }

    fn in_container(root: &Node<'a>, container: &Node<'a>) -> Option<Self> {
        let (command, has_gpus) = (CommandLine::of(container), gpus_of(container).is_some());
        let image = text_at(container, "image");
        let has_model = command.flags.iter().any(|it| it.0.starts_with("model"));
        // A router's image may have the engine's name too.
        let is_of = |name| match command.launches {
            0 => image.contains(name) && (has_gpus || has_model),
            _ => command.launches_sglang == (name == "sglang"),
        };
        let runtime = match () {
            () if is_of("sglang") => Runtime::Sglang,
            () if is_of("vllm")
                || (has_gpus && command.values("tensor-parallel-size").is_some()) =>
            {
                Runtime::Vllm
            }
            () => has_gpus.then_some(Runtime::Other)?,
        };
        Some(Self {
            root: root.clone(),
            container: container.clone(),
            runtime,
            engines: command.launches.max(usize::from(has_gpus)),
            command,
        })
    }

    /// Whether its pods are as many as its `replicas`, each a whole engine.
    pub(super) fn is_readable(&self) -> bool {
        ["Deployment", "StatefulSet"].contains(&text_at(&self.root, "kind"))
    }

    pub(super) fn origin(&self) -> Origin {
        let line = at(&self.container, "args").or(at(&self.container, "command"));
        let mut origin = origin(&self.root, "", FleetSource::File);
        if let Some(key) = line.as_ref().and_then(Node::key) {
            origin.site.span = key.span();
            origin.site.path = line.map(|it| it.path()).unwrap_or_default();
        }
        origin
    }

    pub(super) fn label(&self, key: &str) -> Option<&'a str> {
        Some(
            at(&self.root, "spec.template.metadata.labels")?
                .written(key)?
                .text(),
        )
    }

    pub(super) fn model(&self) -> Option<Named> {
        let name = self.command.value("model").filter(|it| !it.contains('$'))?;
        Some((name.to_owned(), self.origin()))
    }

    pub(super) fn served_names(&self) -> Vec<Named> {
        let names = self.command.values("served-model-name").unwrap_or_default();
        names.iter().map(|it| (it.clone(), self.origin())).collect()
    }

    /// Whether it does only the prefill, or only the decoding, of its requests.
    pub(super) fn is_half(&self) -> bool {
        self.command
            .connector()
            .any(|it| ["kv_producer", "kv_consumer"].contains(&it))
            || self.label("llm-d.ai/role") == Some("prefill")
            || self.command.values("is-prefill-worker").is_some()
            || matches!(
                self.command.value("disaggregation-mode"),
                Some("prefill" | "decode")
            )
    }

    /// Those that its resources, its node selector or its affinity asks for.
    pub(super) fn gpu_names(&self) -> Vec<Node<'a>> {
        let resource = gpus_of(&self.container).and_then(|it| it.key());
        if let Some(slice) = resource.filter(|it| it.text().contains(SLICE)) {
            return vec![slice];
        }
        let names_gpu = |key: &str| GPU_LABELS.iter().any(|it| key.ends_with(it));
        let selector = at(&self.root, "spec.template.spec.nodeSelector");
        let mut all = Vec::from_iter(selector.and_then(|it| it.find(&names_gpu)));
        if let Some(affinity) =
            at(&self.root, "spec.template.spec.affinity.nodeAffinity").filter(|_| all.is_empty())
        {
            affinity.walk(&mut |term| {
                if names_gpu(text_at(term, "key")) && text_at(term, "operator") == "In" {
                    all.extend(at(term, "values").into_iter().flat_map(|it| it.items()));
                }
            });
        }
        all
    }
}
