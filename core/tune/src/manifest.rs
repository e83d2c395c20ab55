//! The user's own CachePolicy, with changes.

use cpol_fleet::Stopped;
use cpol_fleet::study::refusal;
use cpol_input::edit::{Target, changed_manifest, with_root};
use cpol_input::policy::Field;
use cpol_input::program::Program;
use cpol_input::shapes::manifest::{METADATA, NAMESPACE};
use cpol_input::store::PolicyRef;
use cpol_syntax::Value;
use cpol_syntax::diagnostic::{Code, Layer};
use cpol_syntax::source::{Source, Sources};

pub(crate) struct Manifest {
    /// Of the file that has the policy, with LF. Empty if there is none yet.
    text: String,
    has_crlf: bool,
    policy: PolicyRef,
}

impl Manifest {
    pub(crate) fn find(sources: &[Source], policy: &PolicyRef) -> Self {
        let has_stand_in = Sources::new(sources).namespace == policy.namespace;
        let of_source = |source: &Source| {
            let text = source.text().trim_start_matches('\u{feff}');
            let text = text.replace("\r\n", "\n").replace('\r', "\n");
            let policy = as_written(&text, policy, has_stand_in)?;
            let has_crlf = source.text().contains("\r\n");
            Some(Self {
                text,
                has_crlf,
                policy,
            })
        };
        let found = sources.iter().rev().find_map(of_source);
        found.unwrap_or_else(|| Self {
            text: String::new(),
            has_crlf: false,
            policy: policy.clone(),
        })
    }

    /// From the policy as it was given to `changed`.
    pub(crate) fn diff_to(&self, changed: &str) -> Result<String, Stopped> {
        let before = self.with(&[])?;
        if before == changed {
            return Ok(String::new());
        }
        let [before, after] = [&*before, changed].map(|it| it.lines().collect::<Vec<_>>());
        let line = |it| match it {
            diff::Result::Left(line) => format!("-{line}\n"),
            diff::Result::Right(line) => format!("+{line}\n"),
            diff::Result::Both(line, _) => format!(" {line}\n"),
        };
        // A new policy has no lines from before.
        let before = if self.text.is_empty() {
            &[]
        } else {
            &before[..]
        };
        Ok(diff::slice(before, &after).into_iter().map(line).collect())
    }

    /// An error if the cluster would refuse it.
    pub(crate) fn with(&self, changes: &[(Field, Value)]) -> Result<String, Stopped> {
        let refused = |code, reason: &str, help: &str| {
            let message = format!("the cluster would refuse this policy{reason}");
            Box::new(refusal(code, message, help.to_owned()))
        };
        let text = changed_manifest(&self.text, &self.policy, changes)
            .map_err(|help| refused(Code::InvalidValue, "", &help))?;
        let (_, mut problems) = Program::read(&Sources::text(&text), Layer::Admission);
        if let Some(error) = problems.errors_mut().next() {
            return Err(refused(
                error.code,
                &format!(": {}", error.message),
                &error.help,
            ));
        }
        Ok(if self.has_crlf {
            text.replace('\n', "\r\n")
        } else {
            text
        })
    }
}

/// What `text` by itself calls the policy, if it has it. There, an absent namespace is `default`.
fn as_written(text: &str, policy: &PolicyRef, has_stand_in: bool) -> Option<PolicyRef> {
    let names_namespace = |policy: &PolicyRef| {
        with_root(text, Target::Policy(policy), |_, root| {
            Some(!root?.text_at(&[&METADATA, &NAMESPACE]).is_empty())
        })
    };
    if names_namespace(policy).is_some() {
        return Some(policy.clone());
    }
    let mut bare = policy.clone();
    "default".clone_into(&mut bare.namespace);
    (has_stand_in && !names_namespace(&bare)?).then_some(bare)
}
