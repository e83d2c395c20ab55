//! Results as CSV. Every cell is a number or one of cpol's own words, so none needs quoting.
//! Columns are only ever added at the end.

use cpol_server::lookup::ReasonCode;

use crate::report::{Analysis, Swept};

fn cell(number: Option<u64>) -> String {
    number.map_or(String::new(), |number| number.to_string())
}

pub fn timeline_csv(analysis: &Analysis) -> String {
    let mut lines = vec![format!(
        "endSeconds,requests,inputTokens,reusedTokens,roundRobinReusedTokens,idealReusedTokens,\
         entries,ttlEvictions,capEvictions,quotaEvictions,{},loadedTokens,meanTtftMicros,\
         roundRobinMeanTtftMicros,goneHints,liveReplicas,peakUnfinished\n",
        ReasonCode::NAMES.join(",")
    )];
    for (at, period) in analysis.timeline.iter().enumerate() {
        let counts = [
            period.requests,
            period.input_tokens,
            period.reused_tokens,
            period.round_robin_reused_tokens,
            period.ideal_reused_tokens,
            period.entries,
            period.evictions.ttl,
            period.evictions.cap,
            period.evictions.quota,
        ];
        let codes = ReasonCode::NAMES
            .iter()
            .map(|code| period.reason_codes.get(*code).copied().unwrap_or(0));
        let peaks = analysis
            .replicas
            .iter()
            .filter_map(|replica| replica.peak_unfinished[at]);
        let costs = [
            Some(period.loaded_tokens),
            period.mean_ttft_micros,
            period.round_robin_mean_ttft_micros,
            Some(period.gone_hints),
            Some(peaks.clone().count() as u64),
            peaks.max().map(u64::from),
        ];
        let cells: Vec<String> = counts
            .into_iter()
            .chain(codes)
            .map(Some)
            .chain(costs)
            .map(cell)
            .collect();
        lines.push(format!("{:.3},{}\n", period.end_seconds, cells.join(",")));
    }
    lines.concat()
}

pub fn sweep_csv(swept: &Swept) -> String {
    let field = swept.field.map_or("value", |field| field.as_str());
    let times = "meanTtftMicros,p99TtftMicros,roundRobinMeanTtftMicros,roundRobinP99TtftMicros";
    let mut lines = vec![format!(
        "{field},reuse,imbalance,peakEntries,loaded,roundRobinReuse,effect,{times},{}\n",
        "idleReplicas,overloadedReplicas,goneHints,settledReuse,settledMeanTtftMicros"
    )];
    for point in &swept.points {
        let times = [point.ttft_micros, swept.round_robin_ttft_micros];
        let times = times
            .into_iter()
            .flat_map(|ttft| [ttft.map(|it| it.mean), ttft.map(|it| it.p99)]);
        let counts = [
            point.idle.len() as u64,
            point.overloaded.len() as u64,
            point.gone_hints,
        ];
        let cells: Vec<String> = times.chain(counts.map(Some)).map(cell).collect();
        lines.push(format!(
            "{},{:.6},{:.4},{},{:.6},{:.6},{},{},{:.6},{}\n",
            point.value,
            point.reuse,
            point.imbalance,
            point.peak_entries,
            point.loaded,
            swept.round_robin_reuse.unwrap_or(0.0),
            point.verdict.effect,
            cells.join(","),
            point.settled.as_ref().map_or(0.0, |it| it.reuse),
            cell(point.settled.as_ref().map(|it| it.ttft_micros.mean)),
        ));
    }
    lines.concat()
}
