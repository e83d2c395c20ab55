//! Results as files, just as the command prints them.

use cpol_fleet::report::Replayed;
use cpol_fleet::{sweep_csv, timeline_csv};
use cpol_prompt::report::Breaker;
use cpol_session::Session;
use cpol_tune::markdown;
use cpol_tune::report::Objective;

use super::Replay;
use crate::job::{SizeJob, TuneJob};
use crate::{Browser, Mix};

#[derive(Clone, Copy, Debug)]
pub enum Export {
    Json,
    Csv,
    Fleet,
    SweepJson,
    SweepCsv,
    TuningJson,
    TunedManifest,
    Markdown,
    TuningMarkdown,
    SizingJson,
    SizingMarkdown,
}

fn json(result: &impl serde::Serialize) -> Option<String> {
    Some(serde_json::to_string_pretty(result).ok()? + "\n")
}

/// The command for the same result, given the page's text as a file.
fn command(name: &str, flags: Vec<String>, traffic: &Mix) -> String {
    let all = [flags, traffic.flags()].concat();
    let quoted = shlex::try_join(all.iter().map(String::as_str)).unwrap_or_default();
    format!(
        "# policy.yaml is the playground's text, as Download saves it.\ncpol {name} --format \
         markdown {quoted} policy.yaml"
    )
}

fn tune_command(job: &TuneJob) -> String {
    let objective = Some(job.objective).filter(|it| *it != Objective::default());
    let flags = objective
        .map(|it| ["--objective".to_owned(), it.to_string()])
        .into_iter();
    let kept = job
        .kept
        .iter()
        .map(|it| ["--keep".to_owned(), it.to_string()]);
    command("tune", flags.chain(kept).flatten().collect(), &job.traffic)
}

fn size_command(job: &SizeJob) -> String {
    let target = cpol_base::clock::Duration(job.max_ttft.as_nanos() as i64);
    command(
        "size",
        vec!["--max-ttft".to_owned(), target.to_string()],
        &job.traffic,
    )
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
        const MARKDOWN: &str = "text/markdown";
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
        let sizing = self
            .sizing
            .as_ref()
            .filter(|_| !self.is_sizing_stale(session));
        let sized = sizing.and_then(|it| it.sized.as_deref());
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
            Export::Markdown => {
                let command = command("replay", Vec::new(), &self.run.as_ref()?.job.traffic);
                (
                    "replay.md",
                    MARKDOWN,
                    markdown::of_replay(result?, &command),
                )
            }
            Export::TuningMarkdown => (
                "tune.md",
                MARKDOWN,
                markdown::of_tuning(tuned?, &tune_command(&tuning?.job)),
            ),
            Export::SizingMarkdown => (
                "size.md",
                MARKDOWN,
                markdown::of_sizing(sized?, &size_command(&sizing?.job)),
            ),
            Export::SizingJson => ("size.json", JSON, json(sized?)?),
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
