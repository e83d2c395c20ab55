//! What to know before deploying the recommendation.

use cpol_fleet::{Digest, MUCH_WORSE, listed, percent, time};
use cpol_syntax::diagnostic::{Code, Diagnostic, Severity};
use cpol_syntax::words::{grouped, quoted};

use crate::report::{Drill, DrillKind, TenantEffect};
use crate::score::{cost, figures, judged_by, measure, reading};
use crate::tuner::Tuner;

/// For another tenant: how much longer it may wait, and how much of its reuse it may lose.
const SLOWER: f64 = 1.05;
const LESS_REUSE: f64 = 0.9;

/// The others of the same server.
pub(crate) fn tenant_effects(
    own: &str,
    current: &Digest,
    recommended: &Digest,
) -> Vec<TenantEffect> {
    let (before, after) = (&current.summary.tenants, &recommended.summary.tenants);
    let pairs = before.iter().flatten().zip(after.iter().flatten());
    pairs
        .filter(|((tenant, _), _)| *tenant != own)
        .map(|((tenant, before), (_, after))| TenantEffect {
            tenant: tenant.clone(),
            current: figures(before),
            recommended: figures(after),
        })
        .collect()
}

impl Tuner<'_> {
    fn warning(&self, code: Code, message: String, help: &str) -> Diagnostic {
        let mut warning = self.plan.said_of_policy(code, message, help);
        warning.severity = Severity::Warning;
        warning
    }

    /// `subject` is such as `the recommended policy`.
    pub(crate) fn failed_drill(&self, subject: &str, drill: &Drill) -> Option<Diagnostic> {
        let by = judged_by(self.objective);
        let is_beaten_by_current =
            cost(by, drill.recommended) > MUCH_WORSE * cost(by, drill.current);
        let (whose, theirs) = if is_beaten_by_current {
            ("the current policy's", drill.current)
        } else {
            ("round-robin's", drill.round_robin)
        };
        let message = format!(
            "with {}, {subject}'s {} is {} against {whose} {}",
            drill.label,
            measure(by),
            reading(by, drill.recommended),
            reading(by, theirs),
        );
        let help = format!(
            "No policy that was tried avoids that for 3% or less on an ordinary day. {}",
            match drill.kind {
                DrillKind::ColdStart => "Keep a warm-up in the gateway, or give it a load guard.",
                DrillKind::MoreTraffic => "Give the gateway a load guard, or the fleet more room.",
                _ => "Give the gateway a load guard, so that pods with few entries get requests.",
            }
        );
        (drill.failed).then(|| self.warning(Code::FailedDrill, message, &help))
    }

    pub(crate) fn missing_drill(&self, kind: DrillKind) -> Diagnostic {
        let message = format!(
            "{} passes one of cpol's limits, so it is untested",
            self.plan.drill_label(kind)
        );
        let help = "Replay a shorter stretch of the trace, or a part of the fleet.";
        self.warning(Code::FailedDrill, message, help)
    }

    pub(crate) fn hurt_tenants(&self, all: &[TenantEffect]) -> Option<Diagnostic> {
        let is_hurt = |it: &&TenantEffect| {
            let (before, after) = (it.current, it.recommended);
            after.ttft_micros.mean as f64 > SLOWER * before.ttft_micros.mean as f64
                || after.reuse < (LESS_REUSE * before.reuse).min(before.reuse - 0.005)
        };
        let mut hurt = all.iter().filter(is_hurt);
        let (first, others) = (hurt.next()?, hurt.map(|it| it.tenant.clone()));
        let others = match listed(&others.collect::<Vec<_>>()) {
            names if names.is_empty() => names,
            names => format!("; likewise for {names}"),
        };
        let message = format!(
            "under the shared cap, the change takes the reuse of {} from {} to {}, and its mean \
             time to first token from {} to {}{others}",
            quoted(&first.tenant),
            percent(first.current.reuse),
            percent(first.recommended.reuse),
            time(first.current.ttft_micros.mean),
            time(first.recommended.ttft_micros.mean),
        );
        let help = "Agree it with them, give this tenant a quota, or tune again keeping `eviction` \
             and `evictionTTL`.";
        Some(self.warning(Code::HurtTenant, message, help))
    }

    pub(crate) fn larger_index(
        &self,
        current: &Digest,
        recommended: &Digest,
    ) -> Option<Diagnostic> {
        let (before, after) = (current.sizing.pod_mib, recommended.sizing.pod_mib);
        let message = format!(
            "the change takes the index's peak from {} entries to {}, and the server's pod from \
             {} MiB to {} MiB",
            grouped(current.summary.peak_entries),
            grouped(recommended.summary.peak_entries),
            grouped(before),
            grouped(after),
        );
        let help = "Raise the server's memory before you deploy it.";
        (after > before).then(|| self.warning(Code::LargerIndex, message, help))
    }
}
