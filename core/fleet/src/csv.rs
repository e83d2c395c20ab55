//! Results as CSV. Every cell is a number or one of cpol's own words, so none needs quoting.

use cpol_server::lookup::ReasonCode;

use crate::report::{Analysis, Swept};

pub fn timeline_csv(analysis: &Analysis) -> String {
    let header = "endSeconds,requests,inputTokens,reusedTokens,roundRobinReusedTokens,\
                  idealReusedTokens,entries,ttlEvictions,capEvictions,quotaEvictions";
    let mut lines = vec![format!("{header},{}\n", ReasonCode::NAMES.join(","))];
    for period in &analysis.timeline {
        let tokens = [
            period.input_tokens,
            period.reused_tokens,
            period.round_robin_reused_tokens,
            period.ideal_reused_tokens,
        ];
        let index = [
            period.entries,
            period.evictions.ttl,
            period.evictions.cap,
            period.evictions.quota,
        ];
        let codes = ReasonCode::NAMES
            .iter()
            .map(|code| period.reason_codes.get(*code).copied().unwrap_or(0));
        let cells: Vec<String> = [period.requests]
            .into_iter()
            .chain(tokens)
            .chain(index)
            .chain(codes)
            .map(|count| count.to_string())
            .collect();
        lines.push(format!("{:.3},{}\n", period.end_seconds, cells.join(",")));
    }
    lines.concat()
}

pub fn sweep_csv(swept: &Swept) -> String {
    let rows = swept.points.iter().map(|point| {
        format!(
            "{},{:.6},{:.4},{}\n",
            point.value, point.reuse, point.imbalance, point.peak_entries
        )
    });
    format!(
        "{},reuse,imbalance,peakEntries\n{}",
        swept.field.map_or("value", |field| field.as_str()),
        rows.collect::<String>()
    )
}
