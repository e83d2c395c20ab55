//! The tables that the command, the page and Markdown all show.

use cpol_fleet::report::{BaselineTotals, Drilled, Milestone, Swept, Ttft};
use cpol_fleet::{percent, reuse, span, time};
use cpol_syntax::markdown::Table;
use cpol_syntax::words::{capitalised, grouped};

use crate::report::{Drill, Figures, FleetSize, Objective, SizedRouting, Tuned};
use crate::{pair, pair_units};

const FIGURES: [&str; 5] = ["", "reuse", "first token: mean", "p90", "p99"];

fn row(name: &str, reuse: f64, ttft: Ttft) -> Vec<String> {
    vec![
        name.to_owned(),
        percent(reuse),
        time(ttft.mean),
        time(ttft.p90),
        time(ttft.p99),
    ]
}

fn baseline_row(it: &BaselineTotals) -> Vec<String> {
    row(it.routing.words(), reuse(&it.totals), it.totals.ttft_micros)
}

pub fn beside_baselines(
    title: &str,
    (reuse, ttft): (f64, Ttft),
    baselines: &[BaselineTotals],
) -> Table {
    let rows = [row("this policy", reuse, ttft)]
        .into_iter()
        .chain(baselines.iter().map(baseline_row));
    Table::new(title, &FIGURES, rows)
}

/// Empty if the traffic does not go on.
pub fn settled_values(field: &str, swept: &Swept) -> Table {
    let all = swept
        .points
        .iter()
        .filter_map(|it| Some((&it.value, it.settled.as_ref()?)));
    let all: Vec<_> = all.filter(|(_, it)| it.course.len() > 1).collect();
    let values = all
        .iter()
        .map(|(value, it)| row(&value.to_string(), it.reuse, it.ttft_micros));
    let baselines = all
        .iter()
        .take(1)
        .flat_map(|(_, it)| &it.baselines)
        .map(baseline_row);
    Table::new(
        "Once settled",
        &[&[field], &FIGURES[1..]].concat(),
        values.chain(baselines),
    )
}

pub fn replayed_drills(drills: &[Drilled]) -> Table {
    let row = |it: &Drilled| {
        let mut cells = row(
            &capitalised(&it.label),
            reuse(&it.totals),
            it.totals.ttft_micros,
        );
        cells.push(format!("{:.2}×", it.imbalance));
        cells
    };
    Table::new(
        "Drills",
        &[&FIGURES[..], &["imbalance"]].concat(),
        drills.iter().map(row),
    )
}

/// A milestone's time, to the nearest that is worth telling.
pub fn hour(seconds: f64) -> String {
    let step = if seconds >= 3_000.0 { 3_600.0 } else { 60.0 };
    span(((seconds / step).round().max(1.0) * step * 1e6) as i64)
}

/// Each course has a name, and all have the same times. It is empty if they have only one.
pub fn course(courses: &[(&str, &[Milestone])]) -> Table {
    let first = courses.first().map_or(&[][..], |(_, it)| it);
    let row = |(at, milestone): (usize, &Milestone)| {
        let cells = courses.iter().filter_map(|(_, it)| it.get(at));
        let cells = cells.map(|it| format!("{}, {}", time(it.ttft_micros.mean), percent(it.reuse)));
        [hour(milestone.end_seconds)]
            .into_iter()
            .chain(cells)
            .collect()
    };
    let names = [pair_units(Objective::Mean)]
        .into_iter()
        .chain(courses.iter().map(|(name, _)| *name));
    let rows = first
        .iter()
        .enumerate()
        .filter(|(at, _)| first.len() > 1 && (*at < 3 || at % 2 == 1 || at + 1 == first.len()));
    Table::new(
        "On the way there",
        &names.collect::<Vec<_>>(),
        rows.map(row),
    )
}

/// What the policy under a cure is called.
pub const CURED: &str = "with the cure";

