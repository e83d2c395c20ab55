//! Where two prompts part.
//!
//! The tokens say where. The cause is found by trial: each difference between the requests is
//! undone in turn, and the one that makes the texts agree for longer is to blame.

mod body;
mod diagnosis;
mod excerpt;
mod fix;
mod pair;
mod prefix;
mod probe;
mod step;
mod suspects;
pub(crate) mod text;
mod view;
mod words;

pub(crate) use body::shown;
pub(crate) use diagnosis::Diagnosis;
use diagnosis::Evidence;
pub use prefix::common_prefix;
pub(crate) use suspects::{order_keys, tool_name};
pub(crate) use view::Step;

use crate::report::{Parting, PartingCause};
use crate::{Fault, Tokenizer};
pub use pair::Sent;
pub(crate) use pair::{Pair, Side};

impl<'a> Pair<'a> {
    pub(crate) fn new(tokenizer: &'a Tokenizer, earlier: Side<'a>, later: Side<'a>) -> Self {
        let apart = earlier.request.apart_from(later.request);
        Self {
            tokenizer,
            earlier,
            later,
            apart,
            shared: apart.map_or_else(|| common_prefix(earlier.ids, later.ids), |_| 0),
            offset: text::shared_bytes(earlier.text, later.text),
        }
    }

    pub(crate) fn recoverable_tokens(&self, diagnosis: &Diagnosis) -> Result<usize, Fault> {
        /// Text this far past a difference changes no token before it.
        const MARGIN: usize = 256;
        let (earlier, later) = (self.earlier, self.later);
        if diagnosis.cause == PartingCause::None {
            return Ok(0);
        }
        if matches!(diagnosis.evidence, Evidence::Apart) {
            return Ok(common_prefix(earlier.ids, later.ids));
        }
        let Some(healed) = &diagnosis.healed else {
            let (earlier, later) = (&earlier.ids[self.shared..], &later.ids[self.shared..]);
            let (ours, theirs) = text::rejoin(earlier, later, 8);
            return Ok(ours + common_prefix(&earlier[ours..], &later[theirs..]));
        };
        let end = healed.floor_char_boundary(text::shared_bytes(earlier.text, healed) + MARGIN);
        let ids = self.tokenizer.encode(&healed[..end], later.request)?;
        Ok(common_prefix(earlier.ids, &ids).saturating_sub(self.shared))
    }
}

/// A fault is that of the first request that has one.
pub fn part(
    tokenizer: &Tokenizer,
    earlier: Sent,
    later: Sent,
    block_size: usize,
) -> Result<Parting, Fault> {
    let block_size = block_size.max(1);
    let first = tokenizer.tokenize(earlier.request, earlier.now)?;
    let second = tokenizer.tokenize(later.request, later.now)?;
    let is_exact = earlier.request.is_exact() && later.request.is_exact();
    let (earlier, later) = (Side::new(earlier, &first), Side::new(later, &second));
    let pair = Pair::new(tokenizer, earlier, later);
    let diagnosis = pair.diagnose();
    let recoverable = pair.recoverable_tokens(&diagnosis)?;
    let [earlier, later] = pair.excerpts(&diagnosis, block_size)?;
    let shaped = pair.shaped(&diagnosis);
    Ok(Parting {
        shared_tokens: pair.shared as u64,
        shared_blocks: (pair.shared / block_size) as u64,
        cause: shaped
            .as_ref()
            .map_or(diagnosis.cause, |(all, at)| all.all[*at].cause),
        recoverable_tokens: recoverable as u64,
        lost_tokens: match diagnosis.cause {
            PartingCause::None => 0,
            _ => (second.ids.len() - pair.shared) as u64,
        },
        estimated: !(tokenizer.is_exact() && is_exact),
        summary: shaped.as_ref().map_or_else(
            || pair.summary(&diagnosis),
            |(all, at)| words::of_shape(all, *at),
        ),
        fix: pair.fix(&diagnosis, recoverable),
        path: diagnosis.path,
        earlier,
        later,
    })
}
