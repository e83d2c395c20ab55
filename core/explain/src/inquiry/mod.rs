//! Turns what an observer heard into reasons, in numbers and in words.

mod advice;
mod candidate;
mod check;
mod miss;
mod reach;
mod remedy;
mod stages;
mod strip;
mod subject;
mod summary;

use cpol_base::cost::work;
use cpol_input::scenario::{Form, LookupStep};
use cpol_input::store::PolicyRef;
use cpol_server::hash::WireHash;
use cpol_server::lookup::{self, Answer, Check};
use cpol_server::message::Request;
use cpol_server::{Policy, Server};

use crate::Runner;
use crate::proof::Claim;
use crate::record::Record;
use crate::report::{AffinityPick, Lookup, ReplicaScore, RequestFacts, Response, Segment};
pub use subject::{Inquiry, Steps};

pub struct Explained {
    pub lookup: Lookup,
    pub answer: Answer,
    /// The remedies that name a policy value, which may need proof.
    pub(crate) claims: Vec<Claim>,
}

impl Runner<'_> {
    /// Says why the lookup would get its answer, and changes nothing.
    pub fn explain(&self, at: usize, step: &LookupStep, policy: Option<PolicyRef>) -> Explained {
        let (server, history, payload) = (&self.server, &self.history, Some(&*step.payload));
        let steps = Steps::OfScenario;
        step.with_request(|request| {
            Inquiry {
                server,
                history,
                request,
                payload,
                policy,
                step: at,
                steps,
            }
            .explain()
        })
    }
}

impl Inquiry<'_> {
    pub fn explain(&self) -> Explained {
        let index = &self.server.index;
        let mut record = Record::new(index);
        let answer = lookup::lookup(
            &self.server.context(self.request.keys.tenant),
            self.request,
            &mut record,
        );
        let (candidates, claims) = candidate::describe_all(self, &record, &answer);
        let explaining = candidates.len() as u64 * work::EXPLAINING_A_CANDIDATE;
        self.history.spend(work::EXPLAINING_A_LOOKUP + explaining);
        let pick = record.checks.iter().find_map(|(check, _)| {
            if let Check::Affinity(pick) = check {
                pick.ok()
            } else {
                None
            }
        });
        let lookup = Lookup {
            step: self.step,
            at: (self.server.now() - self.server.start).to_string(),
            summary: summary::sentence(self, &record, &answer),
            request: self.facts(&record),
            policy: self.policy.clone(),
            response: response(self.server, self.request.keys.adapter, &answer),
            stages: stages::describe(self, &record),
            candidates,
            affinity: pick.map(|pick| AffinityPick {
                digest: format!("{:016x}", pick.digest),
                serving: pick.serving,
                position: pick.position,
                replica_id: index.replica_name(pick.replica).to_owned(),
            }),
        };
        Explained {
            lookup,
            answer,
            claims,
        }
    }

    fn policy_in_force(&self) -> &Policy {
        self.server.policy(self.request.keys.tenant)
    }

    fn facts(&self, record: &Record) -> RequestFacts {
        let Request {
            keys,
            blocks,
            tokens,
            ..
        } = self.request;
        let prompt = self
            .payload
            .and_then(|payload| payload.shorthand.as_ref())
            .map_or(&[][..], |shorthand| &shorthand.prompt.0);
        RequestFacts {
            tenant_id: keys.tenant.to_owned(),
            model_id: keys.model.to_owned(),
            hash_scheme: keys.scheme.to_owned(),
            adapter_id: keys.adapter.to_owned(),
            form: if blocks.has_chain_arrays() {
                Form::Chain
            } else if blocks.exact.is_none() && tokens.count > 0 {
                Form::Tokens
            } else {
                Form::Exact
            },
            tokens: record.tokens,
            blocks: record.hashes.len(),
            estimated: (self.history.requests.as_ref()).is_some_and(|it| !it.is_exact()),
            segments: prompt
                .iter()
                .map(|piece| Segment {
                    name: piece.name.to_string(),
                    tokens: piece.length,
                })
                .collect(),
        }
    }
}

pub(crate) fn response(server: &Server<WireHash>, adapter: &str, answer: &Answer) -> Response {
    let scores = answer.offers.iter().map(|offer| ReplicaScore {
        replica_id: server.index.replica_name(offer.replica).to_owned(),
        score: offer.score,
        matched_tokens: offer.matched_tokens,
        estimated_cache_hit_prob: offer.hit_probability,
        tier: offer.tier,
    });
    let adapter_id = if answer.echoes_adapter { adapter } else { "" }.to_owned();
    Response {
        reason_code: answer.code,
        adapter_id,
        replica_scores: scores.collect(),
    }
}
