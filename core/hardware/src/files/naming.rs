//! Which model the files name, and whether they agree.

use cpol_input::replay::{FleetField as F, Site};
use cpol_syntax::diagnostic::{Code, Problems, Severity};
use cpol_syntax::words::quoted;
use cpol_syntax::write::to_value;
use serde_yaml::Value as Yaml;

use super::workload::Workload;
use super::{Files, Named, site_of, title};
use crate::Beside;
use crate::model::{Model, is_built_in};
use crate::report::FleetSource;
use crate::values::{Origin, Values};
use crate::work_out::would_run;

/// Whether both are known, and differ in more than their bits.
pub(super) fn are_unlike(name: &str, other: &Yaml) -> bool {
    matches!([&name.into(), other].map(Model::of), [Ok(one), Ok(other)] if !one.is_like(&other))
}

/// A pod's series have the name that its workload serves.
pub(super) fn doubt_the_scrape(
    workload: &Workload,
    (name, origin): &Named,
    problems: &mut Problems,
) {
    let own: Vec<_> = workload
        .served_names()
        .into_iter()
        .chain(workload.model())
        .collect();
    if own.is_empty() || own.iter().any(|it| it.0 == *name || it.0.contains('$')) {
        return;
    }
    let is_sure = workload
        .model()
        .is_some_and(|it| are_unlike(name, &it.0.into()));
    let message = format!(
        "this scrape is of {}, which {} does not serve",
        quoted(name),
        title(&workload.root)
    );
    let problem = origin
        .site
        .problem(Code::WrongScrape, message, "Scrape one of its own pods.");
    problems.add(
        if is_sure {
            Severity::Error
        } else {
            Severity::Warning
        },
        problem,
    );
}

/// Unless the fleet's names picked the requests, a log may be of another model altogether.
pub(crate) fn doubt_the_log(
    beside: &Beside,
    values: &Values,
    site: &Site,
    problems: &mut Problems,
) {
    let is_picked = beside.has_named_models || values.has(F::LoggedModels);
    let busiest = beside.logged_models.first().filter(|_| !is_picked);
    if let Some(name) = busiest.filter(|it| are_unlike(it, values.get(F::Model))) {
        let message = format!(
            "the log is for {}, but it is replayed on {}",
            quoted(name),
            values.shown(F::Model)
        );
        let (severity, site) = match values.origin(F::Model) {
            Some(it) if it.source == FleetSource::File => (Severity::Warning, &it.site),
            _ => (Severity::Note, site),
        };
        let help = "Unless that is meant, write the log's model as `fleet.model` in a Replay.";
        problems.add(severity, site.problem(Code::OtherModels, message, help));
    }
}

impl Files<'_> {
    /// `loaded` is what the engine is told to load. `labels` are only what it is called.
    pub(super) fn offer_model(
        &self,
        (loaded, labels): (Option<Named>, Vec<Named>),
        beside: &Beside,
        values: &mut Values,
        problems: &mut Problems,
    ) {
        let written = values.0.get(&F::Model).cloned();
        let named = written
            .clone()
            .or(loaded.map(|(name, origin)| (name.into(), origin)));
        let shape = named.as_ref().and_then(|it| Model::of(&it.0).ok());
        let name = named.as_ref().and_then(|it| it.0.as_str());
        let name = name.or(labels.first().map(|it| &*it.0));
        let called = |mut config: Yaml, name: Option<&str>| {
            if let Some((map, name)) = config.as_mapping_mut().zip(name) {
                map.insert("_name_or_path".into(), name.into());
            }
            config
        };
        for (at, config) in self.configs.iter().enumerate() {
            let (site, own) = (site_of(config), Model::of(&to_value(config)).ok());
            let is_taken = at == 0 && (written.is_none() || shape.is_none());
            if is_taken {
                let origin = Origin::new(FleetSource::File, "config.json", &site);
                values
                    .0
                    .insert(F::Model, (called(to_value(config), name), origin));
            }
            let other = if is_taken {
                shape
            } else {
                Model::of(values.get(F::Model)).ok()
            };
            if other.is_some_and(|it| Some(it) != own) {
                let message = format!(
                    "this `config.json` is of another model than {}",
                    quoted(name.unwrap_or("the first"))
                );
                let help = if is_taken {
                    "It is used. Check that it is this fleet's."
                } else {
                    "It is not used."
                };
                problems.warn(site.problem(Code::UnusedFile, message, help));
            }
        }
        if !self.configs.is_empty()
            || written.is_some_and(|it| shape.is_some() || !it.0.is_string())
        {
            return;
        }
        let site = named
            .as_ref()
            .map(|it| it.1.site.clone())
            .unwrap_or_default();
        let fetched = beside.tokenizer.and_then(|(name, text)| {
            let config = called(serde_json::from_str(text).ok()?, Some(name));
            Some((
                config,
                Origin::new(FleetSource::File, "the tokenizer's config.json", &site),
            ))
        });
        let label = labels.into_iter().find(|it| is_built_in(&it.0));
        let label = label.map(|(name, origin)| (name.into(), origin));
        let chosen = match named {
            Some(named) if shape.is_some() => Some(named),
            Some(named) => fetched
                .or(label.filter(|_| !values.has(F::Model)))
                .or(Some(named)),
            // A tokenizer may be given only for its tokens, and must then not stop the replay.
            None => label.or(fetched.filter(|it| would_run(&it.0, values))),
        };
        values.0.extend(chosen.map(|it| (F::Model, it)));
    }
}