/// The policies of a tuning, each with its way to the horizon.
pub fn courses(tuned: &Tuned) -> Vec<(&'static str, &[Milestone])> {
    let changed = tuned
        .recommended
        .as_ref()
        .filter(|it| !it.changes.is_empty());
    let all = [
        tuned.current.as_ref().map(|it| ("current", &it.course[..])),
        changed.map(|it| ("recommended", &it.course[..])),
        tuned
            .cured
            .as_ref()
            .map(|it| (CURED, &it.recommended.course[..])),
        tuned
            .round_robin
            .as_ref()
            .map(|it| ("round-robin", &it.course[..])),
    ];
    all.into_iter().flatten().collect()
}

pub fn before_and_after(tuned: &Tuned) -> Table {
    let changed = tuned
        .recommended
        .as_ref()
        .filter(|it| !it.changes.is_empty());
    let policies = [
        tuned
            .current
            .as_ref()
            .map(|it| row("current", it.reuse, it.ttft_micros)),
        changed.map(|it| row("recommended", it.reuse, it.ttft_micros)),
        (tuned.cured.as_ref())
            .map(|it| row(CURED, it.recommended.reuse, it.recommended.ttft_micros)),
    ];
    let rows = policies
        .into_iter()
        .flatten()
        .chain(tuned.baselines.iter().map(baseline_row));
    Table::new("Before and after", &FIGURES, rows)
}

fn pairs(objective: Objective, name: String, all: &[Figures]) -> Vec<String> {
    [name]
        .into_iter()
        .chain(all.iter().map(|it| pair(objective, *it)))
        .collect()
}

pub fn drills(tuned: &Tuned) -> Table {
    let cell = |it: &Drill| {
        pair(tuned.objective, it.recommended) + if it.failed { ", failed" } else { "" }
    };
    let row = |drill: &Drill| {
        let cured = tuned
            .cured
            .iter()
            .flat_map(|it| &it.drills)
            .find(|it| it.kind == drill.kind);
        let mut cells = pairs(tuned.objective, capitalised(&drill.label), &[drill.current]);
        cells.push(cell(drill));
        cells.extend(
            tuned
                .cured
                .as_ref()
                .map(|_| cured.map(cell).unwrap_or_default()),
        );
        cells.push(pair(tuned.objective, drill.round_robin));
        cells
    };
    let mut names = vec![pair_units(tuned.objective), "current", "recommended"];
    names.extend(tuned.cured.as_ref().map(|_| CURED));
    names.push("round-robin");
    Table::new("Drills", &names, tuned.drills.iter().map(row))
}

pub fn neighbours(tuned: &Tuned) -> Table {
    let rows = tuned.tenants.iter().map(|it| {
        pairs(
            tuned.objective,
            it.tenant.clone(),
            &[it.current, it.recommended],
        )
    });
    Table::new(
        "Other tenants",
        &[pair_units(tuned.objective), "current", "recommended"],
        rows,
    )
}

/// Only those that help.
pub fn cures(tuned: &Tuned) -> Table {
    let helping = tuned.cures.iter().filter(|it| it.helps);
    let rows = helping.map(|it| {
        pairs(
            tuned.objective,
            format!("`{}: {}`", it.setting, it.value),
            &[it.current, it.recommended],
        )
    });
    let names = [pair_units(tuned.objective), "current", "recommended"];
    Table::new("Outside the policy, and not in the manifest", &names, rows)
}

pub fn replicas(sized: &FleetSize) -> Table {
    let row = |routing: &SizedRouting| {
        let at = |count| routing.points.iter().find(|it| Some(it.replicas) == count);
        let p90 = |count| at(count).map_or(String::new(), |it| time(it.ttft_micros.p90));
        vec![
            routing.name().to_owned(),
            routing.replicas.map_or("none will do".to_owned(), grouped),
            routing.range(),
            p90(routing.replicas),
            p90(routing.replicas.map(|it| it - 1)),
            at(routing.replicas).map_or(String::new(), |it| percent(it.reuse)),
        ]
    };
    let names = [
        "",
        "replicas",
        "with step times ±20%",
        "p90",
        "with one fewer",
        "reuse",
    ];
    Table::new(
        "The fewest replicas",
        &names,
        sized.routings.iter().map(row),
    )
}
