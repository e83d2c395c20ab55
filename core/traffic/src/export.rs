//! A trace written in Mooncake's format, with nothing from which its text could be guessed.

use std::fmt::Write;

use cpol_base::clock::Duration;
use cpol_base::time_unit::TimeUnit;
use cpol_prompt::Json;
use cpol_server::hash::hash_pair;
use cpol_sim::Traffic;
use cpol_syntax::diagnostic::{Code, Severity, no_errors};
use cpol_syntax::words::{counted, is_unprintable, trim_zeros};
use hashbrown::HashMap;

use crate::prompt_reader::block_size_refusal;
use crate::refusal::Refusal;
use crate::report::SharedTrace;
use crate::{Origin, Reading, Schedule, Terms, Trace};

/// A log gets an id for each `block_size` tokens. Times become milliseconds from the first
/// request, and ids are numbered as they first come.
pub fn export(trace: &Trace, block_size: usize, time_unit: Option<TimeUnit>) -> SharedTrace {
    let refused = |refusal: Refusal| refusal.at("", (1, 1), Severity::Error);
    let terms = Terms {
        block_size: None,
        time_unit,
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
    SharedTrace {
        ok,
        diagnostics,
        trace: schedule.as_ref().map(rows),
        summary: schedule.as_ref().map(summary),
    }
}

fn summary(schedule: &Schedule) -> String {
    let reading = |reading: &Reading| {
        let (unit, origin) = reading.time_unit;
        format!(
            "{}: {} over {}, with times in {}{}. ",
            reading.title(),
            counted(reading.requests, "request"),
            Duration::millis(reading.duration_micros / 1_000),
            unit.map_or("RFC 3339", TimeUnit::as_str),
            if origin == Origin::WorkedOut {
                " (worked out)"
            } else {
                ""
            },
        )
    };
    let has_tenants = schedule.tenants.iter().any(|name| !name.is_empty());
    format!(
        "{}The trace has lengths, milliseconds from the first request, {}and a number for each {}.",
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

fn rows(schedule: &Schedule) -> String {
    let (mut text, mut numbers) = (String::new(), HashMap::new());
    for at in 0..schedule.count() {
        let request = schedule.request(at);
        let millis = format!("{}.{:03}", request.micros / 1_000, request.micros % 1_000);
        _ = write!(
            text,
            r#"{{"timestamp": {}, "input_length": {}, "output_length": {}, "hash_ids": ["#,
            trim_zeros(&millis),
            request.input_tokens,
            request.output_tokens
        );
        // An id stands for all before it too, so equal blocks in other places do not show.
        let mut path = request.tenant as u64;
        for (place, id) in schedule.ids(at).enumerate() {
            path = hash_pair(path, id);
            let next = numbers.len();
            let number = *numbers.entry(path).or_insert(next);
            _ = write!(text, "{}{number}", if place > 0 { ", " } else { "" });
        }
        text.push(']');
        let tenant = schedule.tenants[request.tenant].as_str();
        if !tenant.is_empty() {
            text.extend([r#", "tenant_id": "#, &quote(tenant)]);
        }
        text.push_str("}\n");
    }
    text
}
