//! Synthetic traces, so that a replay needs no file. Each is an hour long and the same on every
//! run.

use cpol_base::named_enum;
use cpol_server::hash::hash_pair;

use crate::time::Time;
use crate::trace::{Builder, Row};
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

    /// Heavy enough that the default fleet's engines queue and evict.
    pub fn trace(self, seed: u64) -> Trace {
        let mut builder = Builder::default();
        builder.recording.files.push(self.as_str().to_owned());
        builder.recording.format = Format::Synthetic;
        let mut dice = Dice {
            seed: hash_pair(seed, self as u64),
            rolls: 0,
        };
        let mut send = |dice: &mut Dice, millis: u64, ids: &[u64]| {
            let input = (ids.len() * TOKENS_PER_ID) as u64 + dice.between(0, 15);
            builder.recording.rows.push(Row {
                time: Time::Whole(millis as i64),
                input_tokens: input as u32,
                output_tokens: dice.between(50, 600) as u32,
                ids: builder.ids.push(ids),
                ..Row::default()
            });
        };
        match self {
            Self::Chat => {
                let system = dice.id();
                for _ in 0..1_800 {
                    let (mut millis, mut ids) = (dice.between(0, HOUR_MS), vec![system]);
                    for _ in 0..dice.between(1, 9) {
                        ids.extend(dice.new_ids(4, 8));
                        if millis < HOUR_MS {
                            send(&mut dice, millis, &ids);
                        }
                        millis += dice.between(15_000, 180_000);
                    }
                }
            }
            Self::Rag => {
                let header = dice.new_ids(2, 2);
                let documents: Vec<Vec<u64>> = (0..600).map(|_| dice.new_ids(12, 32)).collect();
                for _ in 0..6_000 {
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
                for _ in 0..6_000 {
                    let (millis, ids) = (dice.between(0, HOUR_MS), dice.new_ids(4, 24));
                    send(&mut dice, millis, &ids);
                }
            }
        }
        Trace::of(builder.finish())
    }
}
