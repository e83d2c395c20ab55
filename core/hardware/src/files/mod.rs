//! The files that describe a real fleet.

mod backend;
mod choose;
mod command_line;
mod essence;
mod flags;
mod scrape;
mod workload;

use backend::Backend;
use cpol_input::is_model_config;
use cpol_input::parsed::Parsed;
use cpol_input::replay::{FleetField as F, Replay, Site};
use cpol_input::store::Store;
use cpol_syntax::diagnostic::{Code, Problems, Severity};
use cpol_syntax::document::Node;
use cpol_syntax::source::{Sources, Span};
use cpol_syntax::words::{printable, quoted};
use cpol_syntax::write::to_value;
pub use essence::{Part, essence, parts_in};
pub use scrape::Scraped;
use serde_yaml::Value as Yaml;
use workload::Workload;

use crate::Beside;
use crate::model::{Model, is_built_in};
use crate::report::FleetSource;
use crate::values::{Origin, Values};
use crate::work_out::{Deployed, would_run};

#[derive(Default)]
pub(crate) struct Files<'a> {
    workloads: Vec<Workload<'a>>,
    backends: Vec<Backend<'a>>,
    configs: Vec<Node<'a>>,
    scrapes: Vec<(Span, &'a str)>,
}

#[derive(Default)]
pub(crate) struct Gathered {
    pub values: Values,
    pub deployed: Deployed,
    pub scraped: Option<Scraped>,
    pub longest_request: Option<(u64, Site)>,
}

/// A name that may be the model's, with where it is.
type Named = (String, Origin);

/// The node at a path with dots, unless that is null.
fn at<'a>(root: &Node<'a>, path: &str) -> Option<Node<'a>> {
    let node = path
        .split('.')
        .try_fold(root.clone(), |node, key| node.written(key));
    node.filter(|it| !it.is_null())
}

fn text_at<'a>(root: &Node<'a>, path: &str) -> &'a str {
    at(root, path).map_or("", |it| it.text())
}

/// Such as `Deployment serving/llama`.
fn title(root: &Node) -> String {
    let (kind, name) = (text_at(root, "kind"), text_at(root, "metadata.name"));
    let title = match text_at(root, "metadata.namespace") {
        "" => format!("{kind} {name}"),
        namespace => format!("{kind} {namespace}/{name}"),
    };
    title.chars().take(120).map(printable).collect()
}

/// Where to point at an object as a whole.
fn site_of(root: &Node) -> Site {
    let first = || root.entries().next()?.value.key();
    Site::of(&at(root, "kind").or_else(first).unwrap_or(root.clone()))
}

/// Of the value at this path, or else of the object.
fn origin(root: &Node, path: &str, source: FleetSource) -> Origin {
    let site = at(root, path)
        .filter(Node::is_scalar)
        .map_or_else(|| site_of(root), |it| Site::of(&it));
    Origin::new(source, &title(root), &site)
}

impl<'a> Files<'a> {
    pub(crate) fn of(parsed: &'a Parsed, sources: &Sources<'a>) -> Self {
        let spans = parsed.engine_scrapes().iter();
        Self {
            workloads: parsed.others().filter_map(|it| Workload::of(&it)).collect(),
            backends: parsed.others().filter_map(Backend::of).collect(),
            configs: parsed.others().filter(is_model_config).collect(),
            scrapes: spans.map(|span| (*span, sources.at(*span))).collect(),
        }
    }

    fn sites(&self) -> impl Iterator<Item = Site> {
        let workloads = self.workloads.iter().map(|it| &it.root);
        let roots = workloads
            .chain(self.backends.iter().map(|it| &it.0))
            .chain(&self.configs);
        roots
            .map(site_of)
            .chain(self.scrapes.iter().map(|it| scrape::start(it.0)))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.sites().next().is_none()
    }

    /// Whether this is where one of them was skipped as an object.
    pub(crate) fn hold(&self, span: Span) -> bool {
        self.sites().any(|it| it.span.start == span.start)
            || self.configs.iter().any(|it| it.span() == span)
    }

    pub(crate) fn name_as_unused(&self, problems: &mut Problems) {
        if let Some(site) = self.sites().next() {
            let message =
                "an older Replay keeps its own numbers, and takes none from a fleet's files";
            let help = "Write `apiVersion: cpol/v3` in the Replay, and leave out what \
                the files should give.";
            problems.add(
                Severity::Note,
                site.problem(Code::UnusedFile, message, help),
            );
        }
    }

