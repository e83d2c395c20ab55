//! The fields that a policy writes, and what the cluster and the server make of them.

use cpol_base::named_enum;
use cpol_server::Policy;
use cpol_syntax::Value;
use cpol_syntax::diagnostic::{Code, Problem};
use cpol_syntax::document::Node;
use cpol_syntax::source::Span;

use super::{Field, FieldExt, Setting};
use crate::shapes::manifest::{POLICY_SPEC, STRATEGY};

named_enum! {
    /// Where a resolved value comes from.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    ValueSource {
        Written = "written",
        Default = "default",
        /// Written as a negative number, which the server takes as 0.
        Clamped = "clamped",
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PolicySpec {
    written: [Option<Setting>; Field::ALL.len()],
    has_strategy: bool,
}

impl PolicySpec {
    /// From a CachePolicy's root. A value of the wrong type is left out.
    pub fn read(root: &Node) -> Self {
        let setting = |field: Field| Setting::read(field, root.at(&field.path())?.text());
        Self {
            written: std::array::from_fn(|at| setting(Field::ALL[at])),
            has_strategy: root.at(&[&POLICY_SPEC, &STRATEGY]).is_some(),
        }
    }

    /// With these settings in place of its own. Of two for one field, the later counts.
    pub fn with(&self, settings: &[Setting]) -> Self {
        let mut spec = self.clone();
        for setting in settings {
            spec.written[setting.field() as usize] = Some(setting.clone());
            spec.has_strategy |= setting.field().is_strategy();
        }
        spec
    }

    pub fn written(&self, field: Field) -> Option<&Setting> {
        self.written[field as usize].as_ref()
    }

    /// What admission has against the fields together. It belongs to [`Field::RequireChain`].
    pub fn conflict(&self) -> Option<Problem> {
        let policy = self.resolve();
        (policy.require_chain && !policy.chain_matching).then(|| {
            let message = "`requireChain: true` needs `enableChainMatching: true`";
            Problem::new(
                Code::Conflict,
                Span::default(),
                message,
                "Remove one of the two.",
            )
        })
    }

    /// What the server enforces.
    pub fn resolve(&self) -> Policy {
        let mut policy = Policy::default();
        self.written
            .iter()
            .flatten()
            .for_each(|setting| setting.enforce(&mut policy));
        policy
    }

    /// The same for one field. `None` is an unset field that has no default.
    pub fn resolved(&self, field: Field) -> (Option<Value>, ValueSource) {
        let Some(setting) = self.written(field) else {
            return (default_value(field), ValueSource::Default);
        };
        match setting.clamped() {
            Some(clamped) => (Some(clamped.value()), ValueSource::Clamped),
            None => (Some(setting.value()), ValueSource::Written),
        }
    }

    /// As the cluster stores it. The TTL's default is the server's, not the cluster's.
    pub fn stored(&self, field: Field) -> Option<Value> {
        let is_defaulted =
            field != Field::EvictionTtl && (self.has_strategy || !field.is_strategy());
        let default = || default_value(field).filter(|_| is_defaulted);
        self.written(field).map(Setting::value).or_else(default)
    }
}

fn default_value(field: Field) -> Option<Value> {
    field.property().default.map(|text| field.value_of(text))
}

#[cfg(test)]
mod tests {
    use cpol_base::clock::Duration;
    use cpol_server::Eviction;

    use super::*;

    #[test]
    fn the_documented_defaults_are_the_servers() {
        let default =
            |field: &Field| Setting::admit(*field, field.property().default.unwrap_or("0"));
        let settings: Vec<Setting> = Field::ALL
            .iter()
            .map(|field| default(field).unwrap())
            .collect();
        assert_eq!(
            PolicySpec::default().with(&settings).resolve(),
            Policy::default()
        );
    }

    #[test]
    fn several_fields_change_at_once_and_are_judged_together() {
        let ttl = Duration::seconds(7200);
        let settings = [
            Setting::ttl(ttl),
            Setting::Eviction(Eviction::Lfu),
            Setting::RequireChain(true),
        ];
        let spec = PolicySpec::default().with(&settings);
        let expected = Policy {
            ttl,
            eviction: Eviction::Lfu,
            require_chain: true,
            ..Policy::default()
        };
        assert_eq!(
            (spec.resolve(), spec.conflict().is_some()),
            (expected, false)
        );

        let chainless = [
            Setting::EnableChainMatching(false),
            Setting::RequireChain(false),
        ];
        assert!(spec.with(&chainless[..1]).conflict().is_some());
        assert!(spec.with(&chainless).conflict().is_none());
    }

    #[test]
    fn a_value_keeps_its_spelling() {
        let setting = Setting::admit(Field::EvictionTtl, "90m").unwrap();
        assert_eq!(setting.value(), Value::Text("90m".to_owned()));
        assert_eq!(
            Setting::admit(Field::EvictionTtl, "0s").unwrap_err().code,
            Code::OutOfRange
        );
    }
}
