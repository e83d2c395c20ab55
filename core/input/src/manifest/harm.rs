//! Admissible values that defeat routing. Only `check` and the page look for them.

use cpol_base::clock::Duration;
use cpol_server::{Policy, Settings};
use cpol_syntax::diagnostic::{Code, Problems};
use cpol_syntax::shape::dotted;
use cpol_syntax::words::{counted, grouped};

use super::{Object, Spec};
use crate::kind::KindExt;
use crate::parsed::Parsed;
use crate::policy::{Field, FieldExt};
use crate::program::Program;
use crate::shapes::manifest::{MAX_INDEX_ENTRIES, METADATA, NAME, QUOTA, TENANT_ID, TENANT_SPEC};

/// What comes between the help of a warning about a value, and its section of the guide.
pub const SEE_THE_GUIDE: &str = " See the manual: docs/guide/cachepolicy.md#";

const SHORTEST_TTL: Duration = Duration::seconds(60);
const LONGEST_TTL: Duration = Duration::seconds(7 * 24 * 3600);
/// Half of the usual context of 128K tokens.
const HIGHEST_FLOOR: i32 = 65_536;

/// Also ends each warning about a field's value with that field's place in the manual.
pub fn warn_of_harm(parsed: &Parsed, program: &Program, problems: &mut Problems) {
    let mut admitted = program.objects.iter().peekable();
    for (_, root) in parsed.objects().filter(|(kind, _)| kind.is_kubernetes()) {
        let spans = [[&METADATA, &NAME], [&TENANT_SPEC, &TENANT_ID]]
            .map(|path| root.at(&path).map(|node| node.span()));
        let Some(object) = admitted.next_if(|object| spans.contains(&Some(object.span))) else {
            continue;
        };
        let harms = match &object.spec {
            Spec::Policy(spec) => (of_policy(&spec.resolve()).into_iter())
                .map(|(field, harm)| (field.path(), harm))
                .collect(),
            // A quota is judged by its tenant's policy, which may be what was refused.
            Spec::Tenant(_) if problems.errors() > 0 => Vec::new(),
            Spec::Tenant(_) => Vec::from_iter(
                of_quota(object, program)
                    .map(|harm| (vec![&TENANT_SPEC, &QUOTA, &MAX_INDEX_ENTRIES], harm)),
            ),
        };
        for (path, (code, message, help)) in harms {
            if let Some(node) = root.at(&path) {
                problems.warn(node.problem(code, message, help));
            }
        }
    }
    link_to_the_manual(problems);
}

/// Its code, the reason and the way out.
type Harm = (Code, String, &'static str);

fn of_policy(policy: &Policy) -> Vec<(Field, Harm)> {
    let mut harms = Vec::new();
    let mut warn = |field, code, message, help| harms.push((field, (code, message, help)));
    let ttl = policy.ttl;
    // Admission has already spoken of one under a second.
    if (Duration::SECOND..SHORTEST_TTL).contains(&ttl) {
        let message = format!(
            "entries expire {ttl} after they are reported, and reuse does not renew them, so \
             a conversation's next turn finds nothing"
        );
        let help = "Use minutes or hours; the default is `30m`.";
        warn(Field::EvictionTtl, Code::ShortTtl, message, help);
    }
    if ttl > LONGEST_TTL {
        let message = format!(
            "a pod that restarts or is deleted clears nothing, so it is offered for up to {ttl}"
        );
        let help = "Use hours, such as `2h`.";
        warn(Field::EvictionTtl, Code::LongTtl, message, help);
    }
    let help = "Remove it, or use a little more than the tokens that all prompts share.";
    for (field, tokens, what) in [
        (
            Field::MinimumPrefixTokens,
            policy.minimum_prefix_tokens,
            "prompt",
        ),
        (
            Field::MinimumMatchedTokens,
            policy.minimum_matched_tokens,
            "match",
        ),
    ] {
        if tokens > HIGHEST_FLOOR {
            let message = format!(
                "hardly any {what} is {} long, so hardly any lookup can be a PREFIX_MATCH",
                counted(tokens, "token")
            );
            warn(field, Code::UnreachableFloor, message, help);
        }
    }
    if f64::from(policy.routing_floor_score) > f64::from(HIGHEST_FLOOR) {
        let message = format!(
            "a score is matched tokens times factors up to about 1, so hardly any passes {}, and \
             hardly any lookup can be a PREFIX_MATCH",
            grouped(HIGHEST_FLOOR)
        );
        let field = Field::RoutingFloorScore;
        warn(field, Code::UnreachableFloor, message, help);
    }
    if policy.timeout == Duration::MILLISECOND {
        let message = "a lookup that takes 1 ms answers TIMEOUT, and long prompts, which have the \
             most to reuse, take longest";
        let help = "Remove it, or use 5 or more.";
        let field = Field::LookupTimeoutMs;
        warn(field, Code::TightTimeout, message.to_owned(), help);
    }
    if !policy.chain_matching {
        let message = "with chain matching off, a gateway that sends block hashes always gets \
             NO_HINT, and tokens match only as a whole prompt";
        let help = "Remove it, unless the gateway sends only exact keys.";
        let field = Field::EnableChainMatching;
        warn(field, Code::ChainMatchingOff, message.to_owned(), help);
    }
    harms
}

fn of_quota(object: &Object, program: &Program) -> Option<Harm> {
    let tenant = object.tenant()?;
    let quota = tenant.max_index_entries.filter(|quota| *quota > 0)?;
    let policy = program.store.rules_of(&tenant.tenant_id).policy;
    let block = Settings::default().block_size as i64;
    let (held, floor) = (quota.saturating_mul(block), policy.minimum_matched_tokens);
    (held < floor.min(HIGHEST_FLOOR).into()).then(|| {
        let message = format!(
            "in blocks of {block} this quota holds {}, so no chain can reach the \
             `minimumMatchedTokens` of {}",
            counted(held, "token"),
            grouped(floor)
        );
        let help = "A quota counts blocks, not prompts. Raise it, or remove it.";
        (Code::UnreachableFloor, message, help)
    })
}

fn link_to_the_manual(problems: &mut Problems) {
    let about_values = [
        Code::ShortTtl,
        Code::LongTtl,
        Code::UnreachableFloor,
        Code::TightTimeout,
        Code::ChainMatchingOff,
        Code::UnboundedTimeout,
        Code::UnreachableTenantHot,
        Code::FloorIsNoMargin,
        Code::ZeroQuota,
    ];
    for warning in problems.warnings_mut() {
        if !about_values.contains(&warning.code) {
            continue;
        }
        let is_about = |field: &&Field| warning.path.ends_with(&dotted(&field.path()));
        let section = match Field::ALL.iter().find(is_about) {
            Some(Field::LookupTimeoutMs) => "the-timeout".to_owned(),
            Some(field) => field.key().to_ascii_lowercase(),
            // Quotas are explained there.
            None => "eviction".to_owned(),
        };
        warning.help = format!("{}{SEE_THE_GUIDE}{section}", warning.help);
    }
}
