//! The modelled server: an index, the rules that govern it, and a clock that moves when told.

use cpol_base::clock::{Instant, Ticks};
use hashbrown::HashMap;

use crate::hash::BlockHash;
use crate::index::{Index, Journal, Retention};
use crate::lookup::{self, Answer, Context, Observer};
use crate::message::Request;
use crate::{Policy, Rules, Settings};

#[derive(Clone)]
pub struct Server<H> {
    pub index: Index<H>,
    pub settings: Settings,
    pub start: Instant,
    now: Instant,
    rules: HashMap<String, Rules>,
    default_rules: Rules,
}

impl<H: BlockHash> Server<H> {
    pub fn new(settings: Settings, start: Instant) -> Self {
        let default_rules = Rules::default();
        let index = Index::new(settings.max_entries, retention(&default_rules));
        Self {
            index,
            settings,
            start,
            now: start,
            rules: HashMap::new(),
            default_rules,
        }
    }

    pub fn now(&self) -> Instant {
        self.now
    }

    pub fn rules(&self, tenant: &str) -> &Rules {
        self.rules.get(tenant).unwrap_or(&self.default_rules)
    }

    pub fn policy(&self, tenant: &str) -> &Policy {
        &self.rules(tenant).policy
    }

    /// Lookups follow the new rules at once; the index, at its next sweep or report.
    pub fn govern(&mut self, tenant: &str, rules: Rules) {
        self.index.set_retention(tenant, retention(&rules));
        self.rules.insert(tenant.to_owned(), rules);
    }

    pub fn sweeps(&self) -> Ticks {
        Ticks {
            start: self.start,
            interval: self.settings.sweep_interval,
        }
    }

    /// Nothing else happens on the way, so the last sweep removes all that the earlier ones would.
    pub fn advance_to(&mut self, instant: Instant, journal: &mut impl Journal<H>) {
        let last_sweep = self.sweeps().last_until(instant);
        if last_sweep > self.now {
            self.index.sweep(last_sweep, journal);
        }
        self.now = instant;
    }

    pub fn context(&self, tenant: &str) -> Context<'_, H> {
        Context {
            index: &self.index,
            policy: self.policy(tenant),
            settings: &self.settings,
            now: self.now,
        }
    }

    /// Answers the request, and counts the use of what was delivered.
    pub fn lookup(&mut self, request: &Request<H>, observer: &mut impl Observer<H>) -> Answer {
        let mut answer = lookup::lookup(&self.context(request.keys.tenant), request, observer);
        self.deliver(&mut answer);
        answer
    }

    pub fn deliver(&mut self, answer: &mut Answer) {
        for stretch in answer.used.drain(..) {
            self.index.count_use(stretch);
        }
    }
}

fn retention(&Rules { policy, quota }: &Rules) -> Retention {
    Retention {
        ttl: policy.ttl,
        eviction: policy.eviction,
        quota,
    }
}
