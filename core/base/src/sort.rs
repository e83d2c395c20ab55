//! A stable sort that is compiled once. The library's is compiled anew at each call, and a browser
//! downloads every copy. Only a hot loop should call that.

use std::cmp::Ordering;

pub fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let mut sources = order(items.len(), &|a, b| compare(&items[a], &items[b]));
    permute(&mut sources, &mut |a, b| items.swap(a, b));
}

pub fn by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    by(items, |a, b| key(a).cmp(&key(b)));
}

/// For a hot loop whose items are usually few, which it sorts with no allocation.
pub fn few_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    const FEW: usize = 24;
    if items.len() > FEW {
        return by(items, compare);
    }
    for end in 1..items.len() {
        let mut at = end;
        while at > 0 && compare(&items[at - 1], &items[at]).is_gt() {
            items.swap(at - 1, at);
            at -= 1;
        }
    }
}

/// For each position, where its item is now.
fn order(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources: Vec<usize> = (0..length).collect();
    sources.sort_unstable_by(|a, b| compare(*a, *b).then(a.cmp(b)));
    sources
}

/// Walks each cycle once, marking a position as done by making it its own source.
fn permute(sources: &mut [usize], swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut at = start;
        loop {
            let source = std::mem::replace(&mut sources[at], at);
            if source == start {
                break;
            }
            swap(at, source);
            at = source;
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_sorts_as_the_library_does_and_keeps_ties_in_order() {
        for length in 0..200_usize {
            let mut ours: Vec<_> = (0..length)
                .map(|at| ((at * at + 7 * length) % 23, at))
                .collect();
            let (mut theirs, mut few) = (ours.clone(), ours.clone());
            super::few_by(&mut few, |a, b| a.0.cmp(&b.0));
            super::by_key(&mut ours, |(key, _)| *key);
            theirs.sort_by_key(|(key, _)| *key);
            assert_eq!([&ours, &few], [&theirs; 2]);
        }
    }
}
