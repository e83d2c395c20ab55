//! A fleet's files join the text, cut down to what a replay reads, and the Fleet tab follows them.

use std::rc::Rc;

use cpol_fleet::report::{FleetSource, ResolvedFleet};
use cpol_hardware::{Part, essence, gpu_names, model_names, parts_in};
use cpol_input::replay::FleetField;
use cpol_session::cards::{Control, FleetForm};
use cpol_session::{Action, Tab};
use cpol_syntax::diagnostic::{Diagnostic, Severity};
use cpol_syntax::document::{joined, split};
use cpol_syntax::door::{Declared, FileKind, declared};
use cpol_traffic::Trace;

use crate::files::Incoming;
use crate::job::sources;
use crate::keeping::Document;
use crate::{Message, Model, Screen, replay};

/// A larger text is not read again within a keystroke's frame.
const QUICK_BYTES: usize = 256 << 10;

/// What a file describes of a fleet, unless it is to be opened as a manifest.
fn parts_of(file: &Incoming) -> Vec<Part> {
    match file.kind {
        FileKind::ModelConfig => vec![Part::ModelConfig],
        FileKind::EngineScrape | FileKind::OtherObjects | FileKind::ClusterObjects => {
            let (parts, has_own) = parts_in(&file.text);
            if has_own { Vec::new() } else { parts }
        }
        _ => Vec::new(),
    }
}

/// Without the documents that these take the place of.
fn without(parts: &[Part], text: &str) -> String {
    let is_replaced = |document: &str| {
        let (its, has_own) = parts_in(document);
        !has_own && !its.is_empty() && its.iter().all(|it| parts.contains(it))
    };
    let documents = split(text).into_iter().map(|(_, document)| document);
    documents.filter(|it| !is_replaced(it)).collect()
}

impl Model {
    /// A CacheBackend and a scrape are also what a diagnosis is given.
    pub(crate) fn are_for_the_fleet(&self, texts: &[Incoming], is_beside_traffic: bool) -> bool {
        let is_for_others = |it: &Incoming| {
            matches!(it.kind, FileKind::Export | FileKind::Requests)
                || declared(&it.text).contains(&Declared::Index)
        };
        let is_replaying = is_beside_traffic || self.screen() == Screen::Replay;
        let is_telling = |part| match part {
            Part::Workload | Part::ModelConfig => true,
            Part::Scrape => is_replaying || self.diagnosis_part().is_none(),
            Part::Backend => is_replaying,
        };
        !texts.iter().any(is_for_others) && texts.iter().flat_map(parts_of).any(is_telling)
    }

    /// With manifests they are a new text, and alone they join this one. Says whether they opened.
    pub(crate) fn open_fleet(
        &mut self,
        texts: &[Incoming],
        what: &str,
        document: impl Fn(&str) -> Document,
    ) -> bool {
        let (own, mut manifests): (Vec<_>, Vec<_>) =
            texts.iter().partition(|it| !parts_of(it).is_empty());
        manifests.retain(|it| matches!(it.kind, FileKind::Manifest | FileKind::ClusterObjects));
        let documents: Vec<_> = own.iter().map(|it| essence(&it.text)).collect();
        if documents.iter().any(Vec::is_empty) {
            self.session.say(format!(
                "{what} was not opened: a model's `config.json` must be whole JSON."
            ));
            return false;
        }
        let parts: Vec<_> = own.into_iter().flat_map(parts_of).collect();
        let with_fleet = |text: &str| {
            joined(
                [without(&parts, text)]
                    .into_iter()
                    .chain(documents.concat()),
            )
        };
        if manifests.is_empty() {
            self.act(Action::Replace(with_fleet(&self.session.query.text)));
        } else {
            let text = with_fleet(&joined(manifests.iter().map(|it| it.text.clone())));
            if !self.open_text(what, &text, document(&text)) {
                return false;
            }
        }
        for message in [
            Message::Show(Screen::Replay),
            Message::Tab(Tab::Fleet),
            Message::Replay(replay::Message::Run),
        ] {
            self.update(message);
        }
        true
    }

    /// That of the last run, unless the text has changed since.
    pub fn replayed_fleet(&self) -> Option<ResolvedFleet> {
        let run = self
            .replay
            .run
            .as_ref()
            .filter(|_| !self.replay.is_run_stale(&self.session))?;
        run.current.analysis.as_ref()?.fleet.clone()
    }
}

/// The fleet that a text gives before any run, or else its first error.
pub fn foreseen(text: &str) -> Option<Result<ResolvedFleet, Box<Diagnostic>>> {
    (text.len() <= QUICK_BYTES).then_some(())?;
    let report = cpol_fleet::fleet(&sources(text), &Trace::default());
    let error = report
        .diagnostics
        .into_iter()
        .find(|it| it.severity == Severity::Error);
    report.fleet.map(Ok).or(error.map(|it| Err(Box::new(it))))
}

/// Each empty field shows the value in force, and says where that comes from.
pub fn filled_in(form: &FleetForm, fleet: Option<&ResolvedFleet>) -> FleetForm {
    let fill = |control: &Control| {
        let mut control = control.clone();
        let mut values = fleet.iter().flat_map(|it| &it.values);
        if let Some(it) =
            values.find(|it| it.field == control.name && it.source != FleetSource::Default)
        {
            control.placeholder = it.value.to_string();
            match it.source {
                FleetSource::File | FleetSource::Measured => {
                    control.help = format!("{} From {}.", control.help, it.from);
                }
                FleetSource::WorkedOut => control.help += " Worked out, unless you write it.",
                _ => {}
            }
        }
        let names: Vec<_> = match FleetField::from_name(&control.name) {
            Some(FleetField::Model) => model_names().collect(),
            Some(FleetField::Gpu) => gpu_names().collect(),
            _ => return control,
        };
        let unlisted = Some(&*control.placeholder).filter(|it| !names.contains(it));
        control.choices = [""]
            .into_iter()
            .chain(unlisted)
            .chain(names)
            .map(str::to_owned)
            .collect();
        control
    };
    let all = |controls: &Rc<[Control]>| controls.iter().map(fill).collect();
    FleetForm {
        usual: all(&form.usual),
        others: all(&form.others),
        ..form.clone()
    }
}
