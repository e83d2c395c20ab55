//! What differs between two lists of tools.

use super::stretches;
use crate::Json;
use crate::parting::{order_keys, tool_name};
use crate::report::PartingCause as Cause;

/// Each cause, and the bytes of the tools that both have.
pub(super) fn between(earlier: &[Json], later: &[Json]) -> (Vec<Cause>, usize) {
    let by_name: hashbrown::HashMap<_, _> = earlier
        .iter()
        .zip(0..)
        .map(|(it, at)| (tool_name(it), at))
        .collect();
    let places: Vec<(usize, usize)> = (later.iter().enumerate())
        .filter_map(|(at, tool)| Some((*by_name.get(tool_name(tool))?, at)))
        .collect();
    let mut found = Vec::new();
    if places.len() < earlier.len().max(later.len()) {
        found.push(Cause::ToolSet);
    }
    if !places.is_sorted() {
        found.push(Cause::ToolOrder);
    }
    for &(ours, theirs) in places
        .iter()
        .filter(|(ours, theirs)| earlier[*ours] != later[*theirs])
    {
        found.push(cause_within(&earlier[ours], &later[theirs]));
    }
    (
        found,
        places
            .iter()
            .map(|(ours, _)| earlier[*ours].text_bytes())
            .sum(),
    )
}

/// Of two that are not the same.
pub(super) fn cause_within(earlier: &Json, later: &Json) -> Cause {
    let mut ordered = later.clone();
    order_keys(&mut ordered, earlier);
    let (all, _) = stretches::between(&earlier.pretty(), &ordered.pretty());
    all.first().map_or(Cause::KeyOrder, |(_, it)| it.cause)
}
