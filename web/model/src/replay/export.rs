//! Results as files, just as the command prints them.

use cpol_fleet::report::Replayed;
use cpol_fleet::{sweep_csv, timeline_csv};
use cpol_prompt::report::Breaker;
use cpol_session::Session;

use super::Replay;
use crate::Browser;

#[derive(Clone, Copy, Debug)]
pub enum Export {
    Json,
    Csv,
    Fleet,
    SweepJson,
    SweepCsv,
    TuningJson,
    TunedManifest,
}

fn json(result: &impl serde::Serialize) -> Option<String> {
    Some(serde_json::to_string_pretty(result).ok()? + "\n")
}

/// The page has the examples' bodies only to open them.
fn without_prompts(result: &Replayed) -> Replayed {
    let mut result = result.clone();
    for Breaker { example, .. } in &mut result.breakers {
        (example.earlier, example.later) = Default::default();
    }
    result
}

impl Replay {
    /// A stale result is not given: a file would not say that it is.
    pub(super) fn export(
        &self,
        export: Export,
        session: &Session,
        browser: &dyn Browser,
    ) -> Option<()> {
        const JSON: &str = "application/json";
        let result = self
            .run
            .as_ref()
            .filter(|_| !self.is_run_stale(session))
            .map(|run| &run.current);
        let swept = self
            .sweep
            .as_ref()
            .filter(|_| !self.is_sweep_stale(session))
            .map(|sweep| &sweep.swept);
        let tuning = self.tuning.as_ref();
        let tuned = tuning
            .filter(|_| !self.is_tuning_stale(session))
            .and_then(|tuning| tuning.tuned.as_deref());
        let (name, media_type, content) = match export {
            Export::Json => ("replay.json", JSON, json(&without_prompts(result?))?),
            Export::Csv => (
                "replay.csv",
                "text/csv",
                timeline_csv(result?.analysis.as_ref()?),
            ),
            Export::Fleet => (
                "fleet.yaml",
                "application/yaml",
                result?.analysis.as_ref()?.fleet.as_ref()?.replay.clone(),
            ),
            Export::SweepJson => ("sweep.json", JSON, json(swept?)?),
            Export::SweepCsv => ("sweep.csv", "text/csv", sweep_csv(swept?)),
            Export::TuningJson => ("tune.json", JSON, json(tuned?)?),
            Export::TunedManifest => (
                "policy.yaml",
                "application/yaml",
                tuned?.recommended.as_ref()?.manifest.clone(),
            ),
        };
        browser.download(name, media_type, &content);
        Some(())
    }
}
