//! The texts that a diagnosis opens as: a case for each finding, the replica table, and Replays.

mod effect;
mod plot;
mod stage;
mod write;

use std::collections::BTreeSet;

use cpol_base::limits::REPLICAS;
use cpol_input::shapes::{replay, scenario as key};
use cpol_syntax::write::{block, map};
use serde_yaml::Value as Yaml;

use crate::cluster::Cluster;
use crate::report::BackendReplay;
pub(crate) use effect::Effect;
pub(crate) use plot::reconstruction;

/// A Scenario has each id once, so the main tenant's keep theirs.
pub(crate) fn replica_table(cluster: &Cluster) -> Option<String> {
    let main = cluster.main_tenant();
    let others = cluster.tenants().into_iter().flatten().map(|(id, _)| &**id);
    let (mut rows, mut seen) = (Vec::new(), BTreeSet::new());
    for tenant in [main].into_iter().chain(others) {
        for pod in cluster.pods_of(tenant) {
            if rows.len() < REPLICAS && seen.insert(&pod.id) {
                rows.push(write::replica(
                    pod,
                    (tenant != main).then_some(tenant),
                    None,
                ));
            }
        }
    }
    if rows.is_empty() {
        return None;
    }
    let description = "A reconstruction: the names and load are your cluster's, but no export \
        lists hashes, so the replicas hold nothing yet. Give them prompts to hold in the Replicas \
        tab.";
    let scenario = write::scenario(
        ("Your cluster's replicas", description),
        (main, cluster.model_of(main)),
        [
            (
                key::SEGMENTS.name,
                map([("system", 256.into()), ("chat", 1024.into())]),
            ),
            (key::REPLICAS.name, rows.into()),
            (
                key::STEPS.name,
                vec![map([(
                    key::LOOKUP.name,
                    write::prompt(&["system", "chat"]),
                )])]
                .into(),
            ),
        ],
    );
    Some(write::objects_of(cluster, main) + &scenario)
}

pub(crate) fn replays(cluster: &Cluster) -> Vec<BackendReplay> {
    let replays = cluster.backends.iter().map(|((namespace, name), backend)| {
        let listed = cluster.pods_of(namespace).len() as u64;
        let size = [backend.pods.unwrap_or(0), listed]
            .into_iter()
            .find(|size| *size > 0);
        let size = size.map(|size| (replay::REPLICAS.name, Yaml::from(size)));
        let remark = match size {
            Some(_) => "# What is written is your cluster's. Add its `gpu` and `gpusPerReplica`.",
            None => "# What is written is your cluster's. No export gave a size, or the GPUs.",
        };
        let model = cpol_hardware::is_built_in(&backend.model)
            .then(|| (replay::MODEL.name, backend.model.as_str().into()));
        let mode = (replay::MODE.name, backend.mode.as_str().into());
        let replay = write::document(
            cpol_input::kind::Kind::Replay,
            [
                (replay::TENANT_ID.name, namespace.as_str().into()),
                (
                    replay::FLEET.name,
                    map(model.into_iter().chain(size).chain([mode])),
                ),
            ],
        );
        BackendReplay {
            backend: format!("{namespace}/{name}"),
            text: format!(
                "{}{remark}\n{}",
                write::objects_of(cluster, namespace),
                block(&replay, 0)
            ),
        }
    });
    replays.collect()
}
