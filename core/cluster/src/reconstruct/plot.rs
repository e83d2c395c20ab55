//! The steps that bring about each effect. The last lookup shows it, and any before that match.

use cpol_base::clock::{Duration, Instant};
use cpol_explain::report::Evaluation;
use cpol_input::manifest::Object;
use cpol_input::scenario::Tokenizers;
use cpol_input::shapes::{scenario as key, server};
use cpol_prompt::Fault;
use cpol_server::Eviction;
use cpol_server::lookup::{self, ReasonCode};
use cpol_syntax::diagnostic::Code;
use cpol_syntax::source::Source;
use cpol_syntax::words::{counted, quoted};
use cpol_syntax::write::map;

use super::stage::{HELD, Stage, block_size};
use super::{Effect, write};
use crate::cluster::Cluster;

const HIDDEN: &str = "Here, though, something else about this policy or load decides the answer \
                      first; the lanes show what.";

pub(crate) fn reconstruction(cluster: &Cluster, tenant: &str, effect: &Effect) -> String {
    let mut stage = Stage::new(cluster, tenant, effect);
    let holder = quoted(&stage.holder);
    let (title, story) = match effect {
        Effect::Expiry => (
            "the first block expires while it is hot",
            expiry(&mut stage),
        ),
        Effect::Empty => {
            stage.lookup(HELD);
            let story = "The pods have caches, but none has reported to the server, which so has \
                no replica to offer.";
            ("an empty index gives no hint", story.to_owned())
        }
        Effect::Unhinted(code) => ("a lookup gets no hint", unhinted(&mut stage, *code)),
        Effect::OtherPrompts => {
            stage.segments.push(("changed", stage.segments[0].1));
            stage.lookup(HELD);
            stage.lookup(&["changed", HELD[1]]);
            let story = format!(
                "This is only one of the candidates. The first lookup matches {holder}. The \
                 second has another start, so nothing after that matches either."
            );
            ("if the prompts changed", story)
        }
        Effect::Cap => ("the cap evicts a cached prompt", cap(&mut stage)),
        Effect::Quota => ("the quota evicts a cached prompt", quota(&mut stage)),
        Effect::WrongKey { code, model } => (
            "a wrong key finds nothing",
            wrong_key(&mut stage, *code, model),
        ),
        Effect::Timeout => ("a match times out", timeout(&mut stage)),
        Effect::Restart => (
            "the server has forgotten a cached prompt",
            restart(&mut stage),
        ),
        Effect::Starved(pods) => {
            stage.segments.push(("new", stage.held_tokens()));
            stage.lookup(&["new"]);
            let story = format!(
                "A new prompt could go anywhere, but {} has no entries, so neither a match nor \
                 affinity can pick it.",
                quoted(&pods[0].id)
            );
            ("a pod with no entries is never offered", story)
        }
        Effect::Dead(_) => {
            stage.lookup(HELD);
            let story =
                format!("{holder} has gone silent, but its entries still match until the TTL.");
            ("a silent pod is still offered", story)
        }
        Effect::Ungoverned(policy) => ("the policy has no effect", ungoverned(&mut stage, policy)),
    };
    let title = format!("Reconstruction: {title}");
    let description = format!("{story} {}", stage.provenance());
    let text = stage.text(&title, &description);
    // A case has no request to tokenize.
    let none = Tokenizers::new(&|_| Ok(None), &|_, _| Err(Fault::new("", "")));
    let run = cpol_explain::evaluate(&[Source::new("", &*text)], none);
    if shows(effect, &stage.holder, &run) {
        text
    } else {
        stage.text(&title, &format!("{description} {HIDDEN}"))
    }
}

