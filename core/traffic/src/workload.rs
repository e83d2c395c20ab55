//! Synthetic traces, so that a replay needs no file. Each is an hour long and the same on every
//! run.

use cpol_base::named_enum;
use cpol_server::hash::hash_pair;

use crate::{Requests, Trace};

const HOUR_MS: u64 = 3_600_000;
const TOKENS_PER_ID: u64 = 512;

named_enum! {
    Workload {
        Chat = "chat",
        Rag = "rag",
        SingleTurn = "single-turn",
    }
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

    pub fn trace(self, seed: u64) -> Trace {
        let (mut trace, mut dice) = (
            Requests::default(),
            Dice {
                seed: hash_pair(seed, self as u64),
                rolls: 0,
            },
        );
        let mut send = |dice: &mut Dice, millis: u64, ids: &[u64]| {
            let tokens = ids.len() as u64 * TOKENS_PER_ID + dice.between(0, 15);
            trace.push(
                millis as i64 * 1_000,
                tokens as u32,
                dice.between(50, 600) as u32,
                ids,
            );
        };
        match self {
            Self::Chat => {
                let system = dice.id();
                for _ in 0..900 {
                    let (mut millis, mut ids) = (dice.between(0, HOUR_MS), vec![system]);
                    for _ in 0..dice.between(1, 9) {
                        ids.extend(dice.new_ids(1, 2));
                        if millis < HOUR_MS {
                            send(&mut dice, millis, &ids);
                        }
                        millis += dice.between(15_000, 180_000);
                    }
                }
            }
            Self::Rag => {
                let header = dice.new_ids(2, 2);
                let documents: Vec<Vec<u64>> = (0..600).map(|_| dice.new_ids(3, 8)).collect();
                for _ in 0..3_000 {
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
                for _ in 0..3_000 {
                    let (millis, ids) = (dice.between(0, HOUR_MS), dice.new_ids(1, 6));
                    send(&mut dice, millis, &ids);
                }
            }
        }
        trace.settle()
    }
}
