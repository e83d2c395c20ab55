//! What all cases start from: the user's pods, one of which holds a prompt that is long enough to
//! match under the user's policy and load.

use cpol_base::clock::Duration;
use cpol_input::shapes::scenario as key;
use cpol_server::{Policy, Settings};
use cpol_syntax::write::map;
use serde_yaml::Value as Yaml;

use super::{Effect, write};
use crate::cluster::{Cluster, Pod};

const MOST_PODS: usize = 12;
const SHORT_TOKENS: u64 = 256;
const USUAL_TOKENS: u64 = 1024;
const MOST_TOKENS: u64 = 1 << 18;
/// The prompt that the case is about.
pub(super) const HELD: &[&str] = &["system", "chat"];

pub(super) struct Stage<'a> {
    pub cluster: &'a Cluster,
    pub tenant: &'a str,
    pub policy: Policy,
    /// By id.
    pods: Vec<Pod>,
    /// The pod that holds [`HELD`].
    pub holder: String,
    /// No pod has reported anything.
    is_empty: bool,
    /// Since it reported that.
    pub age: Duration,
    /// The lengths of the segments.
    pub segments: Vec<(&'static str, u64)>,
    pub server: Option<Yaml>,
    /// Besides the tenant's policy.
    pub objects: String,
    pub steps: Vec<Yaml>,
}

impl<'a> Stage<'a> {
    pub(super) fn new(cluster: &'a Cluster, tenant: &'a str, effect: &Effect) -> Self {
        let policy = cluster.store.rules_of(tenant).policy;
        let pressure = |pod: &Pod| pod.load.map_or(0.0, |load| load.pressure.clamp(0.0, 1.0));
        let mut pods = cluster.pods_of(tenant).to_vec();
        // The best holder first: one that has entries, is alive and is least loaded.
        pods.sort_by_key(|pod| {
            let is_subject =
                matches!(effect, Effect::Dead(dead) if dead.iter().any(|it| it.id == pod.id));
            let is_silent = pod.lag > Duration::seconds(120);
            (
                !is_subject,
                pod.entries == Some(0),
                is_silent,
                pressure(pod).to_bits(),
            )
        });
        if let Effect::Starved(starved) = effect {
            pods.retain(|pod| pod.entries != Some(0));
            pods.truncate(MOST_PODS - starved.len().min(MOST_PODS / 2));
            pods.extend(starved.iter().map(|pod| (*pod).clone()));
        }
        pods.truncate(MOST_PODS);
        if pods.is_empty() {
            let pod = |number| Pod {
                id: format!("pod-{number}"),
                ..Pod::default()
            };
            pods.extend((0..3).map(pod));
        }
        let (holder, half) = (&pods[0], Duration(policy.ttl.0 / 2));
        let age = match effect {
            Effect::Dead(_) if holder.lag < policy.ttl => {
                Duration::seconds(holder.lag.0 / Duration::SECOND.0)
            }
            Effect::Dead(_) => half,
            _ => Duration(policy.ttl.0 / 10),
        };
        // No case is staler than this before its effect, and two replicas halve a score.
        let freshness = (1.0 - age.0 as f64 / policy.ttl.0 as f64).min(0.5);
        let factors = 0.45 * freshness * f64::from(1.0 - pressure(holder));
        let for_score = if factors > 0.0 {
            f64::from(policy.routing_floor_score) / factors
        } else {
            0.0
        };
        let floor = policy
            .minimum_prefix_tokens
            .max(policy.minimum_matched_tokens)
            .max(0);
        let needed = (for_score as u64).max(floor as u64).max(USUAL_TOKENS);
        // No prompt reaches such a floor, which the lanes show as well with a short one.
        let tokens = if needed > MOST_TOKENS {
            USUAL_TOKENS
        } else {
            needed
        };
        let holder = holder.id.clone();
        pods.sort_by(|a, b| a.id.cmp(&b.id));
        Self {
            cluster,
            tenant,
            policy,
            pods,
            holder,
            is_empty: matches!(effect, Effect::Empty),
            age,
            segments: vec![
                ("system", SHORT_TOKENS),
                ("chat", tokens.next_multiple_of(block_size())),
                ("other", SHORT_TOKENS),
            ],
            server: None,
            objects: String::new(),
            steps: Vec::new(),
        }
    }

