//! Files as people save them, whole and broken.

use cpol_syntax::diagnostic::Code;
use cpol_syntax::door::FileKind;

use super::*;

fn slow(lookups: u64) -> String {
    scrape(&[("PREFIX_MATCH", lookups), ("TIMEOUT", lookups / 10)])
}

#[track_caller]
fn refusal(texts: &[&str]) -> (Code, u32, String) {
    let diagnosis = diagnose(texts);
    assert!(!diagnosis.ok && diagnosis.findings.is_empty(), "{texts:?}");
    let first = &diagnosis.diagnostics[0];
    (first.code, first.line, first.message.clone())
}

#[test]
fn odd_scrapes_give_the_same_evidence() {
    let plain = slow(12_000);
    let stamped = |line: &str| {
        let stamp = if line.starts_with('#') {
            ""
        } else {
            " 1798184403120"
        };
        format!("{line}{stamp}\n")
    };
    for odd in [
        plain.replace('\n', "\r\n"),
        plain.lines().map(stamped).collect(),
        plain
            .replace(" 12000", "\t1.2e+04")
            .replace(" 1200\n", " 1200.0 # {id=\"a\"} 1\n"),
        plain
            .replace("\"llama\"", r#""a \"b\", c=\\ } #\n""#)
            .replace("\"}", "\",}"),
        plain
            .lines()
            .filter(|it| it.starts_with("inf"))
            .fold(String::new(), |all, it| all + it + "\n"),
        format!("\u{feff}\n{plain}x_seconds{{quantile=\"1\"}} NaN\ny +Inf\n# EOF"),
        format!("HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n{plain}"),
        format!("{plain}vllm:num_requests_running 3\nprocess_virtual_memory_max_bytes 1.8e+19"),
    ] {
        let diagnosis = diagnose(&[&odd]);
        assert_eq!(diagnosis.diagnostics, [], "{odd}");
        let evidence = json!(diagnosis.findings[0].evidence);
        assert_eq!(evidence, json!({"lookups": 13_200, "timeouts": 1_200}));
        assert!(is_export(&odd));
    }
}

#[test]
fn one_text_may_hold_several_exports() {
    let (earlier, later, misspelt) = (slow(100), slow(300), policy("servng", "{}"));
    for text in [
        format!("{earlier}{later}---\n{CACHE_INDEX}---\n{misspelt}"),
        format!(
            "{misspelt}---\n{earlier}---\n{}\n---\n{later}",
            snapshot(&healthy_pods())
        ),
    ] {
        assert_eq!(found(&[&text]), ["timeouts", "policy-unused"]);
        assert_eq!(diagnose(&[&text]).findings[0].evidence["timeouts"], 20);
    }
    let item = |text: &str| format!("- {}\n", text.trim().replace('\n', "\n  "));
    let list = format!(
        "apiVersion: v1\nitems:\n{}{}",
        item(CACHE_INDEX),
        item(&misspelt)
    );
    assert_eq!(found(&[&format!("{list}kind: List\n")]), ["policy-unused"]);
    assert_eq!(refusal(&[&list]).0, Code::CutOff);
}

#[test]
fn no_cut_of_a_scrape_passes_for_a_restart_or_in_silence() {
    let (earlier, later) = (slow(12_000), slow(13_000));
    let counted = later.find("inferencecache_server_up").unwrap();
    for end in 12..later.len() - 1 {
        let diagnosis = diagnose(&[&earlier, &later[..end]]);
        let is_told = diagnosis
            .diagnostics
            .iter()
            .any(|it| it.code == Code::CutOff);
        assert!(is_told || end > counted, "{}", &later[..end]);
        assert!(
            diagnosis
                .findings
                .iter()
                .all(|it| it.code.as_str() == "timeouts"),
            "{end}"
        );
    }
    assert_eq!(refusal(&[&later[..later.find("TIMEOUT").unwrap()]]).1, 5);
}

#[test]
fn no_cut_of_a_snapshot_or_an_index_passes_in_silence() {
    let whole = snapshot(&healthy_pods());
    for end in 1..whole.len() {
        assert_eq!(refusal(&[&whole[..end]]).0, Code::CutOff);
    }
    for before in ["0.09375", "  tenants", "  replicas", "indexEntries"] {
        let cut = diagnose(&[&CACHE_INDEX[..CACHE_INDEX.find(before).unwrap()]]);
        assert_eq!(cut.diagnostics[0].code, Code::CutOff, "{before}");
    }
}

#[test]
fn what_is_something_else_is_named() {
    let vllm = "python_info{major=\"3\"} 1.0\nvllm:num_requests_running{engine=\"0\"} 2.0\n";
    let (repeated, negative) = (
        slow(10).replace("TIMEOUT", "PREFIX_MATCH"),
        slow(10).replace(" 10\n", " -1\n"),
    );
    let wordy = snapshot(&[changed(pod("a", 1, "40:00"), "prefixCount", json!("many"))]);
    for (text, code, words) in [
        (vllm, Code::WrongScrape, "vLLM itself"),
        (
            "go_goroutines 3\nnode_load1 0.5\n",
            Code::WrongScrape,
            "`node`",
        ),
        (
            "Unauthorized\n",
            Code::InvalidExport,
            "it says `Unauthorized`",
        ),
        (&repeated, Code::InvalidExport, "come before"),
        (&negative, Code::InvalidExport, "cannot be -1"),
        (&wordy, Code::InvalidExport, "`prefixCount` is not a count"),
        (&policy("serving", "{}"), Code::NothingUsable, "no export"),
        ("", Code::NothingUsable, "no export"),
    ] {
        let (actual, _, message) = refusal(&[text]);
        assert!(
            actual == code && message.contains(words),
            "{actual}: {message}"
        );
    }
    let controller = diagnose(&[
        "inferencecache_backend_t2_hit_rate{backend=\"a/b\"} 0.75\n",
        &slow(10),
    ]);
    assert_eq!(
        (controller.diagnostics[0].code, controller.findings.len()),
        (Code::WrongScrape, 1)
    );
    let doctor = r#"{"summary":{"ok":1,"warn":2,"fail":0,"exitCode":1},"findings":[]}"#;
    assert!(diagnose(&[doctor]).exports[0].contains("2 warnings"));
}

#[test]
fn a_fault_in_a_manifest_keeps_its_place_beside_an_export() {
    let text = format!(
        "{CACHE_INDEX}# é\n---\n{}",
        policy("serving", "{evictionTTL: 1d}")
    );
    let error = &diagnose(&[&slow(10), &text]).diagnostics[0];
    assert_eq!((&*error.file, error.line, error.column), ("b", 19, 21));
}

#[test]
fn a_manifest_or_a_scenario_is_not_taken_for_an_export() {
    let backend = object("CacheBackend", "serving", "spec: {}");
    let render = format!(
        "# TYPE of policy\n{}---\n{backend}",
        policy("serving", "{}")
    );
    let scenario = format!("{CACHE_INDEX}---\n{{apiVersion: cpol/v1, kind: Scenario}}");
    for text in [
        &*render,
        &scenario,
        "",
        "pod 2",
        "replicas: 3",
        r#"{"messages": [{"content": "apiVersion: v1, kind: CacheIndex"}]}"#,
    ] {
        assert!(!is_export(text), "{text}");
    }
    for text in [CACHE_INDEX, &backend, &snapshot(&healthy_pods())] {
        assert!(is_export(text), "{text}");
    }
}

fn is_export(text: &str) -> bool {
    matches!(
        FileKind::of(text),
        FileKind::Export | FileKind::ClusterObjects
    )
}
