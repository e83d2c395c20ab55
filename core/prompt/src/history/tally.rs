//! A log's account, by group and by thing to mend.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cpol_base::clock::Instant;
use hashbrown::HashMap;

use super::History;
use crate::differences::{Account, words};
use crate::report::{Breaker, LogRow, PartingCause, PromptGroup, RequestPair, TokenAccount};

const MOST_GROUPS_NAMED: usize = 5;

/// A cause, and its path.
pub type Thing = (PartingCause, Option<String>);

#[derive(Default)]
struct Tally {
    requests: u64,
    tokens: u64,
    /// The most that one request lost, with its predecessor and itself.
    costliest: (u64, usize, usize),
}

/// Requests that one client sends, as far as can be told.
#[derive(Default)]
struct Group {
    owner: Option<String>,
    model: Option<String>,
    first: usize,
    account: TokenAccount,
    tallies: BTreeMap<Thing, Tally>,
}

#[derive(Default)]
pub(super) struct Groups {
    all: Vec<Group>,
    /// By model, and by owner or else a hash of the system prompt.
    places: HashMap<(Option<String>, Result<String, u64>), u32>,
}

impl TokenAccount {
    /// For cpol's own crates, and no part of the stable interface.
    #[doc(hidden)]
    pub fn add(&mut self, other: Self) {
        self.requests += other.requests;
        self.tokens += other.tokens;
        self.reused_tokens += other.reused_tokens;
        self.new_tokens += other.new_tokens;
        self.lost_tokens += other.lost_tokens;
        self.unfilled_tokens += other.unfilled_tokens;
    }
}

impl Groups {
    /// `alike` is the group of a predecessor with a like system prompt.
    pub(super) fn place(
        &mut self,
        key: (Option<String>, Result<String, u64>),
        alike: Option<u32>,
        prompt: usize,
    ) -> u32 {
        let alike = alike.filter(|it| key.1.is_err() && self.all[*it as usize].owner.is_none());
        if let Some(place) = self.places.get(&key).copied().or(alike) {
            return place;
        }
        self.all.push(Group {
            owner: key.1.clone().ok(),
            model: key.0.clone(),
            first: prompt,
            ..Group::default()
        });
        *self.places.entry(key).or_insert(self.all.len() as u32 - 1)
    }

    pub(super) fn add(
        &mut self,
        group: u32,
        tokens: TokenAccount,
        loss: Account,
        (earlier, later): (usize, usize),
    ) {
        let group = &mut self.all[group as usize];
        group.account.add(tokens);
        for (cause, path, lost) in loss.shares {
            let tally = group.tallies.entry((cause, path)).or_default();
            (tally.requests, tally.tokens) = (tally.requests + 1, tally.tokens + lost);
            if lost > tally.costliest.0 {
                tally.costliest = (lost, earlier, later);
            }
        }
    }
}

impl History {
    pub fn account(&self) -> TokenAccount {
        let mut all = TokenAccount::default();
        self.groups.all.iter().for_each(|it| all.add(it.account));
        all
    }

    /// Each with its model, and with no bodies in its examples. `row` tells where a prompt was
    /// read.
    pub fn groups(&self, row: impl Fn(usize) -> LogRow) -> Vec<(Option<String>, PromptGroup)> {
        // A template is told whole seconds.
        let time =
            |at: usize| Instant(self.prompts[at].time?.0 - 999_999_999).next_second_in_rfc3339();
        let report = |group: &Group| {
            let name = group.owner.clone().unwrap_or_else(|| {
                let LogRow { file, line } = row(group.first);
                let model = group
                    .model
                    .as_ref()
                    .map_or(String::new(), |it| format!("{it}, with "));
                format!("{model}the system prompt of {file}:{line}")
            });
            let breaker = |((cause, path), tally): (&Thing, &Tally)| {
                let (_, earlier, later) = tally.costliest;
                Breaker {
                    cause: *cause,
                    path: path.clone(),
                    requests: tally.requests,
                    recoverable_tokens: tally.tokens,
                    label: words::label(*cause).to_owned(),
                    fix: match (cause, path.as_deref()) {
                        (
                            PartingCause::Date | PartingCause::Id | PartingCause::Value,
                            Some("tools"),
                        ) => {
                            "Take it out of the tools, and put it at the end of the newest message."
                                .to_owned()
                        }
                        _ => format!("{}.", words::fix(*cause)),
                    },
                    groups: vec![name.clone()],
                    example: RequestPair {
                        earlier: String::new(),
                        later: String::new(),
                        earlier_row: row(earlier),
                        later_row: row(later),
                        earlier_prompt: earlier,
                        later_prompt: later,
                        earlier_time: time(earlier),
                        later_time: time(later),
                    },
                }
            };
            let breakers = merged(group.tallies.iter().map(breaker));
            (
                group.model.clone(),
                PromptGroup {
                    name,
                    account: group.account,
                    breakers,
                },
            )
        };
        self.groups.all.iter().map(report).collect()
    }

    pub fn add_bodies(&self, breaker: &mut Breaker) {
        let pair = &mut breaker.example;
        (pair.earlier, pair.later) = (
            self.bodies.get(pair.earlier_prompt),
            self.bodies.get(pair.later_prompt),
        );
    }
}

/// Those of several groups or logs as one list, the costliest first.
pub fn merged(breakers: impl IntoIterator<Item = Breaker>) -> Vec<Breaker> {
    let cost = |it: &Breaker| Reverse((it.recoverable_tokens, it.requests));
    let mut all: Vec<Breaker> = breakers.into_iter().collect();
    all.sort_by_cached_key(|it| (it.cause, it.path.clone(), cost(it)));
    all.dedup_by(|next, kept| {
        let is_same = (next.cause, &next.path) == (kept.cause, &kept.path);
        if is_same {
            kept.requests += next.requests;
            kept.recoverable_tokens += next.recoverable_tokens;
            next.groups.retain(|it| !kept.groups.contains(it));
            kept.groups.append(&mut next.groups);
            kept.groups.truncate(MOST_GROUPS_NAMED);
        }
        is_same
    });
    all.sort_by_key(cost);
    all
}

/// One for each name, though an owner may use several models. The one that loses the most is first.
pub fn merged_groups(groups: impl IntoIterator<Item = PromptGroup>) -> Vec<PromptGroup> {
    let mut all: Vec<PromptGroup> = groups.into_iter().collect();
    all.sort_by(|a, b| a.name.cmp(&b.name));
    all.dedup_by(|next, kept| {
        if next.name == kept.name {
            kept.account.add(next.account);
            kept.breakers = merged(
                kept.breakers
                    .drain(..)
                    .chain(next.breakers.drain(..))
                    .collect::<Vec<_>>(),
            );
        }
        next.name == kept.name
    });
    all.sort_by_key(|it| Reverse((it.account.lost_tokens, it.account.tokens)));
    all
}
