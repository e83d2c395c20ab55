//! What is recommended, and when nothing is.

use cpol_fleet::study::Study;
use cpol_syntax::diagnostic::{Code, Severity};
use cpol_traffic::TraceReader;
use cpol_tune::report::{Advice, CureKind, Objective};
use cpol_tune::{TuneOptions, Tuning};

use crate::{
    changed, chat, fleet, has, mean, only, policy, recommended, replay, sources, tune, tune_with,
    usual_chat, usual_fleet,
};

#[test]
fn fields_that_help_only_together_are_found_and_a_second_tuning_keeps_them() {
    let (fleet, trace) = (fleet("blockSize: 512, maxEntries: 1500", ""), usual_chat());
    let current = policy("{evictionTTL: 2m}");
    let tuned = tune(&current, &fleet, &trace);
    let best = recommended(&tuned);
    assert_eq!(tuned.advice, Some(Advice::Change));
    assert!(changed(&tuned).contains(&"eviction") && changed(&tuned).contains(&"evictionTTL"));
    assert_eq!(best.summary, replay(&best.manifest, &fleet, &trace));
    assert_eq!(
        tuned.current.as_ref().unwrap().summary,
        replay(&current, &fleet, &trace)
    );
    assert!(has(&tuned, Code::IndexAtCap));
    let shares: f64 = best.changes.iter().map(|it| it.share).sum();
    assert!((shares - 1.0).abs() < 1e-9);
    for change in best.changes.iter().filter(|it| it.drill.is_none()) {
        assert!(
            change.without.unwrap().ttft_micros.mean > best.ttft_micros.mean,
            "{change:?}"
        );
    }

    let again = tune(&best.manifest, &fleet, &trace);
    assert_eq!(again.advice, Some(Advice::Keep));
    assert_eq!(recommended(&again).manifest, best.manifest);
    assert!(again.conclusion.unwrap().starts_with("Keep your policy"));
}

#[test]
fn with_nothing_to_reuse_no_policy_beats_round_robin() {
    let trace = chat(400, 1, false);
    let tuned = tune(&policy("{}"), &usual_fleet(), &trace);
    assert_eq!(changed(&tuned), ["affinityRouting"]);
    assert!(!tuned.confirmation.unwrap().beats_round_robin);
    assert!(
        tuned
            .conclusion
            .unwrap()
            .contains("No policy beats round-robin")
    );
}

#[test]
fn a_policy_that_the_gateway_ignores_is_kept() {
    let fleet = fleet("blockSize: 512", "gateway: {follow: []}");
    let tuned = tune(&policy("{}"), &fleet, &usual_chat());
    assert_eq!(
        (tuned.advice, changed(&tuned)),
        (Some(Advice::Keep), vec![])
    );
    assert!(!tuned.confirmation.unwrap().beats_round_robin);
}

#[test]
fn a_kept_field_is_in_no_trial() {
    let options = TuneOptions::default()
        .keep("affinityRouting")
        .keep("spec.evictionTTL");
    let tuned = tune_with(
        &policy("{evictionTTL: 2m}"),
        &usual_fleet(),
        &usual_chat(),
        &options,
    );
    let fields = tuned.trials.iter().flat_map(|it| &it.changes);
    let fields: Vec<_> = fields.map(|it| it.field.as_str()).collect();
    assert!(fields.contains(&"minimumMatchedTokens"));
    assert!(!fields.contains(&"affinityRouting") && !fields.contains(&"evictionTTL"));

    let tuned = tune_with(&policy("{}"), &usual_fleet(), &usual_chat(), &only(&[]));
    assert_eq!((tuned.advice, tuned.trials.len()), (Some(Advice::Keep), 1));
}

#[test]
fn each_objective_is_near_the_best_trial_by_its_own_measure() {
    let current = policy("{evictionTTL: 1m, minimumMatchedTokens: 8192}");
    let tuned = |objective| {
        let options = TuneOptions::default().objective(objective);
        tune_with(&current, &usual_fleet(), &usual_chat(), &options)
    };
    let by_reuse = tuned(Objective::Reuse);
    let most = by_reuse
        .trials
        .iter()
        .map(|it| it.reuse)
        .fold(0.0, f64::max);
    assert!(most > 2.0 * by_reuse.trials[0].reuse && recommended(&by_reuse).reuse > 0.97 * most);
    let by_p90 = tuned(Objective::P90);
    let least = by_p90
        .trials
        .iter()
        .map(|it| it.ttft_micros.p90)
        .min()
        .unwrap();
    assert!(least < by_p90.trials[0].ttft_micros.p90 * 9 / 10);
    assert!(recommended(&by_p90).ttft_micros.p90 <= least * 103 / 100);
}

