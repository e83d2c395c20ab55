//! A made-up fleet's files, and ways to ask what cpol makes of them.

use cpol_core::report::{FleetReport, FleetValue, Replayed};
use cpol_core::{Source, Trace};

pub const DEPLOYMENT: &str = include_str!("../fleet/deployment.yaml");
pub const BACKEND: &str = include_str!("../fleet/cachebackend.yaml");
pub const CONFIG: &str = include_str!("../fleet/config.json");
pub const SCRAPE: &str = include_str!("../fleet/metrics.txt");

/// A Replay with these entries under `fleet`.
pub fn with_fleet(entries: &str) -> String {
    format!("{{apiVersion: cpol/v3, kind: Replay, fleet: {{{entries}}}}}\n")
}

pub fn files(texts: &[&str]) -> Vec<Source> {
    let source = |(at, text): (usize, &&str)| Source::new(at.to_string(), *text);
    texts.iter().enumerate().map(source).collect()
}

pub fn fleet(texts: &[&str]) -> FleetReport {
    cpol_core::fleet(&files(texts), &Trace::default())
}

pub fn replay(texts: &[&str], trace: &Trace) -> Replayed {
    cpol_core::replay(&files(texts), trace, &mut |_| {})
}

/// `field` is the end of its path.
pub fn value<'a>(report: &'a FleetReport, field: &str) -> &'a FleetValue {
    let fleet = report
        .fleet
        .as_ref()
        .ok_or(&report.diagnostics)
        .expect("a fleet");
    let found = fleet
        .values
        .iter()
        .find(|it| it.field.ends_with(&format!(".{field}")));
    found.ok_or(field).expect("a value")
}

pub fn number(report: &FleetReport, field: &str) -> u64 {
    value(report, field)
        .value
        .to_string()
        .parse()
        .expect("a number")
}
