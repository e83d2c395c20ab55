//! What is shown is about the user's whole case, and a control acts on what it showed.

use cpol_base::clock::Duration;
use cpol_core::ReasonCode;
use cpol_core::report::Field;
use cpol_model::{EXAMPLES, Example, Message, SAMPLES};
use cpol_session::Action;
use cpol_session::edit::{Edit, Named};
use cpol_tests::{policy, scenario};

use super::browser::Tab;

fn codes(tab: &mut Tab) -> Vec<ReasonCode> {
    let timeline = &tab.wait().model.session.outcome.as_ref().unwrap().timeline;
    timeline
        .moments
        .iter()
        .filter_map(|it| Some(it.lookup?.1))
        .collect()
}

fn first_document(example: &Example) -> &str {
    example.text.split_once("---").unwrap().0
}

#[test]
fn an_examples_own_policy_in_another_namespace_changes_nothing() {
    let has_one_policy = |it: &&Example| {
        it.text.matches("kind: CachePolicy").count() == 1
            && first_document(it).contains("namespace: serving")
    };
    let examples: Vec<_> = EXAMPLES.iter().filter(has_one_policy).collect();
    assert!(
        examples
            .iter()
            .any(|it| it.name == "quota-breaks-the-chain")
    );
    for example in examples {
        let mut tab = Tab::new();
        let before = codes(tab.pick(example.name).send(Message::PinBaseline(true)));
        tab.send(Message::Pasted(
            first_document(example).replace("serving", "mine"),
        ));
        assert_eq!(codes(&mut tab), before, "{}", example.name);
        let comparison = tab.model.session.outcome.unwrap().comparison.unwrap();
        assert_eq!(
            (&*comparison.inputs.shown, &*comparison.lookups.shown),
            (&[][..], &[][..]),
            "{}",
            example.name
        );
    }
}

#[test]
fn a_neighbours_policy_is_borrowed_too_and_is_edited_whole() {
    let neighbour = policy("{minimumPrefixTokens: 9000}").replace("namespace: t", "namespace: u");
    let steps = "replicas: [{id: x, holds: [{prompt: [a]}]}]\n\
        steps: [{lookup: {prompt: [a]}}, {lookup: {prompt: [a], tenantId: u}}]";
    let mut tab = Tab::new();
    tab.send(Message::Pasted(
        policy("{}") + &neighbour + &scenario(steps),
    ));
    tab.send(Message::Pasted(
        policy("{}").replace("namespace: t", "namespace: mine"),
    ));
    let text = tab
        .act(Action::SelectLookup(2))
        .turn(Field::Eviction, "LFU")
        .text();
    assert!(
        text.contains("minimumPrefixTokens: 9000\n  eviction: LFU"),
        "{text}"
    );
}

#[test]
fn a_form_that_lags_removes_what_it_named() {
    let pods: Vec<_> = (0..600)
        .map(|at| format!("  - {{id: pod-{at}, holds: [{{prompt: [a]}}]}}\n"))
        .collect();
    let mut tab = Tab::new();
    tab.send(Message::Pasted(scenario(&format!(
        "replicas:\n{}steps: [{{lookup: {{prompt: [a]}}}}]",
        pods.concat()
    ))))
    .wait();
    for at in [2, 4] {
        tab.act(Action::Edit(Edit::Discard(
            Named::Replica,
            at,
            format!("pod-{at}"),
        )));
    }
    assert!(tab.model.is_busy());
    let shown = tab.model.session.forms.replicas.shown.iter().take(4);
    assert_eq!(
        shown.map(|it| &*it.id).collect::<Vec<_>>(),
        ["pod-0", "pod-1", "pod-3", "pod-5"]
    );
}

#[test]
fn the_index_has_the_picked_step_and_the_wait() {
    let mut tab = Tab::new();
    tab.pick("quota-breaks-the-chain")
        .send(Message::ShowIndex(true))
        .act(Action::SelectStep(1));
    let outcome = tab
        .act(Action::Wait(Duration::seconds(60)))
        .model
        .session
        .outcome
        .clone();
    let index = outcome.unwrap().index.unwrap();
    assert_eq!((index.totals.entries, &*index.at), (70, "1m"));
}

#[test]
fn an_expect_says_that_it_leaves_time_out() {
    let mut tab = Tab::new();
    tab.turn(Field::MinimumMatchedTokens, "9000")
        .act(Action::Wait(Duration::seconds(60)));
    assert!(
        tab.model.session.diagnostics[0]
            .message
            .starts_with("at its own time, ")
    );
}

fn export_names(tab: &Tab) -> Vec<&str> {
    tab.model.cluster.files.iter().map(|it| &*it.name).collect()
}

const SCRAPE: &str = "inferencecache_server_up 1\n";
const REQUESTS: &str = r#"{"prompt": "a"} {"prompt": "b"}"#;

#[test]
fn a_diagnosis_takes_the_users_policy_from_among_requests_but_no_stand_in() {
    let mut tab = Tab::new();
    tab.send(Message::Pasted(REQUESTS.into()))
        .open(&[("scrape", SCRAPE.as_bytes())]);
    assert_eq!(export_names(&tab), ["scrape"]);
    let (mut tab, mine) = (Tab::new(), policy("{evictionTTL: 7m}"));
    tab.send(Message::Pasted(mine))
        .send(Message::Pasted(REQUESTS.into()));
    tab.open(&[("scrape", SCRAPE.as_bytes())]);
    assert_eq!(export_names(&tab), ["your manifest", "scrape"]);
    assert!(tab.model.cluster.files[0].text.contains("7m"));
}

#[test]
fn neither_hidden_exports_nor_a_sample_join_a_diagnosis() {
    let mut tab = Tab::new();
    tab.open(&[("old", SCRAPE.as_bytes())])
        .wait()
        .pick("four-fates");
    tab.open(&[("new", SCRAPE.replace('1', "0").as_bytes())]);
    assert_eq!(export_names(&tab), ["new"]);
    tab.send(Message::OpenSample(&SAMPLES[4]))
        .wait()
        .open(&[("own", SCRAPE.as_bytes())]);
    assert_eq!(export_names(&tab), ["own"]);
}

#[test]
fn exports_that_a_reload_cannot_bring_back_are_asked_for() {
    let (mut tab, large) = (Tab::new(), SCRAPE.to_owned() + &"# long\n".repeat(200_000));
    tab.open(&[("large", large.as_bytes())]).wait().reload();
    assert!(tab.notice().contains("Open them again"));
}

#[test]
fn a_borrowed_prompt_keeps_the_blank_lines_that_end_it() {
    let own = "apiVersion: cpol/v1\nkind: Scenario\nsteps: [{lookup: {tenantId: t, modelId: m, \
        hashScheme: s, prompt: [a]}}]\nsegments:\n  a:\n    prompt: |+\n      Hi";
    let own = own.to_owned() + &"\n".repeat(100);
    let tokens = |tab: &mut Tab| {
        let outcome = tab.wait().model.session.outcome.clone().unwrap();
        outcome.lanes.unwrap().lookup.request.tokens
    };
    let mut tab = Tab::new();
    let before = tokens(tab.send(Message::Pasted(policy("{}") + &own)));
    assert_eq!(tokens(tab.send(Message::Pasted(policy("{}")))), before);
    let trimmed = policy("{}") + own.trim_end();
    assert!(tokens(tab.send(Message::Pasted(trimmed))) < before);
}
