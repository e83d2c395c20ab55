//! Python takes any argument by position or by name, and minijinja's filters each in one way.

use minijinja::value::{Kwargs, Rest, ValueOrKwargs};
use minijinja::{Environment, State, Value};

use super::{bind, bind_with_none};

#[derive(Clone, Copy)]
enum Takes {
    Names,
    Positions,
}

/// An alias that no template can spell, and Jinja's parameters in their order. The library's filter
/// keeps its name, as only under that does it count its fuel.
const SIGNATURES: [(&str, [&str; 3], Takes); 9] = [
    ("(batch)", ["linecount", "fill_with", ""], Takes::Positions),
    ("(slice)", ["slices", "fill_with", ""], Takes::Positions),
    (
        "(default)",
        ["default_value", "boolean", ""],
        Takes::Positions,
    ),
    (
        "(dictsort)",
        ["case_sensitive", "by", "reverse"],
        Takes::Names,
    ),
    (
        "(groupby)",
        ["attribute", "default", "case_sensitive"],
        Takes::Names,
    ),
    ("(max)", ["case_sensitive", "attribute", ""], Takes::Names),
    ("(min)", ["case_sensitive", "attribute", ""], Takes::Names),
    (
        "(sort)",
        ["reverse", "case_sensitive", "attribute"],
        Takes::Names,
    ),
    (
        "(unique)",
        ["case_sensitive", "attribute", ""],
        Takes::Names,
    ),
];

fn name_of(alias: &str) -> &str {
    alias.trim_matches(['(', ')'])
}

/// What to call in a filter's place.
pub(crate) fn alias(filter: &str) -> &str {
    let name = if filter == "d" { "default" } else { filter };
    let mut aliases = SIGNATURES.iter().map(|(alias, ..)| *alias);
    aliases.find(|it| name_of(it) == name).unwrap_or(filter)
}

pub(super) fn add_to(environment: &mut Environment) {
    for (alias, names, takes) in SIGNATURES {
        let filter = move |state: &mut State, value: Value, given: Rest<ValueOrKwargs>| {
            let (given, mut arguments) = (given.into_values(), vec![value]);
            match takes {
                Takes::Names => arguments.push(by_name(names, bind(names, &given)?).into()),
                Takes::Positions => arguments.extend(by_position(bind_with_none(names, &given)?)),
            }
            state.apply_filter(name_of(alias), &arguments)
        };
        environment.add_filter(alias, filter);
    }
}

fn by_name(names: [&str; 3], bound: [Option<Value>; 3]) -> Kwargs {
    let pairs = names.into_iter().zip(bound);
    pairs
        .filter_map(|(name, value)| Some((name, value?)))
        .collect()
}

/// Only `default` can lack one before the last, and its own is the empty string.
fn by_position(bound: [Option<Value>; 3]) -> impl Iterator<Item = Value> {
    let count = bound
        .iter()
        .rposition(Option::is_some)
        .map_or(0, |at| at + 1);
    bound
        .into_iter()
        .take(count)
        .map(|it| it.unwrap_or("".into()))
}
