//! A cache that never evicts, in one table entry for each request.
//!
//! What a request adds is one stretch of its own ids, which the trace has anyway. So only the block
//! at which it left all earlier requests is kept, and the rest is compared id by id.

use cpol_sim::Prompt;
use hashbrown::HashMap;

use crate::Schedule;
use crate::ids::Ids;

#[derive(Clone, Copy)]
struct Branch {
    request: u32,
    /// Where, in that request's ids, the branch starts.
    first_byte: u32,
}

/// For the requests of one tenant.
#[derive(Clone, Default)]
pub struct PrefixSet(HashMap<u64, Branch>);

impl PrefixSet {
    /// How many leading blocks of `prompt` it holds.
    fn held(&self, prompt: &Prompt, schedule: &Schedule) -> usize {
        let mut held = 0;
        while held < prompt.blocks
            && let Some(branch) = self.0.get(&prompt.key(held))
        {
            let (other, id) = (branch.request as usize, held / prompt.blocks_per_id);
            let theirs = Ids(&schedule.id_bytes(other)[branch.first_byte as usize..]);
            let shared = theirs
                .zip(&prompt.ids[id..])
                .take_while(|(theirs, ours)| theirs == *ours)
                .count();
            let most = prompt.blocks.min(schedule.prompt_blocks(other));
            held = ((id + shared) * prompt.blocks_per_id)
                .min(most)
                .max(held + 1);
        }
        held
    }

    /// Returns how many leading blocks it held before.
    pub fn insert(&mut self, prompt: &Prompt, schedule: &Schedule) -> usize {
        let held = self.held(prompt, schedule);
        if held < prompt.blocks {
            let bytes = schedule.id_bytes(prompt.request);
            let mut rest = Ids(bytes);
            rest.by_ref()
                .take(held / prompt.blocks_per_id)
                .for_each(drop);
            let first_byte = (bytes.len() - rest.0.len()) as u32;
            self.0.insert(
                prompt.key(held),
                Branch {
                    request: prompt.request as u32,
                    first_byte,
                },
            );
        }
        held
    }
}
