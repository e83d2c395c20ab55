//! The command as a gate in a pipeline.

use serde_json::{Value, json};

use super::{FOUR_FATES, cpol, policy, write};

const HARMFUL: &str = "{evictionTTL: 2s, minimumMatchedTokens: 2000000, routingFloorScore: \
                       \"99999999\", strategy: {enableChainMatching: false}}";
const ROW: &str = r#"{"timestamp": 0, "input_length": 512, "output_length": 1, "hash_ids": [1]}"#;
const CONFIG_MAP: &str = "---\n{apiVersion: v1, kind: ConfigMap}\n";

fn codes(result: &Value) -> Vec<&str> {
    let all = result["diagnostics"].as_array().unwrap().iter();
    all.map(|it| it["code"].as_str().unwrap()).collect()
}

fn with<'a>(arguments: &[&'a str], more: &[&'a str]) -> Vec<&'a str> {
    [arguments, more].concat()
}

fn scenario(tenant: &str, expect: &str) -> String {
    format!(
        "apiVersion: cpol/v1\nkind: Scenario\nsegments: {{a: 1024}}\n\
         defaults: {{tenantId: {tenant}, modelId: m, hashScheme: s}}\n\
         replicas: [{{id: x, pressure: 0.1, holds: [{{prompt: [a]}}]}}]\n\
         steps:\n- lookup: {{prompt: [a]}}\n  expect: {expect}\n"
    )
}

#[test]
fn check_warns_of_each_harmful_value_with_a_section_that_the_manual_has() {
    let checked = cpol(&["check", "--json", "-"], &policy(HARMFUL)).json();
    let floor = "unreachable-floor";
    assert_eq!(
        codes(&checked),
        ["short-ttl", floor, floor, "chain-matching-off"]
    );
    let quota = |most: u32| {
        format!(
            "{{apiVersion: inferencecache.io/v1alpha1, kind: CacheTenant, metadata: {{name: q}}, \
             spec: {{tenantID: t, quota: {{maxIndexEntries: {most}}}}}}}"
        )
    };
    for (text, code) in [
        (policy("{evictionTTL: 59s}"), "short-ttl"),
        (policy("{evictionTTL: 30ms}"), "short-ttl"),
        (policy("{evictionTTL: 169h}"), "long-ttl"),
        (policy("{minimumPrefixTokens: 65537}"), floor),
        (policy("{minimumMatchedTokens: 65537}"), floor),
        (policy("{routingFloorScore: '65537'}"), floor),
        (policy("{lookupTimeoutMs: 1}"), "tight-timeout"),
        (
            policy("{strategy: {enableChainMatching: no}}"),
            "chain-matching-off",
        ),
        (quota(3), floor),
        (quota(0), "zero-quota"),
    ] {
        let checked = cpol(&["check", "--json", "-"], &text).json();
        assert_eq!(
            (codes(&checked), &checked["ok"]),
            (vec![code], &json!(true))
        );
        let help = checked["diagnostics"][0]["help"].as_str().unwrap();
        let (page, section) = help.rsplit(' ').next().unwrap().split_once('#').unwrap();
        let page = format!("{}/../{page}", env!("CARGO_MANIFEST_DIR"));
        let page = std::fs::read_to_string(page).unwrap().to_lowercase();
        let heading = format!("## {}\n", section.replace('-', " "));
        assert!(page.contains(&heading), "{help}");
    }
    for text in [
        policy("{}"),
        policy("{evictionTTL: 1m, lookupTimeoutMs: 2, routingFloorScore: '0'}"),
        policy("{evictionTTL: 168h, minimumMatchedTokens: 65536, minimumPrefixTokens: 65536}"),
        policy("{eviction: LFU, affinityRouting: Disabled, routingFloorScore: '1024'}"),
        quota(4),
    ] {
        assert_eq!(cpol(&["check", "--strict", "-"], &text).status, 0, "{text}");
    }
}

#[test]
fn every_subcommand_takes_strict_namespace_and_github() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name, text: &str| write(folder.path(), name, text);
    let text = policy("{lookupTimeoutMs: 0}").replace(", namespace: serving", "");
    let (manifest, trace) = (&*file("p.yaml", &text), &*file("t.jsonl", ROW));
    let case = &*file("s.yaml", &scenario("team", "{reasonCode: PREFIX_MATCH}"));
    let replay = &*file(
        "r.yaml",
        "{apiVersion: cpol/v2, kind: Replay, tenantId: team}",
    );
    for arguments in [
        &["check", manifest, case][..],
        &["resolve", manifest, case],
        &["eval", manifest, case],
        &["test", "--policy", manifest, case],
        &["diff", manifest, manifest, case],
        &["replay", "--trace", trace, manifest, replay],
        &[
            "sweep", "--field", "eviction", "--trace", trace, manifest, replay,
        ],
    ] {
        let unplaced = cpol(&with(arguments, &["--json"]), "").out;
        assert!(unplaced.contains("unused-policy"), "{arguments:?}");
        let arguments = with(arguments, &["-n", "team"]);
        for (flags, status) in [(&["--json"][..], 0), (&["--json", "--strict"], 1)] {
            let ran = cpol(&with(&arguments, flags), "");
            assert_eq!(
                (ran.status, &ran.json()["ok"]),
                (status, &json!(status == 0))
            );
            assert!(!ran.out.contains("unused-policy"), "{arguments:?}");
        }
        let ran = cpol(&with(&["--strict", "--format", "github"], &arguments), "");
        assert!(ran.status == 1 && ran.err.contains("--strict fails on"));
        let warning = format!("::warning file={manifest},line=4,col=25,endColumn=26,title=unb");
        assert_eq!(ran.out.matches(&warning).count(), 1, "{}", ran.out);
        assert!(ran.out.lines().all(|line| line.starts_with("::")));
    }
}

