//! Prints `npm/types.ts`, from the Rust types of the results. `./dev types` writes it there.

use std::collections::BTreeMap;

use cpol_core::Stage;
use cpol_core::report::{Checked, Diff, Evaluation, Field, Kind, Replayed, StoredObject, Swept};
use cpol_input::policy::{FieldExt, PolicySpec};
use cpol_input::shapes::manifest::{POLICY_SPEC, TENANT_SPEC};
use cpol_input::shapes::scenario::DROPPING_STAGES;
use cpol_sim::Loss;
use cpol_syntax::shape::{Property, Type};
use ts_rs::{Config, TS, TypeVisitor};

const HEADER: &str =
    "// Written by `./dev types` from the Rust types. Later releases may add fields and names.

/** YAML or JSON, as a string or as the bytes of a file. */
export type Input = string | Uint8Array | ArrayBuffer;
";

/// Every type that the visited ones lead to, by name.
struct Declarations {
    config: Config,
    all: BTreeMap<String, String>,
}

impl Declarations {
    fn declare(&mut self, name: &str, docs: &str, definition: &str) {
        self.all.insert(
            name.to_owned(),
            format!("/** {docs} */\nexport type {name} = {definition};"),
        );
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_some() && !self.all.contains_key(&T::ident(&self.config)) {
            let text = format!(
                "{}export {}",
                T::docs().unwrap_or_default(),
                T::decl(&self.config)
            );
            self.all.insert(T::ident(&self.config), text);
            T::visit_dependencies(self);
        }
    }
}

fn union<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names
        .into_iter()
        .map(|name| format!("{name:?}"))
        .collect::<Vec<_>>()
        .join(" | ")
}

/// Whether the cluster stores it whenever it stores the map around it.
fn is_always_stored(property: &Property) -> bool {
    match Field::find(property.name).filter(|field| !field.is_strategy()) {
        Some(field) => PolicySpec::default().stored(field).is_some(),
        None => property.is_required || property.default.is_some(),
    }
}

/// A `spec` is a plain map in Rust, so its type comes from its shape.
fn stored(kind: Type) -> String {
    match kind {
        Type::Bool => "boolean".to_owned(),
        Type::Int { max, .. } if max >= 1 << 53 => "number | bigint".to_owned(),
        Type::Int { .. } => "number".to_owned(),
        Type::Choice(names) => union(names.iter().copied()),
        Type::Object(shape) if shape.properties.is_empty() => "Record<string, never>".to_owned(),
        Type::Object(shape) => {
            let field = |property: &&Property| {
                let mark = if is_always_stored(property) { "" } else { "?" };
                format!(
                    "\n/** {} */\n{}{mark}: {},",
                    property.help,
                    property.name,
                    stored(property.kind)
                )
            };
            format!(
                "{{{}\n}}",
                shape.properties.iter().map(field).collect::<String>()
            )
        }
        _ => "string".to_owned(),
    }
}

fn typescript() -> String {
    let mut types = Declarations {
        config: Config::new().with_large_int("number"),
        all: BTreeMap::new(),
    };
    let specs = [
        (Kind::CachePolicy, &POLICY_SPEC),
        (Kind::CacheTenant, &TENANT_SPEC),
    ];
    let objects = specs.map(|(kind, spec)| {
        types.declare(
            &format!("{kind}Spec"),
            "As the cluster stores it.",
            &stored(spec.kind),
        );
        format!("\n| {{ kind: \"{kind}\", namespace: string, name: string, spec: {kind}Spec }}")
    });
    types.declare(
        &StoredObject::ident(&types.config),
        "An admitted object.",
        &objects.concat(),
    );
    types.declare(
        "DroppingStage",
        "A stage that can drop a candidate.",
        &union(DROPPING_STAGES.iter().copied()),
    );
    let other_losses = union([Loss::Outranked, Loss::NotFollowed].map(Loss::as_str));
    types.declare(
        "Loss",
        "Why a request missed its best replica.",
        &format!("DroppingStage | {other_losses}"),
    );
    types.visit::<Stage>();
    types.visit::<Checked>();
    types.visit::<cpol_core::report::Diagnosis>();
    types.visit::<Evaluation>();
    types.visit::<Diff>();
    types.visit::<cpol_core::report::FleetReport>();
    types.visit::<Replayed>();
    types.visit::<Swept>();
    types.visit::<cpol_core::report::Prompts>();
    types.visit::<cpol_core::report::Parted>();
    types.visit::<cpol_core::report::SharedTrace>();
    types.visit::<cpol_core::report::Tuned>();
    types.visit::<cpol_core::report::FleetSize>();
    let lines = types
        .all
        .values()
        .flat_map(|text| std::iter::once("").chain(text.lines()));
    lines.fold(HEADER.to_owned(), |text, line| {
        text + line.trim_end() + "\n"
    })
}

fn main() {
    print!("{}", typescript());
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_committed_types_are_current() {
        assert!(
            include_str!("../../types.ts") == super::typescript(),
            "run `./dev types`"
        );
    }
}
