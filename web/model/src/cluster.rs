//! A cluster's exports, as they are gathered, and the cases that their diagnosis opens as.

use std::collections::HashMap;
use std::rc::Rc;

use cpol_base::limits::TEXT_BYTES;
use cpol_cluster::report::Diagnosis;
use cpol_input::kind::Kind;
use cpol_session::{DocumentId, Tab};
use cpol_syntax::diagnostic::{Code, Severity};
use cpol_syntax::door::{Declared, FileKind, declared};
use cpol_syntax::source::Source;
use cpol_traffic::Trace;
use serde::{Deserialize, Serialize};

use crate::files::Incoming;
use crate::job::{Job, Worker};
use crate::keeping::{Document, fingerprint};
use crate::remote::Remote;
use crate::requests::{is_stand_in, without};
use crate::samples::is_sample_export;
use crate::tokenizers::Toolbox;
use crate::{Area, EXAMPLES, Model};

const KEY: &str = "cpol.exports.v1";
/// They share a quota with the tab's text, which matters more.
const KEPT_BYTES: usize = 1 << 20;
const OWN_TEXT: &str = "your manifest";
/// How a reconstruction writes the step.
const LOOKUP: &str = "\n  - {lookup: ";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub name: String,
    pub text: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct DiagnosisJob(Vec<Export>);

impl Job for DiagnosisJob {
    const WORKER: Worker = Worker::Diagnoses;
    type Output = Diagnosis;

    fn run(&self, _: &Trace, _: &Toolbox, _: &mut dyn FnMut(f64)) -> Diagnosis {
        let source = |file: &Export| Source::new(&*file.name, &*file.text);
        cpol_cluster::diagnose(&self.0.iter().map(source).collect::<Vec<_>>())
    }
}

/// What a document is to the diagnosis.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum DiagnosisPart {
    Finding(usize),
    Replicas,
    Replay(usize),
    /// It only has the findings above it.
    Unrelated,
}

#[derive(Clone, Copy, Debug)]
pub enum Message {
    Open(DiagnosisPart),
    Remove(usize),
    MoveUp(usize),
    DownloadNote,
    Close,
}

#[derive(Default)]
pub struct Cluster {
    pub files: Vec<Export>,
    /// Of those files. `None` until the worker answers.
    pub diagnosis: Option<Rc<Diagnosis>>,
    remote: Remote<DiagnosisJob>,
    /// The documents that the findings are shown above.
    parts: HashMap<DocumentId, DiagnosisPart>,
    /// False after a reload, which must bring back what the tab showed.
    opens_first: bool,
}

impl Cluster {
    pub fn is_busy(&self) -> bool {
        self.remote.is_busy()
    }

    /// A file that was refused gives way to the next that comes, which may be its mended copy.
    fn discard_refused(&mut self) {
        let faults = self.diagnosis.iter().flat_map(|it| &it.diagnostics);
        for error in faults.filter(|it| it.severity == Severity::Error) {
            if error.code != Code::NothingUsable {
                self.files.retain(|file| file.name != error.file);
            }
        }
    }

    /// A second scrape may well have the first one's name, so nothing is replaced.
    fn add(&mut self, name: &str, text: &str) {
        if self.files.iter().any(|file| file.text == text) {
            return;
        }
        let numbered = (2..=self.files.len() + 1).map(|number| format!("{name} ({number})"));
        let mut names = [name.to_owned()].into_iter().chain(numbered);
        let name = names.find(|name| self.files.iter().all(|file| file.name != *name));
        self.files.push(Export {
            name: name.unwrap_or_default(),
            text: text.to_owned(),
        });
    }
}

impl Model {
    /// `None` where the findings are not shown.
    pub fn diagnosis_part(&self) -> Option<DiagnosisPart> {
        self.cluster.parts.get(&self.session.document).copied()
    }

    /// Whether they are manifests that join the findings on screen.
    pub(crate) fn are_for_the_findings(&self, texts: &[Incoming]) -> bool {
        let is_sample = self
            .cluster
            .files
            .iter()
            .any(|it| is_sample_export(&it.text));
        self.diagnosis_part().is_some()
            && !is_sample
            && texts.iter().all(|it| bears_on_a_diagnosis(&it.text))
    }