#[test]
fn a_written_namespace_wins_and_steps_follow_the_flag() {
    let checked = cpol(&["check", "--json", "-n", "other", "-"], &policy("{}")).json();
    assert_eq!(checked["objects"][0]["namespace"], "serving");
    assert_eq!(codes(&checked), ["other-namespace"]);
    let text = policy("{minimumMatchedTokens: 2048}").replace(", namespace: serving", "")
        + "---\n"
        + &scenario("team", "{reasonCode: AFFINITY_HINT}")
        + "- delete: {kind: CachePolicy, name: p}\n\
           - {lookup: {prompt: [a]}, expect: {reasonCode: PREFIX_MATCH}}";
    assert_eq!(
        cpol(&["test", "--strict", "-n", "team", "-"], &text).status,
        0
    );
}

#[test]
fn flags_that_cannot_be_met_are_wrong_usage() {
    for arguments in [
        "check --namespace Team_A -",
        "--json check --format github -",
        "check --format markdown -",
        "--format github replay --workload chat --csv",
        "replay --workload chat --min-reuse 0.2",
        "replay --workload chat --max-ttft 2",
        "replay --workload chat --max-imbalance NaN",
        "completions csh",
    ] {
        let ran = cpol(&arguments.split(' ').collect::<Vec<_>>(), "");
        assert_eq!((ran.status, &*ran.out), (2, ""), "{arguments}");
    }
}

#[test]
fn a_policy_must_govern_a_lookup_in_some_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();
    for tenant in ["serving", "batch"] {
        let text = scenario(tenant, "{reasonCode: PREFIX_MATCH}");
        write(folder.path(), &format!("{tenant}.yaml"), &text);
    }
    let test = ["test", "--json", "--policy", "-", path];
    let misspelt = cpol(&test, &policy("{}").replace("serving", "servng"));
    assert_eq!(
        (misspelt.status, &misspelt.json()["ok"]),
        (1, &json!(false))
    );
    assert_eq!(codes(&misspelt.json()), ["unused-policy"]);
    assert_eq!(cpol(&test, &policy("{}")).status, 0);

    let strict = with(&test, &["--strict"]);
    assert_eq!(cpol(&strict, &policy("{}")).status, 1);
    let both = policy("{}") + "---\n" + &policy("{}").replace("serving", "batch");
    assert_eq!(cpol(&strict, &both).status, 0);

    write(
        folder.path(),
        "serving.yaml",
        "apiVersion: cpol/v1\nkind: Scenario\nstepz: []",
    );
    let broken = cpol(&test, &policy("{}"));
    assert_eq!((broken.status, codes(&broken.json()).len()), (1, 0));
}

#[test]
fn check_takes_a_repository_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();
    assert_eq!(cpol(&["check", path], "").status, 1);
    write(
        folder.path(),
        "values.yaml",
        "cachePolicy: {evictionTTL: 2h}",
    );
    write(folder.path(), "others.yaml", &CONFIG_MAP.repeat(250));
    assert_eq!(cpol(&["check", path], "").status, 1);
    let empty = cpol(&["check", "--allow-empty", "--strict", path], "");
    let line = "note: skipped over 200 objects of another kind: ConfigMap (200)\n";
    assert!(
        empty.status == 0 && empty.err.starts_with(line),
        "{}",
        empty.err
    );
    assert_eq!(cpol(&["check", "--allow-empty", "-"], "").status, 0);
    assert_eq!(cpol(&["check", "--allow-empty", "-"], "[a").status, 1);

    write(folder.path(), "policy.yaml", &policy("{}"));
    for name in ["a.yaml", "b.yaml"] {
        write(
            folder.path(),
            name,
            &std::fs::read_to_string(FOUR_FATES).unwrap(),
        );
    }
    assert_eq!(cpol(&["check", "--strict", path], "").status, 0);
    write(
        folder.path(),
        "second.yml",
        &policy("{}").replace("name: p", "name: q"),
    );
    write(folder.path(), "headless.yml", "kind: CachePolicy\nspec: {}");
    let checked = cpol(&["check", "--json", path], "").json();
    assert_eq!(codes(&checked)[..2], ["missing-field", "second-policy"]);
}

