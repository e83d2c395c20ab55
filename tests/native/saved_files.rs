//! Files as people save them give the results of clean ones.

use cpol_core::report::Lookup;
use cpol_core::{Code, Source, evaluate};
use cpol_tests::{examples, scenario};

fn lookups(bytes: &[u8]) -> Vec<Lookup> {
    let result = evaluate(&[Source::from_bytes("", bytes)]);
    assert!(
        result.ok && !result.lookups.is_empty(),
        "{:#?}",
        result.diagnostics
    );
    result.lookups
}

#[test]
fn every_example_survives_every_ordinary_way_of_saving_it() {
    for example in examples() {
        let text = example.text().replace("vllm-", "réplique-推理😀-");
        let utf16 = |bytes: fn(u16) -> [u8; 2]| {
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(bytes)
                .collect::<Vec<u8>>()
        };
        let documents: Vec<&str> = text.split("---\n").collect();
        let as_json = |document: &&str| {
            // Keys stay in order, which counts in a request.
            let value: serde_yaml::Value = serde_yaml::from_str(document).unwrap();
            (serde_json::to_string_pretty(&value).unwrap()).replace('😀', "\\ud83d\\ude00")
        };
        let variants: [Vec<u8>; 9] = [
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
            documents
                .iter()
                .map(|document| format!("\u{feff}---\n{document}"))
                .collect::<String>()
                .into(),
            format!(
                "# première\n---\n{}...\n",
                text.replace("\nkind", "\n\n# note\nkind")
            )
            .into(),
            documents
                .iter()
                .rev()
                .copied()
                .collect::<Vec<_>>()
                .join("--- # next\n")
                .into(),
            documents
                .iter()
                .map(as_json)
                .collect::<Vec<_>>()
                .join("\n---\n")
                .into(),
            documents
                .iter()
                .map(as_json)
                .collect::<Vec<_>>()
                .join("\n")
                .into(),
        ];
        let clean = lookups(text.as_bytes());
        for (number, variant) in variants.iter().enumerate() {
            assert_eq!(
                lookups(variant),
                clean,
                "variant {number} of {}",
                example.name()
            );
        }
    }
}

#[test]
fn a_message_can_be_pasted_from_grpcurl_without_indenting_it() {
    let pasted = "steps:\n  - report: {\n  \"replica_id\": \"x\",\n  \"timestampUs\": \
         \"1767225600000000\",\n  \"prefixes\": [\n    {\n      \"prefixHash\": \"-_8\",\n      \
         \"tokenCount\": \"64\",\n      \"tier\": 2\n    }\n  ],\n  \"stats\": {\n\
         \t\"cacheMemoryBytes\": \"1024\",\n\t\"hitRate\": \"NaN\"\n  }\n}\n  - lookup: \
         {prefix_hash: '+/8='}";
    let offer = &lookups(scenario(pasted).as_bytes())[0]
        .response
        .replica_scores[0];
    assert_eq!(
        (
            &*offer.replica_id,
            offer.matched_tokens,
            offer.tier.as_str()
        ),
        ("x", 64, "CACHE_TIER_T2")
    );
}

#[test]
fn a_value_that_could_not_be_decoded_is_not_changed_silently() {
    let latin1: Vec<u8> = scenario("replicas: [{id: café}]")
        .chars()
        .map(|c| c as u8)
        .collect();
    assert_eq!(
        evaluate(&[Source::from_bytes("", &latin1)]).diagnostics[0].code,
        Code::Encoding
    );
}

#[test]
fn a_command_that_was_copied_with_its_output_is_named() {
    let json = r#"{"apiVersion": "inferencecache.io/v1alpha1", "kind": "CachePolicy"}"#;
    for prompt in ["$ ", "me@host:~$ ", "❯ ", "PS C:\\> ", ""] {
        for output in [&*cpol_tests::policy("{}"), json] {
            let text = format!("{prompt}kubectl get cachepolicy -o yaml\n{output}");
            let error = &cpol_core::check(&cpol_tests::source(&text)).diagnostics[0];
            assert!(
                error.line == 1 && error.help.starts_with("Delete the line"),
                "{text}: {error:?}"
            );
        }
    }
}
