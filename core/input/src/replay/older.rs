//! Older Replays, as the `cpol/v3` that says the same. They leave nothing to the hardware.

use cpol_sim::Mode;
use cpol_syntax::diagnostic::{Code, Problem, Problems, Severity};
use cpol_syntax::document::Node;
use cpol_syntax::shape::read::Fields;
use cpol_syntax::shape::{Property, Shape, Type};
use serde_yaml::Value as Yaml;

use super::{FleetField, Site, Written};
use crate::shapes::manifest::API_VERSION;
use crate::shapes::replay::{self as key, older};

/// The values that take the place of any that `cpol/v3` would read.
pub(super) fn converted(root: &Node, problems: &mut Problems) -> Vec<Written> {
    let fleet = Fields::of(root).object(&key::FLEET);
    let of = |field, property: &Property, factor: i64| {
        let written = fleet.int(property);
        // In `cpol/v1` that was a cache with no limit.
        let is_unlimited = field == FleetField::CacheTokens && written == 0;
        let number = if is_unlimited {
            Fields::default().int(property)
        } else {
            written
        };
        Written {
            field,
            value: (number * factor).into(),
            site: Site::at(root, &[&key::FLEET, property]),
        }
    };
    let version = Site::at(root, &[&API_VERSION]);
    let fixed = |field, value: Yaml| Written {
        field,
        value,
        site: version.clone(),
    };
    let mut all = vec![
        of(FleetField::Replicas, &key::REPLICAS, 1),
        of(FleetField::CacheTokens, &older::ROOM, 1),
        of(FleetField::OffloadTokens, &older::OFFLOAD_ROOM, 1),
        of(FleetField::MaxSeqs, &older::SEQS, 1),
        of(FleetField::MaxBatchTokens, &older::BATCH_TOKENS, 1),
        of(FleetField::FixedMicros, &older::DECODE_MS, 1_000),
        of(FleetField::TokensPerSecond, &older::PREFILL_RATE, 1),
        of(FleetField::LoadTokensPerSecond, &older::LOAD_RATE, 1),
        fixed(FleetField::ContextTokensPerSecond, 0.into()),
        fixed(FleetField::PairsPerSecond, 0.into()),
        fixed(FleetField::OffloadChunkTokens, 1.into()),
        fixed(FleetField::FrontEndMicros, 0.into()),
    ];
    if root.text_at(&[&API_VERSION]) == older::V1 {
        all.push(fixed(FleetField::Mode, Mode::EventsOnly.as_str().into()));
        let message = "this `cpol/v1` Replay runs as `cpol/v2` with `mode: EventsOnly`: its \
             engines queue and no cache is unlimited, so its numbers are not those that \
             it once had";
        let help = "To say so, write `apiVersion: cpol/v2` and `fleet.mode: EventsOnly`, and leave \
             out a `cacheTokens` of 0.";
        problems.add(
            Severity::Note,
            version.problem(Code::OlderModel, message, help),
        );
    }
    all
}

/// A field that one version lacks may only need another.
pub(super) fn offer_another_version(error: &mut Problem) {
    let has_it = |(_, shape): &(&str, &'static Shape)| {
        let inner = |kind, name| match kind {
            Type::Object(shape) => shape.property(name).map(|property| property.kind),
            _ => None,
        };
        error
            .path
            .split('.')
            .try_fold(Type::Object(shape), inner)
            .is_some()
    };
    let versions = [
        (older::V2, &older::V2_SHAPE),
        (key::VERSION, &key::REPLAY_SHAPE),
    ];
    if let Some((version, _)) = versions.into_iter().find(has_it)
        && error.code == Code::UnknownField
    {
        error.help = format!("This field needs `apiVersion: {version}`.");
        if version == older::V2 {
            error.help += " `cpol fleet --yaml` rewrites such a Replay in the newest.";
        }
    }
}
