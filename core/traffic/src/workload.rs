//! Synthetic traces, so that a replay needs no file. Each is an hour long and the same on every
//! run.

use cpol_base::named_enum;
use cpol_server::hash::hash_pair;

use crate::time::Time;
use crate::trace::Recording;
use crate::{Format, Trace};

const HOUR_MS: u64 = 3_600_000;
pub(crate) const TOKENS_PER_ID: usize = 512;

named_enum! {
    Workload {
        Chat = "chat",
        Rag = "rag",
        SingleTurn = "single-turn",
    }
}

/// How much is sent, as factors.
#[derive(Clone, Copy)]
struct Load {
    requests: u64,
    length: u64,
}

/// Counts through a hash, which gives the same numbers on every platform.
struct Dice {
    seed: u64,
    rolls: u64,
}

impl Dice {
    fn id(&mut self) -> u64 {
        self.rolls += 1;
        hash_pair(self.seed, self.rolls)
    }

    fn between(&mut self, least: u64, most: u64) -> u64 {
        least + self.id() % (most - least + 1)
    }

    fn new_ids(&mut self, least: u64, most: u64) -> Vec<u64> {
        (0..self.between(least, most)).map(|_| self.id()).collect()
    }
}

impl Workload {
    pub fn title(self) -> &'static str {
        match self {
            Self::Chat => "Multi-turn chat (synthetic)",
            Self::Rag => "RAG with a shared header (synthetic)",
            Self::SingleTurn => "Single-turn (synthetic)",
        }
    }

    /// The Replay that it meets picks its load: a light one under `cpol/v1`, and otherwise one at
    /// which the default fleet's engines queue and evict.
    pub fn trace(self, seed: u64) -> Trace {
        Trace::of(
            self.record(
                seed,
                Load {
                    requests: 1,
                    length: 1,
                },
            ),
            Some((self, seed)),
        )
    }

    pub(crate) fn at_full_load(self, seed: u64) -> Recording {
        self.record(
            seed,
            Load {
                requests: 2,
                length: 4,
            },
        )
    }

    fn record(self, seed: u64, Load { requests, length }: Load) -> Recording {
        let mut recording = Recording {
            name: self.as_str().to_owned(),
            format: Format::Synthetic,
            ..Recording::default()
        };
        let mut dice = Dice {
            seed: hash_pair(seed, self as u64),
            rolls: 0,
        };
        let mut send = |dice: &mut Dice, millis: u64, ids: &[u64]| {
            let input = (ids.len() * TOKENS_PER_ID) as u64 + dice.between(0, 15);
            let tokens = (input as u32, dice.between(50, 600) as u32);
            recording.push(Time::Whole(millis as i64), tokens, ids);
        };
        match self {
            Self::Chat => {
                let system = dice.id();
                for _ in 0..900 * requests {
                    let (mut millis, mut ids) = (dice.between(0, HOUR_MS), vec![system]);
                    for _ in 0..dice.between(1, 9) {
                        ids.extend(dice.new_ids(length, 2 * length));
                        if millis < HOUR_MS {
                            send(&mut dice, millis, &ids);
                        }
                        millis += dice.between(15_000, 180_000);
                    }
                }
            }
            Self::Rag => {
                let header = dice.new_ids(2, 2);
                let documents: Vec<Vec<u64>> = (0..600)
                    .map(|_| dice.new_ids(3 * length, 8 * length))
                    .collect();
                for _ in 0..3_000 * requests {
                    // A bound that is itself random makes the first documents the popular ones.
                    let bound = dice.between(0, documents.len() as u64 - 1);
                    let ids = [
                        &header[..],
                        &documents[dice.between(0, bound) as usize],
                        &[dice.id()],
                    ]
                    .concat();
                    let millis = dice.between(0, HOUR_MS);
                    send(&mut dice, millis, &ids);
                }
            }
            Self::SingleTurn => {
                for _ in 0..3_000 * requests {
                    let (millis, ids) =
                        (dice.between(0, HOUR_MS), dice.new_ids(length, 6 * length));
                    send(&mut dice, millis, &ids);
                }
            }
        }
        recording
    }
}
