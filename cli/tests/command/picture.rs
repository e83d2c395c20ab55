//! `eval --format html`.

use super::{FOUR_FATES, cpol};

const HTML: [&str; 3] = ["eval", "--format", "html"];

fn scenario(id: &str) -> String {
    format!(
        "apiVersion: cpol/v1\nkind: Scenario\nsegments: {{a: 128, b: 128}}\n\
         defaults: {{tenantId: prod, modelId: m, hashScheme: vllm}}\n\
         replicas: [{{id: {id}, holds: [{{prompt: [a]}}]}}, {{id: z, holds: [{{prompt: [b]}}]}}]\n\
         steps: [{{lookup: {{prompt: [a]}}}}, {{lookup: {{prompt: [a], modelId: other}}}}]\n"
    )
}

#[test]
fn a_picture_is_one_line_with_the_hooks_and_nothing_to_fetch_or_run() {
    let ran = cpol(&[&HTML[..], &[FOUR_FATES]].concat(), "");
    assert_eq!((ran.status, ran.out.lines().count()), (0, 1));
    assert!(ran.out.contains(r#"data-reason-code="PREFIX_MATCH""#));
    assert!(
        ran.out
            .contains(r#"data-replica="vllm-2" data-dropped-at="freshness""#)
    );
    for unwanted in ["<script", "<link", "url(", "@import", "<button", "/*"] {
        assert!(!ran.out.contains(unwanted), "{unwanted}");
    }
}

#[test]
fn the_users_text_stays_text() {
    let ran = cpol(
        &[&HTML[..], &["-"]].concat(),
        &scenario(r#""<i>\"{{ x }}\e\n""#),
    );
    let (_, body) = ran.out.trim_end().split_once("</style>").unwrap();
    assert!(
        body.contains("&lt;i&gt;&quot;&#123;&#123; x }}&#27;&#10;"),
        "{body}"
    );
    assert!(!body.contains("<i>") && !body.contains(['{', '\n', '\u{1b}']));
}

#[test]
fn it_is_of_the_lookup_and_the_namespace_that_are_asked_for() {
    let policy = "apiVersion: inferencecache.io/v1alpha1\nkind: CachePolicy\n\
        metadata: {name: p}\nspec: {minimumMatchedTokens: 999}\n---\n";
    let text = policy.to_owned() + &scenario("x");
    let draw = |flags: &[&str]| cpol(&[&HTML[..], flags, &["-"]].concat(), &text);
    for (flags, code) in [
        (&[][..], "PREFIX_MATCH"),
        (&["--namespace", "prod"], "AFFINITY_HINT"),
        (&["--lookup", "2"], "UNKNOWN_MODEL"),
    ] {
        assert!(
            draw(flags)
                .out
                .contains(&format!(r#"data-reason-code="{code}""#)),
            "{code}"
        );
    }
    for number in ["0", "3"] {
        let ran = draw(&["--lookup", number]);
        assert!(ran.status == 1 && ran.out.is_empty() && ran.err.contains("has 2 lookups"));
    }
    assert_eq!(cpol(&["eval", "--lookup", "1", FOUR_FATES], "").status, 2);
    assert_eq!(
        cpol(&["check", "--format", "html", FOUR_FATES], "").status,
        2
    );
}
