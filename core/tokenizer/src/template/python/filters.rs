//! Jinja's filters that minijinja lacks, or has in another form.

use minijinja::value::{Rest, ValueKind, ValueOrKwargs};
use minijinja::{Environment, Error, State, Value, filters};

use super::operators::{escaped, marked_like};
use super::{as_text, bind, json, methods, no_generator, text};
use crate::template::bounds::check_size;

type Arguments = Rest<ValueOrKwargs>;

pub(super) fn add_to(environment: &mut Environment) {
    // Jinja's `attr` finds no key, it lays out `pprint` in another way, and it lacks the others.
    for name in ["attr", "bool", "chain", "lines", "pprint", "split", "zip"] {
        environment.remove_filter(name);
    }
    environment.add_filter("tojson", json::dumps);
    environment.add_filter("string", string);
    for (name, filter) in [
        ("capitalize", Value::from_function(filters::capitalize)),
        ("lower", Value::from_function(filters::lower)),
        ("safe", Value::from_function(filters::safe)),
        ("title", Value::from_function(filters::title)),
        ("upper", Value::from_function(filters::upper)),
    ] {
        environment.add_filter(name, move |state: &mut State, value: &Value| {
            filter.call(state, &[string(value)])
        });
    }
    environment.add_filter("replace", replace);
    environment.add_filter("trim", |value: &Value, characters: Option<&str>| {
        let text = text(value);
        let trimmed = text.trim_matches(methods::among(characters));
        marked_like(value, trimmed.to_owned())
    });
    for name in ["e", "escape"] {
        environment.add_filter(name, |value: &Value| {
            Value::from_safe_string(escaped(value).into_owned())
        });
    }
    environment.add_filter("center", |value: &Value, width: Option<i64>| {
        methods::pad(&text(value), "center", &[width.unwrap_or(80).into()])
    });
    environment.add_filter("wordcount", |value: &Value| {
        let text = text(value);
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.filter(|word| !word.is_empty()).count()
    });
    environment.add_filter("indent", indent);
    environment.add_filter("int", int);
    environment.add_filter("float", |value: &Value, arguments: Arguments| {
        let [default] = bind(["default"], &arguments.into_values())?;
        Ok::<_, Error>(real(value).map_or(default.unwrap_or(0.0.into()), Value::from))
    });
    environment.add_filter("round", round);
    for name in ["count", "length"] {
        environment.add_filter(name, |value: &Value| {
            filters::length(no_generator(value, "count")?)
        });
    }
    environment.add_filter("last", |value: &Value| {
        filters::last(no_generator(value, "take the last of")?.clone())
    });
    environment.add_filter("join", join);
    environment.add_filter("truncate", truncate);
}

fn string(value: &Value) -> Value {
    match value.kind() {
        ValueKind::String => value.clone(),
        _ => text(value).into(),
    }
}

fn replace(state: &mut State, value: &Value, arguments: Arguments) -> Result<Value, Error> {
    let [old, new, count] = bind(["old", "new", "count"], &arguments.into_values())?;
    let texts = [old, new].into_iter().flatten().map(|it| string(&it));
    let given: Vec<_> = texts.chain(count).collect();
    methods::call(state, &string(value), "replace", &given)
}

fn indent(value: &Value, arguments: Arguments) -> Result<Value, Error> {
    let [width, first, blank] = bind(["width", "first", "blank"], &arguments.into_values())?;
    let [first, blank] = [first, blank].map(|flag| flag.is_some_and(|it| it.is_true()));
    let width = width.unwrap_or(4.into());
    let spaces = width.as_usize().unwrap_or(0);
    check_size(spaces)?;
    let margin = (width.as_str()).map_or_else(|| " ".repeat(spaces), str::to_owned);
    let (ended, mut indented) = (format!("{}\n", as_text(value)?), String::new());
    for (at, line) in methods::lines(&ended, false).enumerate() {
        let (end, has_margin) = match at {
            0 => ("", first),
            _ => ("\n", blank || !line.is_empty()),
        };
        indented.extend([end, if has_margin { &margin } else { "" }, line]);
        check_size(indented.len())?;
    }
    Ok(marked_like(value, indented))
}

fn real(value: &Value) -> Option<f64> {
    match value.kind() {
        ValueKind::Bool => Some(value.is_true().into()),
        _ => text(value).trim().parse().ok(),
    }
}

fn int(value: &Value, arguments: Arguments) -> Result<Value, Error> {
    let [default, base] = bind(["default", "base"], &arguments.into_values())?;
    let base = base.and_then(|base| base.as_usize());
    let base = base.filter(|base| value.as_str().is_some() && (2..=36).contains(base));
    let exact = i128::from_str_radix(text(value).trim(), base.unwrap_or(10) as u32).ok();
    let rounded = || real(value).filter(|it| it.is_finite()).map(|it| it as i128);
    Ok((exact.or_else(rounded)).map_or(default.unwrap_or(0.into()), Value::from))
}

fn round(state: &mut State, value: &Value, arguments: Arguments) -> Result<Value, Error> {
    let [precision, method] = bind(["precision", "method"], &arguments.into_values())?;
    let method = method.unwrap_or("common".into());
    // Jinja divides after `ceil` or `floor`, so even a whole number comes out as a float.
    let value = match real(value) {
        Some(real) if value.is_integer() && method.as_str() != Some("common") => real.into(),
        _ => value.clone(),
    };
    Value::from_function(filters::round)
        .call(state, &[value, precision.unwrap_or(0.into()), method])
}

fn join(state: &State, items: &Value, arguments: Arguments) -> Result<String, Error> {
    let [separator, attribute] = bind(["d", "attribute"], &arguments.into_values())?;
    let (separator, mut joined) = (separator.unwrap_or_default(), String::new());
    for (at, mut item) in items.try_iter()?.enumerate() {
        state.consume_fuel(1)?;
        match attribute.as_ref().map(|key| (key, key.as_str())) {
            Some((_, Some(path))) => {
                item = path.split('.').try_fold(item, |it, key| it.get_attr(key))?;
            }
            Some((index, None)) => item = item.get_item(index)?,
            None => {}
        }
        if at > 0 {
            joined.push_str(&text(&separator));
        }
        joined.push_str(&text(&item));
        check_size(joined.len())?;
    }
    Ok(joined)
}

fn truncate(whole: &str, arguments: Arguments) -> Result<String, Error> {
    let names = ["length", "killwords", "end", "leeway"];
    let [length, cuts_words, end, leeway] = bind(names, &arguments.into_values())?;
    let number = |it: Option<Value>, default| it.and_then(|it| it.as_usize()).unwrap_or(default);
    let (length, end) = (
        number(length, 255),
        end.as_ref().map_or(Ok("..."), as_text)?,
    );
    if whole.chars().count() <= length.saturating_add(number(leeway, 5)) {
        return Ok(whole.to_owned());
    }
    let room = length.saturating_sub(end.chars().count());
    let kept: String = whole.chars().take(room).collect();
    Ok(match kept.rsplit_once(' ') {
        Some((words, _)) if !cuts_words.is_some_and(|it| it.is_true()) => [words, end].concat(),
        _ => kept + end,
    })
}
