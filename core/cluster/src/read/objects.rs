//! The exports that are YAML or JSON. Fields that cpol does not use are not judged.

use std::collections::BTreeMap;

use cpol_base::clock::{Duration, Instant};
use cpol_input::manifest::Object;
use cpol_server::message::{Load, PROBE_TENANT};
use cpol_sim::Mode;
use cpol_syntax::diagnostic::{Code, Problem, Problems};
use cpol_syntax::document::Node;
use cpol_syntax::shape::read::float;
use cpol_syntax::words::{counted, one_of, quoted};

use super::damage::cut_off;
use crate::cluster::{Backend, Cluster, Index, Listing, Pod, Tenant};

pub(super) const KINDS: [&str; 2] = ["`CacheIndex`", "`CacheBackend`"];
const AGAIN: &str = "Export it again, and do not edit it.";

fn at<'a>(node: &Node<'a>, path: &str) -> Option<Node<'a>> {
    let step = |node: Node<'a>, key| node.either_spelling(key).filter(|it| !it.is_null());
    path.split('.').try_fold(node.clone(), step)
}

fn text<'a>(node: &Node<'a>, path: &str) -> &'a str {
    at(node, path).map_or("", |node| node.text())
}

/// Says whether it has dealt with the whole document, which is then no manifest.
pub(super) fn read(root: &Node, cluster: &mut Cluster, problems: &mut Problems) -> bool {
    let mut reader = Reader { cluster, problems };
    match text(root, "kind") {
        "" if text(root, "apiVersion").is_empty() => reader.headless(root),
        "" if at(root, "items").is_some() => {
            let message = "this list is cut off before its `kind`, which kubectl prints last";
            problems.error(cut_off(
                root.key_problem(Code::CutOff, "", "").span,
                message,
            ));
        }
        "Scenario" | "Replay" => {}
        kind => {
            let of_items = kind.strip_suffix("List");
            for item in of_items.iter().flat_map(|_| items_of(root)) {
                let own = Some(text(&item, "kind")).filter(|it| !it.is_empty());
                reader.object(&item.as_root(), own.or(of_items).unwrap_or_default());
            }
            reader.object(root, kind);
            return ["CacheIndex", "CacheBackend"].contains(&of_items.unwrap_or(kind));
        }
    }
    true
}

fn items_of<'a>(list: &Node<'a>) -> Vec<Node<'a>> {
    at(list, "items").iter().flat_map(Node::items).collect()
}

struct Reader<'r> {
    cluster: &'r mut Cluster,
    problems: &'r mut Problems,
}

