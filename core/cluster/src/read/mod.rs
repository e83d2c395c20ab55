//! Sorts the files into scrapes, other exports and manifests, and reads each.

mod damage;
mod objects;
mod scrape;
mod sequence;
mod timed;

use std::ops::Range;

use cpol_base::limits::TEXT_BYTES;
use cpol_input::manifest::warn_of_harm;
use cpol_input::parsed::Parsed;
use cpol_input::program::Program;
use cpol_syntax::diagnostic::{Code, Diagnostic, Layer, Problem, Problems, Severity, no_errors};
use cpol_syntax::document::{self, too_large};
use cpol_syntax::door::{ASK_PROMETHEUS, FileKind, is_scrape, name_strangers};
use cpol_syntax::source::{Source, Sources, Span};
use cpol_syntax::words::{grouped, quoted};

use crate::cluster::Cluster;
use crate::history::samples::Samples;
use crate::history::{engines::Engines, servers};

/// What is of no known kind may be a server's complaint, which is quoted.
const TAKEN: [FileKind; 8] = [
    FileKind::Export,
    FileKind::EngineScrape,
    FileKind::ClusterObjects,
    FileKind::Manifest,
    FileKind::OtherObjects,
    FileKind::Message,
    FileKind::Empty,
    FileKind::Unknown,
];

/// A history is read once through, and is never a tree as a manifest is.
const HISTORY_BYTES: usize = 2 * TEXT_BYTES;

pub(crate) fn read(files: &[Source]) -> (Cluster, Vec<Diagnostic>) {
    let (mut cluster, mut samples) = (Cluster::default(), Samples::default());
    let (all, mut problems) = (Sources::new(files), Problems::new(Layer::Resolution));
    if all.bytes() > HISTORY_BYTES {
        let message = format!(
            "these files are larger than the limit of {} MiB",
            HISTORY_BYTES >> 20
        );
        let help = "Ask Prometheus for a shorter time, or a longer `step`.";
        problems.error(Problem::new(Code::Limit, Span::default(), message, help));
        return (cluster, problems.locate(&all));
    }
    let is_history =
        |it: &&Source| document::split(it.text()).len() == 1 && timed::is_timed(it.text());
    let (histories, others): (Vec<_>, Vec<_>) = files.iter().partition(is_history);
    let sources = Sources::new(histories.iter().copied());
    for ((base, text), file) in sources.texts().zip(&histories) {
        let count = timed::read(text, base, &mut samples, &mut problems);
        cluster.exports.push(history_in(file, count));
    }
    let mut diagnostics = problems.locate(&sources);
    if !others.is_empty() || histories.is_empty() {
        diagnostics.extend(read_others(&others, &mut cluster, &mut samples));
    }
    samples.put_in_order();
    (cluster.servers, cluster.engines) = (servers(&samples), Engines::all(&samples));
    if cluster.servers.is_empty() && !samples.tracks.is_empty() && no_errors(&diagnostics) {
        let message = "these histories have no series of the inference-cache server";
        let error = Problem::new(Code::WrongScrape, Span::default(), message, ASK_PROMETHEUS);
        diagnostics.push(error.locate(Severity::Error, &all));
    }
    diagnostics.sort_by_key(|it| it.severity);
    (cluster, diagnostics)
}

fn history_in(file: &Source, series: usize) -> String {
    let name = if file.name().is_empty() {
        String::new()
    } else {
        quoted(file.name()) + ": "
    };
    format!("{name}{} series with their times", grouped(series))
}

