//! The Scenario in which one replica holds earlier requests, and a later one is looked up.

use std::fmt::Write;

use cpol_base::clock::{Duration, Instant};
use cpol_input::kind::Kind;
use cpol_input::manifest::Object;
use cpol_input::parsed::Parsed;
use cpol_input::scenario::json_of;
use cpol_input::shapes::{scenario as key, server};
use cpol_prompt::Json;
use cpol_syntax::diagnostic::{Layer, Problems};
use cpol_syntax::document::{joined, split};
use cpol_syntax::shape::read::Fields;
use cpol_syntax::source::Sources;
use cpol_syntax::write::inline;

use super::yaml::write_value;

const FIRST: &str = "first";
const USUAL_TENANT: &str = "serving";
const POLICY_HEAD: &str = "\
apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: default";
const WAITING: &str = "\
title: One request so far
description: Paste or drop a second request's body to see where the two part.";

pub(super) fn parsed(text: &str) -> Parsed {
    Parsed::read(&Sources::text(text), &mut Problems::new(Layer::Resolution))
}

/// The other documents, as they are written, if they can be read.
pub(crate) fn without(kinds: &[Kind], text: &str) -> String {
    let is_kept = |document: &&str| {
        let parsed = parsed(document);
        parsed.is_well_formed
            && parsed.objects().next().is_some()
            && kinds.iter().all(|kind| parsed.first(*kind).is_none())
    };
    let documents = split(text).into_iter().map(|(_, document)| document);
    let kept = joined(documents.filter(is_kept).map(str::to_owned));
    kept.strip_prefix("---\n").unwrap_or(&kept).to_owned()
}

/// Whether it is only the empty policy that requests get when there is none.
pub(crate) fn is_stand_in(manifests: &str) -> bool {
    let rest = manifests.trim().strip_prefix(POLICY_HEAD);
    rest.is_some_and(|it| it.trim().lines().skip(1).eq(["spec: {}"]))
}

/// What surrounds the requests.
pub(super) struct RequestScenario {
    /// With no policy in it, the defaults.
    pub manifests: String,
    /// If it is `None`, the first policy's.
    pub tenant: Option<String>,
    pub tokenizer: Option<String>,
    /// Of the earlier request and the later one, in RFC 3339.
    pub times: Option<[String; 2]>,
}

impl RequestScenario {
    /// With one body, it waits for a second.
    pub(super) fn text(&self, bodies: &[Json]) -> String {
        let (mut text, manifests) = (
            self.manifests
                .trim_end()
                .trim_end_matches("\n---")
                .to_owned(),
            parsed(&self.manifests),
        );
        let policy = manifests.first(Kind::CachePolicy);
        text += if text.is_empty() { "" } else { "\n---\n" };
        let scalar = |text: &str| inline(&text.into(), false);
        let tenant = (self.tenant.as_deref()).or(policy.as_ref().map(Object::namespace_of));
        let tenant = scalar(tenant.unwrap_or(USUAL_TENANT));
        if policy.is_none() {
            _ = writeln!(
                text,
                "{POLICY_HEAD}\n  namespace: {tenant}\nspec: {{}}\n---"
            );
        }
        let names: Vec<String> = (0..bodies.len())
            .map(|at| match (at, bodies.len()) {
                (0, ..=2) => FIRST.to_owned(),
                (1, 2) => "second".to_owned(),
                _ => format!("request-{}", at + 1),
            })
            .collect();
        let Some((last, earlier)) = names.split_last() else {
            return text;
        };
        let title = if earlier.is_empty() {
            WAITING
        } else {
            "title: Where the requests part"
        };
        _ = writeln!(text, "apiVersion: cpol/v1\nkind: Scenario\n{title}");
        if let Some(name) = &self.tokenizer {
            _ = writeln!(text, "tokenizer: {}", scalar(name));
        }
        if let Some(size) = block_size(&manifests) {
            _ = writeln!(text, "server: {{blockSize: {size}}}");
        }
        _ = writeln!(
            text,
            "defaults: {{tenantId: {tenant}, modelId: model, hashScheme: vllm}}"
        );
        text += "replicas:\n  - id: vllm-0\n    holds:\n";
        for name in &names[..earlier.len().max(1)] {
            _ = writeln!(text, "      - {{prompt: [{name}]}}");
        }
        text += &self.clock().unwrap_or_else(|| "steps:\n".to_owned());
        _ = write!(text, "  - lookup: {{prompt: [{last}]}}\nsegments:");
        for (name, body) in names.iter().zip(bodies) {
            _ = write!(text, "\n  {name}:");
            write_value(&mut text, body, 4);
        }
        text + "\n"
    }

    fn clock(&self) -> Option<String> {
        let [start, later] = self.times.as_ref()?;
        let gap = Instant::parse_rfc3339(later)? - Instant::parse_rfc3339(start)?;
        (gap > Duration::ZERO).then(|| format!("start: {start}\nsteps:\n  - advance: {gap}\n"))
    }

    /// Its tokenizer and its one request, if `text` waits for a second.
    pub(super) fn waiting_in(text: &str) -> Option<(Option<String>, Json)> {
        let parsed = text.contains(WAITING).then(|| parsed(text))?;
        let scenario = Fields::of(&parsed.first(Kind::Scenario)?);
        let body = scenario.get(&key::SEGMENTS)?.written(FIRST)?;
        let tokenizer = scenario.get(&key::TOKENIZER);
        Some((tokenizer.map(|it| it.text().to_owned()), json_of(&body)))
    }
}

/// That of the Replay.
fn block_size(manifests: &Parsed) -> Option<usize> {
    let server = Fields::of(&manifests.first(Kind::Replay)?).object(&server::SERVER);
    server.get(&server::BLOCK_SIZE)?.text().parse().ok()
}
