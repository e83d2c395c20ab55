//! What the procedure has found, as a result.

use cpol_fleet::study::refusal;
use cpol_fleet::{Digest, Stopped, Variation, reuse};
use cpol_syntax::diagnostic::{Code, Diagnostic};

use crate::decide::{Decision, Findings};
use crate::manifest::Manifest;
use crate::report::{Cured, Drill, DrillKind, Recommended, Tuned, TunedPolicy};
use crate::tuner::{Routing, Tuner};
use crate::warnings::tenant_effects;

impl<'a> Tuner<'a> {
    /// Settled, and on the trace as it is.
    fn both_runs(&self, routing: Routing) -> Result<[&'a Digest; 2], Stopped> {
        let own = Variation {
            twists: self.fine.twists,
            ..Variation::NONE
        };
        let run = |variation| match self.measured(routing, variation) {
            Some(measured) => measured.as_ref().map_err(Clone::clone),
            None => Err(Box::new(refusal(
                Code::Limit,
                "a replay is missing".to_owned(),
                "Tune again.".to_owned(),
            ))),
        };
        Ok([run(self.fine)?, run(own)?])
    }

    fn yardstick(&self, routing: Routing) -> Result<TunedPolicy, Stopped> {
        let [settled, own] = self.both_runs(routing)?;
        Ok(TunedPolicy {
            reuse: reuse(&settled.own),
            ttft_micros: settled.own.ttft_micros,
            course: settled.course.clone(),
            summary: own.summary.clone(),
        })
    }

    fn recommended(
        &self,
        decision: &Decision,
        manifest: &Manifest,
    ) -> Result<Recommended, Stopped> {
        let [settled, own] = self.both_runs(Some(decision.point))?;
        let mut values: Vec<_> = decision
            .changes
            .iter()
            .map(|it| (it.field, it.to.clone()))
            .collect();
        values.sort_by_key(|(field, _)| *field);
        let changed = manifest.with(&values)?;
        Ok(Recommended {
            diff: manifest.diff_to(&changed)?,
            manifest: changed,
            changes: decision.changes.clone(),
            reuse: reuse(&settled.own),
            ttft_micros: settled.own.ttft_micros,
            course: settled.course.clone(),
            cliff: settled.cliff.clone(),
            summary: own.summary.clone(),
        })
    }

    fn drills(
        &self,
        decision: &Decision,
        subject: &str,
        warnings: &mut Vec<Diagnostic>,
    ) -> Vec<Drill> {
        let mut drills = Vec::new();
        for kind in DrillKind::ALL {
            match self.drill(decision.point, *kind) {
                Some(drill) => warnings.extend(self.failed_drill(subject, drills.push_mut(drill))),
                None => warnings.push(self.missing_drill(*kind)),
            }
        }
        drills
    }

    /// `tuned` has what was known before any replay.
    pub(crate) fn report(
        &self,
        findings: Findings,
        manifest: &Manifest,
        mut tuned: Tuned,
    ) -> Result<Tuned, Stopped> {
        let (decision, current) = (&findings.decision, Some(self.space.current));
        let [before, after] = [
            self.both_runs(current)?[0],
            self.both_runs(Some(decision.point))?[0],
        ];
        let warnings = &mut tuned.diagnostics;
        warnings.extend(after.warnings(self.both_runs(None)?[0]));
        let drills = self.drills(decision, "the recommended policy", warnings);
        if let Some((at, tuner, under)) = &findings.cured {
            let cure = &decision.cures[*at].1;
            let subject = format!("and `{}`, the best policy", cure.setting);
            tuned.cured = Some(Cured {
                setting: cure.setting,
                value: cure.value.clone(),
                deployment: cure.deployment.clone(),
                recommended: tuner.recommended(under, manifest)?,
                further: under.cures.iter().map(|(_, it)| it.clone()).collect(),
                drills: tuner.drills(under, &subject, warnings),
            });
        }
        let tenants = tenant_effects(&self.plan.setup.tenant, before, after);
        warnings.extend(self.hurt_tenants(&tenants));
        warnings.extend(self.larger_index(before, after));
        warnings.extend(self.plan.short_trace());
        warnings.sort_by_key(|it| it.severity);
        Ok(Tuned {
            ok: true,
            advice: Some(decision.advice()),
            conclusion: Some(self.conclusion(&findings)),
            stretch: Some(self.plan.stretch()),
            lasts: self.plan.goes_on().then_some(findings.fading.is_none()),
            confirmation: Some(self.confirmation(decision)),
            current: Some(self.yardstick(current)?),
            round_robin: Some(self.yardstick(None)?),
            recommended: Some(self.recommended(decision, manifest)?),
            baselines: findings.baselines,
            cures: findings
                .decision
                .cures
                .into_iter()
                .map(|(_, it)| it)
                .collect(),
            drills,
            tenants,
            assumptions: Some(self.plan.assumptions()),
            fleet: Some(self.plan.setup.resolved.clone()),
            time_caveat: Some(self.plan.time_caveat()),
            traces: self.plan.trace_facts(),
            ..tuned
        })
    }
}
