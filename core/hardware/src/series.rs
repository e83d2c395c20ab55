//! One line of Prometheus' text format.

use std::collections::BTreeMap;

use prometheus_scraper::borrowed::MetricValue;
use prometheus_scraper::owned::Number;
use prometheus_scraper::{TextFormat, text_parse_family};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Series {
    pub name: String,
    pub labels: BTreeMap<String, String>,
}

impl Series {
    /// With its value.
    pub fn parse(line: &str) -> Option<(Self, f64)> {
        let family = text_parse_family(line, TextFormat::Prometheus).ok()?;
        let metric = family.metric.into_iter().next()?;
        let value = match metric.value {
            MetricValue::Untyped(Number::Int(value)) => value as f64,
            MetricValue::Untyped(Number::Float(value)) => value,
            _ => return None,
        };
        let labels = metric.label.into_iter();
        let series = Self {
            name: family.name.into_owned(),
            labels: (labels.map(|it| (it.name.into_owned(), it.value.into_owned()))).collect(),
        };
        Some((series, value))
    }

    /// Empty if it has none.
    pub fn label(&self, name: &str) -> &str {
        self.labels.get(name).map_or("", String::as_str)
    }
}
