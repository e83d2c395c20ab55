//! What trace files say, in compact rows.

use std::sync::Arc;
use std::time::Duration;

use cpol_base::{limits, named_enum};
use cpol_prompt::Tokenizer;
use cpol_syntax::diagnostic::{Code, Diagnostic, Severity};
use hashbrown::HashMap;

use crate::LogOptions;
use crate::ids::{Ids, Stored};
use crate::log::Log;
use crate::measured::Logged;
use crate::refusal::{Refusal, Spot};
use crate::time::Time;

named_enum! {
    #[derive(Default)]
    Format {
        #[default]
        Mooncake = "Mooncake",
        Bailian = "Qwen-Bailian",
        Synthetic = "synthetic",
        Log = "request log",
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Row {
    pub time: Time,
    pub input_tokens: u32,
    pub output_tokens: u32,
    /// Those of its input, and then those of its answer.
    pub ids: Stored,
    /// The answer's are whole, and the first of them stands for the input's last tokens too.
    pub answer_ids: u32,
    /// Its place in [`Recording::tenants`], if it names one.
    pub tenant: Option<u32>,
    /// The same in [`Recording::models`].
    pub model: Option<u32>,
    pub session: Option<u32>,
    pub spot: Spot,
    pub logged: Logged,
    pub is_for_adapter: bool,
    pub are_tokens_estimated: bool,
    pub is_output_assumed: bool,
}

impl Row {
    pub(crate) fn input_ids(&self) -> usize {
        (self.ids.count - self.answer_ids) as usize
    }
}

/// The files of one trace or one log, in the order of their rows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Recording {
    pub files: Vec<String>,
    pub format: Format,
    pub rows: Vec<Row>,
    pub ids: Arc<Ids>,
    pub tenants: Vec<String>,
    /// Each name, with how many requests have it, kept or not.
    pub models: Vec<(String, u64)>,
    pub options: LogOptions,
    /// A replay reports it and does not run.
    pub error: Option<Diagnostic>,
    pub log: Option<Arc<Log>>,
}

impl Recording {
    pub(crate) fn name(&self) -> String {
        self.files.join(" + ")
    }

    pub(crate) fn file(&self, spot: Spot) -> &str {
        self.files.get(spot.file as usize).map_or("", |name| name)
    }

    pub(crate) fn said_at(&self, spot: Spot, severity: Severity, refusal: Refusal) -> Diagnostic {
        refusal.at(self.file(spot), spot.position, severity)
    }

    pub(crate) fn error_at(&self, spot: Spot, code: Code, message: &str, help: &str) -> Diagnostic {
        self.said_at(
            spot,
            Severity::Error,
            Refusal::new(code, message).with_help(help),
        )
    }
}

/// Numbers for names, in the order in which those come.
#[derive(Default)]
struct Numbers(HashMap<String, u32>);

impl Numbers {
    fn of(&mut self, name: &str, on_new: impl FnOnce(String)) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry_ref(name).or_insert_with(|| {
            on_new(name.to_owned());
            next
        })
    }
}

/// A recording that is being read.
#[derive(Default)]
pub(crate) struct Builder {
    pub recording: Recording,
    pub ids: Ids,
    tenants: Numbers,
    models: Numbers,
    sessions: Numbers,
    name_bytes: u64,
}

impl Builder {
    pub(crate) fn tenant(&mut self, name: &str) -> u32 {
        self.tenants.of(name, |name| {
            self.name_bytes += name.len() as u64;
            self.recording.tenants.push(name);
        })
    }

    /// Counts one request for it.
    pub(crate) fn model(&mut self, name: &str) -> u32 {
        let at = self.models.of(name, |name| {
            self.name_bytes += name.len() as u64;
            self.recording.models.push((name, 0));
        });
        self.recording.models[at as usize].1 += 1;
        at
    }

    pub(crate) fn session(&mut self, name: &str) -> u32 {
        (self.sessions).of(name, |name| self.name_bytes += name.len() as u64)
    }

