//! Where Jinja under Python and `transformers` differs from minijinja.

mod arguments;
mod filters;
mod json;
mod methods;
mod operators;
pub(super) mod printing;
mod signatures;
mod time;

use minijinja::value::{ValueKind, ValueOrKwargs};
use minijinja::{AutoEscape, Environment, Error, Value};
pub(super) use operators::{
    DICT_METHODS, add, attribute, concatenate, item, looped, order, remainder,
};
use printing::text;
pub(super) use signatures::alias;

use self::arguments::{as_text, bind, bind_with_none, no_generator};
pub(super) use self::time::strftime;
use super::bounds::{self, Form, Weight};
use super::{Refusal, invalid};

/// A macro's call counts as six.
const RECURSION: usize = 400;

pub(super) fn environment() -> Environment<'static> {
    let mut environment = Environment::new();
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_recursion_limit(RECURSION);
    environment.set_unknown_method_callback(methods::call);
    environment.set_formatter(|out, state, value| {
        // Python prints its address in memory, which no other run has.
        let text = text(no_generator(value, "print")?);
        bounds::count_written(state, text.len())?;
        Ok(out.write_str(&text)?)
    });

    environment.remove_global("debug");
    environment.add_function("namespace", namespace);
    environment.add_function("raise_exception", |words: &Value| -> Result<(), Error> {
        Err(invalid("refused").with_source(Refusal(text(words).into_owned())))
    });

    filters::add_to(&mut environment);
    signatures::add_to(&mut environment);

    environment.add_test("iterable", |value: &Value| {
        !value.is_none() && (value.as_str().is_some() || value.try_iter().is_ok())
    });
    environment.add_test("sequence", |value: &Value| {
        let kinds = [ValueKind::Undefined, ValueKind::String, ValueKind::Seq];
        (kinds.contains(&value.kind()) && Form::of(value) == Form::Plain) || bounds::is_dict(value)
    });
    environment.add_test("mapping", bounds::is_dict);
    environment.add_test("callable", |value: &Value| {
        value.kind() == ValueKind::Plain
            || (value.kind() == ValueKind::Map && !bounds::is_dict(value))
    });
    environment
}

fn namespace(defaults: Option<ValueOrKwargs>) -> Result<Value, Error> {
    let pairs = (defaults.as_ref()).and_then(|it| it.as_object()?.try_iter_pairs());
    for (_, value) in pairs.into_iter().flatten() {
        Weight::of(&value)?;
    }
    minijinja::functions::namespace(defaults)
}
