//! Reads one of a Scenario's `steps`.

use std::rc::Rc;

use super::read::{Reader, load};
use super::shapes::{DELETE, EVENT, EVENT_TYPES, EXPECT, LOOKUP, PREFIX, REPORT, SLO, STATS, VERBS};
use super::{Action, EventStep, Expectation, Expected, Form, LookupStep, ReportStep, Step};
use crate::clock::Instant;
use crate::diagnostic::Code;
use crate::document::Node;
use crate::lookup::{ReasonCode, Stage};
use crate::manifest::{self, Kind, Object, Recognised};
use crate::message::EventType;
use crate::shape::read::{Fields, wire_enum};
use crate::words::one_of;

impl<'a> Reader<'a, '_> {
    pub(super) fn step(&mut self, at: usize, node: &Node<'a>, fields: &Fields<'a>) -> Option<Step> {
        let mut verbs = node.entries().filter(|entry| VERBS.contains(&entry.key) && !entry.value.is_null());
        let Some(verb) = verbs.next() else {
            // A misspelt verb has been reported as an unknown field.
            if node.entries().all(|entry| super::shapes::STEP.property(entry.key).is_some()) {
                let help =
                    format!("Give it one of {}, with a value; `{{}}` is an empty message.", one_of(VERBS));
                self.findings.error(node.finding(Code::MissingField, "this step does nothing", help));
            }
            return None;
        };
        for second in verbs {
            let message = format!("a step has one verb, but this has `{}` and `{}`", verb.key, second.key);
            self.findings.error(second.value.key_finding(
                Code::Conflict,
                message,
                "Start a new step with `- `.",
            ));
        }
        for extra in ["latency", "deadline", "expect"]
            .iter()
            .filter_map(|name| fields.get(name))
            .filter(|_| verb.key != "lookup")
        {
            let message = format!("{} belongs beside a `lookup`, not beside `{}`", extra.name(), verb.key);
            self.findings.error(extra.key_finding(Code::Conflict, message, "Move it to the lookup's step."));
        }
        let body = &verb.value;
        let action = match verb.key {
            "lookup" => Action::Lookup(self.lookup(body, fields).into()),
            "report" => Action::Report(self.report(body).into()),
            "event" => Action::Event(self.event(body).into()),
            "apply" => Action::Apply(Rc::new(Object { step: Some(at), ..self.apply(body)? })),
            "delete" => delete(&fields.object("delete", &DELETE))?,
            _ => {
                self.budget.advance(fields.duration("advance"), body);
                Action::Advance(fields.duration("advance"))
            }
        };
        Some(Step { span: body.key()?.span(), action })
    }

    fn report(&mut self, node: &Node<'a>) -> ReportStep {
        let fields = Fields::new(Some(node.clone()), &REPORT);
        let replica = fields.text("replicaId");
        self.budget.add_replica(replica, node);
        let items = fields.items("prefixes").filter(Node::is_map);
        ReportStep {
            replica: replica.into(),
            keys: self.keys(&fields, fields.text("adapterId")),
            at: timestamp(&fields),
            prefixes: items
                .filter_map(|item| self.held_item(&Fields::new(Some(item), &PREFIX), replica))
                .collect(),
            load: fields.get("stats").map(|stats| load(&Fields::new(Some(stats), &STATS))),
        }
    }

    fn event(&mut self, node: &Node<'a>) -> EventStep {
        let fields = Fields::new(Some(node.clone()), &EVENT);
        let replica = fields.text("replicaId");
        let payload = self.replica_payload(&fields, replica, Form::Exact);
        let kind = match fields.get("type").and_then(|kind| wire_enum(&kind, EVENT_TYPES)) {
            Some(2) => EventType::PrefixEvicted,
            Some(3) => EventType::ReplicaUpdated,
            Some(4) => EventType::AllCleared,
            _ => EventType::Ignored,
        };
        let keys = self.keys(&fields, fields.text("adapterId"));
        EventStep { kind, replica: replica.to_owned(), keys, at: timestamp(&fields), payload }
    }

    fn lookup(&mut self, node: &Node<'a>, step: &Fields<'a>) -> LookupStep {
        let fields = Fields::new(Some(node.clone()), &LOOKUP);
        self.budget.add_lookup(node);
        if let Some(form) = fields.get("as").filter(|_| fields.get("prompt").is_none()) {
            let message = "`as` says how to send a `prompt`, and there is none";
            self.findings.error(form.key_finding(Code::Conflict, message, "Add a `prompt`, or remove `as`."));
        }
        let form = Form::from_name(fields.text("as")).unwrap_or(Form::Chain);
        LookupStep {
            keys: self.keys(&fields, fields.text("adapterId")),
            payload: self.payload(&fields, "prefixTokenCount", self.settings.block_size, form),
            has_text: !fields.text("promptText").is_empty(),
            ttft_ms: fields.object("slo", &SLO).int("ttftMs"),
            latency: step.duration("latency"),
            deadline: step.get("deadline").map(|_| step.duration("deadline")),
            expect: expectations(&step.object("expect", &EXPECT)),
        }
    }

    fn apply(&mut self, node: &Node) -> Option<Object> {
        let (mut found, errors_before) = (Vec::new(), self.findings.errors());
        manifest::recognise(&node.as_root(), &mut found, self.findings);
        match &found[..] {
            [Recognised { kind, root }] if kind.is_kubernetes() && root.span() == node.span() => {
                manifest::admit(root, *kind, self.findings)
            }
            _ if self.findings.errors() > errors_before => None,
            _ => {
                let message = "`apply` takes one CachePolicy or CacheTenant";
                self.findings.error(node.key_finding(
                    Code::WrongKind,
                    message,
                    "Give each such object a step of its own.",
                ));
                None
            }
        }
    }
}

fn timestamp(fields: &Fields) -> Option<Instant> {
    Some(fields.int("timestampUs")).filter(|micros| *micros != 0).map(Instant::from_micros)
}

fn delete(fields: &Fields) -> Option<Action> {
    let namespace = Some(fields.text("namespace")).filter(|written| !written.is_empty()).unwrap_or("default");
    Some(Action::Delete {
        kind: Kind::from_name(fields.text("kind"))?,
        namespace: namespace.to_owned(),
        name: fields.text("name").to_owned(),
    })
}

fn expectations(fields: &Fields) -> Vec<Expectation> {
    let expectation = |node: &Node, expected| Expectation { span: node.span(), path: node.path(), expected };
    let code = fields
        .get("reasonCode")
        .and_then(|node| Some(expectation(&node, Expected::ReasonCode(ReasonCode::from_name(node.text())?))));
    let replicas = fields.get("replicas").map(|node| {
        expectation(&node, Expected::Replicas(node.items().map(|id| id.text().to_owned()).collect()))
    });
    let drops = fields.get("droppedAt").into_iter().flat_map(|map| map.entries());
    let drops = drops.map(|entry| {
        expectation(
            &entry.value,
            Expected::DroppedAt(entry.key.to_owned(), Stage::from_name(entry.value.text())),
        )
    });
    code.into_iter().chain(replicas).chain(drops).collect()
}
