//! A lookup's present answer, as its `expect`.

use cpol_explain::{History, Runner};
use cpol_input::shapes::scenario as key;
use cpol_syntax::write::map;
use serde_yaml::Value as Yaml;

use crate::analysis::Reading;

/// With more candidates than this, only the reason code is expected.
const MOST_NAMED: usize = 40;

/// `None` if the text has errors, or that step is no lookup.
pub(super) fn answer_at(text: &str, step: usize) -> Option<Yaml> {
    let program = Some(Reading::of(text)).filter(Reading::is_ok)?.program;
    let mut runner = Runner::new(
        program.scenario.as_ref()?,
        &program.objects,
        None,
        History::default(),
    );
    runner.run_until(step);
    let (_, request) = runner.next_lookup().filter(|(at, _)| *at == step)?;
    let lookup = runner.explain(step, request, None).lookup;
    let mut fields = vec![(
        key::REASON_CODE.name,
        lookup.response.reason_code.as_str().into(),
    )];
    if lookup.candidates.len() <= MOST_NAMED {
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
    Some(map(fields))
}