fn shows(effect: &Effect, holder: &str, run: &Evaluation) -> bool {
    let Some((last, earlier)) = run.lookups.split_last() else {
        return false;
    };
    let code = last.response.reason_code;
    let dropped_at = |id: &str| {
        last.candidates
            .iter()
            .find(|it| it.replica_id == id)?
            .dropped_at
    };
    let is_lost = matches!(
        dropped_at(holder),
        Some(lookup::Stage::Scope | lookup::Stage::Match | lookup::Stage::Freshness)
    );
    let is_shown = match effect {
        Effect::Expiry | Effect::Restart | Effect::OtherPrompts => is_lost,
        Effect::Empty => last.response.replica_scores.is_empty(),
        Effect::Cap => is_lost && run.index.evictions.cap > 0,
        Effect::Quota => is_lost && run.index.evictions.quota > 0,
        Effect::WrongKey { code: wanted, .. } | Effect::Unhinted(wanted) => code == *wanted,
        Effect::Timeout => code == ReasonCode::Timeout,
        Effect::Starved(pods) => dropped_at(&pods[0].id) == Some(lookup::Stage::Scope),
        Effect::Dead(_) => last
            .response
            .replica_scores
            .iter()
            .any(|it| it.replica_id == holder),
        Effect::Ungoverned(_) => run
            .diagnostics
            .iter()
            .any(|it| it.code == Code::UnusedPolicy),
    };
    is_shown && (earlier.iter()).all(|it| it.response.reason_code == ReasonCode::PrefixMatch)
}

fn expiry(stage: &mut Stage) -> String {
    let (ttl, holder) = (stage.policy.ttl, stage.holder.clone());
    let micros = (ttl.0 / 2 + 999) / 1_000;
    let half = Duration(micros * 1_000);
    // An exact key is the whole prompt.
    let head = if stage.policy.chain_matching {
        &HELD[..1]
    } else {
        HELD
    };
    let reported = (Instant::DEFAULT_START.0 / 1_000) as i64 - micros;
    stage.report(&holder, head)[key::TIMESTAMP.name] = reported.into();
    stage.lookup(HELD);
    stage
        .steps
        .push(map([(key::ADVANCE.name, write::duration(half))]));
    // The pod is alive, and reports what is new to it.
    stage.segments.push(("new", block_size()));
    stage.report(&holder, &["new"]);
    stage.lookup(HELD);
    format!(
        "{} reported `system` {half} ago, and matches. Once that is {ttl} old the same lookup \
         misses, though the pod has been reusing it all along.",
        quoted(&holder)
    )
}

/// As many new blocks as the holder has, which are the oldest.
fn crowd_out(stage: &mut Stage, may_match_first: bool) -> String {
    let neighbour = stage.neighbour().to_owned();
    stage.segments.push(("new", stage.held_tokens()));
    if may_match_first {
        stage.lookup(HELD);
    }
    stage.report(&neighbour, &["new"]);
    stage.lookup(HELD);
    let (neighbour, holder) = (quoted(&neighbour), quoted(&stage.holder));
    format!("{neighbour} reports a new prompt, which pushes out what {holder} still has cached.")
}

fn cap(stage: &mut Stage) -> String {
    let (entries, _) = stage.size();
    stage.server = Some(map([(server::MAX_ENTRIES.name, entries.into())]));
    // LFU would keep a prompt that has matched.
    let is_lru = stage.policy.eviction == Eviction::Lru;
    let story = crowd_out(stage, is_lru);
    let spared = if is_lru {
        ""
    } else {
        " LFU spares only what has matched before."
    };
    format!(
        "{story}{spared} The cap is scaled down to {}.",
        counted(entries, "entry")
    )
}

fn quota(stage: &mut Stage) -> String {
    let (_, held) = stage.size();
    let own = stage
        .cluster
        .store
        .rules_of(stage.tenant)
        .quota
        .filter(|own| *own <= held);
    stage.objects = write::quota(stage.cluster, stage.tenant, own.unwrap_or(held));
    let story = crowd_out(stage, own.is_none());
    match own {
        Some(_) => story,
        None => format!(
            "{story} The quota is scaled down to {}.",
            counted(held, "prefix")
        ),
    }
}

