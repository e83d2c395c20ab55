//! Time and memory of the readers of logs, on one thread with the estimate.

use cpol_core::{LogOptions, Tokenizer, TraceReader};
use cpol_tests::logs::{agents, chats};

use crate::{medians, peak_mib, row, seconds};

/// In step is 10×, and anything quadratic would show as 100×.
const IN_STEP: f64 = 15.0;
const PIECE_BYTES: usize = 1 << 16;

fn read(log: &str) {
    let reader = Tokenizer::estimate().prompt_reader(16);
    let (mut reader, mut prompts) = (reader.with_options(LogOptions::default().texts(false)), 0);
    for piece in log.as_bytes().chunks(PIECE_BYTES) {
        assert!(reader.push(piece));
        prompts += reader.take().len();
    }
    assert_eq!(prompts + reader.finish().prompts.len(), log.lines().count());
}

fn trace(log: &str) -> cpol_core::Trace {
    let mut reader = TraceReader::new("log");
    assert!((log.as_bytes().chunks(PIECE_BYTES)).all(|piece| reader.push(piece)));
    reader.finish()
}

fn replay(log: &str) {
    let setup = cpol_tests::source("{apiVersion: cpol/v2, kind: Replay}");
    assert!(cpol_core::replay(&setup, &trace(log), &mut |_| {}).ok);
}

pub(crate) fn at_ten_times_the_requests() {
    let (large, small) = (chats(100_000), chats(10_000));
    let millis = |log| 1e3 * seconds(|| read(log));
    let mib = |log| peak_mib(|| read(log));
    let times = medians(3, || millis(&large), || millis(&small));
    row(
        "time, prompts of 100,000 requests against 10,000",
        times,
        "ms",
        IN_STEP,
        IN_STEP,
    );
    let peaks = (mib(&large), mib(&small));
    row(
        "memory, prompts of 100,000 requests against 10,000",
        peaks,
        "MiB",
        9.0,
        IN_STEP,
    );
    let size = large.len() as f64 / f64::from(1 << 20);
    row(
        "memory, those 100,000 against their log's size",
        (peaks.0, size),
        "MiB",
        0.8,
        1.0,
    );
}

pub(crate) fn of_agents() {
    let (large, small) = (agents(4_000), agents(400));
    let parse = |line| drop(serde_json::from_str::<serde_json::Value>(line).unwrap());
    let readers = [
        ("prompts", read as fn(&str), 16.0),
        ("a trace", |log| drop(trace(log)), 8.1),
    ];
    for (name, reader, goal) in readers {
        let bare = || seconds(|| large.lines().for_each(parse));
        let times = medians(3, || seconds(|| reader(&large)), bare);
        let what = format!("time, {name} of an agent log against parsing its JSON");
        row(&what, times, "s", 14.0_f64.max(goal), goal);
    }
    let clocked: String = (large.lines().zip(0..))
        .map(|(line, at)| {
            line.replacen(
                r#""content":""#,
                &format!(r#""content":"Unix time: {}.\n"#, 1_767_225_600 + at),
                1,
            ) + "\n"
        })
        .collect();
    let times = medians(
        3,
        || seconds(|| read(&clocked)),
        || seconds(|| read(&large)),
    );
    row(
        "time, prompts of that log with a clock against without",
        times,
        "s",
        3.5,
        2.5,
    );
    let what =
        |measure| format!("{measure}, reading and replaying 4,000 agent requests against 400");
    let times = medians(
        3,
        || seconds(|| replay(&large)),
        || seconds(|| replay(&small)),
    );
    row(&what("time"), times, "s", 20.0, IN_STEP);
    let peaks = (peak_mib(|| replay(&large)), peak_mib(|| replay(&small)));
    row(&what("memory"), peaks, "MiB", 10.0, 10.0);
}
