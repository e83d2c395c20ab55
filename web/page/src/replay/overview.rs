//! A replay's totals: reuse beside its baselines, load, lost chances and sizing.

use cpol_fleet::report::{Analysis, Summary};
use cpol_syntax::words::{counted, grouped};
use cpol_ui::widgets::table;
use yew::prelude::*;

use super::charts::clock;
use super::plot::bar;

const MOST_BARS: usize = 32;
const NONE_LOST: &str = "Every request went to a replica with the most to reuse.";
const LOST: &str = "Requests that another replica would have served with more reuse, by the \
     stage that dropped it. If none did, it was outranked or the gateway did not follow the \
     hint.";

pub(crate) type Side<'a> = (&'a Summary, &'a Analysis);

type Measure = fn(Side) -> String;

fn share(summary: &Summary, tokens: u64) -> String {
    format!("{:.1}%", 100.0 * summary.share(tokens))
}

pub(crate) fn overview(current: Side, baseline: Option<Side>) -> Html {
    let (summary, analysis) = current;
    let most = analysis
        .ideal_reused_tokens
        .max(baseline.map_or(0, |(baseline, _)| baseline.reused_tokens))
        .max(1) as f64;
    let reuse =
        |name, class, tokens: u64| bar(name, class, tokens as f64 / most, share(summary, tokens));
    let measures: [(&str, Measure); 6] = [
        ("Prompt tokens reused", |(summary, _)| {
            share(summary, summary.reused_tokens)
        }),
        ("Busiest replica over the mean", |(_, analysis)| {
            format!("{:.2}×", analysis.imbalance)
        }),
        ("Peak entries", |(summary, _)| grouped(summary.peak_entries)),
        ("Cap first reached", |(_, analysis)| {
            analysis
                .sizing
                .cap_reached_seconds
                .map_or("never".to_owned(), |seconds| {
                    format!("at {}", clock(seconds))
                })
        }),
        ("Expected server heap", |(_, analysis)| {
            format!("{} MiB", grouped(analysis.sizing.heap_mib))
        }),
        ("Recommended pod", |(_, analysis)| {
            format!("{} MiB", grouped(analysis.sizing.pod_mib))
        }),
    ];
    let rows = measures.into_iter().map(|(name, measure)| {
        std::iter::once(name.into())
            .chain(
                baseline
                    .into_iter()
                    .chain([current])
                    .map(|side| measure(side).into()),
            )
            .collect()
    });
    let headings: &[&str] = if baseline.is_some() {
        &["measure", "baseline", "this policy"]
    } else {
        &["measure", "this policy"]
    };
    html! {
        <div class="card pair">
            <div>
                <p class="figure" role="status">
                    <b>{share(summary, summary.reused_tokens)}</b>{" of prompt tokens are reused"}
                </p>
                <p class="help">
                    {counted(summary.requests, "request")}{", "}
                    {counted(summary.input_tokens, "prompt token")}
                </p>
                <ul class="bar-list">
                    {reuse("This policy", "hit", summary.reused_tokens)}
                    {baseline.map(|(it, _)| reuse("Baseline", "guess", it.reused_tokens))}
                    {reuse("Round-robin", "none", analysis.round_robin_reused_tokens)}
                    {reuse("One unlimited cache", "ideal", analysis.ideal_reused_tokens)}
                </ul>
            </div>
            {table("numbers", "Totals and sizing", headings, rows)}
        </div>
    }
}

pub(crate) fn breakdown((summary, analysis): Side) -> Html {
    let bars = |mut counts: Vec<(&String, &u64)>, class| {
        if counts.len() > MOST_BARS || class == "fault" {
            counts.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        } else {
            counts.sort_by_key(|(name, _)| (name.len(), *name));
        }
        let most = counts
            .iter()
            .map(|(_, count)| **count)
            .max()
            .unwrap_or(0)
            .max(1) as f64;
        html! {
            <ul class="bar-list">
                for (name, count) in counts.into_iter().take(MOST_BARS) {
                    {bar(name, class, *count as f64 / most, grouped(count))}
                }
            </ul>
        }
    };
    let lost = &analysis.best_replica_lost_at;
    html! {
        <div class="card pair">
            <div>
                <h2 class="eyebrow">{"Requests per replica"}</h2>
                {bars(summary.requests_by_replica.iter().collect(), "hit")}
                if summary.requests_by_replica.len() > MOST_BARS {
                    <p class="help">{"Only the busiest are shown; the JSON has them all."}</p>
                }
            </div>
            <div>
                <h2 class="eyebrow">{"Where the best replica was lost"}</h2>
                {bars(lost.iter().collect(), "fault")}
                <p class="help">{if lost.is_empty() { NONE_LOST } else { LOST }}</p>
            </div>
        </div>
    }
}