fn wrong_key(stage: &mut Stage, code: ReasonCode, model: &str) -> String {
    let is_telling = !model.is_empty() && model != stage.cluster.model_of(stage.tenant);
    let (property, value) = match code {
        ReasonCode::UnknownModel if is_telling => (&key::MODEL, model.to_owned()),
        ReasonCode::UnknownModel => (
            &key::MODEL,
            format!("not-{}", stage.cluster.model_of(stage.tenant)),
        ),
        ReasonCode::UnknownHashScheme => (&key::SCHEME, "another-scheme".to_owned()),
        _ => (&key::TENANT, format!("not-{}", stage.tenant)),
    };
    stage.lookup(HELD);
    stage.lookup(HELD)[key::LOOKUP.name][property.name] = value.as_str().into();
    format!(
        "The first lookup matches {}. The second is the same but for its `{}`, {}, and gets no \
         replica.",
        quoted(&stage.holder),
        property.name,
        quoted(&value)
    )
}

fn unhinted(stage: &mut Stage, code: ReasonCode) -> String {
    let holder = quoted(&stage.holder);
    stage.lookup(HELD);
    if code == ReasonCode::NoHint {
        stage.steps.push(map([(key::LOOKUP.name, map([]))]));
        return format!(
            "This is only one way to get it. The first lookup matches {holder}, and the second \
             names no prefix."
        );
    }
    if stage
        .cluster
        .store
        .policies_in(stage.tenant)
        .next()
        .is_none()
    {
        stage.objects = write::requiring_chains(stage.tenant);
    }
    stage.lookup(HELD)[key::LOOKUP.name][key::SENT_AS.name] = "tokens".into();
    format!(
        "The answers show that a policy has `requireChain`. The first lookup sends a chain, and \
         matches {holder}. The second sends the same prompt as tokens."
    )
}

fn timeout(stage: &mut Stage) -> String {
    let (budget, holder) = (stage.policy.timeout, quoted(&stage.holder));
    stage.lookup(HELD);
    let step = stage.lookup(HELD);
    let limit = if budget > Duration::ZERO {
        step[key::LATENCY.name] = write::duration(budget);
        format!("the {budget} that `lookupTimeoutMs` allows")
    } else {
        let deadline = Duration::millis(5);
        step[key::LATENCY.name] = write::duration(deadline);
        step[key::DEADLINE.name] = write::duration(deadline);
        format!("all of a caller's made-up deadline of {deadline}")
    };
    format!(
        "The first lookup matches {holder}. The second takes {limit}, and the match is thrown away."
    )
}

fn restart(stage: &mut Stage) -> String {
    stage.segments.push(("older", stage.held_tokens()));
    stage.lookup(HELD);
    stage.lookup(&["older"]);
    format!(
        "{} has reported one prompt since the restart, and that matches. It has `older` cached \
         too, from before, but does not report it again, so the second lookup misses.",
        quoted(&stage.holder)
    )
}

/// Where it can, it asks for what the two policies would answer differently.
fn ungoverned(stage: &mut Stage, unused: &Object) -> String {
    let (meant, actual) = (
        stage.cluster.store.rules_of(&unused.namespace).policy,
        stage.policy,
    );
    let floors = [meant, actual].map(|it| it.minimum_matched_tokens.max(0) as u64);
    let lower = floors[0]
        .min(floors[1])
        .max(1)
        .next_multiple_of(block_size());
    let mut prompt = HELD;
    let difference = if meant.ttl > actual.ttl {
        stage.age = actual.ttl;
        format!(
            " An entry is stale at {}, not at {}.",
            actual.ttl, meant.ttl
        )
    } else if meant.ttl < actual.ttl {
        stage.age = meant.ttl;
        format!(" An entry still counts at {}.", meant.ttl)
    } else if lower < floors[0].max(floors[1]) && actual.chain_matching {
        (stage.segments[0].1, prompt) = (lower, &HELD[..1]);
        format!(
            " A match is held to a floor of {} tokens, not {}.",
            floors[1], floors[0]
        )
    } else {
        String::new()
    };
    stage.objects = write::policy(unused);
    stage.lookup(prompt);
    format!(
        "Lookups come as {}, so nothing that the policy in `{}` says applies to them.{difference}",
        quoted(stage.tenant),
        unused.namespace
    )
}
