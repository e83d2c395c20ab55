//! Holds a tree to a [`Type`], collecting every fault.

use cpol_base::clock::{Duration, Instant};

use super::{Property, Shape, Type, advice, read};
use crate::diagnostic::{Code, Problem, Problems};
use crate::document::{Node, Scalar, Style, paste};
use crate::words::{grouped, quoted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// A scalar has the type that YAML 1.1 gives it.
    Kubernetes,
    /// A scalar is whatever its field wants, if it can be read as that.
    Cpol,
}

pub fn check(node: &Node, kind: Type, dialect: Dialect, problems: &mut Problems) {
    if problems.is_full() {
        return;
    }
    match kind {
        Type::Any | Type::Embedded => {}
        Type::OrMap(_) if node.is_map() => {}
        Type::OrMap(kind) => check(node, *kind, dialect, problems),
        Type::List(item) if node.is_list() => {
            node.items()
                .for_each(|node| check(&node, *item, dialect, problems));
        }
        Type::Map(value) if node.is_map() => {
            // A null segment length is an error; a null label or stage is not.
            let is_judged = |node: &Node| !node.is_null() || matches!(value, Type::OrMap(_));
            for node in node.entries().map(|entry| entry.value).filter(is_judged) {
                check(&node, *value, dialect, problems);
            }
        }
        Type::Object(shape) if node.is_map() => check_object(node, shape, dialect, problems),
        _ => match check_scalar(node, kind, dialect) {
            Err(error) => problems.error(error),
            Ok(()) => {
                if let Some(warning) = misread(node, kind, dialect) {
                    problems.warn(Problem {
                        path: node.path(),
                        ..warning
                    });
                }
            }
        },
    }
}

fn check_object(node: &Node, shape: &Shape, dialect: Dialect, problems: &mut Problems) {
    for entry in node.entries() {
        let value = &entry.value;
        match shape.property(entry.key) {
            _ if problems.is_full() => return,
            // kubectl drops nulls before the cluster can object to their keys.
            None if dialect == Dialect::Kubernetes && value.is_null() => {
                problems.warn(advice::unknown_field(&entry, shape));
            }
            None => problems.error(advice::unknown_field(&entry, shape)),
            Some(property)
                if property.name != entry.key && node.written(property.name).is_some() =>
            {
                let message = format!(
                    "{} and `{}` are the same field",
                    value.name(),
                    property.name
                );
                problems.error(value.key_problem(Code::Conflict, message, "Keep one of them."));
            }
            Some(_) if value.is_null() => {}
            Some(property) => check_property(value, property, dialect, problems),
        }
    }
    for property in shape
        .properties
        .iter()
        .filter(|known| known.is_required && node.get(known).is_none())
    {
        problems.error(node.missing(property.name, property.help));
    }
}

pub fn check_property(
    value: &Node,
    property: &Property,
    dialect: Dialect,
    problems: &mut Problems,
) {
    let is_negative = || match (property.kind, value.scalar()) {
        (Type::Int { .. }, Some(Scalar::Int(number))) => (i64::from(i32::MIN)..0).contains(&number),
        (Type::Score, Some(Scalar::Text(text))) => {
            text.starts_with('-') && text.parse::<f32>().is_ok_and(|v| v < 0.0 && v.is_finite())
        }
        _ => false,
    };
    match property.backstop {
        Some(backstop) if is_negative() => {
            let message = format!("{} must not be negative", value.name());
            problems.slip(
                value.problem(
                    Code::OutOfRange,
                    message,
                    "Remove it, or use a value of 0 or more.",
                ),
                backstop,
            );
        }
        _ => check(value, property.kind, dialect, problems),
    }
}

fn check_scalar(node: &Node, kind: Type, dialect: Dialect) -> Result<(), Problem> {
    let wrong_type = || advice::wrong_type(node, kind);
    if !node.is_scalar() || node.is_null() {
        return Err(wrong_type());
    }
    let text = node.text();
    let string = || {
        if dialect == Dialect::Cpol || matches!(node.scalar(), Some(Scalar::Text(_))) {
            Ok(text)
        } else {
            Err(advice::not_a_string(node, kind))
        }
    };
    let require = |is_valid: bool| {
        if is_valid {
            Ok(())
        } else {
            Err(advice::invalid_value(node, kind))
        }
    };
    match kind {
        Type::Text => string().map(drop),
        Type::Bool if matches!(node.scalar(), Some(Scalar::Bool(_))) => Ok(()),
        Type::Int { min, max } => {
            let number = match (dialect, node.scalar()) {
                (Dialect::Cpol, _) => read::int(text),
                (_, Some(Scalar::Int(number))) => Some(number),
                _ => None,
            };
            let is_huge =
                || matches!(node.scalar(), Some(Scalar::Float(value)) if value.fract() == 0.0);
            match number {
                Some(number) if (min..=max).contains(&number) => Ok(()),
                None if !is_huge() => Err(wrong_type()),
                _ => {
                    let message = format!("{} is out of range: {}", node.name(), quoted(text));
                    let help = format!(
                        "Use a whole number from {} to {}.",
                        grouped(min),
                        grouped(max)
                    );
                    Err(node.problem(Code::OutOfRange, message, help))
                }
            }
        }
        Type::Float => require(read::float(text).is_some_and(f32::is_finite)),
        Type::WireFloat => require(read::float(text).is_some()),
        Type::Duration { min } => match Duration::parse(string()?) {
            Ok(duration) if duration.0 >= min => Ok(()),
            Ok(_) => {
                let bound = if min > 0 {
                    "be above 0"
                } else {
                    "not be negative"
                };
                Err(node.problem(
                    Code::OutOfRange,
                    format!("{} must {bound}", node.name()),
                    "Use a duration such as `30m`.",
                ))
            }
            Err(error) => Err(advice::invalid_duration(node, &error)),
        },
        Type::Timestamp => require(Instant::parse_rfc3339(string()?).is_some()),
        Type::Base64 => require(read::base64(node).is_some()),
        Type::Score => require(read::is_score(string()?)),
        Type::Choice(names) => require(names.contains(&text)),
        Type::WireEnum(names) => require(read::wire_enum(node, names).is_some()),
        _ => Err(wrong_type()),
    }
}

/// A warning for a valid scalar that is not read as it looks.
fn misread(node: &Node, kind: Type, dialect: Dialect) -> Option<Problem> {
    match (kind, dialect) {
        (Type::Text, _) if node.style() != Style::Multiline => {
            paste::damaged_value(node.text(), node.span())
        }
        (Type::Int { .. }, Dialect::Kubernetes) => {
            let (Scalar::Int(read), Ok(meant)) =
                (node.scalar()?, node.text().replace('_', "").parse::<i64>())
            else {
                return None;
            };
            (read != meant).then(|| {
                let message = format!(
                    "{} is read as {read}: a leading zero makes it octal",
                    quoted(node.text())
                );
                node.problem(Code::OctalNumber, message, format!("Write `{meant}`."))
            })
        }
        _ => None,
    }
}
