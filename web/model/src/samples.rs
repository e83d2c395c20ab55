//! What can be opened, with a made-up sample of each.

const SCRAPES: [&str; 2] = [
    include_str!("../samples/earlier.txt"),
    include_str!("../samples/later.txt"),
];

#[derive(Debug)]
pub struct Sample {
    pub kind: &'static str,
    /// What opening it gives.
    pub result: &'static str,
    /// How such a file starts.
    pub opening: &'static str,
    /// Each name and text.
    pub(crate) files: fn() -> Vec<(&'static str, String)>,
}

pub static SAMPLES: [Sample; 5] = [
    Sample {
        kind: "a policy",
        result: "tried on the lanes, or on its own Scenario",
        opening: "apiVersion: inferencecache.io/v1alpha1",
        files: || {
            vec![(
                "sample-policy.yaml",
                include_str!("../samples/policy.yaml").to_owned(),
            )]
        },
    },
    Sample {
        kind: "two requests",
        result: "as JSON or curl commands, to see where they part",
        opening: r#"{"messages": [{"role": "system", "content": …"#,
        files: || vec![("first.json", body(0)), ("second.json", body(1))],
    },
    Sample {
        kind: "a log or a trace",
        result: "replayed on a fleet, under the policy",
        opening: r#"{"timestamp": 1767258000, "body": {"messages": …"#,
        files: || vec![("sample-log.jsonl", (0..600).map(log_line).collect())],
    },
    Sample {
        kind: "your fleet",
        result: "a Deployment, a CacheBackend, config.json or a pod's /metrics",
        opening: "apiVersion: apps/v1",
        files: || {
            vec![(
                "sample-fleet.yaml",
                include_str!("../samples/fleet.yaml").to_owned(),
            )]
        },
    },
    Sample {
        kind: "a cluster's exports",
        result: "a history from Prometheus, scrapes or a CacheIndex, diagnosed",
        opening: "inferencecache_lookup_route_calls_total{…} 8200",
        files: || {
            ["sample-earlier.txt", "sample-later.txt"]
                .into_iter()
                .zip(SCRAPES.map(str::to_owned))
                .collect()
        },
    },
];

pub(crate) fn is_sample_export(text: &str) -> bool {
    SCRAPES.contains(&text)
}

/// A clock comes before the rules that every request shares.
fn body(number: u32) -> String {
    let rules = "Answer questions about orders, returns and delivery, and cite the order number. ";
    let system = format!(
        "You support a bookshop. It is 09:{:02}. {}",
        number % 60,
        rules.repeat(12)
    );
    let messages = [
        ("system", system),
        ("user", format!("Where is order {number}?")),
    ];
    let messages =
        messages.map(|(role, text)| format!(r#"{{"role": "{role}", "content": "{text}"}}"#));
    format!(r#"{{"messages": [{}]}}"#, messages.join(", "))
}

fn log_line(number: u32) -> String {
    let (time, body) = (1_767_258_000 + 6 * number, body(number / 10));
    format!(r#"{{"timestamp": {time}, "body": {body}, "usage": {{"completion_tokens": 80}}}}"#)
        + "\n"
}
