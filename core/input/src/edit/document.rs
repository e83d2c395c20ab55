//! The document that a control starts when the text lacks the one that it writes in.

use crate::kind::{Kind, KindExt};
use crate::shapes::{manifest, replay, scenario};
use crate::store::PolicyRef;
use cpol_syntax::write::{block, map};
use serde_yaml::Value as Yaml;

use super::target::Target;
use crate::parsed::Parsed;
use crate::program::Program;
use cpol_syntax::diagnostic::{Layer, Problems};
use cpol_syntax::source::Sources;

fn header(kind: Kind) -> Vec<(&'static str, Yaml)> {
    vec![
        (manifest::API_VERSION.name, kind.api_version().into()),
        (manifest::KIND.name, kind.as_str().into()),
    ]
}

pub(super) fn empty_policy(policy: &PolicyRef) -> Yaml {
    let metadata = map([
        (manifest::NAME.name, policy.name.as_str().into()),
        (manifest::NAMESPACE.name, policy.namespace.as_str().into()),
    ]);
    let body = [
        (manifest::METADATA.name, metadata),
        (manifest::POLICY_SPEC.name, map([])),
    ];
    map(header(Kind::CachePolicy).into_iter().chain(body))
}

/// A new Scenario or Replay asks as the tenant that the text's policy governs.
pub(super) fn with_new(text: &str, target: Target) -> String {
    let separator = if text.trim().is_empty() { "" } else { "---\n" };
    let kind = match target {
        Target::Only(kind) => kind,
        Target::Policy(policy) => {
            let rest = text.strip_prefix("---\n").unwrap_or(text);
            return format!("{}{separator}{rest}", block(&empty_policy(policy), 0));
        }
    };
    let (sources, problems) = (&Sources::text(text), &mut Problems::new(Layer::Resolution));
    let program = Program::of(&Parsed::read(sources, problems), sources, None, problems);
    let (tenant, mut fields) = (Yaml::from(program.replay_tenant()), header(kind));
    fields.push(if kind == Kind::Replay {
        (replay::TENANT_ID.name, tenant)
    } else {
        let keys = [
            (scenario::TENANT.name, tenant),
            (scenario::MODEL.name, "llama".into()),
            (scenario::SCHEME.name, "vllm".into()),
        ];
        (scenario::DEFAULTS.name, map(keys))
    });
    let newline = if text.is_empty() || text.ends_with('\n') {
        ""
    } else {
        "\n"
    };
    format!("{text}{newline}{separator}{}", block(&map(fields), 0))
}
