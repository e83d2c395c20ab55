use std::borrow::Cow;
use std::path::PathBuf;

use anstyle::Style;
use cpol_core::report::{BlockState, Candidate, IndexTotals, Lookup, Phase, StageResult, State};
use cpol_syntax::words::{counted, grouped, rounded};

use crate::input::Input;
use crate::options::Format;
use crate::output::{BAD, FAINT, GOOD, Outcome, Output, PLAIN, STRONG, paint};
use crate::scenario_tokenizers::ScenarioTokenizers;
use crate::tokenizer::Choice;

const STRIP_WIDTH: usize = 16;

/// Run a Scenario, and show which stage drops each replica
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  cpol eval policy.yaml scenario.yaml\n  cpol eval --json \
         scenario.yaml | jq '.lookups[].response'\n  cpol eval --format html \
         scenario.yaml > lanes.html"
)]
pub(crate) struct Args {
    #[command(flatten)]
    tokenizer: Choice,
    /// With --format html, which lookup to draw, from 1
    #[arg(long, value_name = "N")]
    lookup: Option<usize>,
    /// They count as one text. `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

impl Args {
    pub(crate) fn run(self, input: &Input, out: &mut Output) -> Outcome {
        let tokenizers = ScenarioTokenizers::of(&self.tokenizer)?;
        let sources = input.sources(&self.files)?;
        if out.format == Format::Html {
            let lookup = self.lookup.unwrap_or(1);
            let drawing =
                tokenizers.lend(&sources, |it| cpol_picture::picture(&sources, lookup, it));
            return Ok(
                out.present(pollster::block_on(drawing), &sources, |out, picture| {
                    picture.html.iter().for_each(|html| out.data(html));
                }),
            );
        }
        let result = tokenizers.lend(&sources, |it| cpol_explain::evaluate(&sources, it));
        Ok(out.present(result, &sources, |out, result| {
            result
                .lookups
                .iter()
                .enumerate()
                .for_each(|(at, lookup)| print(out, at + 1, lookup));
            if result.ok && result.lookups.is_empty() {
                out.line(
                    "There is no lookup to run. Add a Scenario, or see the policy's values \
                     with `cpol resolve`.",
                );
            }
            if result.ok {
                out.line(index_line(&result.index));
            }
        }))
    }
}

pub(crate) fn index_line(index: &IndexTotals) -> String {
    let evicted = [
        index.evictions.ttl,
        index.evictions.cap,
        index.evictions.quota,
    ]
    .map(grouped);
    let size = format!(
        "{} in {}",
        counted(index.entries, "entry"),
        counted(index.prefixes, "prefix")
    );
    format!(
        "index at the end: {size}; evicted {} by the TTL, {} by the cap, {} by quotas",
        evicted[0], evicted[1], evicted[2]
    )
}

fn print(out: &mut Output, number: usize, lookup: &Lookup) {
    out.line(format_args!(
        "{} {}",
        paint(FAINT, format!("lookup {number} at +{}", lookup.at)),
        paint(STRONG, &lookup.response)
    ));
    out.line(format_args!("  {}\n", paint(PLAIN, &lookup.summary)));
    let in_phase = |phases: &'static [Phase]| {
        lookup
            .stages
            .iter()
            .filter(move |stage| phases.contains(&stage.phase))
    };
    let states = |phases| {
        in_phase(phases)
            .map(|stage| format!("{} {}", mark(stage), stage.label))
            .collect::<Vec<_>>()
            .join("  ")
    };
    out.line(format_args!(
        "  {}    {}",
        paint(FAINT, "request"),
        states(&[Phase::Request])
    ));

