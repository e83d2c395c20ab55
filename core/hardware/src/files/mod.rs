//! The files that describe a real fleet.

mod backend;
mod choose;
mod command_line;
mod essence;
mod flags;
mod naming;
mod parallel;
mod scrape;
mod shell;
mod workload;

use backend::Backend;
use cpol_input::is_model_config;
use cpol_input::parsed::Parsed;
use cpol_input::replay::{FleetField as F, Replay, Site};
use cpol_input::store::Store;
use cpol_syntax::diagnostic::{Code, Problems, Severity};
use cpol_syntax::document::Node;
use cpol_syntax::source::{Sources, Span};
use cpol_syntax::words::printable;
pub use essence::{Part, essence, parts_in};
pub(crate) use naming::doubt_the_log;
pub use scrape::Scraped;
use workload::Workload;

use crate::Beside;
use crate::report::FleetSource;
use crate::values::{Origin, Values};
use crate::work_out::Deployed;

/// Where an autoscaler names its workload.
const SCALED: &str = "spec.scaleTargetRef.name";

#[derive(Default)]
pub(crate) struct Files<'a> {
    workloads: Vec<Workload<'a>>,
    autoscalers: Vec<Node<'a>>,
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
            autoscalers: parsed
                .others()
                .filter(|it| at(it, SCALED).is_some())
                .collect(),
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
        if let Some((workload, served)) = workload.zip(served.as_ref()) {
            naming::doubt_the_scrape(workload, served, problems);
        }
        let Gathered {
            values, deployed, ..
        } = gathered;
        if let Some(workload) = workload {
            self.doubt_the_replicas(workload, ranks, values, problems);
        }
        let loaded = workload.and_then(Workload::model);
        // `--quantization` says what one checkpoint is, and nothing of another.
        if (loaded.as_ref()).is_some_and(|it| naming::are_unlike(&it.0, values.get(F::Model))) {
            deployed.weights = None;
        }
        let labels = workload.map(Workload::served_names).unwrap_or_default();
        let labels = backend
            .and_then(Backend::model)
            .into_iter()
            .chain(labels)
            .chain(served);
        self.offer_model((loaded, labels.collect()), beside, values, problems);
        if let Some(site) = self.sites().next().filter(|_| problems.errors() == 0) {
            let knows_tier = workload.is_none() || deployed.tier_bytes.is_some();
            warn_of_defaults(values, knows_tier, &site, problems);
        }
    }

    fn doubt_the_replicas(
        &self,
        workload: &Workload,
        ranks: u64,
        values: &mut Values,
        problems: &mut Problems,
    ) {
        let (root, origin) = (
            &workload.root,
            origin(&workload.root, "", FleetSource::File),
        );
        let scales = |it: &Node| text_at(it, SCALED) == text_at(root, "metadata.name");
        let what = match values.source(F::Replicas) {
            None => "has no `replicas`, so it has one pod",
            Some(FleetSource::File) if self.autoscalers.iter().any(scales) => {
                "has an autoscaler, but is replayed with its written `replicas`"
            }
            _ => return,
        };
        values.offer(F::Replicas, ranks, &origin);
        let help = "If an autoscaler sets them, write the usual number as `fleet.replicas`.";
        let message = format!("{} {what}", origin.from);
        problems.warn(origin.site.problem(Code::AssumedFleet, message, help));
    }
}

fn warn_of_defaults(values: &Values, knows_tier: bool, site: &Site, problems: &mut Problems) {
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
    let knows_tier = knows_tier || values.has(F::Mode) || values.has(F::OffloadTokens);
    let tier = (!knows_tier).then(|| "an offload tier on each pod".to_owned());
    let assumed: Vec<_> = lacking.filter_map(said).chain(tier).collect();
    if !assumed.is_empty() {
        let message = format!(
            "the fleet's files do not say all, so cpol assumes {}",
            assumed.join(", ")
        );
        let help = "Add the Deployment, which names its GPU by a node label, and the CacheBackend; \
            or write your own in a Replay. `fleet.mode: EventsOnly` has no tier.";
        problems.warn(site.problem(Code::AssumedFleet, message, help));
    }
}
