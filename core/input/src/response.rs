//! A `LookupRoute` response, as grpcurl prints it, read as an `expect`.

use cpol_server::message::Tier;
use cpol_syntax::document::Node;
use cpol_syntax::shape::read::{Fields, wire_enum};

use crate::scenario::Expected;
use crate::shapes::scenario::{
    ADAPTER, HIT_PROB, MATCHED_TOKENS, REPLICA_ID, REPLICA_SCORES, SCORE, TIER, TIERS,
};

/// Two offers are spelt alike only if they are equal, as each `f32` has a shortest decimal of its
/// own.
pub fn offer(replica: &str, score: f32, tokens: i64, hit_prob: f32, tier: Tier) -> String {
    format!(
        "{replica} with score {score}, matchedTokens {tokens}, estimatedCacheHitProb {hit_prob}, \
         {tier}"
    )
}

pub(crate) fn read(expect: &Fields, add: &mut dyn FnMut(&Node, Expected)) {
    if let Some(list) = expect.get(&REPLICA_SCORES) {
        let mut offers = Vec::new();
        for item in list.items() {
            let fields = Fields::of(&item);
            let tier = match fields.get(&TIER).and_then(|tier| wire_enum(&tier, TIERS)) {
                Some(number @ 1..=3) => Tier::ALL[number as usize - 1],
                _ => Tier::Unspecified,
            };
            offers.push(offer(
                fields.text(&REPLICA_ID),
                fields.float(&SCORE),
                fields.int(&MATCHED_TOKENS),
                fields.float(&HIT_PROB),
                tier,
            ));
        }
        add(&list, Expected::Offers(offers));
    }
    if let Some(adapter) = expect.get(&ADAPTER) {
        add(&adapter, Expected::Adapter(adapter.text().to_owned()));
    }
}
