//! A replay's verdict and totals, each beside the baselines'.

use cpol_fleet::report::{
    Analysis, Comparison, Effect, FleetValue, ResolvedFleet, Summary, TenantSummary, TraceFacts,
    Ttft, Verdict,
};
use cpol_fleet::{percent, time};
use cpol_syntax::words::{capitalised, counted, grouped};
use cpol_ui::widgets::{rich, table};
use yew::prelude::*;

use super::charts::clock;
use super::plot::bar;

const NONE_LOST: &str = "Every request went to a replica with the most to reuse.";
const LOST: &str = "Requests that another replica would have served with more reuse, by the \
     stage that dropped it. If none did, it was outranked or the gateway did not follow the \
     hint.";

pub(crate) type Side<'a> = (&'a Summary, &'a Analysis);

/// What a policy and a baseline both have.
#[derive(Clone, Copy)]
struct Routing<'a> {
    name: &'a str,
    class: &'static str,
    reused: f64,
    loaded: f64,
    ttft: Ttft,
    /// `None` for a baseline, which uses no server.
    side: Option<Side<'a>>,
}

impl<'a> Routing<'a> {
    fn of(
        name: &'a str,
        class: &'static str,
        totals: TenantSummary,
        side: Option<Side<'a>>,
    ) -> Self {
        Self {
            name,
            class,
            reused: totals.share(totals.reused_tokens),
            loaded: totals.share(totals.loaded_tokens),
            ttft: totals.ttft_micros,
            side,
        }
    }
}

/// `None` where it does not apply.
type Measure = fn(Routing) -> Option<String>;

const MEASURES: [(&str, Measure); 14] = [
    ("Reused from the GPU", |it| {
        Some(percent(it.reused - it.loaded))
    }),
    ("Reused from the offload tier", |it| {
        Some(percent(it.loaded))
    }),
    ("First token, median", |it| Some(time(it.ttft.p50))),
    ("First token, 90th percentile", |it| Some(time(it.ttft.p90))),
    ("First token, 99th percentile", |it| Some(time(it.ttft.p99))),
    ("First token, longest", |it| Some(time(it.ttft.max))),
    ("Hints to a pod that was gone", |it| {
        Some(grouped(it.side?.1.gone_hints))
    }),
    ("Preemptions", |it| it.side?.0.preemptions.map(grouped)),
    ("Requests refused", |it| {
        it.side?.0.refused.filter(|count| *count > 0).map(grouped)
    }),
    ("Busiest replica over the mean", |it| {
        Some(format!("{:.2}×", it.side?.1.imbalance))
    }),
    ("Peak entries", |it| Some(grouped(it.side?.0.peak_entries))),
    ("Cap first reached", |it| {
        Some(
            it.side?
                .1
                .sizing
                .cap_reached_seconds
                .map_or("never".to_owned(), |seconds| {
                    format!("at {}", clock(seconds))
                }),
        )
    }),
    ("Expected server heap", |it| {
        Some(format!("{} MiB", grouped(it.side?.1.sizing.heap_mib)))
    }),
    ("Recommended pod", |it| {
        Some(format!("{} MiB", grouped(it.side?.1.sizing.pod_mib)))
    }),
];

pub(super) fn tone(effect: Effect) -> &'static str {
    match effect {
        Effect::Helped => "hit",
        Effect::Hurt => "fault",
        Effect::Mixed => "guess",
        _ => "none",
    }
}

/// The one sentence, and all that it rests on. `more` goes under the fleet's values.
pub(super) fn verdict(
    verdict: &Verdict,
    (assumptions, fleet): (&str, Option<&ResolvedFleet>),
    traces: &[TraceFacts],
    more: Html,
) -> Html {
    let row = |it: &FleetValue| {
        vec![
            html! { <code>{&it.field}</code> },
            it.shown().into(),
            it.from.clone().into(),
        ]
    };
    let rows = fleet.iter().flat_map(|it| &it.values).map(row);
    html! {
        <div class={classes!("verdict", tone(verdict.effect))}
            data-effect={verdict.effect.as_str()}>
            <p class="finding" role="status">{rich(&verdict.summary)}</p>
            <details class="assumed">
                <summary class="help">{assumptions}</summary>
                {table("sources", "The fleet's settings", &["Setting", "Value", "From"], rows)}
                {more}
            </details>
            for trace in traces { <p class="help">{rich(&trace.summary)}</p> }
        </div>
    }
}

