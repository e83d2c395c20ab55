//! A fleet's files as documents that can live in one text, and so in a draft or a link.

use cpol_input::parsed::Parsed;
use cpol_syntax::diagnostic::{Layer, Problems};
use cpol_syntax::document::Node;
use cpol_syntax::source::Sources;
use cpol_syntax::write::{expanded, map, to_value};
use serde_yaml::Value as Yaml;

use super::workload::{Runtime, Workload, gpus_of};
use super::{Files, SCALED, at, scrape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Workload,
    Backend,
    ModelConfig,
    Scrape,
}

fn with_files<R>(text: &str, work: impl FnOnce(&Parsed, Files) -> R) -> R {
    let sources = Sources::text(text);
    let parsed = Parsed::read(&sources, &mut Problems::new(Layer::Resolution));
    work(&parsed, Files::of(&parsed, &sources))
}

/// The kinds that the text has, and whether it has any of cpol's own objects too.
pub fn parts_in(text: &str) -> (Vec<Part>, bool) {
    with_files(text, |parsed, files| {
        let counts = [
            (Part::Workload, files.workloads.len()),
            (Part::Backend, files.backends.len()),
            (Part::ModelConfig, files.configs.len()),
            (Part::Scrape, files.scrapes.len()),
        ];
        let parts = counts.into_iter().filter(|it| it.1 > 0).map(|it| it.0);
        (parts.collect(), parsed.objects().next().is_some())
    })
}

/// Only what a replay reads of each. A container's variables and other flags may hold keys.
pub fn essence(text: &str) -> Vec<String> {
    with_files(text, |_, files| {
        let backends = files.backends.iter().map(|it| {
            let paths = [
                "spec.runtime",
                "spec.type",
                "spec.integration.engine",
                "spec.integration.mode",
                "spec.integration.role",
                "spec.engineSelector",
                "spec.observation.modelID",
                "spec.lmCache.topology",
                "spec.lmCache.chunkSizeTokens",
                "spec.lmCache.podLocal.server.l1Capacity",
                "spec.lmCache.nodeLocal.server.l1Capacity",
                "spec.remoteStorage.provider",
                "spec.remoteStorage.ownership",
                "spec.remoteStorage.redis.resources.limits.memory",
                "status.matchedEnginePods",
            ];
            expanded(&copy(&it.0, &paths))
        });
        let configs = (files.configs.iter())
            .map(|it| serde_json::to_string(&to_value(it)).unwrap_or_default() + "\n");
        let scrapes = files.scrapes.iter().map(|(_, text)| {
            let lines: String = scrape::telling_lines(text)
                .flat_map(|(_, line)| [line, "\n"])
                .collect();
            // One that has none is kept, to be refused in its own words.
            if lines.is_empty() {
                (*text).to_owned()
            } else {
                lines
            }
        });
        let workloads = files.workloads.iter().map(|it| expanded(&workload(it)));
        let autoscalers = (files.autoscalers.iter()).map(|it| expanded(&copy(it, &[SCALED])));
        workloads
            .chain(autoscalers)
            .chain(backends)
            .chain(configs)
            .chain(scrapes)
            .collect()
    })
}

fn slot<'y>(whole: &'y mut Yaml, path: &str) -> &'y mut Yaml {
    path.split('.').fold(whole, |outer, key| &mut outer[key])
}

/// An object's header, and what it has at these paths.
fn copy(root: &Node, paths: &[&str]) -> Yaml {
    let mut whole = Yaml::Null;
    for path in ["apiVersion", "kind", "metadata.name", "metadata.namespace"]
        .iter()
        .chain(paths)
    {
        if let Some(node) = at(root, path) {
            *slot(&mut whole, path) = to_value(&node);
        }
    }
    whole
}

fn workload(workload: &Workload) -> Yaml {
    let paths = [
        "spec.replicas",
        "spec.template.metadata.labels",
        "spec.template.spec.nodeSelector",
        "spec.template.spec.affinity.nodeAffinity",
        "status.replicas",
    ];
    let mut whole = copy(&workload.root, &paths);
    let flag = |(name, values): &(&str, Vec<String>)| {
        [format!("--{name}")].into_iter().chain(values.clone())
    };
    let launch = match workload.runtime {
        Runtime::Vllm => "vllm serve",
        Runtime::Sglang => "python3 -m sglang.launch_server",
        Runtime::Other => "other",
    };
    let hidden = ["--", "$FLAGS"].map(str::to_owned).into_iter();
    let hidden = hidden.filter(|_| workload.command.has_hidden_flags);
    let words = workload.command.flags.iter().flat_map(flag).chain(hidden);
    let mut container = map([
        ("image", "engine".into()),
        ("command", launch.split(' ').collect()),
        ("args", words.collect()),
    ]);
    if let Some(gpus) = gpus_of(&workload.container) {
        let resource = gpus.key().map_or("", |it| it.text());
        slot(&mut container, "resources.limits")[resource] = to_value(&gpus);
    }
    let variable = |(name, value): &(&str, String)| {
        map([("name", (*name).into()), ("value", value.as_str().into())])
    };
    if !workload.command.variables.is_empty() {
        container["env"] = workload.command.variables.iter().map(variable).collect();
    }
    let containers = vec![container; workload.engines.clamp(1, 2)];
    *slot(&mut whole, "spec.template.spec.containers") = containers.into();
    whole
}
