//! The knobs of the policy that governs the selected lookup, or the Replay.

use cpol_input::policy::{Field, FieldExt, PolicySpec, ValueSource};
use cpol_input::store::{PolicyRef, Store};
use serde::{Deserialize, Serialize};

use crate::analysis::Analysis;
use cpol_input::edit::find_policy;

const MOST_NAMED: usize = 50;
const MOST_NAMESPACES: usize = 1_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Knob {
    pub field: Field,
    /// As written; empty if it is absent.
    pub written: String,
    /// What the server enforces; empty if it is unset.
    pub effective: String,
    pub source: ValueSource,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PolicyForm {
    pub policy: PolicyRef,
    pub knobs: Vec<Knob>,
    pub shadowed: Vec<String>,
    /// Of all the text's policies.
    pub namespaces: Vec<String>,
    /// Whether the user says which of them is shown, and not a lookup's `tenantId`.
    pub can_pick: bool,
    /// Whether it came with a borrowed scenario, and is not in the text.
    pub is_borrowed: bool,
}

impl PolicyForm {
    /// `store` is the one in force at the selected step. `None` if no policy can govern the tenant.
    pub(super) fn of(analysis: &Analysis, store: &Store) -> Option<Self> {
        let policy = shown_policy(analysis, store)?;
        let root = find_policy(&analysis.reading.parsed, &policy).filter(|_| policy.exists);
        let spec = root.as_ref().map(PolicySpec::read).unwrap_or_default();
        let knob = |&field: &Field| {
            let written = root
                .as_ref()
                .map_or("", |root| root.text_at(&field.path()))
                .to_owned();
            let (effective, source) = match spec.resolved(field) {
                (_, ValueSource::Default) if !written.is_empty() => {
                    (written.clone(), ValueSource::Written)
                }
                (value, source) => (
                    value.map(|value| value.to_string()).unwrap_or_default(),
                    source,
                ),
            };
            Knob {
                field,
                written,
                effective,
                source,
            }
        };
        let mut seen = hashbrown::HashSet::new();
        let tenants = analysis
            .own()
            .tenants()
            .filter(|tenant| seen.insert(*tenant));
        let namespaces = tenants.take(MOST_NAMESPACES).map(str::to_owned).collect();
        let shadowed = store
            .policies_in(&policy.namespace)
            .skip(1)
            .take(MOST_NAMED);
        let is_borrowed = root.is_some() && find_policy(&analysis.own().parsed, &policy).is_none();
        Some(Self {
            is_borrowed,
            knobs: Field::ALL.iter().map(knob).collect(),
            shadowed: shadowed.map(|other| other.name.clone()).collect(),
            namespaces,
            can_pick: (analysis.borrowed.is_some() && !is_borrowed)
                || analysis.selected().is_none(),
            policy,
        })
    }
}

fn shown_policy(analysis: &Analysis, store: &Store) -> Option<PolicyRef> {
    let (query, program, is_ok) = (analysis.query, analysis.program(), analysis.reading.is_ok());
    let (viewpoint, replayed) = (&query.viewpoint, analysis.reading.replay_tenant());
    let tenant = match analysis.selected() {
        Some(selected) => &*selected.lookup.keys.tenant,
        None if viewpoint.is_replay => &replayed,
        None => analysis
            .reading
            .tenant(viewpoint.namespace.as_deref())
            .unwrap_or(&replayed),
    };
    let last_shown = query.policy.clone().filter(|_| !is_ok);
    let mut policy = last_shown.or_else(|| program.governing_policy(store, tenant))?;
    // A policy that a bad value has just created exists in the text, though not in the store.
    policy.exists |= !is_ok;
    Some(policy)
}