fn read_others(files: &[&Source], cluster: &mut Cluster, samples: &mut Samples) -> Vec<Diagnostic> {
    let sources = Sources::new(files.iter().copied());
    let mut problems = Problems::new(Layer::Resolution);
    if sources.bytes() > TEXT_BYTES {
        problems.error(too_large());
        return problems.locate(&sources);
    }
    let mut rest = Rest::of(&sources);
    read_scrapes(files, &mut rest, (cluster, samples), &mut problems);

    let texts = rest.sources();
    // Faults of syntax are reported by the next reading.
    let mut tree = document::read(&Sources::new(&texts), &mut problems.clone());
    sources.namespace.clone_into(&mut tree.namespace);
    for (_, root) in tree.documents().filter(|(_, root)| !root.is_null()) {
        if objects::read(&root, cluster, &mut problems) {
            rest.blank(root.span().range());
        }
    }
    let has_exports = !cluster.exports.is_empty();
    read_manifests(&rest, cluster, &mut problems);
    if !has_exports && problems.errors() == 0 {
        problems.error(Problem::new(
            Code::NothingUsable,
            Span::default(),
            "there is no export of a cluster here to diagnose",
            "Add a history from Prometheus, scrapes of the server's /metrics, a CacheIndex or a \
             /snapshot.",
        ));
    }
    name_strangers(&sources, &TAKEN, &mut problems);
    let mut diagnostics = problems.locate(&sources);
    diagnostics.retain(|found| match found.code {
        Code::SkippedKind => !objects::KINDS.iter().any(|it| found.message.contains(it)),
        code => code != Code::StatusIgnored,
    });
    diagnostics
}

fn read_scrapes(
    files: &[&Source],
    rest: &mut Rest,
    (cluster, samples): (&mut Cluster, &mut Samples),
    problems: &mut Problems,
) {
    let mut scrapes = Vec::new();
    for (base, text) in rest.original.texts() {
        if text.trim_start_matches('\u{feff}').trim().is_empty() {
            problems.warn(damage::empty_file(base));
        }
        for (offset, whole) in document::split(text) {
            let chunk = whole.strip_prefix("---").unwrap_or(whole);
            let start = base + offset + whole.len() - chunk.len();
            if timed::is_timed(chunk) {
                let count = timed::read(chunk, start, samples, problems);
                cluster.exports.push(history_in(
                    files[rest.original.file_at(start as u32)],
                    count,
                ));
            } else if is_scrape(chunk) {
                scrapes.extend(scrape::read(chunk, start, &mut cluster.exports, problems));
            } else if let Some(error) = damage::cut_json(chunk, start) {
                problems.error(error);
            } else {
                continue;
            }
            rest.blank(start..start + chunk.len());
        }
    }
    let file_of = |it: &scrape::Scrape| files[rest.original.file_at(it.end.start)].name();
    let names: Vec<&str> = scrapes.iter().map(file_of).collect();
    cluster
        .exports
        .extend(sequence::add(scrapes, &names, samples, problems));
}

fn read_manifests(rest: &Rest, cluster: &mut Cluster, problems: &mut Problems) {
    let texts = rest.sources();
    let mut sources = Sources::new(&texts);
    sources.namespace = rest.original.namespace;
    let parsed = Parsed::read(&sources, problems);
    for error in problems.errors_mut() {
        damage::blame_the_cut(error, &sources);
    }
    if parsed.objects().next().is_some() {
        let program = Program::of(&parsed, &sources, None, problems);
        warn_of_harm(&parsed, &program, problems);
        let objects = program.objects.iter();
        (cluster.exports)
            .extend(objects.map(|it| format!("{} {}/{}", it.kind(), it.namespace, it.name)));
        cluster.store = program.store;
    }
}

/// The files with spaces for what has been read, so that every place stays where it was.
struct Rest<'a> {
    original: &'a Sources<'a>,
    /// Each with the offset at which it starts.
    texts: Vec<(usize, Vec<u8>)>,
}

impl<'a> Rest<'a> {
    fn of(original: &'a Sources<'a>) -> Self {
        let texts = original.texts().map(|(base, text)| (base, text.into()));
        Self {
            original,
            texts: texts.collect(),
        }
    }

    fn blank(&mut self, range: Range<usize>) {
        let (base, bytes) = &mut self.texts[self.original.file_at(range.start as u32)];
        let within = bytes
            .iter_mut()
            .take(range.end - *base)
            .skip(range.start - *base);
        for byte in within.filter(|byte| !b"\r\n".contains(byte)) {
            *byte = b' ';
        }
    }

    fn sources(&self) -> Vec<Source> {
        let source = |(_, bytes): &(_, Vec<u8>)| Source::new("", String::from_utf8_lossy(bytes));
        self.texts.iter().map(source).collect()
    }
}
