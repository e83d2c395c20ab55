//! Share links.

use cpol_base::clock::Duration;
use cpol_session::Viewpoint;
use cpol_session::link::{Content, Link};

fn link(text: &str) -> Link {
    Link {
        content: Content::Text(text.to_owned()),
        viewpoint: Viewpoint {
            lookup: Some(2),
            is_replay: true,
            ..Viewpoint::default()
        },
    }
}

#[test]
fn a_version_1_link_keeps_opening() {
    assert_eq!(
        Link::parse("#v1=eJzLzsxLsVIITk7NSyzKzFdQVji8kgsAStMHDg&lookup=2&view=replay"),
        Some(Ok(link("kind: Scenario # é\n")))
    );
}

#[test]
fn a_link_reads_back_and_damage_is_noticed() {
    let viewpoint = Viewpoint {
        donor: "a: &b".into(),
        namespace: Some("x&y".into()),
        step: Some(0),
        later: Duration(1_500_000_001),
        baseline: Some("".into()),
        traffic: Some(cpol_session::TrafficName::Workload("rag".into())),
        ..Viewpoint::default()
    };
    let whole = Link {
        viewpoint,
        ..link(cpol_tests::examples()[0].text())
    };
    let fragment = whole.fragment();
    assert_eq!(Link::parse(&fragment), Some(Ok(whole)));
    for damaged in [
        fragment[..100].to_owned(),
        format!("{}AAAA{}", &fragment[..60], &fragment[64..]),
        "v1=%%%".to_owned(),
    ] {
        assert!(
            Link::parse(&damaged)
                .unwrap()
                .unwrap_err()
                .contains("damaged")
        );
    }
    assert!(Link::parse("v2=x").unwrap().unwrap_err().contains("newer"));
    assert_eq!(Link::parse("#a-heading"), None);
}

#[test]
fn unpacking_stops_at_the_limit() {
    assert!(
        Link::parse(&link(&" ".repeat((32 << 20) + 1)).fragment())
            .unwrap()
            .unwrap_err()
            .contains("32 MiB")
    );
}
