//! Reads the files of a trace or a log, a piece at a time.

use cpol_base::limits;
use cpol_prompt::{Spread, Tokenizer};
use cpol_syntax::diagnostic::{Code, Severity};
use cpol_syntax::door::FileKind;

use crate::log::LogReader;
use crate::refusal::{Position, Refusal, Spot};
use crate::scan::Scanner;
use crate::split::Outcome;
use crate::trace::{Builder, too_much};
use crate::{LogOptions, Trace, row};

const MANY_STRAYS: u32 = 100;
const REQUESTS_HELP: &str = "Give the JSON body of a chat, completions, Responses or Messages \
    call, or a log with one on each line.";

/// Builds a [`Trace`] from pieces of files of any size, cut anywhere. A file is JSON Lines or one
/// JSON array, and may be packed with gzip or zstd. It is in Mooncake's or Qwen-Bailian's format,
/// or is a request log.
pub struct TraceReader(Reader);

/// A [`TraceReader`] that reads a log's requests with `tokenizer`.
pub fn trace_reader(name: impl Into<String>, tokenizer: Tokenizer, spread: Spread) -> TraceReader {
    let mut reader = Reader::new(LogReader::new(tokenizer, None, spread));
    reader.start(name.into());
    TraceReader(reader)
}

impl TraceReader {
    /// `name` is what diagnostics call the file. A log's tokens are estimated.
    pub fn new(name: impl Into<String>) -> Self {
        trace_reader(name, Tokenizer::estimate(), Spread::IN_TURN)
    }

    /// Says how a log is to be read. Call it before the first piece.
    pub fn with_options(mut self, options: LogOptions) -> Self {
        self.0.rows.builder.recording.options = options;
        self
    }

    /// Tells the size of all its files, so that those of which too much is new are refused early.
    pub fn expect_bytes(&mut self, bytes: u64) {
        self.0.expected_bytes = bytes;
    }

    /// Returns `false` once the trace has an error, when there is no use in reading on.
    pub fn push(&mut self, bytes: &[u8]) -> bool {
        self.0.push(bytes)
    }

    /// Ends the file and starts another of the same log, such as a rotated one.
    pub fn next_file(&mut self, name: impl Into<String>) {
        self.0.start(name.into());
    }

    /// A fault in the trace is reported by the replay that is given it.
    pub fn finish(mut self) -> Trace {
        self.0.finish();
        let Rows {
            builder,
            log,
            has_trace,
            ..
        } = self.0.rows;
        let (mut recording, tokenizer) = (builder.finish(), log.history.tokenizer().clone());
        if !has_trace {
            log.complete(&mut recording);
        }
        crate::for_model_of(Trace::of(recording), &tokenizer)
    }
}

/// It reads nothing after an error.
pub(crate) struct Reader {
    /// `None` between files.
    scanner: Option<Scanner>,
    pub rows: Rows,
    pub expected_bytes: u64,
    read_bytes: u64,
}

impl Reader {
    pub(crate) fn new(log: LogReader) -> Self {
        Self {
            scanner: None,
            rows: Rows {
                builder: Builder::default(),
                log,
                kind: Kind::default(),
                has_trace: false,
            },
            expected_bytes: 0,
            read_bytes: 0,
        }
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.rows.builder.recording.error.is_none()
    }

    pub(crate) fn start(&mut self, name: String) {
        self.scan(&[], true);
        self.rows.builder.recording.files.push(name);
        (self.scanner, self.rows.kind) = (Some(Scanner::default()), Kind::default());
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) -> bool {
        self.read_bytes += bytes.len() as u64;
        self.scan(bytes, false);
        // At this rate it would be far past the limit. Its start may be newer than its rest.
        let kept = self.rows.kept_bytes() as f64 / limits::KEPT_BYTES as f64;
        if kept > 0.25 && kept * self.expected_bytes as f64 > 4.0 * self.read_bytes as f64 {
            self.fail(((1, 1), too_much()));
        }
        self.is_sound()
    }

    pub(crate) fn finish(&mut self) {
        self.scan(&[], true);
        if !self.rows.has_trace && !self.rows.log.has_requests() {
            self.fail(((1, 1), self.rows.nothing()));
        }
    }

    fn scan(&mut self, bytes: &[u8], is_last: bool) {
        let (is_sound, rows) = (self.is_sound(), &mut self.rows);
        let Some(scanner) = self.scanner.as_mut().filter(|_| is_sound) else {
            return;
        };
        let scanned = scanner.push(bytes, is_last, &mut |text, start| rows.add(text, start));
        let outcome = scanned.and_then(|()| if is_last { rows.end_file() } else { Ok(()) });
        // A Scenario's requests may be JSON, and then pass for a log's lines behind a prefix.
        let is_in_doubt = outcome.is_err() || (is_last && scanner.kind() == FileKind::Manifest);
        // Requests with no time are told just that.
        let wanted = [FileKind::Log, FileKind::Requests, FileKind::Trace];
        let wanted = &wanted[..2 + usize::from(rows.log.takes_traces())];
        let stranger = is_in_doubt.then(|| scanner.stranger(wanted)).flatten();
        if let Some(fault) = stranger.or(outcome.err()) {
            self.fail(fault);
        }
        self.scanner.take_if(|_| is_last);
    }

