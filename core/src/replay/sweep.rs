//! The same replay under several values of one policy field.

use super::{Plan, Trace};
use crate::diagnostic::{Code, Diagnostic, Finding, Layer, Severity};
use crate::document::{Source, Sources, Span};
use crate::manifest::{Field, Value};
use crate::playground::manifest_text;
use crate::program::Program;
use crate::report::{SweepPoint, Swept};
use crate::scenario::Patch;
use crate::shape::Type;
use crate::words::{nearest, one_of, quoted};

/// The values that a sweep tries when it is given none.
pub fn usual_values(field: Field) -> &'static [&'static str] {
    match (field, field.property().kind) {
        (Field::EvictionTtl, _) => &["5m", "10m", "20m", "30m", "45m", "1h", "2h"],
        (Field::RoutingFloorScore, _) => &["0", "0.1", "100", "500", "2000", "8000"],
        (Field::LookupTimeoutMs, _) => &["0", "5", "20"],
        (_, Type::Choice(choices)) => choices,
        (_, Type::Bool) => &["true", "false"],
        _ => &["0", "64", "512", "1024", "2048", "4096"],
    }
}

/// Replays `trace` once for each of `values` of the policy field `field`, or for its usual values
/// if there are none. `progress` hears the share that is done.
pub fn sweep(
    sources: &[Source],
    trace: &Trace,
    field: &str,
    values: &[String],
    progress: &mut dyn FnMut(f64),
) -> Swept {
    let (plan, mut diagnostics) = Plan::read(sources, trace);
    let patches = plan.as_ref().map(|plan| patches(plan, field, values));
    let mut points = Vec::new();
    match plan.zip(patches) {
        Some((plan, Ok(patches))) => {
            for (done, patch) in patches.iter().enumerate() {
                let (summary, analysis) = plan.run(trace, Some(patch), &mut |share| {
                    progress((done as f64 + share) / patches.len() as f64)
                });
                let reuse = summary.share(summary.reused_tokens);
                points.push(SweepPoint {
                    value: patch.value.clone(),
                    reuse,
                    imbalance: analysis.imbalance,
                    peak_entries: summary.peak_entries,
                });
            }
        }
        Some((_, Err(error))) => diagnostics.insert(0, *error),
        None => {}
    }
    Swept { ok: !points.is_empty(), diagnostics, field: Field::find(field), points }
}

fn patches(plan: &Plan, field: &str, values: &[String]) -> Result<Vec<Patch>, Box<Diagnostic>> {
    let refusal = |code, message: String, help: String| {
        Box::new(
            Finding::new(code, Span::default(), message, help).locate(Severity::Error, &Sources::text("")),
        )
    };
    let field = Field::find(field).ok_or_else(|| {
        let keys = || Field::ALL.iter().map(|field| field.key());
        let help = nearest(field, keys())
            .map_or_else(|| format!("Use {}.", one_of(keys())), |known| format!("Did you mean `{known}`?"));
        refusal(Code::UnknownField, format!("a CachePolicy has no field {}", quoted(field)), help)
    })?;
    let policy = plan.policy().ok_or_else(|| {
        let message = format!(
            "no policy can govern the tenant {}, which is not a valid namespace",
            quoted(&plan.setup.tenant)
        );
        refusal(Code::InvalidName, message, "Give the Replay another `tenantId`.".to_owned())
    })?;
    let texts: Vec<&str> = if values.is_empty() {
        usual_values(field).to_vec()
    } else {
        values.iter().map(|value| value.trim()).collect()
    };
    let patch = |text: &str| {
        let value: Value = field.value_of(text);
        let mut spec = plan.spec();
        spec.set(field, value.clone());
        // Admission judges the policy that this value would make.
        let manifest = manifest_text(&policy, &spec);
        let (_, mut findings) = Program::read(&Sources::text(&manifest), Layer::Resolution);
        let error = findings.errors_mut().next().map(|error| {
            refusal(error.code, format!("a value to sweep is refused: {}", error.message), error.help.clone())
        });
        error.map_or_else(|| Ok(Patch { policy: policy.clone(), field, value }), Err)
    };
    texts.into_iter().map(patch).collect()
}
