//! A call's arguments, bound as Python binds them.

use minijinja::value::DynObject;
use minijinja::{Error, Value};

use super::super::bounds::Form;
use super::super::invalid;

/// Python's arguments, given by position or by name. None counts as absent.
pub(super) fn bind<const N: usize>(
    names: [&str; N],
    given: &[Value],
) -> Result<[Option<Value>; N], Error> {
    Ok(bind_with_none(names, given)?.map(|value| value.filter(|value| !value.is_none())))
}

pub(super) fn bind_with_none<const N: usize>(
    names: [&str; N],
    given: &[Value],
) -> Result<[Option<Value>; N], Error> {
    let (positional, named) = match given {
        [rest @ .., last] if last.is_kwargs() => (rest, last.as_object()),
        _ => (given, None),
    };
    if positional.len() > N {
        return Err(minijinja::ErrorKind::TooManyArguments.into());
    }
    let mut bound: [_; N] = std::array::from_fn(|at| positional.get(at).cloned());
    for (key, value) in named
        .and_then(DynObject::try_iter_pairs)
        .into_iter()
        .flatten()
    {
        let at = names.iter().position(|name| key.as_str() == Some(name));
        bound[at.ok_or_else(|| invalid(format!("there is no argument `{key}`")))?] = Some(value);
    }
    Ok(bound)
}

pub(super) fn no_generator<'a>(value: &'a Value, action: &str) -> Result<&'a Value, Error> {
    if Form::of(value) == Form::Generator {
        return Err(invalid(format!(
            "it cannot {action} a generator without `| list`"
        )));
    }
    Ok(value)
}

pub(super) fn as_text(value: &Value) -> Result<&str, Error> {
    let wrong = || invalid(format!("expected a string, found {}", value.kind()));
    value.as_str().ok_or_else(wrong)
}