    /// Roughly, with room for what a log notes of each row.
    pub(crate) fn bytes(&self) -> u64 {
        let rows = 3 * size_of::<Row>() as u64 * self.recording.rows.len() as u64;
        2 * (self.ids.bytes() + self.name_bytes) + rows
    }

    pub(crate) fn finish(mut self) -> Recording {
        self.recording.rows.shrink_to_fit();
        Recording {
            ids: self.ids.into(),
            ..self.recording
        }
    }
}

pub(crate) fn too_much() -> Refusal {
    let gib = limits::KEPT_BYTES as f64 / f64::from(1 << 30);
    Refusal::limit(format!(
        "what is new in the requests passes the limit of {gib} GiB that cpol keeps"
    ))
    .with_help("Use a shorter stretch of them. The command keeps more than the page or JavaScript.")
}

#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub recording: Arc<Recording>,
    /// The tenant of all its rows, whatever they say.
    pub tenant: Option<String>,
}

/// Requests to replay. Make one with [`TraceReader`](crate::TraceReader). A clone shares its rows.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub(crate) parts: Vec<Part>,
    /// The name of its tokenizer, and the `config.json` that came with that.
    model: Option<(String, Arc<str>)>,
    outlook: Outlook,
}

/// How traffic is to be taken further than it was recorded.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outlook {
    pub scale: Option<f64>,
    pub horizon: Option<Duration>,
}

pub fn outlook(trace: &Trace) -> Outlook {
    trace.outlook
}

/// What traffic says of its fleet.
pub struct Hints<'a> {
    /// Its name, and the text of its `config.json`.
    pub tokenizer: Option<(&'a str, &'a str)>,
    /// The busiest first.
    pub logged_models: Vec<&'a str>,
    /// Whether its reader was told which of those are the fleet's.
    pub has_named_models: bool,
}

pub fn hints(trace: &Trace) -> Hints<'_> {
    let main = trace.parts.first().map(|it| &it.recording);
    let mut models: Vec<_> = main.iter().flat_map(|it| &it.models).collect();
    models.sort_by_key(|(name, requests)| (std::cmp::Reverse(requests), name));
    Hints {
        tokenizer: trace
            .model
            .as_ref()
            .map(|(name, config)| (&**name, &**config)),
        logged_models: models.into_iter().map(|it| &*it.0).collect(),
        has_named_models: main.is_some_and(|it| !it.options.served.is_empty()),
    }
}

/// The same, as traffic for the model that this tokenizer came with.
pub fn for_model_of(trace: Trace, tokenizer: &Tokenizer) -> Trace {
    let model = tokenizer
        .model_config()
        .map(|it| (tokenizer.name().to_owned(), it.clone()));
    Trace { model, ..trace }
}

impl Trace {
    pub(crate) fn of(recording: Recording) -> Self {
        let part = Part {
            recording: Arc::new(recording),
            tenant: None,
        };
        Self {
            parts: vec![part],
            ..Self::default()
        }
    }

    /// How many requests it has.
    pub fn requests(&self) -> usize {
        self.parts
            .iter()
            .map(|part| part.recording.rows.len())
            .sum()
    }

    /// So many times the users, at the same pace each: shifted copies are laid over each other, or
    /// whole conversations are left out. It holds for neighbours too.
    pub fn with_scale(mut self, factor: f64) -> Self {
        self.outlook.scale = Some(factor);
        self
    }

    /// How long pods and the server live between restarts, while this traffic goes on. Settled
    /// figures are those at its end. Without one, a replay has none, and the rest take 168 hours.
    pub fn with_horizon(mut self, horizon: Duration) -> Self {
        self.outlook.horizon = Some(horizon);
        self
    }

    /// Adds a neighbour's traffic: every request of `trace`, sent as `tenant` to a fleet of its
    /// own and to the same server.
    pub fn with_tenant(mut self, tenant: &str, trace: Self) -> Self {
        let as_tenant = |part| Part {
            tenant: Some(tenant.to_owned()),
            ..part
        };
        self.parts.extend(trace.parts.into_iter().map(as_tenant));
        self
    }
}