pub(super) fn measured(all: &[Comparison]) -> Html {
    let rows = all.iter().map(|it| it.cells().map(Html::from).to_vec());
    html! {
        if !all.is_empty() {
            <section class="card" aria-label="Beside what was measured">
                <h2 class="eyebrow">{"Beside what was measured"}</h2>
                {table("numbers", "Measured and replayed", &Comparison::HEADINGS, rows)}
            </section>
        }
    }
}

pub(super) fn overview(current: Side, baseline: Option<Side>) -> Html {
    let judged = |(summary, analysis): Side| analysis.judged(summary);
    let own = judged(current);
    let this = Routing::of("This policy", "hit", own.routed, Some(current));
    let baseline = baseline.map(|it| Routing::of("Pinned", "guess", judged(it).routed, Some(it)));
    let names: Vec<_> = own
        .baselines
        .iter()
        .map(|it| capitalised(it.routing.words()))
        .collect();
    let others = (own.baselines.iter().zip(&names))
        .map(|(it, name)| Routing::of(name, "none", it.totals, None));
    let all: Vec<Routing> = [this].into_iter().chain(baseline).chain(others).collect();
    let ideal = own.routed.share(own.ideal_reused_tokens);
    let most = all
        .iter()
        .map(|it| it.reused)
        .fold(ideal.max(1e-9), f64::max);
    let means = || all.iter().map(|it| (it, it.ttft.mean));
    let longest = means().map(|(_, mean)| mean).max().unwrap_or(0).max(1) as f64;
    let rows = MEASURES
        .into_iter()
        .filter(|(_, measure)| all.iter().any(|it| measure(*it).is_some()))
        .map(|(name, measure)| {
            let cells = all.iter().map(|it| measure(*it).unwrap_or_default().into());
            [name.into()].into_iter().chain(cells).collect()
        });
    let headings: Vec<&str> = ["Measure"]
        .into_iter()
        .chain(all.iter().map(|it| it.name))
        .collect();
    html! {
        <div class="card pair">
            <div class="figures">
                <div>
                    <p class="figure reuse">
                        <b>{percent(this.reused)}</b>{" of prompt tokens are reused"}
                    </p>
                    <ul class="bar-list">
                        for it in &all {
                            {bar(it.name, it.class, it.reused / most, percent(it.reused))}
                        }
                        {bar("One unlimited cache", "ideal", ideal / most, percent(ideal))}
                    </ul>
                    <p class="help">
                        {counted(own.routed.requests, "request")}{", "}
                        {counted(own.routed.input_tokens, "prompt token")}
                        if let Some(tenant) = &current.1.tenant {
                            {". Reuse and times are those of "}<code>{tenant}</code>
                            {"; the other measures are over all tenants."}
                        }
                    </p>
                </div>
                <div>
                    <p class="figure ttft">
                        <b>{time(this.ttft.mean)}</b>{" to the first token, on average"}
                    </p>
                    <ul class="bar-list">
                        for (it, mean) in means() {
                            {bar(it.name, it.class, mean as f64 / longest, time(mean))}
                        }
                    </ul>
                    <p class="help">{current.1.time_caveat.clone().unwrap_or_default()}</p>
                </div>
            </div>
            {table("numbers", "Totals and sizing", &headings, rows)}
        </div>
    }
}

pub(super) fn losses(analysis: &Analysis) -> Html {
    let mut lost: Vec<_> = analysis.best_replica_lost_at.iter().collect();
    lost.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    let most = lost.first().map_or(1, |(_, count)| **count).max(1) as f64;
    html! {
        <div class="card">
            <h2 class="eyebrow">{"Where the best replica was lost"}</h2>
            <ul class="bar-list">
                for (stage, count) in &lost {
                    {bar(stage, "fault", **count as f64 / most, grouped(count))}
                }
            </ul>
            <p class="help">{if lost.is_empty() { NONE_LOST } else { LOST }}</p>
        </div>
    }
}
