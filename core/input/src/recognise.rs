//! Finds the objects that cpol reads among documents and lists.

use cpol_syntax::diagnostic::{Code, Problem, Problems, Severity};
use cpol_syntax::document::{Node, paste};
use cpol_syntax::source::Span;
use cpol_syntax::words::{nearest, one_of, quoted};

use crate::kind::{KUBERNETES_VERSION, Kind, KindExt};
use crate::shapes::manifest::{API_VERSION, ITEMS, KIND};

pub(crate) struct Recognised<'a> {
    /// `None` for an object of another kind, or a model's `config.json`.
    pub kind: Option<Kind>,
    pub root: Node<'a>,
}

/// Each list's kind and version, and the kind that its items inherit.
const LISTS: [(&str, &str, Option<Kind>); 3] = [
    ("List", "v1", None),
    (
        "CachePolicyList",
        KUBERNETES_VERSION,
        Some(Kind::CachePolicy),
    ),
    (
        "CacheTenantList",
        KUBERNETES_VERSION,
        Some(Kind::CacheTenant),
    ),
];

/// Adds the objects in `root` to `found`. Other kinds get a note; near misses of ours get an error.
pub(crate) fn recognise<'a>(
    root: &Node<'a>,
    found: &mut Vec<Recognised<'a>>,
    problems: &mut Problems,
) {
    recognise_in(root, None, found, problems);
}

fn recognise_in<'a>(
    root: &Node<'a>,
    inherited: Option<Kind>,
    found: &mut Vec<Recognised<'a>>,
    problems: &mut Problems,
) {
    if problems.is_full() {
        return;
    }
    if !root.is_map() {
        let help =
            "Start each object with `apiVersion:` and `kind:`, and put `---` between objects.";
        return problems.error(root.problem(Code::NotAnObject, "this is not an object", help));
    }
    let (version, name) = (root.text_at(&[&API_VERSION]), root.text_at(&[&KIND]));
    if let Some(kind) = inherited.filter(|_| version.is_empty() && name.is_empty()) {
        return found.push(Recognised {
            kind: Some(kind),
            root: root.clone(),
        });
    }
    if is_model_config(root) {
        return skip(root, "config.json", found, problems);
    }
    if version.is_empty() || name.is_empty() {
        return report_missing_header(root, problems);
    }
    if let Some(kind) = Kind::from_name(name).filter(|kind| kind.shape_at(version).is_some()) {
        return found.push(Recognised {
            kind: Some(kind),
            root: root.clone(),
        });
    }
    if let Some((.., inherited)) = LISTS
        .iter()
        .find(|list| (list.0, list.1) == (name, version))
    {
        match root.get(&ITEMS) {
            Some(items) if !items.is_list() => {
                problems.error(items.problem(
                    Code::WrongType,
                    "`items` must be a list",
                    "Start each item with `- `.",
                ));
            }
            items => {
                for item in items.iter().flat_map(Node::items) {
                    recognise_in(&item.as_root(), *inherited, found, problems);
                }
            }
        }
        return;
    }
    if let Some(error) = near_miss(root, version, name) {
        problems.error(error);
    } else {
        skip(root, name, found, problems);
    }
}

pub fn is_model_config(root: &Node) -> bool {
    let has = |key: &str| root.written(key).is_some();
    !has(KIND.name)
        && ["model_type", "architectures", "num_hidden_layers"]
            .into_iter()
            .any(has)
}

fn skip<'a>(root: &Node<'a>, name: &str, found: &mut Vec<Recognised<'a>>, problems: &mut Problems) {
    let place = root.get(&KIND).unwrap_or(root.clone());
    let note = skipped(name, place.span()).with_path(place.path());
    problems.add(Severity::Note, note);
    found.push(Recognised {
        kind: None,
        root: root.clone(),
    });
}

pub(crate) fn skipped(name: &str, at: Span) -> Problem {
    let message = format!("skipped an object of kind {}", quoted(name));
    let help = format!(
        "cpol reads {}. A replay also reads what describes its fleet.",
        one_of(Kind::NAMES.iter().copied())
    );
    Problem::new(Code::SkippedKind, at, message, help)
}

fn report_missing_header(root: &Node, problems: &mut Problems) {
    let is_message = root
        .find(&|key| matches!(key, "replicaId" | "replica_id" | "tenantId" | "tenant_id"))
        .is_some();
    let version =
        Kind::from_name(root.text_at(&[&KIND])).map_or(KUBERNETES_VERSION, Kind::api_version);
    for (property, example) in [(&API_VERSION, version), (&KIND, Kind::CachePolicy.as_str())] {
        let key = property.name;
        if !root.text_at(&[property]).is_empty() {
            continue;
        }
        let misspelt = root.find(&|written| written != key && nearest(written, [key]).is_some());
        let damage = root
            .entries()
            .find_map(|entry| paste::damaged_value(entry.key, entry.value.key()?.span()));
        problems.error(match (damage, misspelt) {
            (Some(damage), _) => damage.with_path(key),
            (_, Some(misspelt)) => root.missing(
                key,
                format!("Write `{key}` in place of {}.", misspelt.name()),
            ),
            _ if is_message => root.missing(
                key,
                "This looks like a gRPC message. Put it under \
                 `report:`, `event:` or `lookup:` in a Scenario's steps.",
            ),
            _ => root.missing(key, format!("Add a line such as `{key}: {example}`.")),
        });
    }
}

fn near_miss(root: &Node, version: &str, name: &str) -> Option<Problem> {
    let group = version
        .split('/')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    let is_ours = group.contains("inferencecache")
        || group.contains("cpol")
        || nearest(&group, ["inferencecache.io"]).is_some();
    // Other projects have a CachePolicy or a Scenario too, under a domain of their own.
    if group.contains('.') && !is_ours {
        return None;
    }
    let known = || {
        Kind::ALL
            .iter()
            .map(|kind| (kind.as_str(), kind.api_version()))
            .chain(LISTS.map(|list| (list.0, list.1)))
    };
    let lower = name
        .trim_matches(|c: char| !c.is_ascii_alphanumeric())
        .to_ascii_lowercase();
    let spelt = match lower.as_str() {
        "cpol" | "cachepolicies" | "cache_policy" | "cache-policy" => "cachepolicy",
        other => &other[..other.floor_char_boundary(32)],
    };
    let distance = |known: &str| {
        strsim::generic_levenshtein(&Vec::from(spelt), &Vec::from(known.to_ascii_lowercase()))
    };
    let closest = known()
        .filter(|(known, _)| known.len().abs_diff(spelt.len()) <= 2)
        .min_by_key(|(known, _)| distance(known))
        .filter(|(known, _)| distance(known) <= (known.len() / 4).min(2));
    match closest {
        Some((meant, right_version)) if meant == name => {
            let message = format!("{name} is not served at {}", quoted(version));
            Some(root.get(&API_VERSION)?.problem(
                Code::WrongApiVersion,
                message,
                format!("Write `apiVersion: {right_version}`."),
            ))
        }
        None if !group.contains("cpol") => None,
        _ => {
            let help = closest.map_or("Use `Scenario` or `Replay`.".to_owned(), |(meant, _)| {
                format!("Write `kind: {meant}`.")
            });
            Some(root.get(&KIND)?.problem(
                Code::WrongKind,
                format!("there is no kind {}", quoted(name)),
                help,
            ))
        }
    }
}
