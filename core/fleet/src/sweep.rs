//! The same replay under several values of one policy field.

use cpol_input::policy::{Field, FieldExt, Setting};
use cpol_syntax::diagnostic::{Code, Finding, Severity};
use cpol_syntax::shape::Type;
use cpol_syntax::source::{Source, Sources, Span};
use cpol_syntax::words::{nearest, one_of, quoted};
use cpol_traffic::Trace;

use crate::Plan;
use crate::report::{SweepPoint, Swept};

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
    let mut points = Vec::new();
    match plan.map(|plan| (settings(&plan, field, values), plan)) {
        Some((Ok(settings), plan)) => {
            for (done, setting) in settings.iter().enumerate() {
                let policy = plan.spec.with(std::slice::from_ref(setting)).resolve();
                let (summary, analysis) = plan.run(trace, &policy, &mut |share| {
                    progress((done as f64 + share) / settings.len() as f64);
                });
                points.push(SweepPoint {
                    value: setting.value(),
                    reuse: summary.share(summary.reused_tokens),
                    imbalance: analysis.imbalance,
                    peak_entries: summary.peak_entries,
                });
            }
        }
        Some((Err(error), _)) => {
            diagnostics.insert(0, error.locate(Severity::Error, &Sources::text("")));
        }
        None => {}
    }
    Swept {
        ok: !points.is_empty(),
        diagnostics,
        field: Field::find(field),
        points,
    }
}

fn settings(plan: &Plan, field: &str, values: &[String]) -> Result<Vec<Setting>, Finding> {
    let refusal =
        |code, message: String, help: String| Finding::new(code, Span::default(), message, help);
    let field = Field::find(field).ok_or_else(|| {
        let keys = || Field::ALL.iter().map(|field| field.key());
        let help = nearest(field, keys()).map_or_else(
            || format!("Use {}.", one_of(keys())),
            |known| format!("Did you mean `{known}`?"),
        );
        refusal(
            Code::UnknownField,
            format!("a CachePolicy has no field {}", quoted(field)),
            help,
        )
    })?;
    if plan.policy.is_none() {
        let message = format!(
            "no policy can govern the tenant {}, which is not a valid namespace",
            quoted(&plan.setup.tenant)
        );
        return Err(refusal(
            Code::InvalidName,
            message,
            "Give the Replay another `tenantId`.".to_owned(),
        ));
    }
    let texts: Vec<&str> = if values.is_empty() {
        usual_values(field).to_vec()
    } else {
        values.iter().map(|value| value.trim()).collect()
    };
    let admit = |text| {
        let setting = Setting::admit(field, text)?;
        plan.spec
            .with(std::slice::from_ref(&setting))
            .conflict()
            .map_or(Ok(setting), Err)
    };
    texts
        .into_iter()
        .map(admit)
        .collect::<Result<_, _>>()
        .map_err(|error: Finding| {
            refusal(
                error.code,
                format!("a value to sweep is refused: {}", error.message),
                error.help,
            )
        })
}
