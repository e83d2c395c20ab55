//! What a reconstruction is to show.

use cpol_input::manifest::Object;
use cpol_server::lookup::ReasonCode;

use crate::cluster::Pod;
use crate::report::FindingCode;

pub(crate) enum Effect<'a> {
    Empty,
    Unhinted(ReasonCode),
    Expiry,
    /// One of the things that make a share fall.
    OtherPrompts,
    Cap,
    Quota,
    WrongKey {
        code: ReasonCode,
        model: &'a str,
    },
    Timeout,
    Restart,
    Starved(Vec<&'a Pod>),
    Dead(Vec<&'a Pod>),
    Ungoverned(&'a Object),
}

impl Effect<'_> {
    pub(crate) fn code(&self) -> FindingCode {
        match self {
            Self::Empty => FindingCode::IndexEmpty,
            Self::Unhinted(_) => FindingCode::NoHints,
            Self::Expiry => FindingCode::TtlCliff,
            Self::OtherPrompts => FindingCode::HitRateFell,
            Self::Cap => FindingCode::AtCap,
            Self::Quota => FindingCode::AtQuota,
            Self::WrongKey { .. } => FindingCode::WrongKeys,
            Self::Timeout => FindingCode::Timeouts,
            Self::Restart => FindingCode::ServerRestarted,
            Self::Starved(_) => FindingCode::StarvedReplica,
            Self::Dead(_) => FindingCode::DeadReplica,
            Self::Ungoverned(_) => FindingCode::PolicyUnused,
        }
    }
}
