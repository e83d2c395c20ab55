//! What a file is, and what each reader says of one that is not its own.

use std::io::Write;

use cpol_core::{Code, Diagnostic, Source, Tokenizer};
use cpol_syntax::bytes::{decoded, text_of, unpacked};
use cpol_syntax::door::FileKind::{
    self, Archive, ChatTemplate, ClusterObjects, Empty, Export, LfsPointer, Log, Manifest, Message,
    ModelConfig, OtherObjects, Requests, TokenizerConfig, Trace, Unknown, WebPage,
};
use cpol_tests::{policy, row, scenario, source, trace};
use serde_json::json;

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

pub(crate) fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_be_bytes)
        .collect()
}

/// Texts of each kind, with the mistakes and the look-alikes that could mislead.
pub(crate) fn samples() -> Vec<(FileKind, String)> {
    let (ours, row) = (policy("{evictionTTL: 1h}"), row(0, 512, 5, &[1]));
    let body = json!({"messages": [{"role": "user", "content": format!("{ours}{row}{{% messages")}],
        "tools": [{"function": {"name": "f", "parameters": {"timestamp": {}, "kind": "Replay"}}}]});
    let pretty = serde_json::to_string_pretty(&body).unwrap();
    let object = |kind: &str| format!("apiVersion: inferencecache.io/v1alpha1\nkind: {kind}\n");
    let scrape = "# TYPE inferencecache_up gauge\ninferencecache_up{model=\"m\"} 1\n";
    let template = "{%- for m in messages %}{\"name\": {{ m.role }}}{% endfor %}";
    let owned = [
        (Manifest, ours.clone()),
        (Manifest, ours.replace("apiVersion", "apiversoin")),
        (Manifest, ours.replace("kind: CachePolicy", "")),
        (Manifest, ours.replace("inferencecache.io/v1alpha1", "v1")),
        (Manifest, ours.replace(": ", ":\u{a0}")),
        (Manifest, format!("```yaml\n{ours}```")),
        (
            Manifest,
            format!("{{{{- if .Values.on }}}}\n{ours}{{{{- end }}}}"),
        ),
        (Manifest, format!("# {row}{ours}{}", object("CacheBackend"))),
        (
            Manifest,
            scenario(&format!("segments: [{body}, {body}, {body}]")),
        ),
        (ClusterObjects, format!("{ours}{}", object("CacheIndex"))),
        (Export, format!("{ours}{scrape}")),
        (Requests, pretty.repeat(2)),
        (Requests, format!("curl -H \"a: b\" $HOST -d '{body}'")),
        (Log, pretty.repeat(3)),
        (
            Log,
            format!(
                "[INFO] up\n{}",
                json!({"body": body, "ts": 1, "kind": "Replay"})
            ),
        ),
        (Trace, row[20..].to_owned()),
        (Trace, format!("[\n{row}]")),
        (
            TokenizerConfig,
            json!({"chat_template": template}).to_string(),
        ),
        (WebPage, format!("\n<!DOCTYPE html>\n<pre>\n{ours}</pre>")),
    ];
    let literal = [
        (Manifest, "metadata: {name: p}\nspec:\n  evictionTTL: 1h"),
        (
            Manifest,
            r#"{"items": [{"kind": "CachePolicy"}], "apiVersion": "v1", "kind": "List"}"#,
        ),
        (
            OtherObjects,
            "apiVersion: apps/v1\nkind: Deployment\nspec: {replicas: 2}",
        ),
        (Export, scrape),
        (Export, r#"{"replicas": [], "tenants": []}"#),
        (Message, r#"{"replicaId": "a", "prefixes": []}"#),
        (Requests, "{'messages': [{'role': 'user'}]}"),
        (
            Trace,
            "TIMESTAMP,ContextTokens,GeneratedTokens\n2023-11-16 18:15:46,374,44",
        ),
        (
            FileKind::Tokenizer,
            r#"{"version": "1.0", "added_tokens": [{"id": 0, "cont"#,
        ),
        (ChatTemplate, template),
        (
            ModelConfig,
            r#"{"architectures": ["Qwen3"], "model_type": "qwen3", "bos_token": "x"}"#,
        ),
        (Empty, ""),
        (Empty, "---\n# Source: chart/templates/policy.yaml\n \n"),
        (
            LfsPointer,
            "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n",
        ),
        (
            Unknown,
            "patches:\n- target:\n    kind: CachePolicy\n- target: {kind: CachePolicy}",
        ),
        (Manifest, "--- {kind: CachePolicy}"),
        (Unknown, "apiVersion: v2\nname: chart\nversion: 1.0.0"),
        (
            Unknown,
            "replicas: 2\ncachePolicy:\n  spec:\n    evictionTTL: 1h",
        ),
        (
            Unknown,
            r#"{"name": "cpol", "scripts": {"test": "node --test"}}"#,
        ),
        (Unknown, "Buy milk.\nAsk about the apiVersion and the kind."),
    ];
    (owned
        .into_iter()
        .chain(literal.map(|(kind, text)| (kind, text.to_owned()))))
    .collect()
}

#[test]
fn a_file_keeps_its_kind_however_it_was_saved() {
    for (kind, text) in samples() {
        let saved = [
            text.clone().into_bytes(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
            utf16(&text),
            gzip(text.as_bytes()),
            gzip(&utf16(&text)),
        ];
        assert_eq!(
            saved.map(|it| FileKind::of(&text_of(&it))),
            [kind; 5],
            "{text}"
        );
    }
}

#[test]
fn a_gzipped_manifest_is_read_whole_or_not_at_all() {
    let text = policy("{}") + &"# padding\n".repeat(50) + &policy("{}").replace(": t}", ": u}");
    let packed = gzip(text.as_bytes());
    let check = |bytes| cpol_core::check(&[Source::from_bytes("", bytes)]);
    assert_eq!(check(&packed), check(text.as_bytes()));
    assert_eq!(check(&packed).objects.len(), 2);
    let cut = &packed[..packed.len() - 12];
    assert!(check(cut).diagnostics[0].message.contains("cut short"));
    assert_eq!(
        [true, false].map(|is_whole| FileKind::of(&decoded(&unpacked(cut, is_whole)))),
        [Archive, Manifest]
    );
}

/// What the reader of manifests, of traces, of prompts and of exports says first.
fn complaints(bytes: &[u8]) -> [Option<Diagnostic>; 4] {
    let file = [Source::from_bytes("file", bytes)];
    [
        cpol_core::check(&file).diagnostics,
        cpol_core::replay(&source(&policy("{}")), &trace(bytes), &mut |_| {}).diagnostics,
        Tokenizer::estimate()
            .prompts(&[("file", bytes)], 16)
            .diagnostics,
        cpol_core::diagnose(&file).diagnostics,
    ]
    .map(|all| all.into_iter().next())
}

#[test]
fn every_reader_names_a_file_that_belongs_elsewhere() {
    let takes: [&[FileKind]; 4] = [
        &[Manifest, ClusterObjects, OtherObjects, Empty],
        &[Trace, Log, Requests, Empty, Unknown],
        &[Log, Requests, Empty, Unknown],
        &[
            Manifest,
            ClusterObjects,
            OtherObjects,
            Export,
            Message,
            Empty,
            Unknown,
        ],
    ];
    for (kind, text) in samples() {
        for (reader, (said, takes)) in complaints(text.as_bytes())
            .into_iter()
            .zip(takes)
            .enumerate()
        {
            let named = said
                .filter(|it| it.code == Code::WrongFile)
                .map(|it| (it.message, it.help));
            let (what, help) = kind.words();
            let expected =
                (!takes.contains(&kind)).then(|| (format!("this file is {what}"), help.to_owned()));
            assert_eq!(named, expected, "reader {reader} of {text}");
        }
    }
}

#[test]
fn utf16_with_no_byte_order_mark_is_named_by_every_reader() {
    for text in [policy("{}"), row(0, 512, 5, &[1]).repeat(3)] {
        for unit in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(unit).collect();
            for said in complaints(&bytes).map(Option::unwrap) {
                assert!(
                    said.code == Code::Encoding && said.message.contains("no byte order mark"),
                    "{said:?}"
                );
            }
        }
    }
}

#[test]
fn a_request_that_cannot_be_decoded_is_not_changed_in_silence() {
    let latin1 = b"{\"messages\": [{\"role\": \"user\", \"content\": \"caf\xe9\"}]}";
    assert!(!Tokenizer::estimate().prompts(&[("file", latin1)], 16).ok);
}