#[test]
fn a_message_names_its_helm_template() {
    let render = format!(
        "---\n# Source: c/templates/map.yaml\n{}---\n# Source: c/templates/p.yaml\n{}---\n{}",
        &CONFIG_MAP[4..],
        policy("{evictionTTL: 1d}"),
        policy("{eviction: FIFO}")
    );
    for flags in [
        &["check", "-"][..],
        &["check", "--json", "-"],
        &["resolve", "-"],
    ] {
        let ran = cpol(flags, &render);
        assert_eq!(
            (ran.out + &ran.err)
                .matches("(in c/templates/p.yaml)")
                .count(),
            1
        );
    }
}

#[test]
fn no_text_of_the_users_becomes_a_workflow_command() {
    let folder = tempfile::tempdir().unwrap();
    let text = scenario("t", "{replicas: ['100%']}").replace("id: x", "id: ':::debug::a ##[b]'");
    let file = write(folder.path(), "a,b:c%\n::d.yaml", &text);
    let ran = cpol(&["eval", "--format", "github", &file], "");
    assert_eq!(ran.out.lines().count(), 1);
    assert!(ran.out.contains("a%2Cb%3Ac%25%0A%3A%3Ad.yaml,") && ran.out.contains("100%25"));
    assert!(ran.err.contains("debug") && !ran.err.contains("::") && !ran.err.contains("##["));
    let missing = cpol(&["check", "--format", "github", "no-such-file"], "");
    assert!(missing.status == 2 && missing.out.starts_with("::error title=cpol::cannot read"));
}

#[test]
fn a_replay_fails_only_past_a_target() {
    let trace = format!("{ROW}\n").repeat(10);
    let replay = ["replay", "--json", "--trace", "-"];
    let free = cpol(&replay, &trace).json();
    let p90 = free["summary"]["ttftMicros"]["p90"].as_u64().unwrap();
    let imbalance = free["analysis"]["imbalance"].as_f64().unwrap();
    for (flag, met, missed) in [
        // 992 tokens of 5,120.
        ("--min-reuse", "19.375%".to_owned(), "19.376%".to_owned()),
        ("--max-ttft", format!("{p90}us"), format!("{}us", p90 - 1)),
        (
            "--max-imbalance",
            imbalance.to_string(),
            (imbalance - 0.001).to_string(),
        ),
    ] {
        assert_eq!(cpol(&with(&replay, &[flag, &met]), &trace).status, 0);
        let ran = cpol(&with(&replay, &[flag, &missed]), &trace);
        assert_eq!((ran.status, &ran.json()["ok"]), (1, &json!(false)));
        assert_eq!(codes(&ran.json())[0], "target-missed");
    }
}

#[test]
fn diff_fails_on_request_and_writes_markdown() {
    let folder = tempfile::tempdir().unwrap();
    let old = &*write(folder.path(), "old", &policy("{}"));
    let text = scenario("serving", "{}").replace("id: x", "id: '@a|`b'");
    let case = &*write(folder.path(), "case", &text);
    let diff = ["diff", "--exit-code", old, "-", case];
    assert_eq!(cpol(&diff, &policy("{eviction: LFU}")).status, 0);
    let new = policy("{minimumMatchedTokens: 2048}");
    assert_eq!(cpol(&with(&diff, &["--json"]), &new).json()["ok"], false);
    let ran = cpol(&with(&diff, &["--format", "markdown"]), &new);
    assert_eq!(ran.status, 1);
    for row in [
        "| `serving` | `minimumMatchedTokens` | `64` | `2048` |\n",
        ": 1 of 1 lookup changed\n",
        "|  | `` @a\\|`b `` | offered at 921.6 | dropped at minimumMatchedTokens |\n",
    ] {
        assert!(ran.out.contains(row), "{}", ran.out);
    }
}

