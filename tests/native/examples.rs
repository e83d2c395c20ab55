//! The examples pass, cover the product, and are all in the page and the manual.

use cpol_core::report::Field;
use cpol_core::{Code, ReasonCode, Stage};
use cpol_input::policy::FieldExt;
use cpol_tests::{evaluate, examples, repository};

fn read(path: &str) -> String {
    std::fs::read_to_string(repository().join(path)).unwrap()
}

#[test]
fn every_example_meets_its_expectations() {
    for example in examples() {
        let tested = cpol_core::test(&example, None);
        assert!(
            tested.ok && tested.passed > 0,
            "{}: {:#?}",
            example.name(),
            tested.diagnostics
        );
    }
}

#[test]
fn together_they_show_every_reason_code_and_set_every_field() {
    let all = examples();
    let codes: Vec<ReasonCode> = all
        .iter()
        .flat_map(|example| evaluate(example.text()).lookups)
        .map(|lookup| lookup.response.reason_code)
        .collect();
    assert_eq!(
        ReasonCode::ALL.iter().find(|code| !codes.contains(code)),
        None
    );
    let is_set = |field: &&Field| {
        all.iter()
            .any(|example| example.text().contains(&format!("  {}: ", field.key())))
    };
    assert_eq!(Field::ALL.iter().find(|field| !is_set(field)), None);
}

#[test]
fn the_page_lists_every_example() {
    let mut listed: Vec<&str> = cpol_model::EXAMPLES
        .iter()
        .map(|example| example.name)
        .collect();
    listed.sort_unstable();
    assert_eq!(
        listed,
        examples()
            .iter()
            .map(cpol_core::Source::name)
            .collect::<Vec<_>>()
    );
}

#[test]
fn the_manual_names_every_code_stage_and_field() {
    for (page, names) in [
        ("docs/reference/diagnostics.md", Code::NAMES),
        ("docs/reference/lookup.md", ReasonCode::NAMES),
        ("docs/reference/lookup.md", Stage::NAMES),
        ("docs/reference/formats.md", Field::NAMES),
    ] {
        let text = read(page);
        assert_eq!(
            names
                .iter()
                .find(|name| !text.contains(&format!("`{name}`"))),
            None,
            "in {page}"
        );
    }
}
