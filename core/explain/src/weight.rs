//! The memory that results take, for holding them to the limit.

use crate::report::{Candidate, Compared, Lookup, LookupChange, Remedy, Response, StageResult};

/// With what an allocator adds.
fn block(bytes: usize) -> usize {
    if bytes == 0 {
        0
    } else {
        (bytes + 8).next_multiple_of(16).max(32)
    }
}

fn texts<const N: usize>(texts: [&String; N]) -> usize {
    texts.iter().map(|text| block(text.capacity())).sum()
}

fn list<T>(items: &Vec<T>, held_by: impl Fn(&T) -> usize) -> usize {
    block(items.capacity() * size_of::<T>()) + items.iter().map(held_by).sum::<usize>()
}

fn response(response: &Response) -> usize {
    let offers = list(&response.replica_scores, |it| texts([&it.replica_id]));
    texts([&response.adapter_id]) + offers
}

fn stage(stage: &StageResult) -> usize {
    let values = list(&stage.values, |(_, value)| match value {
        Compared::Text(text) => texts([text]),
        _ => 0,
    });
    texts([&stage.label, &stage.detail]) + values
}

fn remedy(remedy: &Remedy) -> usize {
    let change = remedy.policy.iter().zip(&remedy.field);
    let change =
        change.map(|(policy, field)| texts([&policy.namespace, &policy.name, field, field]));
    texts([&remedy.text]) + change.sum::<usize>()
}

fn candidate(it: &Candidate) -> usize {
    texts([&it.replica_id, &it.brief, &it.why])
        + it.parting.as_ref().map_or(0, |words| texts([words]))
        + list(&it.strip, |_| 0)
        + it.run.as_ref().map_or(0, |run| texts([&run.age]))
        + it.remedy.as_ref().map_or(0, remedy)
}

pub(crate) fn of_lookup(it: &Lookup) -> u64 {
    let asked = &it.request;
    let bytes = size_of::<Lookup>()
        + texts([&it.at, &it.summary])
        + texts([
            &asked.tenant_id,
            &asked.model_id,
            &asked.hash_scheme,
            &asked.adapter_id,
        ])
        + list(&asked.segments, |segment| texts([&segment.name]))
        + it.policy
            .as_ref()
            .map_or(0, |it| texts([&it.namespace, &it.name]))
        + it.affinity
            .as_ref()
            .map_or(0, |it| texts([&it.digest, &it.replica_id]))
        + response(&it.response)
        + list(&it.stages, stage)
        + list(&it.candidates, candidate);
    bytes as u64
}

pub(crate) fn of_change(it: &LookupChange) -> u64 {
    let replicas = list(&it.replicas, |replica| texts([&replica.replica_id]));
    (size_of::<LookupChange>() + response(&it.old) + response(&it.new) + replicas) as u64
}
