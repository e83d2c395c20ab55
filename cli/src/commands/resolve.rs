use std::path::PathBuf;

use cpol_core::report::{Resolved, ValueSource};

use crate::input::Input;
use crate::output::{FAINT, Outcome, Output, PLAIN, STRONG, paint};
use crate::words::shown;

/// Show what the server enforces in each namespace, and where each value comes from
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  kubectl get cachepolicies,cachetenants -A -o yaml | cpol resolve -"
)]
pub(crate) struct Args {
    /// They count as one text. `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

impl Args {
    pub(crate) fn run(self, input: &Input, out: &mut Output) -> Outcome {
        let sources = input.sources(&self.files)?;
        let resolved = cpol_core::resolve(&sources);
        Ok(out.present(resolved, &sources, |out, resolved| {
            print(out, resolved);
        }))
    }
}

fn print(out: &mut Output, resolved: &Resolved) {
    let shadowed = |out: &mut Output, names: &[String]| {
        if !names.is_empty() {
            out.line(format_args!(
                "  shadowed, with no effect: {}",
                names.join(", ")
            ));
        }
        out.line("");
    };
    for policy in &resolved.policies {
        out.line(paint(
            STRONG,
            format!(
                "namespace {}: CachePolicy {}",
                policy.namespace, policy.name
            ),
        ));
        let rows = policy.values.iter().map(|resolved| {
            let style = if resolved.source == ValueSource::Default {
                FAINT
            } else {
                PLAIN
            };
            vec![
                (PLAIN, resolved.field.to_string()),
                (style, shown(resolved.value.as_ref())),
                (style, resolved.source.to_string()),
            ]
        });
        out.table(&rows.collect::<Vec<_>>());
        shadowed(out, &policy.shadowed);
    }
    for quota in &resolved.quotas {
        out.line(paint(
            STRONG,
            format!(
                "tenant {}: CacheTenant {}/{}",
                quota.tenant_id, quota.namespace, quota.name
            ),
        ));
        out.line(format_args!(
            "  quota.maxIndexEntries  {}  written",
            quota.max_index_entries
        ));
        shadowed(out, &quota.shadowed);
    }
    if resolved.ok {
        out.line("Any other tenant gets the defaults and no quota.");
    }
}
