//! The code that is fuzzed, under seeded properties; and the YAML reader against `serde_yaml`.

use cpol_base::clock::Duration;
use cpol_tests::{examples, fuzzing};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::generate::seeded;

fn ordinary_value() -> impl Strategy<Value = Value> {
    // serde_yaml writes YAML 1.2, which leaves `no` and `1_0` bare; a leading `x` rules those out.
    let text = "x[ -~é推\n]{0,12}";
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        text.prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 32, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::btree_map(text, inner, 0..5).prop_map(|map| json!(map))
        ]
    })
}

/// An example with a few stretches replaced by awkward pieces.
fn damaged_example() -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        "",
        "\n",
        " ",
        "\t",
        ": ",
        "- ",
        "{",
        "}",
        "[",
        "]",
        ",",
        "\"",
        "'",
        "#",
        "&a ",
        "*a",
        "<<: ",
        "!!int ",
        "|\n",
        "? ",
        "\n---\n",
        "é",
        "\u{feff}",
        "\r",
        "0",
        "-1",
        "2147483647",
        "null",
    ];
    let texts: Vec<String> = examples()
        .iter()
        .map(|example| example.text().to_owned())
        .collect();
    (
        select(texts),
        prop::collection::vec((any::<Index>(), 0..12usize, select(PIECES)), 1..4),
    )
        .prop_map(|(mut text, changes)| {
            for (at, length, piece) in changes {
                let start = text.floor_char_boundary(at.index(text.len()));
                text.replace_range(start..text.floor_char_boundary(start + length), piece);
            }
            text
        })
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn the_reader_agrees_with_serde_yaml(value in ordinary_value()) {
        let document = json!({"root": value});
        let block = serde_yaml::to_string(&document).unwrap();
        for text in [block, format!("{document:#}"), format!("root: {value}")] {
            let expected: Value = serde_yaml::from_str(&text).unwrap();
            prop_assert_eq!(cpol_tests::to_json(&text), Some(vec![expected]), "{}", text);
        }
    }

    #[test]
    fn a_duration_reads_back_as_it_prints(nanos in any::<i64>(), shift in 0..63) {
        let duration = Duration(nanos >> shift);
        prop_assert_eq!(Duration::parse(&duration.to_string()), Ok(duration));
    }

    #[test]
    fn a_duration_is_refused_only_for_its_form_or_its_range(
        text in "[-+]?([0-9]{0,21}(\\.[0-9]{0,25})?(ns|us|µs|ms|s|m|h|d| )?){0,3}",
    ) {
        fuzzing::duration(text.as_bytes());
    }

    #[test]
    fn a_damaged_example_is_answered_or_refused_with_a_place(text in damaged_example()) {
        fuzzing::document(text.as_bytes());
        fuzzing::scenario(text.as_bytes());
    }
}
