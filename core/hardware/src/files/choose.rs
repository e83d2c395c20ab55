//! Which of the files' workloads and backends are the fleet.

use cpol_input::replay::{FleetField as F, Replay};
use cpol_syntax::diagnostic::{Code, Problem, Problems, Severity};
use cpol_syntax::document::Node;
use cpol_syntax::words::{one_of, quoted};

use super::backend::Backend;
use super::workload::{Runtime, Workload};
use super::{Files, site_of, text_at, title};
use crate::values::Values;

const MOST_NAMED: usize = 8;
const BY_HAND: &str = "To replay plain vLLM engines in its place, leave this object out \
    and write the fleet in a Replay.";

type Chosen<'f, 'a> = (Option<&'f Workload<'a>>, Option<&'f Backend<'a>>);

/// Keeps those that pass, unless none does.
fn prefer<T>(all: &mut Vec<&T>, passes: impl Fn(&T) -> bool) {
    if all.iter().any(|it| passes(it)) {
        all.retain(|it| passes(it));
    }
}

fn about(root: &Node, code: Code, what: &str, help: &str) -> Problem {
    site_of(root).problem(code, format!("{} {what}", title(root)), help)
}

fn several(roots: &[&Node]) -> Problem {
    let titles: Vec<_> = roots.iter().take(MOST_NAMED).map(|it| title(it)).collect();
    let message = format!("these files have several fleets: {}", titles.join(", "));
    let names = roots
        .iter()
        .take(MOST_NAMED)
        .map(|it| text_at(it, "metadata.name"));
    let help = format!(
        "Give only one, or write `fleet.workload` in a Replay as {}.",
        one_of(names)
    );
    site_of(roots[1]).problem(Code::SeveralFleets, message, help)
}

/// `None` after an error.
pub(super) fn fleet<'f, 'a>(
    files: &'f Files<'a>,
    replay: &Replay,
    values: &Values,
    problems: &mut Problems,
) -> Option<Chosen<'f, 'a>> {
    let chosen = narrowed(files, replay, values)
        .map_err(|error| problems.error(error))
        .ok()?;
    let (workload, backend) = chosen;
    for other in files
        .workloads
        .iter()
        .filter(|it| workload.is_none_or(|own| !std::ptr::eq(own, *it)))
    {
        let (severity, what, help) = match workload {
            Some(own) => (
                Severity::Note,
                format!("is left out, as the fleet is {}", title(&own.root)),
                "`fleet.workload` picks another.",
            ),
            None if other.runtime == Runtime::Other => (
                Severity::Warning,
                "has GPUs, but no sign of vLLM, and is left out".to_owned(),
                "If it is the fleet, write its model, GPUs and replicas in a Replay.",
            ),
            None => (
                Severity::Warning,
                "runs an engine, but is left out".to_owned(),
                "cpol reads a Deployment or a StatefulSet. Write its model, GPUs and \
                    replicas in a Replay.",
            ),
        };
        problems.add(severity, about(&other.root, Code::UnusedFile, &what, help));
    }
    for other in files
        .backends
        .iter()
        .filter(|it| backend.is_none_or(|own| !std::ptr::eq(own, *it)))
    {
        let severity = if backend.is_some() {
            Severity::Note
        } else {
            Severity::Warning
        };
        let help = "A backend is the fleet's if its `engineSelector` matches the labels \
            of the fleet's pods.";
        problems.add(
            severity,
            about(
                &other.0,
                Code::UnusedFile,
                "is not this fleet's, and is left out",
                help,
            ),
        );
    }
    Some(chosen)
}

fn narrowed<'f, 'a>(
    files: &'f Files<'a>,
    replay: &Replay,
    values: &Values,
) -> Result<Chosen<'f, 'a>, Problem> {
    let engines = files
        .workloads
        .iter()
        .filter(|it| it.runtime != Runtime::Other && it.is_readable());
    let (mut workloads, mut backends) =
        (engines.collect::<Vec<_>>(), Vec::from_iter(&files.backends));
    if let Some((name, site)) = replay
        .workload
        .as_ref()
        .filter(|_| workloads.len() + backends.len() > 0)
    {
        let is_named = |root: &Node| text_at(root, "metadata.name") == name;
        let roots = || {
            workloads
                .iter()
                .map(|it| &it.root)
                .chain(backends.iter().map(|it| &it.0))
        };
        if !roots().any(is_named) {
            let names = roots()
                .take(MOST_NAMED)
                .map(|it| text_at(it, "metadata.name"));
            let message = format!("the files have no workload {}", quoted(name));
            return Err(site.problem(
                Code::InvalidValue,
                message,
                format!("Use {}.", one_of(names)),
            ));
        }
        prefer(&mut workloads, |it| is_named(&it.root));
        prefer(&mut workloads, |it| {
            backends
                .iter()
                .any(|own| is_named(&own.0) && own.selects(it))
        });
        if workloads.is_empty() {
            prefer(&mut backends, |it| is_named(&it.0));
        }
    }
    let is_tenants = |root: &Node| {
        replay.is_tenant_settled && text_at(root, "metadata.namespace") == replay.tenant
    };
    prefer(&mut workloads, |it| is_tenants(&it.root));
    prefer(&mut workloads, |it| {
        text_at(&it.root, "spec.replicas") != "0"
    });
    prefer(&mut workloads, |it| {
        it.model()
            .is_some_and(|(name, _)| name == values.text(F::Model))
    });
    if let Some(half) = workloads.iter().find(|it| it.is_half()) {
        let what = "splits prefill from decode, which cpol does not model";
        return Err(about(&half.root, Code::NotModelled, what, BY_HAND));
    }
    prefer(&mut workloads, |it| {
        backends.iter().any(|backend| backend.selects(it))
    });
    if workloads.len() > 1 {
        return Err(several(
            &workloads.iter().map(|it| &it.root).collect::<Vec<_>>(),
        ));
    }
    let workload = workloads.pop();
    if let Some(crowded) = workload.filter(|it| it.engines > 1) {
        let what = format!(
            "has {} commands that start an engine in one pod",
            crowded.engines
        );
        return Err(about(&crowded.root, Code::SeveralFleets, &what, BY_HAND));
    }
    backends.retain(|it| workload.is_none_or(|workload| it.selects(workload)));
    prefer(&mut backends, |it| is_tenants(&it.0));
    if backends.len() > 1 {
        return Err(several(
            &backends.iter().map(|it| &it.0).collect::<Vec<_>>(),
        ));
    }
    let backend = backends.pop();
    let of_workload = workload
        .filter(|it| it.runtime == Runtime::Sglang)
        .map(|it| &it.root);
    match of_workload.or(backend.filter(|it| it.is_for_sglang()).map(|it| &it.0)) {
        Some(root) => Err(about(
            root,
            Code::NotModelled,
            "is for SGLang, which schedules and caches by other rules than vLLM",
            BY_HAND,
        )),
        None => Ok((workload, backend)),
    }
}
