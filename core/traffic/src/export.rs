//! A trace written in Mooncake's format, with nothing from which its text could be guessed.

use std::fmt::Write;

use cpol_base::clock::Duration;
use cpol_base::limits;
use cpol_base::log::Served;
use cpol_base::time_unit::TimeUnit;
use cpol_prompt::Json;
use cpol_server::hash::hash_pair;
use cpol_sim::Traffic;
use cpol_syntax::diagnostic::{Code, Diagnostic, Severity, no_errors};
use cpol_syntax::words::{counted, is_unprintable, trim_zeros};
use hashbrown::HashMap;

use crate::prompt_reader::block_size_refusal;
use crate::refusal::Refusal;
use crate::report::SharedTrace;
use crate::{Origin, Reading, Schedule, Terms, Trace};

fn refused(refusal: Refusal) -> Diagnostic {
    refusal.at("", (1, 1), Severity::Error)
}

/// A log gets an id for each `block_size` tokens. Times become milliseconds from the first
/// request, and ids are numbered as they first come. With no model `served`, all of them stay.
pub fn export(
    trace: &Trace,
    block_size: usize,
    time_unit: Option<TimeUnit>,
    served: &Served,
) -> SharedTrace {
    let (mut shared, rows) = export_rows(trace, block_size, time_unit, served);
    let mut text = String::new();
    for row in rows {
        text.extend([&row, "\n"]);
        if 2 * text.len() as u64 > limits::RETURNED_BYTES {
            let message = format!(
                "the trace passes the limit of {} MiB",
                limits::RETURNED_BYTES >> 21
            );
            let help = "Use larger blocks, or the command, which writes a trace of any size.";
            shared
                .diagnostics
                .insert(0, refused(Refusal::limit(message).with_help(help)));
            (shared.ok, shared.summary) = (false, None);
            break;
        }
    }
    shared.trace = shared.ok.then_some(text);
    shared
}

/// The same, with its lines apart from the result, as they may be far larger than memory.
pub fn export_rows(
    trace: &Trace,
    block_size: usize,
    time_unit: Option<TimeUnit>,
    served: &Served,
) -> (SharedTrace, impl Iterator<Item = String> + use<>) {
    let terms = Terms {
        block_size: None,
        time_unit,
        fields: &[],
        served,
        keeps_all_models: true,
        server_block_size: block_size,
        tenant: "",
        prefill_tokens_per_second: f64::INFINITY,
    };
    let (schedule, mut diagnostics) = match block_size_refusal(block_size) {
        Some(refusal) => (None, vec![refused(refusal)]),
        None => Schedule::new(trace, &terms),
    };
    let readings = schedule.as_ref().map_or(&[][..], |it| &it.readings);
    if readings
        .iter()
        .any(|it| it.block_size.0 != readings[0].block_size.0)
    {
        let refusal = Refusal::new(Code::Conflict, "the tenants' ids differ in length");
        diagnostics.push(refused(
            refusal.with_help("Write each tenant's trace by itself."),
        ));
    }
    diagnostics.sort_by_key(|found| found.severity);
    let ok = no_errors(&diagnostics);
    let schedule = schedule.filter(|_| ok);
    let shared = SharedTrace {
        ok,
        diagnostics,
        trace: None,
        summary: schedule.as_ref().map(summary),
    };
    (shared, rows(schedule.unwrap_or_default()))
}

fn summary(schedule: &Schedule) -> String {
    let reading = |reading: &Reading| {
        let (unit, origin) = reading.time_unit;
        format!(
            "{}: {} over {}, with times in {}{}. {}",
            reading.title(),
            counted(reading.requests, "request"),
            Duration::millis(reading.duration_micros / 1_000),
            unit.map_or("ISO 8601", TimeUnit::as_str),
            if origin == Origin::WorkedOut {
                " (worked out)"
            } else {
                ""
            },
            (reading.log.as_ref()).map_or(String::new(), |log| format!("{} ", log.summary)),
        )
    };
    let has_tenants = schedule.tenants.iter().any(|name| !name.is_empty());
    format!(
        "{}The trace has lengths, milliseconds from the first request, {}and a number for each \
         session and each {}.",
        schedule.readings.iter().map(reading).collect::<String>(),
        if has_tenants {
            "the tenants' names, "
        } else {
            ""
        },
        counted(schedule.readings[0].block_size.0, "token"),
    )
}

