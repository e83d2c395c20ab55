//! The tokenizers for a run's Scenarios: the flag's, or else each one's own, loaded once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use cpol_core::Source;
use cpol_input::scenario::Tokenizers;
use cpol_prompt::{Fault, Tokenizer};

use crate::tokenizer::{Choice, named};

/// A name, and the folder of the file that gives it.
type Naming = (String, Option<PathBuf>);

pub(crate) struct ScenarioTokenizers {
    given: Option<Tokenizer>,
    loaded: RefCell<HashMap<Naming, Result<Tokenizer, Fault>>>,
}

impl ScenarioTokenizers {
    pub(crate) fn of(choice: &Choice) -> Result<Self, String> {
        Ok(Self {
            given: choice.given()?,
            loaded: RefCell::default(),
        })
    }

    /// The Scenario is in one of `sources`.
    pub(crate) fn lend<R>(&self, sources: &[Source], work: impl FnOnce(Tokenizers) -> R) -> R {
        let find = |name: &str| {
            if self.given.is_some() || name.is_empty() {
                return Ok(self.given.clone());
            }
            let file = sources.iter().find(|source| source.text().contains(name));
            let path = file.map(|source| Path::new(source.name()));
            let folder = path.and_then(Path::parent).map(Path::to_owned);
            let mut loaded = self.loaded.borrow_mut();
            let entry = loaded.entry((name.to_owned(), folder));
            entry.or_insert_with(|| named(name, path)).clone().map(Some)
        };
        work(Tokenizers::new(&find, &cpol_tokenizer::with_template))
    }
}
