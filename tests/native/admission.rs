//! Diagnostics on manifests: the code, the span and the help of each.

use cpol_core::report::{Field, Value, ValueSource};
use cpol_core::{Code, Diagnostic, Severity, Source, check, evaluate, resolve};
use cpol_tests::{policy, scenario, source};

const HEAD: &str = "apiVersion: inferencecache.io/v1alpha1\nkind: CachePolicy\nmetadata:\n  \
     name: p\n  namespace: t\n";

/// Asserts that `text` gets exactly one diagnostic, and returns it.
#[track_caller]
pub(crate) fn only(
    text: &str,
    severity: Severity,
    code: Code,
    underlined: &str,
    help: &str,
) -> Diagnostic {
    let found = check(&source(text)).diagnostics;
    assert_eq!(
        found
            .iter()
            .map(|found| (found.severity, found.code))
            .collect::<Vec<_>>(),
        [(severity, code)],
        "{found:#?}"
    );
    let found = found[0].clone();
    let line = text.lines().nth(found.line as usize - 1).unwrap().chars();
    assert_eq!(
        line.take(found.end_column as usize - 1)
            .skip(found.column as usize - 1)
            .collect::<String>(),
        underlined,
        "{found:#?}"
    );
    assert!(found.help.contains(help), "{found:#?}");
    found
}

fn spec(lines: &str) -> String {
    format!("{HEAD}spec:\n{lines}\n")
}

fn tenant(namespace: &str, name: &str, spec: &str) -> String {
    format!(
        "apiVersion: inferencecache.io/v1alpha1\nkind: CacheTenant\nmetadata: {{name: {name}, \
         namespace: {namespace}}}\nspec: {spec}\n---\n"
    )
}

#[test]
fn errors_say_what_to_write() {
    for (line, code, underlined, help) in [
        (
            "  routingFloorScore: 0.1",
            Code::NeedsQuotes,
            "0.1",
            "`\"0.1\"`",
        ),
        ("  evictionTTL: 1d", Code::InvalidDuration, "1d", "`24h`"),
        (
            "  evictionTTL: 1h 30 min",
            Code::InvalidDuration,
            "1h 30 min",
            "`1h30m`",
        ),
        ("  evictionTTL: 30", Code::InvalidDuration, "30", "`30s`"),
        (
            "  evictionTtl: 5m",
            Code::UnknownField,
            "evictionTtl",
            "`evictionTTL`",
        ),
        (
            "  requireChain: true",
            Code::UnknownField,
            "requireChain",
            "under `strategy:`",
        ),
        (
            "  affinityRouting: off",
            Code::InvalidValue,
            "off",
            "mean `Disabled`",
        ),
        (
            "  eviction: lfu # é",
            Code::InvalidValue,
            "lfu",
            "mean `LFU`",
        ),
        (
            "  minimumMatchedTokens: \"64\" # quoted",
            Code::WrongType,
            "\"64\"",
            "Remove the quotes",
        ),
        (
            "  minimumPrefixTokens: -1",
            Code::OutOfRange,
            "-1",
            "from 0",
        ),
        (
            "  strategy: {enableChainMatching: false, requireChain: true}",
            Code::Conflict,
            "true",
            "Remove one",
        ),
    ] {
        only(&spec(line), Severity::Error, code, underlined, help);
    }
}

