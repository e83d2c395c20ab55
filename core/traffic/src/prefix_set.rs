//! A cache that never evicts, in one table entry for each request.
//!
//! What a request adds is one stretch of its own ids, which the trace has anyway. So only the block
//! at which it left all earlier requests is kept, and the rest is compared id by id.

use cpol_prompt::common_prefix;
use cpol_sim::{Prompt, Traffic};
use hashbrown::HashMap;

/// For the requests of one tenant: which of them added the stretch that starts at a block.
#[derive(Clone, Default)]
pub struct PrefixSet(HashMap<u64, u32>);

impl PrefixSet {
    /// Adds the prompt and its answer. Returns how many of the prompt's blocks it held before.
    pub fn insert(&mut self, prompt: &Prompt, traffic: &dyn Traffic) -> usize {
        let mut keys = (0..prompt.known_blocks)
            .rev()
            .map(|block| prompt.key(block));
        let held = keys.find_map(|key| self.0.get(&key)).map_or(0, |request| {
            let other = traffic.prompt(*request as usize);
            let shared = common_prefix(&prompt.ids, &other.ids) * prompt.blocks_per_id;
            shared.min(other.known_blocks)
        });
        if held < prompt.known_blocks {
            self.0.insert(prompt.key(held), prompt.request as u32);
        }
        held.min(prompt.blocks)
    }
}
