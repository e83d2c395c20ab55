//! Exports in the shapes that a cluster gives them, and what `diagnose` makes of them.
#![cfg(test)]

mod cases;
mod falls;
mod histories;
mod night;
mod reading;
mod thresholds;

use std::fmt::Write;

use cpol_cluster::report::Diagnosis;
use cpol_syntax::source::Source;
use serde_json::{Value, json};

const STARTED: &str = "1.7981e+09";

/// `counts` are by reason code, or `ttl`, `cap`, `quota` or `prefixes`.
fn scrape_since(started: &str, counts: &[(&str, u64)]) -> String {
    let mut text = "# HELP go_goroutines Number of goroutines.\n# TYPE go_goroutines gauge\n\
                    go_goroutines 31\n"
        .to_owned();
    for (name, count) in counts {
        let series = match *name {
            "ttl" | "cap" => format!(r#"index_evictions_total{{algorithm="lru",reason="{name}"}}"#),
            "quota" => {
                r#"tenant_evictions_total{reason="over_entries",tenant_id="serving"}"#.into()
            }
            "prefixes" => r#"index_entries{model="llama"}"#.into(),
            _ => format!(r#"lookup_route_calls_total{{model="llama",reason_code="{name}"}}"#),
        };
        writeln!(text, "inferencecache_{series} {count}").unwrap();
    }
    format!("{text}inferencecache_server_up 1\nprocess_start_time_seconds {started}\n")
}

fn scrape(counts: &[(&str, u64)]) -> String {
    scrape_since(STARTED, counts)
}

/// A row of a snapshot, last updated at that many minutes and seconds past seven.
fn pod(id: &str, entries: u64, updated: &str) -> Value {
    json!({
        "replicaId": id, "tenant": "serving", "cacheMemoryBytes": 0, "hitRate": 0.62,
        "pressure": 0.09375, "lastUpdate": format!("2026-12-25T07:{updated}Z"),
        "prefixCount": entries, "lastEventAt": "0001-01-01T00:00:00Z", "statsReported": true
    })
}

fn changed(mut row: Value, key: &str, value: Value) -> Value {
    row[key] = value;
    row
}

fn snapshot(pods: &[Value]) -> String {
    let tenants = [json!({"tenantId": "serving", "indexEntries": 41_230, "hitRate": 0.31})];
    json!({"replicas": pods, "tenants": tenants, "totalPrefixes": 41_230, "hotPrefixes": 0})
        .to_string()
}

fn healthy_pods() -> [Value; 2] {
    [
        pod("vllm-0", 41_230, "40:03.120044"),
        pod("vllm-1", 900, "40:01.5"),
    ]
}

fn object(kind: &str, namespace: &str, rest: &str) -> String {
    format!(
        "apiVersion: inferencecache.io/v1alpha1\nkind: {kind}\n\
         metadata: {{name: mine, namespace: {namespace}}}\n{rest}\n"
    )
}

fn policy(namespace: &str, spec: &str) -> String {
    object("CachePolicy", namespace, &format!("spec: {spec}"))
}

fn quota(prefixes: u64) -> String {
    let spec = format!("spec: {{tenantID: serving, quota: {{maxIndexEntries: {prefixes}}}}}");
    object("CacheTenant", "serving", &spec)
}

const CACHE_INDEX: &str = r#"apiVersion: inferencecache.io/v1alpha1
kind: CacheIndex
metadata: {name: cluster-default}
spec: {}
status:
  lastUpdated: "2026-12-25T07:40:10Z"
  prefixes: {summary: {total: 41230, hot: 0}}
  replicas:
    - {id: vllm-0, tenant: serving, hitRate: "0.62", pressure: "0.09375",
       lastUpdate: "2026-12-25T07:40:03Z"}
    - {id: "no", tenant: serving, hitRate: "0", pressure: "0.5", lastUpdate: "2026-12-25T07:10:03Z"}
  tenants:
    - {id: serving, indexEntries: 41230, hitRate: "0.31", memoryUsed: 0}
"#;

fn diagnose(texts: &[&str]) -> Diagnosis {
    let named = texts
        .iter()
        .zip('a'..)
        .map(|(text, name)| Source::new(name, *text));
    cpol_cluster::diagnose(&named.collect::<Vec<_>>())
}

/// Of files that must have no fault.
#[track_caller]
fn found(texts: &[&str]) -> Vec<&'static str> {
    let diagnosis = diagnose(texts);
    assert_eq!(diagnosis.diagnostics, []);
    diagnosis
        .findings
        .iter()
        .map(|it| it.code.as_str())
        .collect()
}