#[test]
fn damage_from_pasting_is_named_as_the_cause() {
    for (text, code, underlined, help) in [
        (
            spec("  eviction: LFU").replace("  ", ""),
            Code::LostIndentation,
            "name",
            "Indent",
        ),
        (
            spec("  routingFloorScore: “0.1”"),
            Code::SmartQuotes,
            "“",
            "straight",
        ),
        (
            spec("  eviction: LFU").replace("CachePolicy", "“CachePolicy”"),
            Code::SmartQuotes,
            "“",
            "straight",
        ),
        (
            spec("  eviction:\u{a0}LFU\n  evictionTTL: 5m"),
            Code::NoBreakSpace,
            "\u{a0}",
            "Retype",
        ),
        (
            spec("  eviction: LFU").replace("  ", "\u{a0}\u{a0}"),
            Code::NoBreakSpace,
            "\u{a0}",
            "Retype",
        ),
        (spec("\teviction: LFU"), Code::TabIndent, "\t", "spaces"),
        (
            format!("```yaml\n{}```\n", spec("  eviction: LFU")),
            Code::MarkdownFence,
            "```yaml",
            "Delete",
        ),
        (
            spec("  eviction: {{ .Values.eviction }}"),
            Code::HelmTemplate,
            "{{ .Values.eviction }}",
            "helm template",
        ),
        (
            spec("  evictionTTL: \"{{ .Values.ttl }}\""),
            Code::HelmTemplate,
            "{{ .Values.ttl }}",
            "helm template",
        ),
        (
            format!("{{{{- if .Values.on }}}}\n{}", spec("  eviction: LFU")),
            Code::HelmTemplate,
            "{{- if .Values.on }}",
            "helm template",
        ),
    ] {
        only(&text, Severity::Error, code, underlined, help);
    }
}

#[test]
fn what_is_admitted_but_misleading_gets_a_warning() {
    for (text, code, underlined, help) in [
        (
            spec("  lookupTimeoutMs: 0"),
            Code::UnboundedTimeout,
            "0",
            "budget",
        ),
        (
            spec("  minimumMatchedTokens: 064"),
            Code::OctalNumber,
            "064",
            "`64`",
        ),
        (
            spec("  eviction: LRU\n  eviction: LFU"),
            Code::RepeatedKey,
            "eviction",
            "Keep one",
        ),
        (
            spec("  eviction: LRU").repeat(2),
            Code::MissingSeparator,
            "apiVersion",
            "---",
        ),
        (
            spec("  eviction: LRU\nstatus: {observedGeneration: 1}"),
            Code::StatusIgnored,
            "status",
            "Remove",
        ),
        (
            spec("  strategy: {requireChain: true, enableTenantHot: yes}"),
            Code::UnreachableTenantHot,
            "yes",
            "false",
        ),
        (
            spec("  routingFloorScore: '0.2'"),
            Code::FloorIsNoMargin,
            "'0.2'",
            "tokens",
        ),
        (
            spec("  evictionTTL: 30ms"),
            Code::ShortTtl,
            "30ms",
            "minutes",
        ),
        (
            policy("{}").repeat(2),
            Code::RepeatedObject,
            "p",
            "Keep one",
        ),
        (
            tenant("ns", "q", "{tenantID: t, quota: {maxIndexEntries: 0}}"),
            Code::ZeroQuota,
            "0",
            "Remove",
        ),
        (
            policy("{}") + &scenario("steps: [{lookup: {tenantId: other}}]"),
            Code::UnusedPolicy,
            "p",
            "`other`",
        ),
    ] {
        only(&text, Severity::Warning, code, underlined, help);
    }
}

#[test]
fn a_clean_policy_gets_nothing() {
    for text in [
        policy("{}"),
        spec(
            "  minimumMatchedTokens: 64\n  routingFloorScore: \"0.1\"\n  strategy: {}\nstatus: {}",
        ),
    ] {
        assert_eq!(check(&source(&text)).diagnostics, []);
    }
}

#[test]
fn all_errors_come_at_once_across_documents_and_files() {
    let files = [
        Source::new("a", spec("  eviction: FIFO\n  ttl: 1h\n---\n[unclosed")),
        Source::new("b", spec("  evictionTTL: 1d")),
    ];
    let found: Vec<_> = check(&files)
        .diagnostics
        .into_iter()
        .map(|found| (found.file, found.code, found.path))
        .collect();
    let expected = [
        ("a", Code::InvalidValue, "spec.eviction"),
        ("a", Code::UnknownField, "spec.ttl"),
        ("a", Code::Syntax, ""),
        ("b", Code::InvalidDuration, "spec.evictionTTL"),
    ];
    assert_eq!(
        found,
        expected.map(|(file, code, path)| (file.to_owned(), code, path.to_owned()))
    );
}

