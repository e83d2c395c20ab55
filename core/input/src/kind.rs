//! The kinds of document.

use cpol_base::named_enum;
use cpol_syntax::shape::Shape;

use crate::shapes;

pub(crate) const KUBERNETES_VERSION: &str = "inferencecache.io/v1alpha1";
const CPOL_VERSION: &str = "cpol/v1";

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
    fn api_version(self) -> &'static str;
    fn shape(self) -> &'static Shape;
}

impl KindExt for Kind {
    fn is_kubernetes(&self) -> bool {
        matches!(self, Self::CachePolicy | Self::CacheTenant)
    }

    fn api_version(self) -> &'static str {
        if self.is_kubernetes() {
            KUBERNETES_VERSION
        } else {
            CPOL_VERSION
        }
    }

    fn shape(self) -> &'static Shape {
        match self {
            Self::CachePolicy => &shapes::manifest::POLICY_SHAPE,
            Self::CacheTenant => &shapes::manifest::TENANT_SHAPE,
            Self::Scenario => &shapes::scenario::SCENARIO_SHAPE,
            Self::Replay => &shapes::replay::REPLAY_SHAPE,
        }
    }
}