    pub(super) fn held_tokens(&self) -> u64 {
        self.segments[0].1 + self.segments[1].1
    }

    fn holds_other(&self, pod: &Pod) -> bool {
        pod.id != self.holder && pod.entries != Some(0)
    }

    /// The index's entries and prefixes at the start.
    pub(super) fn size(&self) -> (u64, u64) {
        let others = self.pods.iter().filter(|pod| self.holds_other(pod)).count() as u64;
        let blocks = |copies: u64| (self.held_tokens() + copies * SHORT_TOKENS) / block_size();
        (blocks(others), blocks(others.min(1)))
    }

    /// A pod that gets traffic: another than the holder, if there is one.
    pub(super) fn neighbour(&self) -> &str {
        let others = self.pods.iter().filter(|pod| self.holds_other(pod));
        others
            .min_by_key(|pod| pod.lag)
            .map_or(&self.holder, |pod| &pod.id)
    }

    /// Adds a lookup in a form that the policy takes, and returns its step.
    pub(super) fn lookup(&mut self, segments: &[&str]) -> &mut Yaml {
        let mut lookup = write::prompt(segments);
        if !self.policy.chain_matching {
            lookup[key::SENT_AS.name] = "tokens".into();
        }
        self.steps.push_mut(map([(key::LOOKUP.name, lookup)]))
    }

    /// Adds a report, and returns its body.
    pub(super) fn report(&mut self, replica: &str, segments: &[&str]) -> &mut Yaml {
        let report = map([
            (key::REPLICA_ID.name, replica.into()),
            (key::PREFIXES.name, vec![write::prompt(segments)].into()),
        ]);
        &mut self.steps.push_mut(map([(key::REPORT.name, report)]))[key::REPORT.name]
    }

    /// What is the user's own in it, and what is not.
    pub(super) fn provenance(&self) -> String {
        let has_policy = self.cluster.store.policies_in(self.tenant).next().is_some();
        let policy = if has_policy {
            "your policy"
        } else {
            "the default policy"
        };
        let pods = match self.cluster.pods_of(self.tenant).len() {
            0 => "made-up pods".to_owned(),
            all if all > self.pods.len() => {
                format!("{} of your {all} pods with their load", self.pods.len())
            }
            _ => "your pods with their load".to_owned(),
        };
        format!(
            "This is a reconstruction, with {policy} and {pods}. No export lists hashes, so \
             the prompts are made up."
        )
    }

    pub(super) fn text(&self, title: &str, description: &str) -> String {
        let replicas = self.pods.iter().map(|pod| {
            let hold = if pod.id == self.holder {
                let mut hold = write::prompt(HELD);
                hold[key::AGE.name] = write::duration(self.age);
                Some(hold)
            } else {
                self.holds_other(pod).then(|| write::prompt(&["other"]))
            };
            write::replica(pod, None, hold.filter(|_| !self.is_empty))
        });
        let segments = self
            .segments
            .iter()
            .map(|(name, tokens)| (*name, (*tokens).into()));
        let server = self
            .server
            .clone()
            .map(|it| (cpol_input::shapes::server::SERVER.name, it));
        let fields = server.into_iter().chain([
            (key::SEGMENTS.name, map(segments)),
            (key::REPLICAS.name, replicas.collect()),
            (key::STEPS.name, self.steps.clone().into()),
        ]);
        let keys = (self.tenant, self.cluster.model_of(self.tenant));
        let scenario = write::scenario((title, description), keys, fields);
        format!(
            "{}{}{scenario}",
            self.objects,
            write::policy_of(self.cluster, self.tenant)
        )
    }
}

pub(super) fn block_size() -> u64 {
    Settings::default().block_size as u64
}