#[test]
fn a_second_policy_is_refused_by_admission_and_resolved_by_name() {
    let text = policy("{eviction: LFU}")
        + &policy("{minimumMatchedTokens: 8}").replace("name: p", "name: a");
    assert!(
        only(&text, Severity::Error, Code::SecondPolicy, "a", "`p`")
            .message
            .contains("`p`")
    );
    let resolved = resolve(&source(&text));
    assert_eq!(
        (resolved.ok, resolved.diagnostics[0].severity),
        (true, Severity::Warning)
    );
    assert_eq!(
        (
            &*resolved.policies[0].name,
            &resolved.policies[0].shadowed[..]
        ),
        ("a", &["p".to_owned()][..])
    );
    let value = |field| {
        resolved.policies[0]
            .values
            .iter()
            .find(|value| value.field == field)
            .map(|value| (value.value.clone().unwrap(), value.source))
    };
    assert_eq!(
        value(Field::MinimumMatchedTokens),
        Some((Value::Int(8), ValueSource::Written))
    );
    assert_eq!(
        value(Field::Eviction),
        Some((Value::Text("LRU".into()), ValueSource::Default))
    );
}

#[test]
fn negative_values_are_errors_to_admission_and_clamped_by_the_server() {
    let text = source(&policy("{routingFloorScore: '-1', lookupTimeoutMs: -5}"));
    assert!(!check(&text).ok);
    let result = evaluate(&text);
    assert!(result.ok && result.diagnostics[0].message.contains("real controller"));
    let clamped: Vec<_> = result.policies[0]
        .values
        .iter()
        .filter(|value| value.source == ValueSource::Clamped)
        .map(|value| value.value.clone().unwrap())
        .collect();
    assert_eq!(clamped, [Value::Text("0".into()), Value::Int(0)]);
}

#[test]
fn a_tenant_id_is_unique_in_a_namespace_and_the_smallest_quota_holder_wins() {
    let quota = |namespace, name, most: u32| {
        tenant(
            namespace,
            name,
            &format!("{{tenantID: acme, quota: {{maxIndexEntries: {most}}}}}"),
        )
    };
    only(
        &(quota("ns", "a", 1) + &quota("ns", "b", 2)),
        Severity::Error,
        Code::RepeatedTenantId,
        "acme",
        "Merge",
    );
    let resolved = resolve(&source(
        &(quota("z", "a", 1) + &quota("ns", "b", 2) + &tenant("a", "a", "{tenantID: acme}")),
    ));
    assert_eq!(
        (
            &resolved.quotas[0].max_index_entries,
            &resolved.quotas[0].shadowed[..]
        ),
        (&Value::Int(2), &["z/a".to_owned()][..])
    );
}

#[test]
fn other_kinds_are_skipped_but_near_misses_are_not() {
    let other = |version: &str, kind: &str| {
        format!("{}apiVersion: {version}\nkind: {kind}\n", policy("{}"))
    };
    for (version, kind) in [
        ("apps/v1", "Deployment"),
        ("inferencecache.io/v1alpha1", "CacheBackend"),
        ("cloudfront.example.com/v1", "CachePolicy"),
    ] {
        only(
            &other(version, kind),
            Severity::Note,
            Code::SkippedKind,
            kind,
            "cpol reads",
        );
    }
    only(
        &other("cpol/v1", "scenario"),
        Severity::Error,
        Code::WrongKind,
        "scenario",
        "`kind: Scenario`",
    );
    only(
        &other("cpol/v2", "Scenario"),
        Severity::Error,
        Code::WrongApiVersion,
        "cpol/v2",
        "`apiVersion: cpol/v1`",
    );
    assert_eq!(
        check(&source("apiVersion: v1\nkind: ConfigMap")).diagnostics[0].code,
        Code::NothingUsable
    );
}