    /// The objects on screen, unless they are only there to teach.
    fn own_manifests(&mut self) -> Option<String> {
        let document = self.document().clone();
        let text = &self.session.query.text;
        if bears_on_a_diagnosis(text) {
            return Some(text.clone());
        }
        let objects_in = |text| without(&[Kind::Scenario, Kind::Replay], text);
        let own = objects_in(text);
        let is_an_examples = EXAMPLES
            .iter()
            .any(|it| objects_in(it.text).trim() == own.trim());
        let is_made_up = document.is_nudge || document.is_reconstruction || is_stand_in(&own);
        (bears_on_a_diagnosis(&own) && !is_an_examples && !is_made_up).then_some(own)
    }

    /// Says whether it did.
    pub(crate) fn take_exports(&mut self, texts: &[Incoming]) -> bool {
        let is_sample = texts.iter().any(|it| is_sample_export(&it.text));
        let was_sample = self
            .cluster
            .files
            .iter()
            .any(|it| is_sample_export(&it.text));
        // Only exports that are in sight are joined.
        let joins = self.diagnosis_part().is_some() && is_sample == was_sample;
        let own = self.own_manifests().filter(|_| !joins && !is_sample);
        let cluster = &mut self.cluster;
        cluster.discard_refused();
        let held = cluster
            .files
            .iter()
            .filter(|_| joins)
            .map(|it| it.text.len());
        if held
            .chain(texts.iter().map(|it| it.text.len()))
            .sum::<usize>()
            > TEXT_BYTES
        {
            let limit = TEXT_BYTES >> 20;
            (self.session).say(format!(
                "Nothing was opened: the exports would pass {limit} MiB."
            ));
            return false;
        }
        let brings_policy = texts.iter().any(|it| has_policy(&it.text));
        cluster
            .files
            .retain(|file| joins && !(brings_policy && file.name == OWN_TEXT));
        if let Some(own) = own.filter(|_| !brings_policy) {
            cluster.add(OWN_TEXT, &own);
        }
        for Incoming { name, text, .. } in texts {
            cluster.add(name, text);
        }
        self.is_reference = false;
        self.diagnose_anew();
        true
    }

    pub(crate) fn update_cluster(&mut self, message: Message) {
        let files = &mut self.cluster.files;
        match message {
            Message::Open(part) => return self.show_part(part),
            Message::Remove(at) if at < files.len() => _ = files.remove(at),
            Message::MoveUp(at) if (1..files.len()).contains(&at) => files.swap(at - 1, at),
            Message::DownloadNote => return self.download_note(),
            Message::Close => files.clear(),
            Message::Remove(_) | Message::MoveUp(_) => return,
        }
        self.diagnose_anew();
    }

    fn download_note(&self) {
        let names = self.cluster.files.iter().map(|it| &*it.name);
        let command = format!(
            "cpol diagnose --format markdown {}",
            shlex::try_join(names).unwrap_or_default()
        );
        if let Some(diagnosis) = &self.cluster.diagnosis {
            let note = cpol_cluster::note::markdown(diagnosis, &command);
            self.browser.download("incident.md", "text/markdown", &note);
        }
    }

    fn diagnose_anew(&mut self) {
        let (cluster, browser) = (&mut self.cluster, &*self.browser);
        (cluster.diagnosis, cluster.opens_first) = (None, true);
        cluster
            .parts
            .values_mut()
            .for_each(|part| *part = DiagnosisPart::Unrelated);
        cluster
            .parts
            .insert(self.session.document, DiagnosisPart::Unrelated);
        browser.unstore(Area::Tab, KEY);
        if cluster.files.is_empty() {
            cluster.parts.clear();
            cluster.remote.cancel(browser);
        } else {
            cluster
                .remote
                .start(DiagnosisJob(cluster.files.clone()), browser);
            let json = serde_json::to_string(&cluster.files).unwrap_or_default();
            if json.len() <= KEPT_BYTES {
                browser.store(Area::Tab, KEY, &json);
            }
        }
        self.remember_tab();
    }

