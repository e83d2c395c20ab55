//! What trace files say, in compact rows.

use std::cmp::Reverse;
use std::sync::Arc;

use cpol_base::named_enum;
use cpol_prompt::report::Breaker;
use cpol_syntax::diagnostic::{Code, Diagnostic, Problem};
use cpol_syntax::source::{Place, Span};
use hashbrown::HashMap;

use crate::ids;
use crate::log::recorder::{Log, MOST_BREAKERS};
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

#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub time: Time,
    pub input_tokens: u32,
    pub output_tokens: u32,
    /// Where its ids start in [`Recording::ids`].
    pub first_id: u32,
    pub id_count: u32,
    /// Its place in [`Recording::tenants`], if it names one.
    pub tenant: Option<u32>,
    pub line: u32,
}

/// One file, in file order.
#[derive(Debug, Default)]
pub(crate) struct Recording {
    pub name: String,
    pub format: Format,
    pub rows: Vec<Row>,
    pub ids: Vec<u8>,
    pub tenants: Vec<String>,
    /// A replay reports it and does not run.
    pub error: Option<Diagnostic>,
    pub log: Option<Log>,
}

impl Recording {
    pub(crate) fn push(&mut self, time: Time, tokens: (u32, u32), ids: &[u64]) -> &mut Row {
        let first_id = self.ids.len() as u32;
        for id in ids {
            ids::push(&mut self.ids, *id);
        }
        self.rows.push_mut(Row {
            time,
            input_tokens: tokens.0,
            output_tokens: tokens.1,
            first_id,
            id_count: ids.len() as u32,
            tenant: None,
            line: 1,
        })
    }

    pub(crate) fn error_at(
        &self,
        (line, column): (u32, u32),
        code: Code,
        message: &str,
        help: &str,
    ) -> Diagnostic {
        let place = Place {
            file: &self.name,
            line,
            column: column.max(1),
        };
        Problem::new(code, Span::default(), message, help).error_at(place)
    }
}

/// A recording that is being read.
pub(crate) struct Builder {
    pub recording: Recording,
    tenants: HashMap<String, u32>,
}

impl Builder {
    pub(crate) fn new(name: String) -> Self {
        Self {
            recording: Recording {
                name,
                ..Recording::default()
            },
            tenants: HashMap::new(),
        }
    }

    pub(crate) fn push(
        &mut self,
        time: Time,
        tokens: (u32, u32),
        ids: &[u64],
        tenant: Option<&str>,
        line: u32,
    ) {
        let names = &mut self.recording.tenants;
        let tenant = tenant.map(|name| {
            *self.tenants.entry_ref(name).or_insert_with(|| {
                names.push(name.to_owned());
                names.len() as u32 - 1
            })
        });
        let row = self.recording.push(time, tokens, ids);
        (row.tenant, row.line) = (tenant, line);
    }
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
}

impl Trace {
    pub(crate) fn of(recording: Recording) -> Self {
        let part = Part {
            recording: Arc::new(recording),
            tenant: None,
        };
        Self { parts: vec![part] }
    }

    /// How many requests it has.
    pub fn requests(&self) -> usize {
        self.parts
            .iter()
            .map(|part| part.recording.rows.len())
            .sum()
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

/// The costliest of its logs' breakers, in that order.
pub fn breakers(trace: &Trace) -> Vec<Breaker> {
    let logs = trace
        .parts
        .iter()
        .filter_map(|part| part.recording.log.as_ref());
    let mut all: Vec<Breaker> = logs.flat_map(|log| log.breakers.clone()).collect();
    all.sort_by_key(|breaker| Reverse(breaker.recoverable_tokens));
    all.truncate(MOST_BREAKERS);
    all
}
