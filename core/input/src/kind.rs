//! The kinds of document.

use cpol_base::named_enum;
use cpol_syntax::shape::Shape;

use crate::shapes::replay::older;
use crate::shapes::{self, replay};

pub(crate) const KUBERNETES_VERSION: &str = "inferencecache.io/v1alpha1";
const SCENARIO_VERSION: &str = "cpol/v1";

named_enum! {
    /// A kind of document that cpol reads.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    Kind {
        CachePolicy = "CachePolicy",
        CacheTenant = "CacheTenant",
        Scenario = "Scenario",
        Replay = "Replay",
    }
}

/// What cpol's own crates know of a kind. Inherent methods would be public in `cpol-core`.
pub trait KindExt {
    fn is_kubernetes(&self) -> bool;
    /// The newest.
    fn api_version(self) -> &'static str;
    /// At its newest version.
    fn shape(self) -> &'static Shape;
    /// `None` if it is not served at that version.
    fn shape_at(self, version: &str) -> Option<&'static Shape>;
}

impl KindExt for Kind {
    fn is_kubernetes(&self) -> bool {
        matches!(self, Self::CachePolicy | Self::CacheTenant)
    }

    fn api_version(self) -> &'static str {
        match self {
            Self::CachePolicy | Self::CacheTenant => KUBERNETES_VERSION,
            Self::Scenario => SCENARIO_VERSION,
            Self::Replay => replay::VERSION,
        }
    }

    fn shape_at(self, version: &str) -> Option<&'static Shape> {
        match self {
            Self::Replay if version == older::V1 => Some(&older::V1_SHAPE),
            Self::Replay if version == older::V2 => Some(&older::V2_SHAPE),
            _ => (version == self.api_version()).then(|| self.shape()),
        }
    }

    fn shape(self) -> &'static Shape {
        match self {
            Self::CachePolicy => &shapes::manifest::POLICY_SHAPE,
            Self::CacheTenant => &shapes::manifest::TENANT_SHAPE,
            Self::Scenario => &shapes::scenario::SCENARIO_SHAPE,
            Self::Replay => &replay::REPLAY_SHAPE,
        }
    }
}