    pub(crate) fn gather(
        &self,
        (replay, store): (&mut Replay, &Store),
        beside: &Beside,
        gathered: &mut Gathered,
        problems: &mut Problems,
    ) {
        let Some((workload, backend)) = choose::fleet(self, replay, &gathered.values, problems)
        else {
            return;
        };
        let roots = workload
            .map(|it| &it.root)
            .into_iter()
            .chain(backend.map(|it| &it.0));
        let namespace = roots
            .map(|it| text_at(it, "metadata.namespace"))
            .find(|it| !it.is_empty());
        let governs =
            |it: &&str| store.policies().next().is_none() || store.policies_in(it).next().is_some();
        if let Some(namespace) = namespace
            .filter(governs)
            .filter(|_| !replay.is_tenant_settled)
        {
            namespace.clone_into(&mut replay.tenant);
        }
        let ranks = workload.map_or(1, |it| flags::offer(it, beside, gathered, problems));
        if let Some(backend) = backend {
            backend.offer(ranks, gathered, problems);
        }
        let served = scrape::offer(&self.scrapes, ranks, gathered, problems);
        let values = &mut gathered.values;
        if let Some(workload) = workload.filter(|_| !values.has(F::Replicas)) {
            let origin = origin(&workload.root, "", FleetSource::File);
            values.offer(F::Replicas, ranks, &origin);
            let message = format!("{} has no `replicas`, so it has one pod", origin.from);
            let help = "If an autoscaler sets them, write the usual number as `fleet.replicas`.";
            problems.warn(origin.site.problem(Code::AssumedFleet, message, help));
        }
        let loaded = workload.and_then(Workload::model);
        let labels = workload.map(Workload::served_names).unwrap_or_default();
        let labels = backend
            .and_then(Backend::model)
            .into_iter()
            .chain(labels)
            .chain(served);
        self.offer_model((loaded, labels.collect()), beside, values, problems);
        if let Some(site) = self.sites().next().filter(|_| problems.errors() == 0) {
            warn_of_defaults(values, &site, problems);
        }
    }

    /// `loaded` is what the engine is told to load. `labels` are only what it is called.
    fn offer_model(
        &self,
        (loaded, labels): (Option<Named>, Vec<Named>),
        beside: &Beside,
        values: &mut Values,
        problems: &mut Problems,
    ) {
        let written = values.0.get(&F::Model).cloned();
        let named = written
            .clone()
            .or(loaded.map(|(name, origin)| (name.into(), origin)));
        let shape = named.as_ref().and_then(|it| Model::of(&it.0).ok());
        let name = named.as_ref().and_then(|it| it.0.as_str());
        let name = name.or(labels.first().map(|it| &*it.0));
        let called = |mut config: Yaml, name: Option<&str>| {
            if let Some((map, name)) = config.as_mapping_mut().zip(name) {
                map.insert("_name_or_path".into(), name.into());
            }
            config
        };
        for (at, config) in self.configs.iter().enumerate() {
            let (site, own) = (site_of(config), Model::of(&to_value(config)).ok());
            let is_taken = at == 0 && (written.is_none() || shape.is_none());
            if is_taken {
                let origin = Origin::new(FleetSource::File, "config.json", &site);
                values
                    .0
                    .insert(F::Model, (called(to_value(config), name), origin));
            }
            let other = if is_taken {
                shape
            } else {
                Model::of(values.get(F::Model)).ok()
            };
            if other.is_some_and(|it| Some(it) != own) {
                let message = format!(
                    "this `config.json` is of another model than {}",
                    quoted(name.unwrap_or("the first"))
                );
                let help = if is_taken {
                    "It is used. Check that it is this fleet's."
                } else {
                    "It is not used."
                };
                problems.warn(site.problem(Code::UnusedFile, message, help));
            }
        }
        if !self.configs.is_empty()
            || written.is_some_and(|it| shape.is_some() || !it.0.is_string())
        {
            return;
        }
        let site = named
            .as_ref()
            .map(|it| it.1.site.clone())
            .unwrap_or_default();
        let fetched = beside.tokenizer.and_then(|(name, text)| {
            let config = called(serde_json::from_str(text).ok()?, Some(name));
            Some((
                config,
                Origin::new(FleetSource::File, "the tokenizer's config.json", &site),
            ))
        });
        let label = labels.into_iter().find(|it| is_built_in(&it.0));
        let label = label.map(|(name, origin)| (name.into(), origin));
        let chosen = match named {
            Some(named) if shape.is_some() => Some(named),
            Some(named) => fetched
                .or(label.filter(|_| !values.has(F::Model)))
                .or(Some(named)),
            // A tokenizer may be given only for its tokens, and must then not stop the replay.
            None => label.or(fetched.filter(|it| would_run(&it.0, values))),
        };
        values.0.extend(chosen.map(|it| (F::Model, it)));
    }
}

fn warn_of_defaults(values: &Values, site: &Site, problems: &mut Problems) {
    let has_numbers =
        values.has(F::FixedMicros) && values.has(F::TokensPerSecond) && values.has(F::CacheTokens);
    let all = [F::Model, F::Gpu, F::GpusPerReplica, F::Replicas].into_iter();
    let lacking = all.filter(|it| !values.has(*it) && (!has_numbers || *it == F::Replicas));
    let said = |field: F| {
        Some(format!(
            "`{field}: {}`",
            cpol_syntax::write::inline(&field.default()?, false)
        ))
    };
    let assumed: Vec<_> = lacking.filter_map(said).collect();
    if !assumed.is_empty() {
        let message = format!(
            "the fleet's files do not say all, so cpol assumes {}",
            assumed.join(", ")
        );
        let help =
            "Write your own in a Replay, or add the Deployment. It names its GPU by a node label.";
        problems.warn(site.problem(Code::AssumedFleet, message, help));
    }
}