#[test]
fn rough_trials_steer_but_the_result_is_exact_and_larger_blocks_are_offered() {
    let (fleet, trace) = (fleet("blockSize: 4", ""), chat(75, 4, true));
    let tuned = tune_with(
        &policy("{evictionTTL: 1m}"),
        &fleet,
        &trace,
        &only(&["evictionTTL"]),
    );
    let best = recommended(&tuned);
    assert!(tuned.trials.iter().any(|it| it.rough) && !tuned.trials[0].rough);
    assert_eq!(changed(&tuned), ["evictionTTL"]);
    assert_eq!(best.summary, replay(&best.manifest, &fleet, &trace));
    let cure = tuned
        .cures
        .iter()
        .find(|it| it.setting == CureKind::BlockSize)
        .unwrap();
    assert_eq!(cure.value.to_string(), "512");
    assert_eq!(
        cure.recommended.ttft_micros.mean,
        mean(&replay(&best.manifest, &usual_fleet(), &trace))
    );
}

#[test]
fn a_cure_outside_the_policy_is_named_but_not_recommended() {
    let (current, trace) = (
        policy("{evictionTTL: 3m, affinityRouting: Disabled}"),
        usual_chat(),
    );
    let tuned = tune_with(&current, &usual_fleet(), &trace, &only(&[]));
    let cure = &tuned.cures[0];
    let reporting = usual_fleet().replace("replicas: 4", "replicas: 4, reportReuse: true");
    assert_eq!((cure.setting, cure.helps), (CureKind::ReportReuse, true));
    assert_eq!(
        cure.current.ttft_micros.mean,
        mean(&replay(&current, &reporting, &trace))
    );
    assert_eq!(recommended(&tuned).manifest, current);
    assert!(tuned.conclusion.unwrap().contains("not in the policy"));
}

#[test]
fn progress_only_rises_and_no_replay_is_asked_for_twice() {
    let sources = sources(&policy("{}"), &usual_fleet());
    let tuning = Tuning::prepare(&sources, &usual_chat(), &TuneOptions::default());
    let (mut share, mut asked) = (0.0, std::collections::HashSet::new());
    let tuned = tuning.conduct(|plan, batch| {
        assert!(share <= batch.shares.start && batch.shares.start < batch.shares.end);
        share = batch.shares.end;
        assert!(batch.experiments.iter().all(|it| asked.insert(it.clone())));
        let measure = |it| plan.measure(it, &mut |_| {});
        batch.experiments.iter().map(measure).collect()
    });
    assert!(share <= 1.0);
    assert_eq!(tuned.replays, asked.len() as u64);
    assert!(tuned.confirmation.unwrap().noise > 0.0);
}

#[test]
fn what_cannot_be_tuned_is_refused_with_a_way_out() {
    let refusal = |fleet: &str, options: &TuneOptions| {
        let sources = sources(&policy("{}"), fleet);
        let tuned = cpol_tune::tune(&sources, &usual_chat(), options, &mut |_| {});
        assert!(!tuned.ok && tuned.recommended.is_none() && tuned.trials.is_empty());
        assert_eq!(tuned.diagnostics[0].severity, Severity::Error);
        tuned.diagnostics[0].clone()
    };
    let misspelt = refusal(&usual_fleet(), &TuneOptions::default().keep("ttl"));
    assert_eq!(misspelt.help, "Did you mean `evictionTTL`?");
}

#[test]
fn one_request_is_enough_to_run() {
    let tuned = tune(&policy("{}"), &usual_fleet(), &chat(1, 1, true));
    assert_eq!((tuned.advice, tuned.drills.len()), (Some(Advice::Keep), 5));
}

#[test]
fn a_log_can_have_larger_blocks_too() {
    let line = |at: u64| {
        let content = format!(
            "{}{}",
            "Be brief. ".repeat(99),
            format!("{} ", at % 7).repeat(500)
        );
        let body = format!(r#"{{"messages": [{{"role": "user", "content": "{content}"}}]}}"#);
        let usage = r#""usage": {"completion_tokens": 2}"#;
        format!(
            "{{\"timestamp\": {}, \"body\": {body}, {usage}}}\n",
            900 * at
        )
    };
    let mut reader = TraceReader::new("log");
    reader.push((0..20).map(line).collect::<String>().as_bytes());
    let (current, log) = (policy("{}"), reader.finish());
    let tuned = tune_with(&current, &fleet("", ""), &log, &only(&[]));
    let cure = tuned
        .cures
        .iter()
        .find(|it| it.setting == CureKind::BlockSize)
        .unwrap();
    let larger = replay(
        &current,
        &fleet(&format!("blockSize: {}", cure.value), ""),
        &log,
    );
    assert_eq!(Some(cure.current.ttft_micros), larger.ttft_micros);
    assert!(cure.current.reuse < tuned.current.unwrap().reuse);
}