#[test]
fn a_response_stands_as_an_expect() {
    let response = r#"{
  "replicaScores": [
    {
      "replicaId": "x", "score": 921.6, "matchedTokens": 1024,
      "estimatedCacheHitProb": 1, "tier": "CACHE_TIER_T1"
    }
  ],
  "reasonCode": "PREFIX_MATCH",
  "lookupLatencyUs": "41"
}"#;
    let status = |text: &str| cpol(&["test", "-"], text).status;
    assert_eq!(status(&scenario("t", response)), 0);
    assert_eq!(
        status(&scenario("t", &response.replace("921.6", "921.599976"))),
        0
    );
    for (right, wrong) in [
        ("921.6", "921.6001"),
        ("\"x\"", "\"y\""),
        ("\"score\": 921.6,", ""),
        ("1024", "1008"),
        ("T1", "T2"),
        ("}\n  ]", "}, {}]"),
        ("\"41\"", "\"41\", \"adapterId\": \"sql\""),
    ] {
        let ran = cpol(
            &["test", "-"],
            &scenario("t", &response.replace(right, wrong)),
        );
        assert!(
            ran.status == 1 && ran.err.contains("expectation-failed"),
            "{wrong}"
        );
    }
    let hint = r#"{"replicaScores":[{"replicaId":"x"}],"reason_code":"AFFINITY_HINT"}"#;
    let text = policy("{minimumMatchedTokens: 2048}") + "---\n" + &scenario("serving", hint);
    assert_eq!(status(&text), 0);
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let ran = cpol(&["completions", shell], "");
        assert!(
            ran.status == 0 && ran.out.contains("allow-empty"),
            "{shell}"
        );
    }
}

#[test]
fn a_folder_is_walked_through_links_and_what_is_not_for_cpol_is_named() {
    let [folder, elsewhere] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let check = || cpol(&["check", "--strict", folder.path().to_str().unwrap()], "");
    write(folder.path(), "policy.yaml", &policy("{}"));
    write(
        folder.path(),
        "kustomization.yaml",
        "patches:\n- path: p.yaml\n  target:\n    kind: CachePolicy\n",
    );
    write(
        folder.path(),
        "svc.yaml",
        "{{- if .Values.on }}\nkind: Service\nmetadata:\n  name: {{ .Name }}\nspec: {}\n{{- end \
         }}\n",
    );
    let data = format!(
        "apiVersion: v1\nkind: ConfigMap\n# {}\n",
        "x".repeat(33 << 20)
    );
    write(folder.path(), "data.yaml", &data);
    let ran = check();
    assert!(
        ran.status == 0 && ran.err.contains("passed over 3 files"),
        "{}",
        ran.err
    );
    write(
        folder.path(),
        "data.yaml",
        &policy("{{ toYaml .Values.spec }}"),
    );
    assert_eq!(check().status, 1);
    let merged = policy("{}") + "apiVersion: v1\nkind: ConfigMap\n";
    write(folder.path(), "data.yaml", &merged);
    assert!(check().err.contains("missing-separator"));
    write(folder.path(), "data.yaml", "");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(folder.path(), folder.path().join("loop")).unwrap();
        assert_eq!(check().status, 0);
        write(elsewhere.path(), "bad.yaml", &policy("{evictionTTL: 1d}"));
        std::os::unix::fs::symlink(elsewhere.path(), folder.path().join("linked")).unwrap();
        assert!(check().err.contains("linked/bad.yaml:4"));
    }
}

#[test]
fn a_helm_annotation_names_the_template_where_the_repository_has_it() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("deploy/chart/templates")).unwrap();
    write(folder.path(), "deploy/chart/Chart.yaml", "name: fleet\n");
    write(folder.path(), "deploy/chart/templates/policy.yaml", "");
    for (chart, start) in [
        ("fleet", "::error file=deploy/chart/templates/policy.yaml,"),
        ("other", "::error title="),
    ] {
        let render = format!(
            "# Source: {chart}/templates/policy.yaml\n{}",
            policy("{evictionTTL: 1d}")
        );
        let mut command = crate::command(&["check", "--format", "github", "-"]);
        let out = crate::run(command.env("GITHUB_WORKSPACE", folder.path()), &render).out;
        assert!(out.starts_with(start), "{out}");
    }
}

#[test]
fn data_holds_no_live_workflow_command() {
    let folder = tempfile::tempdir().unwrap();
    let row =
        r###"{"ts": 1767225600, "tenant_id": "##[error]x", "body": {"prompt": "Where is it?"}}"###;
    let trace = cpol(&["trace", "--format", "github", "-"], row).out;
    assert!(
        !trace.contains("##[") && trace.contains(r"#\u0023[error]x"),
        "{trace}"
    );
    let rows = r#"{"timestamp": 0, "input_length": 600, "output_length": 1, "hash_ids": [1, 2]}"#;
    let trace = write(folder.path(), "trace.jsonl", rows);
    let manifest = format!("# ##[error]in a comment\n{}", policy("{}"));
    let tuned = cpol(
        &[
            "tune",
            "--manifest",
            "--format",
            "github",
            "--trace",
            &trace,
            "-",
        ],
        &manifest,
    )
    .out;
    assert!(
        !tuned.contains("##[") && tuned.contains("in a comment"),
        "{tuned}"
    );
}