/// In JSON, with what a terminal would obey escaped.
fn quote(name: &str) -> String {
    let escaped = |c| {
        if is_unprintable(c) {
            format!("\\u{:04x}", u32::from(c))
        } else {
            c.into()
        }
    };
    Json::from(name).compact().chars().map(escaped).collect()
}

/// Numbers things as they first come.
#[derive(Default)]
struct Numbers(HashMap<u64, usize>);

impl Numbers {
    fn of(&mut self, thing: u64) -> usize {
        let next = self.0.len();
        *self.0.entry(thing).or_insert(next)
    }

    /// An id stands for all before it too, so equal blocks in other places do not show.
    fn list(&mut self, mut path: u64, ids: &[u64], text: &mut String) {
        text.push('[');
        for (place, id) in ids.iter().enumerate() {
            path = hash_pair(path, *id);
            _ = write!(
                text,
                "{}{}",
                if place > 0 { ", " } else { "" },
                self.of(path)
            );
        }
        text.push(']');
    }
}

fn rows(schedule: Schedule) -> impl Iterator<Item = String> {
    let [mut blocks, mut models, mut sessions] = [(); 3].map(|()| Numbers::default());
    // An adapter's requests go with the model's.
    let model = |schedule: &Schedule, at| {
        schedule
            .scope(at)
            .filter(|_| !schedule.row(at).1.is_for_adapter)
    };
    let has_models = (0..schedule.count()).any(|at| model(&schedule, at).is_some());
    // A replay takes the first name of the busiest, which is the fleet's own.
    models.of(0);
    (0..schedule.count()).map(move |at| {
        let (request, (_, row)) = (schedule.request(at), schedule.row(at));
        let millis = format!("{}.{:03}", request.micros / 1_000, request.micros % 1_000);
        let mut text = format!(
            r#"{{"timestamp": {}, "input_length": {}, "output_length": {}, "hash_ids": "#,
            trim_zeros(&millis),
            request.input_tokens,
            request.output_tokens
        );
        let (input, answer) = schedule.ids(at);
        let root = hash_pair(request.tenant as u64, schedule.scope(at).unwrap_or(0));
        blocks.list(root, &input, &mut text);
        if !answer.is_empty() {
            let whole = input.iter().take(schedule.whole_ids(at)).copied();
            text.push_str(r#", "answer_ids": "#);
            blocks.list(whole.fold(root, hash_pair), &answer, &mut text);
        }
        let tenant = schedule.tenants[request.tenant].as_str();
        let session = row
            .session
            .map(|it| hash_pair(request.tenant as u64, it.into()));
        let flag = |is_set: bool| is_set.then(|| true.to_string());
        let measured = schedule.measured(at);
        let more = [
            ("tenant_id", (!tenant.is_empty()).then(|| quote(tenant))),
            ("session_id", session.map(|it| sessions.of(it).to_string())),
            (
                "model_number",
                has_models.then(|| models.of(model(&schedule, at).unwrap_or(0)).to_string()),
            ),
            (
                "cached_tokens",
                measured.cached_tokens.map(|it| it.to_string()),
            ),
            ("ttft_us", measured.ttft_micros.map(|it| it.to_string())),
            ("for_adapter", flag(row.is_for_adapter)),
            ("tokens_estimated", flag(row.are_tokens_estimated)),
            ("output_assumed", flag(row.is_output_assumed)),
        ];
        for (key, value) in more
            .iter()
            .filter_map(|(key, value)| Some((key, value.as_ref()?)))
        {
            _ = write!(text, r#", "{key}": {value}"#);
        }
        text + "}"
    })
}
