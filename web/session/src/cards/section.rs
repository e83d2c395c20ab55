//! Controls for the fields of a map. They are read from the tree, not from the checked program, so
//! that a control holding a bad value keeps showing it.

use cpol_input::kind::Kind;
use cpol_input::shapes::scenario as key;
use cpol_syntax::document::Node;
use cpol_syntax::shape::read::Fields;
use cpol_syntax::shape::{Property, Type, dotted};
use serde::{Deserialize, Serialize};

use crate::analysis::Analysis;
use crate::edit::Place;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Control {
    pub name: String,
    pub help: String,
    pub place: Place,
    /// As written; empty if it is absent.
    pub value: String,
    pub placeholder: String,
    /// Empty for free text. An empty one among them stands for leaving the field out.
    pub choices: Vec<String>,
    /// It is not written while it is empty, since it has no default to go back to.
    pub is_required: bool,
    /// Sentences, which are written just as they are typed.
    pub is_prose: bool,
}

/// A map in the text, written or not, whose fields can be given controls.
pub(super) struct Section<'t> {
    pub fields: Fields<'t>,
    pub place: Place,
    /// The Scenario's `defaults`, which stand in for absent keys.
    defaults: Fields<'t>,
}

impl<'t> Section<'t> {
    pub(super) fn root(analysis: &'t Analysis, kind: Kind) -> Self {
        let fields = Fields {
            node: analysis.reading.parsed.first(kind),
        };
        Self {
            defaults: fields.object(&key::DEFAULTS),
            fields,
            place: Place::of(kind),
        }
    }

    pub(super) fn inner(&self, node: Option<Node<'t>>, place: Place) -> Self {
        Self {
            fields: Fields { node },
            place,
            defaults: self.defaults.clone(),
        }
    }

    pub(super) fn object(&self, property: &Property) -> Self {
        self.inner(self.fields.get(property), self.place.field(property))
    }

    /// Each item of a list in `range`, with its position.
    pub(super) fn items(
        &self,
        list: &Property,
        range: std::ops::Range<usize>,
    ) -> impl Iterator<Item = (usize, Self)> {
        let items = self
            .fields
            .items(list)
            .enumerate()
            .take(range.end)
            .skip(range.start);
        items.map(|(at, node)| (at, self.inner(Some(node), self.place.field(list).item(at))))
    }

    pub(super) fn control(&self, property: &Property) -> Control {
        let choices: Vec<&str> = match property.kind {
            Type::Choice(names) if property.default.is_none() => [&[""], names].concat(),
            Type::Choice(names) => names.to_vec(),
            Type::WireEnum(names) => names.iter().take(3).map(|(name, _)| *name).collect(),
            Type::Bool => vec!["false", "true"],
            _ => Vec::new(),
        };
        Control {
            name: property.name.to_owned(),
            help: property.help.to_owned(),
            place: self.place.field(property),
            value: self
                .fields
                .get(property)
                .map_or("", |node| node.text())
                .to_owned(),
            placeholder: self.defaults.text(property).to_owned(),
            choices: choices.into_iter().map(str::to_owned).collect(),
            is_required: property.is_required,
            is_prose: false,
        }
    }

    pub(super) fn controls(&self, properties: &[&Property]) -> Vec<Control> {
        properties
            .iter()
            .map(|property| self.control(property))
            .collect()
    }

    pub(super) fn nested(&self, outer: &Property, inner: &Property) -> Control {
        Control {
            name: dotted(&[outer, inner]),
            ..self.object(outer).control(inner)
        }
    }

    /// `None` if it is written with wire fields.
    pub(super) fn prompt(&self) -> Option<Vec<String>> {
        let is_wire = key::WIRE_FIELDS
            .iter()
            .any(|wire| self.fields.get(wire).is_some());
        (!is_wire).then(|| {
            self.fields
                .items(&key::PROMPT)
                .map(|name| name.text().to_owned())
                .collect()
        })
    }
}
