//! A lookup's present answer, as its `expect`.

use cpol_input::shapes::scenario as key;
use cpol_syntax::write::map;
use serde_yaml::Value as Yaml;

use crate::cards::Lanes;

/// With too many candidates to show them all, only the reason code is expected.
pub(super) fn answer(lanes: &Lanes) -> Yaml {
    let lookup = &lanes.lookup;
    let mut fields = vec![(
        key::REASON_CODE.name,
        lookup.response.reason_code.as_str().into(),
    )];
    if !lanes.are_grouped() {
        let offered = lookup
            .response
            .replica_scores
            .iter()
            .map(|offer| Yaml::from(&*offer.replica_id));
        fields.push((key::EXPECTED_REPLICAS.name, offered.collect()));
        let drops: Vec<_> = lookup
            .candidates
            .iter()
            .filter_map(|it| Some((&*it.replica_id, it.dropped_at?.as_str().into())))
            .collect();
        fields.extend((!drops.is_empty()).then(|| (key::DROPPED_AT.name, map(drops))));
    }
    map(fields)
}