    /// After a reload.
    pub(crate) fn restore_exports(&mut self, part: Option<DiagnosisPart>) {
        let (cluster, browser) = (&mut self.cluster, &*self.browser);
        let stored = browser.stored(Area::Tab, KEY).unwrap_or_default();
        cluster.files = serde_json::from_str(&stored).unwrap_or_default();
        if part.is_some() && cluster.files.is_empty() {
            self.session.say(
                "Your exports were too large for the browser to keep. Open them again to see \
                 their findings.",
            );
        } else if let Some(part) = part {
            cluster.parts.insert(self.session.document, part);
            cluster
                .remote
                .start(DiagnosisJob(cluster.files.clone()), browser);
        }
    }

    pub(crate) fn receive_diagnosis(&mut self, reply: Result<String, String>) {
        let diagnosis = match self.cluster.remote.receive(reply, &*self.browser) {
            Some(Ok((_, diagnosis))) => diagnosis,
            Some(Err(reason)) => return self.session.say(reason),
            None => return,
        };
        let first = match &diagnosis {
            Diagnosis { ok: false, .. } => None,
            Diagnosis { findings, .. } if !findings.is_empty() => Some(DiagnosisPart::Finding(0)),
            Diagnosis {
                replicas: Some(_), ..
            } => Some(DiagnosisPart::Replicas),
            Diagnosis { replays, .. } if !replays.is_empty() => Some(DiagnosisPart::Replay(0)),
            _ => Some(DiagnosisPart::Unrelated),
        };
        self.cluster.diagnosis = Some(Rc::new(diagnosis));
        if let Some(part) =
            first.filter(|_| self.cluster.opens_first && self.diagnosis_part().is_some())
        {
            self.show_part(part);
        }
    }

    /// With no case to show, that is the user's manifest, if one came.
    fn show_part(&mut self, part: DiagnosisPart) {
        let Some(diagnosis) = self.cluster.diagnosis.clone() else {
            return;
        };
        let text = match part {
            DiagnosisPart::Finding(at) => diagnosis.findings.get(at).map(|it| &it.reconstruction),
            DiagnosisPart::Replicas => diagnosis.replicas.as_ref(),
            DiagnosisPart::Replay(at) => diagnosis.replays.get(at).map(|it| &it.text),
            DiagnosisPart::Unrelated => (self.cluster.files.iter().map(|file| &file.text))
                .rfind(|text| has_policy(text) && FileKind::of(text) == FileKind::Manifest),
        };
        let Some(text) = text.cloned() else {
            return;
        };
        let mut viewpoint = self.carried_over();
        viewpoint.is_replay = matches!(part, DiagnosisPart::Replay(_));
        viewpoint.lookup = Some(text.matches(LOOKUP).count()).filter(|last| *last > 1);
        let shown = &self.session.query;
        if shown.text != text || shown.viewpoint.is_replay != viewpoint.is_replay {
            let document = Document {
                fingerprint: Some(fingerprint(&text)),
                is_reconstruction: part != DiagnosisPart::Unrelated,
                ..Document::default()
            };
            self.open(&text, viewpoint, document);
            self.follow_in_address();
        }
        self.tab = match (part, self.tab) {
            (_, Tab::Yaml) if part != DiagnosisPart::Replicas => Tab::Yaml,
            (DiagnosisPart::Replicas, _) => Tab::Replicas,
            (DiagnosisPart::Replay(_), _) => Tab::Fleet,
            (_, tab) => tab,
        };
        self.cluster.parts.insert(self.session.document, part);
        self.remember_tab();
    }
}

fn has_policy(text: &str) -> bool {
    declared(text).contains(&Declared::Policy)
}

/// Whether it has a cluster's objects, and no Scenario or Replay of its own.
fn bears_on_a_diagnosis(text: &str) -> bool {
    let kinds = declared(text);
    !kinds.is_empty() && !kinds.contains(&Declared::ScenarioOrReplay)
}
