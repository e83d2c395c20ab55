//! The knobs of the policy that governs the selected lookup, or the Replay.

use cpol_input::policy::{Field, FieldExt, PolicySpec, ValueSource};
use cpol_input::store::{PolicyRef, Store};
use cpol_syntax::write::block;
use serde::{Deserialize, Serialize};

use crate::analysis::Analysis;
use crate::edit::{find_policy, policy_value};

const MOST_NAMED: usize = 50;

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
    /// The namespaces of the text's other policies.
    pub elsewhere: Vec<String>,
    pub manifest: String,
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
        let others = store
            .policies()
            .filter(|other| other.namespace != policy.namespace);
        let mut elsewhere: Vec<String> = others
            .take(MOST_NAMED)
            .map(|other| other.namespace.clone())
            .collect();
        elsewhere.dedup();
        let shadowed = store
            .policies_in(&policy.namespace)
            .skip(1)
            .take(MOST_NAMED);
        Some(Self {
            knobs: Field::ALL.iter().map(knob).collect(),
            shadowed: shadowed.map(|other| other.name.clone()).collect(),
            elsewhere,
            manifest: block(&policy_value(&policy, &spec), 0),
            policy,
        })
    }
}

fn shown_policy(analysis: &Analysis, store: &Store) -> Option<PolicyRef> {
    let (query, program, is_ok) = (analysis.query, analysis.program(), analysis.reading.is_ok());
    let replay = program.replay.clone().unwrap_or_default();
    let tenant = match analysis.selected() {
        Some(selected) => &*selected.lookup.keys.tenant,
        None if query.is_replay => &replay.tenant,
        None => program
            .store
            .policies()
            .next()
            .map_or(&replay.tenant, |policy| &policy.namespace),
    };
    let last_shown = query.policy.clone().filter(|_| !is_ok);
    let mut policy = last_shown.or_else(|| program.governing_policy(store, tenant))?;
    // A policy that a bad value has just created exists in the text, though not in the store.
    policy.exists |= !is_ok;
    Some(policy)
}