    /// In the latest file, unless there is an error already.
    pub(crate) fn fail(&mut self, (position, mut refusal): (Position, Refusal)) {
        if !self.rows.log.takes_traces() {
            refusal.help.get_or_insert_with(|| REQUESTS_HELP.to_owned());
        } else if ![Code::WrongFile, Code::Encoding, Code::UnknownLayout].contains(&refusal.code) {
            refusal.message = format!("line {} of the trace: {}", position.0, refusal.message);
        }
        let spot = self.rows.spot(position);
        let recording = &mut self.rows.builder.recording;
        let error = recording.said_at(spot, Severity::Error, refusal);
        recording.error.get_or_insert(error);
    }
}

/// Of the file that is being read.
enum Kind {
    /// A log may start with lines that hold no request.
    Unknown {
        strays: u32,
        /// The first one's fault as a row of a trace, with whether it is of a known data set.
        first: Option<((Position, Refusal), bool)>,
    },
    Trace,
    Log,
}

impl Default for Kind {
    fn default() -> Self {
        Self::Unknown {
            strays: 0,
            first: None,
        }
    }
}

pub(crate) struct Rows {
    pub builder: Builder,
    pub log: LogReader,
    kind: Kind,
    has_trace: bool,
}

impl Rows {
    fn spot(&self, position: Position) -> Spot {
        let file = self.builder.recording.files.len().saturating_sub(1) as u32;
        Spot { file, position }
    }

    fn kept_bytes(&self) -> u64 {
        self.builder.bytes() + self.log.bytes()
    }

    fn add(&mut self, text: &[u8], start: Position) -> Outcome {
        let spot = self.spot(start);
        match self.kind {
            Kind::Trace => row::add(&mut self.builder, text, spot)?,
            Kind::Log => self.log.push(text, spot, &mut self.builder)?,
            Kind::Unknown { .. } => self.add_first(text, spot)?,
        }
        if self.has_trace && self.log.has_requests() {
            let refusal = Refusal::new(Code::Conflict, "a log and a trace cannot be read as one");
            return Err((
                start,
                refusal.with_help("Give one of them as a neighbour's."),
            ));
        }
        if self.kept_bytes() > limits::KEPT_BYTES {
            return Err((start, too_much()));
        }
        if !self.has_trace && self.log.is_barren(start.0, &self.builder) {
            return Err(self
                .log
                .refusal()
                .unwrap_or_else(|| self.without_requests()));
        }
        Ok(())
    }

    fn add_first(&mut self, text: &[u8], spot: Spot) -> Outcome {
        let Kind::Unknown { strays, first } = &mut self.kind else {
            return Ok(());
        };
        if text.trim_ascii().is_empty() {
            return Ok(());
        }
        let takes_traces = self.log.takes_traces();
        if !row::has_ids(text) {
            self.log.push(text, spot, &mut self.builder)?;
            self.log.flush(&mut self.builder)?;
            if self.log.file_has_requests() {
                self.kind = Kind::Log;
                return Ok(());
            }
        }
        if takes_traces && row::is_recognised(text, *strays > MANY_STRAYS) {
            let first = first.take();
            (self.kind, self.has_trace) = (Kind::Trace, true);
            return first.map_or_else(|| row::add(&mut self.builder, text, spot), |it| Err(it.0));
        }
        *strays += 1;
        if takes_traces && first.is_none() {
            let fault = row::add(&mut self.builder, text, spot).err();
            *first = fault.map(|fault| (fault, row::is_recognised(text, true)));
        }
        Ok(())
    }

    fn end_file(&mut self) -> Outcome {
        let has_requests = self.log.end_file(&mut self.builder)?;
        match self.kind {
            Kind::Unknown { strays: 0, .. } => self.log.note_empty(self.spot((1, 1))),
            Kind::Unknown { .. } if !has_requests => return Err(self.without_requests()),
            _ => {}
        }
        Ok(())
    }

    /// Why a file with rows has no request.
    fn without_requests(&mut self) -> (Position, Refusal) {
        let first = match &mut self.kind {
            Kind::Unknown { first, .. } => first.take(),
            _ => None,
        };
        match (first, self.log.unknown_layout()) {
            (Some((fault, true)), _) | (Some((fault, _)), None) => fault,
            (_, refusal) => ((1, 1), refusal.unwrap_or_else(|| self.nothing())),
        }
    }

    fn nothing(&self) -> Refusal {
        if self.log.takes_traces() {
            Refusal::invalid("the trace is empty")
        } else {
            Refusal::new(Code::InvalidRequest, "the file holds no request")
        }
    }
}
