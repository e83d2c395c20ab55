//! What a scenario says of itself.

use cpol_input::kind::Kind;
use cpol_input::manifest::Object;
use cpol_input::scenario::Scenario;
use cpol_input::shapes::manifest::{METADATA, NAME};
use cpol_input::shapes::scenario::TITLE;
use serde::{Deserialize, Serialize};

use crate::Borrowed;
use crate::analysis::Analysis;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Introduction {
    pub title: String,
    pub description: String,
    pub borrowed: Option<Borrowed>,
}

impl Introduction {
    pub(crate) fn of(analysis: &Analysis, scenario: &Scenario) -> Self {
        Self {
            title: scenario.title.clone(),
            description: scenario.description.clone(),
            borrowed: analysis.borrowed.clone(),
        }
    }
}

/// What to call the text: its Scenario's title, or else its first object. It may have errors.
pub(crate) fn title(analysis: &Analysis) -> Option<String> {
    const LONGEST: usize = 120;
    let parsed = &analysis.reading.parsed;
    let title = parsed
        .first(Kind::Scenario)
        .map(|root| root.text_at(&[&TITLE]).trim().to_owned());
    let title = title.filter(|title| !title.is_empty()).or_else(|| {
        let (kind, root) = parsed.objects().min_by_key(|(kind, _)| *kind)?;
        Some(match root.text_at(&[&METADATA, &NAME]) {
            "" => kind.to_string(),
            name => format!("{kind} {}/{name}", Object::namespace_of(&root)),
        })
    })?;
    Some(title.chars().take(LONGEST).collect())
}
