//! What has changed since the baseline was pinned.

use cpol_base::clock::Duration;
use cpol_explain::report::LookupChange;
use cpol_input::program::Program;
use cpol_input::scenario::Step;
use cpol_syntax::write::expanded;
use serde::{Deserialize, Serialize};

use super::inputs::is_governing;
use super::{Difference, Inputs};
use crate::analysis::Analysis;
use crate::borrow::{moved, written};
use crate::reading::Reading;

const MOST_SHOWN: usize = 50;

/// The first few of a list, and how many follow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cut<T> {
    pub shown: Vec<T>,
    pub hidden: usize,
}

impl<T> Cut<T> {
    fn of(mut shown: Vec<T>) -> Self {
        let hidden = shown.len().saturating_sub(MOST_SHOWN);
        shown.truncate(MOST_SHOWN);
        Self { shown, hidden }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// In the policies, the quotas, the steps that change them, and the Replay.
    pub inputs: Cut<Difference>,
    pub compared: usize,
    /// Those that changed, each with how many of its changed replicas are left out.
    pub lookups: Cut<(LookupChange, usize)>,
    /// The step whose lookup is sent late, and by how much.
    pub delay: Option<(usize, Duration)>,
    /// The limit at which it stopped, with no lookup compared.
    pub refusal: Option<String>,
}

impl Comparison {
    /// The baseline's objects, and its steps that change them, are tried on today's scenario.
    pub(crate) fn of(analysis: &Analysis) -> Option<Self> {
        let viewpoint = &analysis.query.viewpoint;
        let baseline = following(Reading::of(viewpoint.baseline.as_ref()?), analysis);
        let inputs = |reading: &Reading| {
            if viewpoint.is_replay {
                Inputs::for_replay(reading)
            } else {
                Inputs::for_scenario(&reading.program)
            }
        };
        let inputs = Cut::of(inputs(&baseline).differences(&inputs(&analysis.reading)));
        let delay = analysis
            .selected()
            .map(|selected| (selected.step, viewpoint.later))
            .filter(|(_, later)| *later != Duration::ZERO);
        let diff = analysis.scenario().map(|scenario| {
            cpol_explain::compare(
                &on_todays_steps(baseline.program, analysis),
                analysis.program(),
                scenario,
                delay,
            )
        });
        let refusal = diff
            .as_ref()
            .filter(|diff| !diff.ok)
            .and_then(|diff| diff.diagnostics.first())
            .map(|error| error.message.clone());
        let (compared, mut changes) = diff
            .map(|diff| (diff.compared, diff.lookups))
            .unwrap_or_default();
        // The lookup on screen is never among those left out.
        let selected = changes
            .iter()
            .position(|change| Some(change.step) == analysis.selected().map(|it| it.step));
        if let Some(at) = selected.filter(|at| *at >= MOST_SHOWN) {
            changes.swap(MOST_SHOWN - 1, at);
        }
        let cut = |mut change: LookupChange| {
            let Cut { shown, hidden } = Cut::of(std::mem::take(&mut change.replicas));
            change.replicas = shown;
            (change, hidden)
        };
        Some(Self {
            inputs,
            compared,
            lookups: Cut::of(changes.into_iter().map(cut).collect()),
            delay,
            refusal,
        })
    }
}

/// A baseline moves with the scenario, when that has followed a policy to another namespace.
fn following(baseline: Reading, analysis: &Analysis) -> Reading {
    let today = &analysis.reading;
    let to = analysis.scenario().and(today.first_tenant());
    match (baseline.first_tenant().or(baseline.tenant(None)), to) {
        (Some(from), Some(to))
            if today.governs(to) && !today.governs(from) && !baseline.governs(to) =>
        {
            Reading::of(&written(&moved(&baseline, from, to), expanded))
        }
        _ => baseline,
    }
}

/// Today's scenario, with the baseline's governing steps in place of its own. Each comes after as
/// many other steps as it did there.
fn on_todays_steps(mut baseline: Program, analysis: &Analysis) -> Program {
    let theirs = baseline
        .scenario
        .take()
        .map(|scenario| scenario.steps)
        .unwrap_or_default();
    let ours = analysis
        .scenario()
        .into_iter()
        .flat_map(|scenario| &scenario.steps);
    if !theirs.iter().chain(ours).any(is_governing) {
        return baseline;
    }
    let suffix = analysis
        .borrowed
        .as_ref()
        .map_or("", |borrowed| &borrowed.suffix);
    baseline.scenario = Reading::with(
        &format!("{}{suffix}", analysis.query.text),
        analysis.tokenizers,
    )
    .program
    .scenario;
    if let Some(scenario) = &mut baseline.scenario {
        let mut others = std::mem::take(&mut scenario.steps)
            .into_iter()
            .filter(|step| !is_governing(step));
        let merged = |step: Step| {
            if is_governing(&step) {
                Some(step)
            } else {
                others.next()
            }
        };
        scenario.steps = theirs.into_iter().filter_map(merged).collect();
        scenario.steps.extend(others);
    }
    baseline
}
