//! Each changed field's share of the gain, and why it helps. Both come from replaying the
//! recommendation with that field alone put back.

use cpol_fleet::{Digest, percent, reuse, time};
use cpol_server::lookup::Stage;
use cpol_syntax::words::{counted, grouped};

use crate::drills::Safeguard;
use crate::report::TunedField;
use crate::score::{judged_by, measure};
use crate::space::Axis::{self, Affinity, Eviction, Floor, Matched, Prefix, Ttl};
use crate::space::Point;
use crate::tuner::{Pending, Tuner};

/// Requests whose best replica the index had lost or let go stale.
fn forgotten(run: &Digest) -> u64 {
    let lost = |stage: Stage| run.causes.lost_at.get(stage.as_str()).copied().unwrap_or(0);
    [Stage::Scope, Stage::Match, Stage::Freshness]
        .map(lost)
        .iter()
        .sum()
}

/// What the change does to the answers.
fn mechanism(axis: Axis, is_raised: bool, without: &Digest, with: &Digest) -> String {
    let of_all = |count: u64| percent(count as f64 / with.own.requests.max(1) as f64);
    let (before, after) = (&without.causes, &with.causes);
    let matches = format!(
        "from {} of answers to {}",
        of_all(before.matches),
        of_all(after.matches)
    );
    let remembered = |lead: &str| {
        format!(
            "{lead}, so the index has forgotten the best replica for {}, not {}",
            counted(forgotten(with), "request"),
            grouped(forgotten(without))
        )
    };
    match (axis, is_raised) {
        (Affinity, false) => format!(
            "The {} of requests that a hash would place, blind to load, go to the gateway's \
             fallback",
            of_all(before.affinity_hints)
        ),
        (Affinity, true) => format!(
            "A hash keeps equal prompts together for the {} of requests that get no match",
            of_all(after.affinity_hints)
        ),
        (Eviction, true) if forgotten(with) < forgotten(without) => {
            remembered("The cap spares the entries that lookups use")
        }
        (Eviction, false) if forgotten(with) < forgotten(without) => {
            remembered("The cap spares the newest entries")
        }
        (Eviction, _) => format!("The cap takes other entries, and matches go {matches}"),
        (Ttl, true) if forgotten(with) < forgotten(without) => remembered("Entries last longer"),
        (Ttl, true) => format!("Age counts less against a replica, and matches go {matches}"),
        (Ttl, false) if with.gone_hints < without.gone_hints / 2 => format!(
            "Pods that are gone are offered {}, not {}",
            counted(with.gone_hints, "time"),
            grouped(without.gone_hints)
        ),
        (Ttl, false) => {
            format!("Old entries stop drawing requests sooner, and matches go {matches}")
        }
        (Matched | Floor | Prefix, true) => {
            format!("Requests with little to reuse get no match, so matches go {matches}")
        }
        (Matched | Floor | Prefix, false) => {
            format!("Smaller matches count too, so matches go {matches}")
        }
    }
}

/// What comes of that: of the things that get better, those that do so tellingly.
fn effects(without: &Digest, with: &Digest) -> String {
    let (before, after) = (&without.causes, &with.causes);
    let (reused, reuses) = (reuse(&without.own), reuse(&with.own));
    let mut all = Vec::new();
    if reuses > 1.02 * reused + 0.001 {
        all.push(format!(
            "reuse rises from {} to {}",
            percent(reused),
            percent(reuses)
        ));
    }
    if after.busiest_share < 0.8 * before.busiest_share {
        all.push(format!(
            "the busiest replica gets {} of the requests, not {}",
            percent(after.busiest_share),
            percent(before.busiest_share)
        ));
    } else if all.is_empty() && after.mean_wait_micros < before.mean_wait_micros {
        all.push(format!(
            "the mean wait in a queue falls from {} to {}",
            time(before.mean_wait_micros),
            time(after.mean_wait_micros)
        ));
    }
    all.join(" and ")
}

impl Tuner<'_> {
    fn why(&self, point: Point, axis: Axis) -> String {
        let back = self.space.put_back(point, axis);
        let [without, with] = [back, point].map(|it| self.digest(Some(it), self.fine));
        let Some((without, with)) = without.zip(with) else {
            return "Without it, the replay passes one of cpol's limits.".to_owned();
        };
        let is_raised = point.rung(axis) > back.rung(axis);
        let (cause, effects) = (
            mechanism(axis, is_raised, without, with),
            effects(without, with),
        );
        if effects.is_empty() {
            format!("{cause}.")
        } else {
            format!("{cause}; {effects}.")
        }
    }

    fn why_for_a_drill(
        &self,
        Safeguard {
            point,
            fragile,
            drill,
        }: Safeguard,
    ) -> Option<String> {
        let digest = |it| self.digest(Some(it), self.fine.with_drill(drill));
        let (without, with, by) = (digest(fragile)?, digest(point)?, judged_by(self.objective));
        let effects = effects(without, with);
        Some(format!(
            "It is there for {}, where the {} is {}, not {}{}{effects}.",
            self.plan.drill_label(drill),
            measure(by),
            self.read_in(point, drill),
            self.read_in(fragile, drill),
            if effects.is_empty() { "" } else { ": " },
        ))
    }

    pub(crate) fn changed_fields(
        &mut self,
        point: Point,
        safeguard: Option<Safeguard>,
    ) -> Pending<Vec<TunedField>> {
        let space = self.space;
        let backs: Vec<Point> = (space.changed(point))
            .map(|axis| space.put_back(point, axis))
            .collect();
        self.run_points(&backs, &[self.fine])?;
        let ours = self.cost(Some(point), self.fine);
        let loss = |back: &Point| (self.cost(Some(*back), self.fine) - ours).clamp(0.0, 1e6 * ours);
        let total: f64 = backs.iter().map(loss).sum();
        let field = |(axis, back): (Axis, &Point)| {
            let guard = safeguard.filter(|it| it.fragile.rung(axis) != point.rung(axis));
            let is_only_a_guard = guard.is_some_and(|it| it.fragile.rung(axis) == back.rung(axis));
            let guard = guard.filter(|_| is_only_a_guard || loss(back) == 0.0);
            TunedField {
                field: axis.field(),
                from: space.value(space.current, axis),
                to: space.value(point, axis),
                without: self.figures(Some(*back), self.fine),
                share: if total > 0.0 { loss(back) / total } else { 0.0 },
                drill: guard.map(|it| it.drill),
                why: (guard.and_then(|it| self.why_for_a_drill(it)))
                    .unwrap_or_else(|| self.why(point, axis)),
            }
        };
        let mut fields: Vec<_> = space.changed(point).zip(&backs).map(field).collect();
        fields.sort_by(|a, b| b.share.total_cmp(&a.share));
        Ok(fields)
    }
}
