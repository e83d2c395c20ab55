//! A compiled template, whose instructions are rewritten to act as Python's and to stay in bounds.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use minijinja::machinery::{
    CodeGenerator, Instruction, Instructions, eval, make_string_output, parse,
};
use minijinja::{AutoEscape, Environment, Error, State, Value};

use super::python::{self, DICT_METHODS};
use super::{bounds, source};

const GENERATORS: [&str; 9] = [
    "batch",
    "items",
    "map",
    "reject",
    "rejectattr",
    "select",
    "selectattr",
    "slice",
    "unique",
];

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = python::environment();
    environment.add_global(source::ONE, 1);
    // No template can spell these names.
    environment.add_filter("(made)", bounds::made);
    environment.add_filter("(generated)", |state: &State, value: &Value| {
        bounds::made_as(state, value, bounds::Form::Generator)
    });
    environment.add_filter("(kept)", |value: &Value| {
        bounds::Weight::of(value).map(|_| value.clone())
    });
    environment.add_filter("(compared)", bounds::compared);
    environment.add_filter("(looped)", python::looped);
    environment.add_filter("(order)", python::order);
    environment.add_filter("+", python::add);
    environment.add_filter("~", python::concatenate);
    environment.add_filter("%", python::remainder);
    environment.add_filter(".", python::attribute);
    environment.add_filter("[]", python::item);
    environment
});

self_cell::self_cell!(
    struct Compiled {
        owner: String,
        #[covariant]
        dependent: Instructions,
    }
);

pub(super) struct Program(Compiled);

impl Program {
    pub(super) fn new(source: String) -> Result<Self, Error> {
        let compiled = Compiled::try_new(source, |source| {
            let mut generator = CodeGenerator::new("", source);
            generator.compile_stmt(&parse(source, "", source::syntax())?);
            Ok(rewritten(&generator.finish().0))
        });
        compiled.map(Self)
    }

    pub(super) fn run(&self, variables: Value, fuel: u64) -> Result<String, Error> {
        let (mut environment, mut text) = (ENVIRONMENT.clone(), String::new());
        environment.set_fuel(Some(fuel));
        eval(
            &environment,
            self.0.borrow_dependent(),
            variables,
            &BTreeMap::new(),
            &mut make_string_output(&mut text),
            AutoEscape::None,
        )?;
        bounds::check_size(text.len()).map(|()| text)
    }
}

/// What stands in an instruction's place.
fn replacement<'a>(old: &Instruction<'a>, previous: Option<&Instruction>) -> Vec<Instruction<'a>> {
    use Instruction as I;
    let filter = |name, arguments| I::ApplyFilter(name, Some(arguments), u8::MAX);
    let order = |sign: &str| vec![I::LoadConst(sign.into()), filter("(order)", 3)];
    let constant = match previous {
        Some(I::LoadConst(value)) => Some(value.as_str().unwrap_or_default()),
        _ => None,
    };
    let is_position = matches!(previous, Some(I::LoadConst(value)) if value.is_number());
    match old {
        I::Add => vec![filter("+", 2)],
        I::StringConcat => vec![filter("~", 2)],
        I::Rem => vec![filter("%", 2)],
        I::GetAttr(name) if DICT_METHODS.contains(name) => {
            vec![I::LoadConst((*name).into()), filter(".", 2)]
        }
        I::GetItem if is_position || constant.is_none_or(|key| DICT_METHODS.contains(&key)) => {
            vec![filter("[]", 2)]
        }
        I::PushLoop(_) => vec![filter("(looped)", 1), old.clone()],
        // The formatter counts what is written.
        I::EmitRaw(text) => vec![I::LoadConst((*text).into()), I::Emit],
        I::SetAttr(_) => vec![I::Swap, filter("(kept)", 1), I::Swap, old.clone()],
        I::Lt => order("<"),
        I::Lte => order("<="),
        I::Gt => order(">"),
        I::Gte => order(">="),
        I::ApplyFilter(name, arguments, slot) => {
            let taker = if GENERATORS.contains(name) {
                "(generated)"
            } else {
                "(made)"
            };
            vec![
                I::ApplyFilter(python::alias(name), *arguments, *slot),
                filter(taker, 1),
            ]
        }
        I::Eq | I::Ne | I::In if constant.is_none() => {
            vec![filter("(compared)", 1), old.clone()]
        }
        I::Mul
        | I::Slice
        | I::BuildList(_)
        | I::BuildTuple(_)
        | I::BuildMap(_)
        | I::CallFunction(..)
        | I::CallMethod(..)
        | I::CallObject(_) => vec![old.clone(), filter("(made)", 1)],
        _ => vec![old.clone()],
    }
}

fn rewritten<'a>(old: &Instructions<'a>) -> Instructions<'a> {
    use Instruction as I;
    let mut new = Instructions::new(old.name(), old.source());
    // Where each old instruction now starts, and then where they end.
    let mut starts = vec![0];
    for (at, instruction) in (0..).map_while(|at| Some((at, old.get(at)?))) {
        let line = old.get_line(at).unwrap_or(1) as u16;
        let previous = at.checked_sub(1).and_then(|before| old.get(before));
        let added = replacement(instruction, previous).into_iter();
        let last = added.map(|it| new.add_with_line(it, line)).max();
        starts.extend(last.map(|last| last + 1));
    }
    for at in 0..starts[starts.len() - 1] {
        if let Some(
            I::Jump(target)
            | I::JumpIfFalse(target)
            | I::JumpIfFalseOrPop(target)
            | I::JumpIfTrueOrPop(target)
            | I::Iterate(target)
            | I::BuildMacro(_, target, _),
        ) = new.get_mut(at)
        {
            *target = starts[*target as usize];
        }
    }
    new
}
