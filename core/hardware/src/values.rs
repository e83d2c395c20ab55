//! A fleet's values as they are gathered. The first to be offered for a field holds.

use std::collections::BTreeMap;

use cpol_input::replay::{FleetField, Site};
use cpol_syntax::Value;
use cpol_syntax::diagnostic::{Code, Problems};
use cpol_syntax::shape::Type;
use cpol_syntax::words::{grouped, printable};
use cpol_syntax::write::inline;
use serde_yaml::Value as Yaml;

use crate::report::{FleetSource, FleetValue};

#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub source: FleetSource,
    pub from: String,
    pub site: Site,
}

impl Origin {
    pub(crate) fn new(source: FleetSource, from: &str, site: &Site) -> Self {
        Self {
            source,
            from: from.chars().map(printable).collect(),
            site: site.clone(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Values(pub BTreeMap<FleetField, (Yaml, Origin)>);

impl Values {
    pub(crate) fn offer(&mut self, field: FleetField, value: impl Into<Yaml>, origin: &Origin) {
        self.0
            .entry(field)
            .or_insert_with(|| (value.into(), origin.clone()));
    }

    pub(crate) fn offer_default(&mut self, field: FleetField, site: &Site) {
        if let Some(value) = field.default() {
            self.offer(
                field,
                value,
                &Origin::new(FleetSource::Default, "default", site),
            );
        }
    }

    pub(crate) fn has(&self, field: FleetField) -> bool {
        self.0.contains_key(&field)
    }

    pub(crate) fn get(&self, field: FleetField) -> &Yaml {
        self.0.get(&field).map_or(&Yaml::Null, |it| &it.0)
    }

    pub(crate) fn origin(&self, field: FleetField) -> Option<&Origin> {
        Some(&self.0.get(&field)?.1)
    }

    pub(crate) fn source(&self, field: FleetField) -> Option<FleetSource> {
        Some(self.origin(field)?.source)
    }

    /// That of the first of these that somebody gave, or else of the last.
    pub(crate) fn site(&self, fields: &[FleetField]) -> Site {
        let origins = || fields.iter().filter_map(|it| self.origin(*it));
        let given = origins().find(|it| it.source < FleetSource::WorkedOut);
        given
            .or(origins().next_back())
            .map(|it| it.site.clone())
            .unwrap_or_default()
    }

    /// 0 if it has none.
    pub(crate) fn number(&self, field: FleetField) -> u64 {
        self.get(field).as_u64().unwrap_or(0)
    }

    pub(crate) fn text(&self, field: FleetField) -> &str {
        self.get(field).as_str().unwrap_or_default()
    }

    pub(crate) fn names(&self, field: FleetField) -> impl Iterator<Item = &str> {
        let items = self.get(field).as_sequence().into_iter().flatten();
        items.filter_map(Yaml::as_str)
    }

    /// As people read it.
    pub(crate) fn shown(&self, field: FleetField) -> String {
        let text = match self.get(field) {
            Yaml::String(text) => text.clone(),
            map @ Yaml::Mapping(_) if field == FleetField::Model => {
                let name = map["_name_or_path"].as_str().filter(|it| !it.is_empty());
                let kind = map["model_type"].as_str().map(|it| format!("a {it} model"));
                name.map(str::to_owned)
                    .or(kind)
                    .unwrap_or("your model".to_owned())
            }
            other => inline(other, false),
        };
        text.chars().map(printable).collect()
    }

    /// Holds the numbers that files gave to the ranges of those that are written.
    pub(crate) fn check_ranges(&self, problems: &mut Problems) {
        for (field, (value, origin)) in &self.0 {
            if let Some(Type::Int { min, max }) = field.path().pop().map(|it| it.kind)
                && origin.source != FleetSource::Written
                && !value.as_i64().is_some_and(|it| (min..=max).contains(&it))
            {
                let message = format!("{} gives `{field}` as {}", origin.from, self.shown(*field));
                let help = format!(
                    "Write it in a Replay, as a whole number from {} to {}.",
                    grouped(min),
                    grouped(max)
                );
                problems.error(origin.site.problem(Code::OutOfRange, message, help));
            }
        }
    }

    pub(crate) fn report(&self) -> Vec<FleetValue> {
        let row = |(field, (value, origin)): (&FleetField, &(Yaml, Origin))| FleetValue {
            field: field.to_string(),
            value: (value.as_i64().map(Value::Int))
                .or(value.as_bool().map(Value::Bool))
                .unwrap_or_else(|| Value::Text(self.shown(*field))),
            source: origin.source,
            from: origin.from.clone(),
        };
        self.0.iter().map(row).collect()
    }
}
