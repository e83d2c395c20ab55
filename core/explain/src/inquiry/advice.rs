//! The words of remedies. They name only what an operator can set: the server's cap, its sweep
//! interval and its ranker's weights are constants.

use cpol_input::policy::Setting;
use cpol_server::Eviction;

use crate::report::MissCause;

/// Said only where it is proved.
pub(super) const NO_VALUE_HELPS: &str = "No policy value helps.";

/// What else a remedy's value does.
pub(super) fn cost(setting: &Setting) -> &'static str {
    match setting {
        Setting::MinimumPrefixTokens(_) => {
            "The cost: requests this short are steered too, with little to reuse."
        }
        Setting::MinimumMatchedTokens(_) => {
            "The cost: any match this short, even a shared opening, steers requests."
        }
        Setting::RoutingFloorScore(_) => {
            "The cost: any match this weak steers requests, even to a busy replica."
        }
        Setting::EvictionTtl(_) => {
            "The cost: a dead or restarted pod stays on offer that long, and the index grows."
        }
        Setting::Eviction(_) => {
            "The cost: at the cap, entries not yet used and other tenants' go in its place."
        }
        Setting::LookupTimeoutMs(_) => "The cost: a request may wait that long for its hint.",
        Setting::EnableChainMatching(true) => {
            "The cost: prompts that only start alike gather on the same replicas."
        }
        Setting::EnableChainMatching(false) => {
            "The cost: only whole prompts match, and block hashes alone get NO_HINT."
        }
        Setting::RequireChain(_) => {
            "The cost: a gateway that sends no block hashes is no longer told so."
        }
        // These choose among the fallbacks, which take nobody past a stage.
        Setting::AffinityRouting(_) | Setting::EnableTenantHot(_) => "",
    }
}

pub(super) const TTL_POSTPONES: &str = "The entry then scores near 0, and any longer TTL only \
     postpones its expiry. It lasts if the gateway asks vLLM for `kv_cache_report_mode: full`.";
pub(super) const LFU_POSTPONES: &str = "That only postpones the loss, until entries that were used \
     once fill the index or the TTL passes.";

/// What to do about a miss, short of a policy value.
pub(super) fn for_cause(cause: MissCause, is_serving: bool, eviction: Eviction) -> &'static str {
    match cause {
        MissCause::NotReported if is_serving => {
            "It matches once it has served this prompt and reported it."
        }
        MissCause::NotReported => {
            "A replica is invisible, even to affinity, until it reports an entry."
        }
        MissCause::Stale | MissCause::Sweep => {
            "Lookups do not refresh an entry; a report does. vLLM reports a reused block only if \
             the gateway asks for `kv_cache_report_mode: full`."
        }
        MissCause::Cap if eviction == Eviction::Lru => {
            "The cap is a constant of the server, shared by all tenants. LFU spares only entries \
             that have matched, and only until those fill the index. Make room with a CacheTenant \
             quota or a shorter `evictionTTL`, at the cost of other matches."
        }
        MissCause::Cap => {
            "The cap is a constant of the server, shared by all tenants. Make room with a \
             CacheTenant quota or a shorter `evictionTTL`, at the cost of other matches."
        }
        MissCause::Quota => {
            "Raise `quota.maxIndexEntries` in the tenant's CacheTenant. The cost: it takes more \
             of the cap that all tenants share."
        }
        MissCause::PrefixEvicted | MissCause::AllCleared => {
            "The engine dropped the block. It matches once the replica reports it."
        }
        MissCause::OtherTenant => "Make the gateway and the replica send the same `tenantId`.",
        MissCause::OtherModel => "Make the gateway and the replica send the same `modelId`.",
        MissCause::OtherScheme => "Make the gateway and the replica send the same `hashScheme`.",
        MissCause::OtherAdapter => {
            "Make the gateway and the replica send the same `adapterId`. The injected subscriber \
             drops LoRA blocks, as it has no `--lora-adapter-names`."
        }
        MissCause::OtherBlockSize => {
            "Give the engine, the gateway and the server's `--engine-block-size` one block size."
        }
    }
}