    let columns: Vec<&StageResult> = in_phase(&[Phase::Replica, Phase::Response]).collect();
    let labels = ["replica"]
        .into_iter()
        .chain(columns.iter().map(|stage| &*stage.label))
        .chain(["blocks", "result"]);
    let lanes = lookup
        .candidates
        .iter()
        .map(|candidate| lane(candidate, &columns));
    let heading = labels.map(|label| (FAINT, label.into())).collect();
    out.table(&std::iter::once(heading).chain(lanes).collect::<Vec<_>>());
    out.line(format_args!(
        "  {}  {}\n",
        paint(FAINT, "fallbacks"),
        states(&[Phase::Fallback])
    ));

    for candidate in &lookup.candidates {
        out.styled(&[
            (PLAIN, "  "),
            (STRONG, &candidate.replica_id),
            (PLAIN, ": "),
            (PLAIN, &candidate.why),
            (PLAIN, "."),
        ]);
        if let Some((factors, run)) = candidate.factors.as_ref().zip(candidate.run.as_ref()) {
            let [fresh, pressure, slo, rare] = [
                factors.freshness,
                factors.pressure_factor,
                factors.slo_bias,
                factors.distinguishing,
            ]
            .map(rounded);
            let product = format!(
                "{} tokens × {fresh} freshness × {pressure} pressure × {slo} SLO × {rare} \
                 distinguishing",
                factors.matched_tokens
            );
            let score = rounded(run.score);
            out.styled(&[
                (PLAIN, "    "),
                (FAINT, &product),
                (FAINT, " = "),
                (FAINT, &score),
            ]);
        }
        if let Some(parting) = &candidate.parting {
            out.styled(&[(PLAIN, "    "), (PLAIN, parting)]);
        }
        if let Some(remedy) = &candidate.remedy {
            out.styled(&[(PLAIN, "    "), (FAINT, &remedy.text)]);
        }
    }
    if let Some(pick) = &lookup.affinity {
        out.line(paint(
            PLAIN,
            format!(
                "  affinity: 0x{} mod {} = {}, which is {}",
                pick.digest, pick.serving, pick.position, pick.replica_id
            ),
        ));
    }
    out.line("");
}

fn mark(stage: &StageResult) -> String {
    match stage.state {
        State::Passed if stage.phase == Phase::Fallback => paint(FAINT, "○"),
        State::Passed => paint(GOOD, "✓"),
        State::Fired if stage.phase == Phase::Fallback => paint(GOOD, "▶"),
        State::Fired => paint(BAD, "✕"),
        State::Off => paint(FAINT, "–"),
        State::NotReached => paint(FAINT, "·"),
    }
}

fn lane<'a>(candidate: &'a Candidate, columns: &[&StageResult]) -> Vec<(Style, Cow<'a, str>)> {
    let marks = columns.iter().map(|stage| match candidate.dropped_at {
        _ if stage.state == State::NotReached => (FAINT, "·"),
        Some(dropped) if dropped == stage.id => (BAD, "✕"),
        Some(dropped) if dropped < stage.id => (FAINT, "·"),
        _ => (GOOD, "✓"),
    });
    let result = match candidate.dropped_at {
        Some(stage) => (PLAIN, format!("dropped at {stage}: {}", candidate.brief)),
        None => (GOOD, format!("offered, score {}", candidate.brief)),
    };
    let name = (STRONG, Cow::from(&candidate.replica_id));
    [name]
        .into_iter()
        .chain(marks.map(|(style, mark)| (style, mark.into())))
        .chain([
            (PLAIN, strip(candidate).into()),
            (result.0, result.1.into()),
        ])
        .collect()
}

/// Each cell shows the block at its left edge.
fn strip(candidate: &Candidate) -> String {
    let total: usize = candidate.strip.iter().map(|stretch| stretch.blocks).sum();
    let (width, mut end, mut text) = (total.min(STRIP_WIDTH), 0, Vec::new());
    for stretch in &candidate.strip {
        end += stretch.blocks;
        let cell = match stretch.state {
            BlockState::Matched => '█',
            BlockState::Stranded => '▄',
            BlockState::Stale => '▒',
            _ => '·',
        };
        text.resize((end * width).div_ceil(total), cell);
    }
    text.into_iter().collect()
}
