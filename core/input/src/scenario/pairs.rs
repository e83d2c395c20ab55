//! Pairs a lookup's request with the closest one that a replica has reported.

use std::sync::{Arc, Mutex};

use cpol_base::clock::Instant;
use cpol_prompt::report::{Parting, PartingCause};
use cpol_prompt::{Request, Sent, Tokenized, Tokenizer, common_prefix, part};
use cpol_syntax::words::{counted, quoted};
use hashbrown::HashMap;

use super::requests::{PartingWords, Requests};
use super::{Action, OwnedKeys, Payload, ReportStep, Step};

/// The tokens that one Scenario may compare, and the text that it may tokenize again to measure
/// fixes. Past either, lanes are explained without their texts.
const COMPARED_TOKENS: usize = 1 << 30;
const PARTED_BYTES: usize = 8 << 20;
/// What looking at one report counts as.
const LEAST_COMPARED: usize = 64;

/// A request, as it was tokenized at one time.
pub struct Asked {
    /// `None` for a `promptText`.
    pub segment: Option<Arc<str>>,
    pub request: Request,
    pub now: Instant,
    pub tokenized: Tokenized,
}

pub struct Pair {
    pub held: Arc<Asked>,
    pub sought: Arc<Asked>,
    pub parting: Parting,
}

/// A message whose prompt starts with a request.
struct Use {
    /// `None` is before the first.
    step: Option<usize>,
    keys: OwnedKeys,
    number: usize,
}

#[derive(Default)]
struct Found {
    /// By the numbers of the two.
    pairs: HashMap<(usize, usize), Option<Arc<Pair>>>,
    compared_tokens: usize,
    parted_bytes: usize,
}

pub(super) struct Pairs {
    tokenizer: Tokenizer,
    block_size: usize,
    asked: Vec<Arc<Asked>>,
    /// By replica, in order.
    held: HashMap<Arc<str>, Vec<Use>>,
    /// By step.
    sought: HashMap<usize, Use>,
    found: Mutex<Found>,
}

impl Use {
    fn of(step: Option<usize>, keys: &OwnedKeys, payload: &Payload) -> Option<Self> {
        let first = payload.shorthand.as_ref()?.prompt.0.first()?;
        Some(Self {
            step,
            number: first.real.as_ref()?.number,
            keys: keys.clone(),
        })
    }
}

impl Pairs {
    pub(super) fn of(
        tokenizer: Tokenizer,
        asked: &[Arc<Asked>],
        setup: &[ReportStep],
        steps: &[Step],
        block_size: usize,
    ) -> Self {
        let (mut held, mut sought) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        let mut hold = |step, report: &ReportStep| {
            let uses = report.prefixes.iter().filter_map(|item| {
                let mut found = Use::of(step, &report.keys, &item.payload)?;
                if !item.adapter.is_empty() {
                    found.keys.adapter = item.adapter.as_str().into();
                }
                Some(found)
            });
            held.entry(report.replica.clone()).or_default().extend(uses);
        };
        for report in setup {
            hold(None, report);
        }
        for (at, step) in steps.iter().enumerate() {
            match &step.action {
                Action::Report(report) => hold(Some(at), report),
                Action::Lookup(lookup) => {
                    let found = Use::of(Some(at), &lookup.keys, &lookup.payload);
                    sought.extend(found.map(|found| (at, found)));
                }
                _ => {}
            }
        }
        Self {
            tokenizer,
            block_size,
            asked: asked.to_vec(),
            held,
            sought,
            found: Mutex::default(),
        }
    }

    /// Of equals, the latest.
    fn closest(&self, sought: &Use, replica: &str, compared: &mut usize) -> Option<usize> {
        let ids = |it: &Use| &self.asked[it.number].tokenized.ids;
        let mut best: Option<(usize, usize)> = None;
        for held in self
            .held
            .get(replica)?
            .iter()
            .take_while(|it| it.step < sought.step)
        {
            let shared = common_prefix(ids(held), ids(sought));
            *compared += shared.max(LEAST_COMPARED);
            let [ours, theirs] = [held, sought].map(|it| &self.asked[it.number].request);
            let shared = ours.apart_from(theirs).map_or(shared, |_| 0);
            if *compared > COMPARED_TOKENS {
                return None;
            }
            if held.keys == sought.keys && best.is_none_or(|(most, _)| shared >= most) {
                best = Some((shared, held.number));
            }
        }
        best.map(|(_, number)| number)
    }

    fn part(&self, held: usize, sought: usize, bytes: &mut usize) -> Option<Arc<Pair>> {
        let [held, sought] = [held, sought].map(|number| self.asked[number].clone());
        *bytes += held.tokenized.text.len() + sought.tokenized.text.len();
        if *bytes > PARTED_BYTES {
            return None;
        }
        let [earlier, later] = [&held, &sought].map(|it| Sent {
            request: &it.request,
            now: it.now,
        });
        let parting = part(&self.tokenizer, earlier, later, self.block_size).ok()?;
        Some(Arc::new(Pair {
            held,
            sought,
            parting,
        }))
    }
}

fn brief(parting: &Parting) -> &'static str {
    match parting.cause {
        _ if parting.path.as_deref() == Some("model") => "another model or adapter",
        _ if parting.path.as_deref() == Some("cache_salt") => "another salt",
        PartingCause::Date => "a date differs",
        PartingCause::Id => "an id differs",
        PartingCause::ToolOrder => "tools in another order",
        PartingCause::KeyOrder => "keys in another order",
        PartingCause::Whitespace => "white space differs",
        PartingCause::Template => "the template differs",
        PartingCause::Content => "other text",
        cause => cpol_prompt::history::label_of(cause, None),
    }
}

impl Requests for Pairs {
    fn is_estimate(&self) -> bool {
        self.tokenizer.is_estimate()
    }

    fn is_exact(&self) -> bool {
        self.tokenizer.is_exact() && self.asked.iter().all(|it| it.request.is_exact())
    }

    fn pair(&self, step: usize, replica: &str) -> Option<Arc<Pair>> {
        let (sought, mut found) = (self.sought.get(&step)?, self.found.lock().ok()?);
        let Found {
            pairs,
            compared_tokens,
            parted_bytes,
        } = &mut *found;
        let held = self.closest(sought, replica, compared_tokens)?;
        let part = || self.part(held, sought.number, parted_bytes);
        pairs
            .entry((held, sought.number))
            .or_insert_with(part)
            .clone()
    }

    fn words(&self, step: usize, replica: &str, block: usize) -> Option<PartingWords> {
        let pair = self.pair(step, replica)?;
        let Parting {
            cause,
            summary,
            fix,
            shared_tokens,
            shared_blocks,
            ..
        } = &pair.parting;
        if *cause == PartingCause::None || *shared_blocks != block as u64 {
            return None;
        }
        let name = quoted(pair.held.segment.as_deref().unwrap_or_default());
        let shared = counted(shared_tokens, "token");
        let fix = fix
            .as_ref()
            .map_or(String::new(), |fix| format!(" {}", fix.summary));
        Some(PartingWords {
            brief: brief(&pair.parting).to_owned(),
            text: format!("It holds {name}, which parts from this after {shared}. {summary}{fix}"),
        })
    }
}