impl Reader<'_> {
    fn headless(&mut self, root: &Node) {
        let has = |key| root.either_spelling(key).is_some();
        let rows = at(root, "replicas").and_then(|rows| rows.items().next());
        let is_row_with = |key| rows.as_ref().is_some_and(|row| at(row, key).is_some());
        if has("findings") && has("summary") {
            let faults = ["summary.warn", "summary.fail"].map(|key| self.count(root, key));
            let [warnings, failures] = faults.map(Option::unwrap_or_default);
            self.cluster.exports.push(format!(
                "a report of `inferencecache doctor`, with {} and {}, which is not used",
                counted(warnings, "warning"),
                counted(failures, "failure")
            ));
        } else if has("reasonCode") {
            let line =
                "a LookupRoute response, which is not used: put it under a lookup's `expect`";
            self.cluster.exports.push(line.to_owned());
        } else if has("totalPrefixes")
            || (has("replicas") && has("tenants"))
            || is_row_with("prefixCount")
        {
            self.index(root, Listing::Snapshot);
        } else if at(root, "summary").is_some_and(|it| it.is_map()) || is_row_with("replicaId") {
            self.index(root, Listing::CacheState);
        } else {
            let said = Some(root.text()).filter(|it| !it.is_empty());
            let said = said.map_or(String::new(), |it| format!(": it says {}", quoted(it)));
            self.problems.error(root.key_problem(
                Code::InvalidExport,
                format!("this is no export and no manifest{said}"),
                "Give scrapes of /metrics, a /snapshot, or what `kubectl get` prints with `-o \
                 yaml`.",
            ));
        }
    }

    fn object(&mut self, root: &Node, kind: &str) {
        let version = text(root, "apiVersion");
        if !version.is_empty() && !version.starts_with("inferencecache.io/") {
            return;
        }
        match kind {
            "CacheIndex" => self.cache_index(root),
            "CacheBackend" => self.backend(root),
            "CacheTenant" => {
                if let Some(prefixes) = self.count(root, "status.indexEntries") {
                    let tenant = text(root, "spec.tenantID");
                    let line = format!("the status of the tenant {}", quoted(tenant));
                    self.cluster.exports.push(line);
                    let most = self
                        .cluster
                        .tenant_prefixes
                        .entry(tenant.to_owned())
                        .or_default();
                    *most = prefixes.max(*most);
                }
            }
            _ => {}
        }
    }

    fn cache_index(&mut self, root: &Node) {
        let Some(status) = at(root, "status").filter(|status| status.count() > 0) else {
            let message = "this CacheIndex has no `status`, so it says nothing of the index";
            let help = "Check that the controller is running, and that the file is whole.";
            self.problems
                .warn(root.key_problem(Code::ThinEvidence, message, help));
            return self
                .cluster
                .exports
                .push("a CacheIndex with no status".to_owned());
        };
        let is_filled = self.count(&status, "prefixes.summary.total") > Some(0);
        if is_filled && at(&status, "tenants").is_none() {
            let message = "this CacheIndex may be cut off, as it has prefixes and no `tenants`";
            let warning = cut_off(status.key_problem(Code::CutOff, "", "").span, message);
            self.problems.warn(warning);
            if at(&status, "replicas").is_none() {
                return self
                    .cluster
                    .exports
                    .push("a CacheIndex with no tenants".to_owned());
            }
        }
        self.index(&status, Listing::CacheIndex);
    }

    fn index(&mut self, root: &Node, listing: Listing) {
        let (what, id, tenant_id, total) = match listing {
            Listing::Snapshot => ("a snapshot", "replicaId", "tenantId", "totalPrefixes"),
            Listing::CacheIndex => ("a CacheIndex", "id", "id", "prefixes.summary.total"),
            Listing::CacheState => ("a cache state", "replicaId", "", "summary.totalPrefixes"),
        };
        let mut tenants: BTreeMap<String, Tenant> = BTreeMap::new();
        for row in self.rows(root, "tenants") {
            let tenant = tenants.entry(text(&row, tenant_id).to_owned()).or_default();
            tenant.prefixes = Some(self.count(&row, "indexEntries").unwrap_or(0));
        }
        let mut rows: BTreeMap<&str, BTreeMap<&str, _>> = BTreeMap::new();
        for row in self.rows(root, "replicas") {
            if at(&row, id).is_none() {
                self.problems
                    .error(row.missing(id, "The file may be cut off. Export it again."));
            }
            let of_tenant = rows.entry(text(&row, "tenant")).or_default();
            of_tenant.insert(
                text(&row, id),
                (self.pod(&row, id, listing), self.time(&row)),
            );
        }
        for (tenant, rows) in rows {
            let newest = rows.values().filter_map(|(_, time)| *time).max();
            let pods = rows.into_values().map(|(pod, time)| {
                let nanos = newest.zip(time).map_or(0, |(newest, own)| newest.0 - own.0);
                let lag = Duration(nanos.try_into().unwrap_or(i64::MAX));
                Pod { lag, ..pod }
            });
            tenants.entry(tenant.to_owned()).or_default().pods = pods.collect();
        }
        tenants.remove(PROBE_TENANT);
        let prefixes = self.count(root, total).unwrap_or(0);
        let pods: usize = tenants.values().map(|tenant| tenant.pods.len()).sum();
        self.cluster.exports.push(format!(
            "{what} with {} and {}",
            counted(pods, "replica"),
            counted(prefixes, "prefix")
        ));
        self.cluster.most_listed_prefixes = prefixes.max(self.cluster.most_listed_prefixes);
        let known = self.cluster.index.as_ref().map(|index| index.listing);
        if Some(listing) >= known {
            self.cluster.index = Some(Index {
                listing,
                tenants,
                prefixes,
            });
        }
    }

    fn pod(&mut self, row: &Node, id: &str, listing: Listing) -> Pod {
        let is_snapshot = listing == Listing::Snapshot;
        let load = Load {
            hit_rate: self.value(row, "hitRate", "a number", rate).unwrap_or(0.0),
            pressure: self.value(row, "pressure", "a number", rate).unwrap_or(0.0),
        };
        let flag = self.value(row, "statsReported", "true or false", |it| it.parse().ok());
        Pod {
            id: text(row, id).to_owned(),
            load: (!is_snapshot || flag == Some(true)).then_some(load),
            entries: is_snapshot.then(|| self.count(row, "prefixCount").unwrap_or(0)),
            lag: Duration::ZERO,
        }
    }

    /// Go writes "never" as the year 1.
    fn time(&mut self, row: &Node) -> Option<Instant> {
        let time = self.value(
            row,
            "lastUpdate",
            "an RFC 3339 time",
            Instant::parse_rfc3339,
        );
        time.filter(|time| time.0 > 0)
    }

    fn backend(&mut self, root: &Node) {
        let modes = one_of(Mode::NAMES.iter().copied());
        let mode = |text: &str| Mode::from_name(text).or(text.is_empty().then_some(Mode::Offload));
        let backend = Backend {
            mode: (self.value(root, "spec.integration.mode", &modes, mode))
                .unwrap_or(Mode::Offload),
            model: text(root, "spec.observation.modelID").to_owned(),
            pods: self.count(root, "status.matchedEnginePods"),
            entries: (self.count(root, "status.indexParticipation.prefixCount")).unwrap_or(0),
        };
        let (namespace, name) = (Object::namespace_of(root), text(root, "metadata.name"));
        self.cluster
            .exports
            .push(format!("CacheBackend {namespace}/{name}"));
        (self.cluster.backends).insert((namespace.to_owned(), name.to_owned()), backend);
    }

    fn rows<'a>(&mut self, root: &Node<'a>, key: &str) -> Vec<Node<'a>> {
        let Some(list) = at(root, key) else {
            return Vec::new();
        };
        if !list.is_list() || list.items().any(|row| !row.is_map()) {
            self.problems.error(invalid(&list, "a list of objects"));
        }
        list.items().filter(Node::is_map).collect()
    }

    fn count(&mut self, node: &Node, path: &str) -> Option<u64> {
        self.value(node, path, "a count", |text| {
            let is_count = |it: &f64| (0.0..1e18).contains(it) && it.fract() == 0.0;
            text.parse().ok().filter(is_count).map(|it| it as u64)
        })
    }

    /// `None` if it is absent, or after an error.
    fn value<T>(
        &mut self,
        node: &Node,
        path: &str,
        wanted: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        let node = at(node, path)?;
        let value = read(node.text()).filter(|_| node.is_scalar());
        if value.is_none() {
            self.problems.error(invalid(&node, wanted));
        }
        value
    }
}

fn rate(text: &str) -> Option<f32> {
    float(text).filter(|rate| rate.is_finite())
}

fn invalid(node: &Node, wanted: &str) -> Problem {
    let message = format!("{} is not {wanted}", node.name());
    node.problem(Code::InvalidExport, message, AGAIN)
}
