//! What keeps a template's time and memory bounded.
//!
//! minijinja's fuel counts steps and bytes. But its lists are lazy and shared, so that a few steps
//! can make one that takes for ever to print, or that overflows the stack when it is dropped. So
//! each list and dict is weighed as it is made, with all that it holds.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use minijinja::value::{DynObject, Enumerator, Object, ObjectRepr, ValueKind};
use minijinja::{Error, ErrorKind, State, Value};

use super::invalid;
use super::python::printing;

/// Of one value, and of the output.
pub(super) const BYTES: usize = 16 << 20;
/// Macros and blocks write the same text again at each level.
const WRITTEN_BYTES: usize = 4 * BYTES;
const DEPTH: usize = 100;
pub(super) const ITEM_BYTES: usize = 32;
const BYTES_PER_FUEL: usize = 64;

type Entries = IndexMap<Value, Value>;

/// Enough for a template that looks at every message for each of them.
pub(super) fn fuel(variables: &Value, messages: usize) -> u64 {
    let bytes = Weight::of(variables).map_or(BYTES, |weight| weight.bytes) as u64;
    (1_000_000 + 8 * bytes + 32 * (messages as u64).pow(2)).min(200_000_000)
}

fn stopped(what: &'static str) -> Error {
    Error::new(ErrorKind::OutOfFuel, what)
}

fn too_large() -> Error {
    stopped("grows past 16 MiB")
}

pub(super) fn check_size(bytes: usize) -> Result<(), Error> {
    if bytes > BYTES {
        return Err(too_large());
    }
    Ok(())
}

/// Counts what goes to the output, or to a macro's or a block's.
pub(super) fn count_written(state: &mut State, bytes: usize) -> Result<(), Error> {
    struct Written(usize);
    let Written(total) = state.get_or_insert_extension(Written(0));
    *total += bytes;
    if *total > WRITTEN_BYTES {
        return Err(too_large());
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Weight {
    pub bytes: usize,
    pub depth: usize,
}

impl Weight {
    fn add(&mut self, item: Self) {
        self.bytes = self.bytes.saturating_add(item.bytes + ITEM_BYTES);
        self.depth = self.depth.max(item.depth + 1);
    }

    /// It fails for what may change after it was weighed.
    pub(super) fn of(value: &Value) -> Result<Self, Error> {
        if let Some(known) = value.downcast_object_ref::<Weighed>() {
            return Ok(known.weight);
        }
        let mut weight = Self::default();
        let mut add = |item: &Value| {
            weight.add(Self::of(item)?);
            if weight.depth > DEPTH {
                return Err(stopped("nests its values without end"));
            }
            check_size(weight.bytes)
        };
        match (value.kind(), value.downcast_object_ref::<Entries>()) {
            (_, Some(entries)) => (entries.iter().flat_map(<[_; 2]>::from)).try_for_each(add)?,
            (ValueKind::Seq | ValueKind::Iterable, _) => {
                value.try_iter()?.try_for_each(|item| add(&item))?;
            }
            (ValueKind::Map, _) => {
                return Err(invalid(
                    "cpol cannot keep a namespace, a loop or a macro inside another value",
                ));
            }
            _ => weight.bytes = value.as_str().map_or(0, str::len),
        }
        Ok(weight)
    }
}

/// What Python has where cpol has a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    Plain,
    /// It has no length, and is true even if it is empty.
    Generator,
    /// A dict's keys, values or items, with the name that it prints under.
    View(&'static str),
}

impl Form {
    pub(super) fn of(value: &Value) -> Self {
        (value.downcast_object_ref::<Weighed>()).map_or(Self::Plain, |it| it.form)
    }
}

/// A list or a dict that knows its weight, and prints as Python's does.
#[derive(Debug)]
struct Weighed {
    inner: DynObject,
    weight: Weight,
    form: Form,
}

impl Object for Weighed {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        self.inner.repr()
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.inner.get_value(key)
    }

    fn get_value_by_str(self: &Arc<Self>, key: &str) -> Option<Value> {
        self.inner.get_value_by_str(key)
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        self.inner.enumerate()
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        self.inner.enumerator_len()
    }

    fn is_true(self: &Arc<Self>) -> bool {
        self.form == Form::Generator || self.inner.is_true()
    }

    fn call_method(self: &Arc<Self>, _: &mut State, _: &str, _: &[Value]) -> Result<Value, Error> {
        Err(ErrorKind::UnknownMethod.into())
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printing::text(&Value::from_dyn_object(self.inner.clone())))
    }
}

fn weighed(inner: DynObject, weight: Weight) -> Value {
    Value::from_object(Weighed {
        inner,
        weight,
        form: Form::Plain,
    })
}

fn total<'a>(items: impl Iterator<Item = &'a Value>) -> Weight {
    items.fold(Weight::default(), |mut total, item| {
        total.add(Weight::of(item).unwrap_or_default());
        total
    })
}

/// For items that are known not to be too large, such as the request's own.
pub(super) fn list(items: impl IntoIterator<Item = Value>) -> Value {
    let items: Vec<_> = items.into_iter().collect();
    let weight = total(items.iter());
    weighed(DynObject::new(Arc::new(items)), weight)
}

/// Of a repeated key, the last value counts.
pub(super) fn dict(entries: impl IntoIterator<Item = (Value, Value)>) -> Value {
    let entries: Entries = entries.into_iter().collect();
    let weight = total(entries.iter().flat_map(<[_; 2]>::from));
    weighed(DynObject::new(Arc::new(entries)), weight)
}

/// Whether it is a dict, and not a namespace, a loop or a macro.
pub(super) fn is_dict(value: &Value) -> bool {
    value.kind() == ValueKind::Map
        && (value.downcast_object_ref::<Weighed>().is_some()
            || value.downcast_object_ref::<Entries>().is_some())
}

/// Takes each value that the template makes.
pub(super) fn made(state: &State, value: &Value) -> Result<Value, Error> {
    let is_list = matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable);
    let Some(object) = value.as_object().filter(|_| is_list || is_dict(value)) else {
        check_size(value.as_str().map_or(0, str::len))?;
        return Ok(value.clone());
    };
    if object.downcast_ref::<Weighed>().is_some() {
        return Ok(value.clone());
    }
    let weight = Weight::of(value)?;
    state.consume_fuel(value.len().unwrap_or(weight.bytes / ITEM_BYTES) as u64)?;
    Ok(match value.kind() {
        ValueKind::Iterable => list(value.try_iter()?),
        // Only the library's own type is a tuple to it, so it is weighed again at each use.
        _ if value.is_tuple() => visited(state, value)?,
        _ => weighed(object.clone(), weight),
    })
}

/// Takes what in Python is made as something other than a list.
pub(super) fn made_as(state: &State, value: &Value, form: Form) -> Result<Value, Error> {
    let value = made(state, value)?;
    Ok(match value.downcast_object_ref::<Weighed>() {
        Some(list) => Value::from_object(Weighed {
            inner: list.inner.clone(),
            weight: list.weight,
            form,
        }),
        None => value,
    })
}

/// Takes a value that is about to be walked whole, or kept in a namespace.
pub(super) fn visited(state: &State, value: &Value) -> Result<Value, Error> {
    let bytes = Weight::of(value)?.bytes;
    state.consume_fuel((bytes / BYTES_PER_FUEL) as u64)?;
    Ok(value.clone())
}

/// Takes the right side of a comparison, which costs no more than its lighter side.
pub(super) fn compared(state: &State, value: &Value) -> Result<Value, Error> {
    match value.kind() {
        ValueKind::Seq => visited(state, value),
        _ => Ok(value.clone()),
    }
}
