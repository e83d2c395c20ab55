//! The modelled server: an index, the objects that govern it, and a clock that moves when told.

use std::rc::Rc;

use hashbrown::HashMap;

use crate::clock::{Instant, Ticks};
use crate::hash::BlockHash;
use crate::index::{Index, Journal, Retention};
use crate::lookup::{self, Answer, Context, Observer};
use crate::manifest::{Kind, Object};
use crate::message::Request;
use crate::policy::{Policy, Store};
use crate::settings::Settings;

#[derive(Clone)]
pub struct Server<H> {
    pub index: Index<H>,
    pub settings: Settings,
    pub start: Instant,
    now: Instant,
    store: Store,
    policies: HashMap<String, Policy>,
    default_policy: Policy,
}

impl<H: BlockHash> Server<H> {
    pub fn new(settings: Settings, start: Instant) -> Self {
        let default_policy = Policy::default();
        let index = Index::new(settings.max_entries, retention(&default_policy, None));
        Self {
            index,
            settings,
            start,
            now: start,
            store: Store::default(),
            policies: HashMap::new(),
            default_policy,
        }
    }

    pub fn now(&self) -> Instant {
        self.now
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn policy(&self, tenant: &str) -> &Policy {
        self.policies.get(tenant).unwrap_or(&self.default_policy)
    }

    pub fn quota(&self, tenant: &str) -> Option<u64> {
        self.store.quotas_of(tenant).next()?.tenant()?.max_index_entries.map(|quota| quota as u64)
    }

    pub fn apply(&mut self, object: Rc<Object>) {
        if let Some(replaced) = self.store.apply(object.clone()) {
            self.resolve_tenant_of(&replaced);
        }
        self.resolve_tenant_of(&object);
    }

    pub fn delete(&mut self, kind: Kind, namespace: &str, name: &str) {
        if let Some(deleted) = self.store.delete(kind, namespace, name) {
            self.resolve_tenant_of(&deleted);
        }
    }

    fn resolve_tenant_of(&mut self, object: &Object) {
        let tenant = object.tenant().map_or(&object.namespace, |spec| &spec.tenant_id);
        let policy = Policy::resolve(&self.store.spec_in(tenant));
        self.policies.insert(tenant.clone(), policy);
        self.index.set_retention(tenant, retention(&policy, self.quota(tenant)));
    }

    pub fn sweeps(&self) -> Ticks {
        Ticks { start: self.start, interval: self.settings.sweep_interval }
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
        Context { index: &self.index, policy: self.policy(tenant), settings: &self.settings, now: self.now }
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

fn retention(policy: &Policy, quota: Option<u64>) -> Retention {
    Retention { ttl: policy.ttl, is_lfu: policy.is_lfu, quota }
}
