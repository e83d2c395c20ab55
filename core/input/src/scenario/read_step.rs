//! Reads one of a Scenario's `steps`.

use std::sync::Arc;

use cpol_base::clock::Instant;
use cpol_server::lookup::{ReasonCode, Stage};
use cpol_server::message::{EventType, TextFault};
use cpol_syntax::diagnostic::{Code, Problem};
use cpol_syntax::document::Node;
use cpol_syntax::shape::Property;
use cpol_syntax::shape::read::{Fields, wire_enum};
use cpol_syntax::words::one_of;

use super::read::{Reader, load};
use super::{Action, EventStep, Expectation, Expected, Form, LookupStep, ReportStep, Step};
use crate::kind::{Kind, KindExt};
use crate::manifest::{self, Object};
use crate::recognise::{Recognised, recognise};
use crate::shapes::scenario as key;

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    Lookup,
    Report,
    Event,
    Advance,
    Apply,
    Delete,
}

static VERBS: [(Verb, &Property); 6] = [
    (Verb::Lookup, &key::LOOKUP),
    (Verb::Report, &key::REPORT),
    (Verb::Event, &key::EVENT),
    (Verb::Advance, &key::ADVANCE),
    (Verb::Apply, &key::APPLY),
    (Verb::Delete, &key::DELETE),
];

impl Verb {
    fn named(name: &str) -> Option<Self> {
        VERBS
            .iter()
            .find(|(_, property)| property.name == name)
            .map(|(verb, _)| *verb)
    }
}

impl<'a> Reader<'a, '_> {
    pub(super) fn step(&mut self, at: usize, node: &Node<'a>) -> Option<Step> {
        let fields = &Fields::of(node);
        let written = node.entries().filter(|entry| !entry.value.is_null());
        let mut verbs = written.filter_map(|entry| Some((Verb::named(entry.key)?, entry)));
        let Some((verb, entry)) = verbs.next() else {
            // A misspelt verb has been reported as an unknown field.
            if node
                .entries()
                .all(|entry| key::STEP_SHAPE.property(entry.key).is_some())
            {
                let help = format!(
                    "Give it one of {}, with a value; `{{}}` is an empty message.",
                    one_of(VERBS.map(|(_, property)| property.name))
                );
                self.problems.error(node.problem(
                    Code::MissingField,
                    "this step does nothing",
                    help,
                ));
            }
            return None;
        };
        for (_, second) in verbs {
            let message = format!(
                "a step has one verb, but this has `{}` and `{}`",
                entry.key, second.key
            );
            self.problems.error(second.value.key_problem(
                Code::Conflict,
                message,
                "Start a new step with `- `.",
            ));
        }
        for extra in [&key::LATENCY, &key::DEADLINE, &key::EXPECT]
            .iter()
            .filter_map(|property| fields.get(property))
            .filter(|_| verb != Verb::Lookup)
        {
            let message = format!(
                "{} belongs beside a `lookup`, not beside `{}`",
                extra.name(),
                entry.key
            );
            self.problems.error(extra.key_problem(
                Code::Conflict,
                message,
                "Move it to the lookup's step.",
            ));
        }
        if matches!(verb, Verb::Apply | Verb::Delete) {
            self.budget.add_change_of_rules();
        }
        let body = &entry.value;
        let action = match verb {
            Verb::Lookup => Action::Lookup(self.lookup(body, fields).into()),
            Verb::Report => Action::Report(self.report(body).into()),
            Verb::Event => Action::Event(self.event(body).into()),
            Verb::Apply => Action::Apply(Arc::new(Object {
                step: Some(at),
                ..self.apply(body)?
            })),
            Verb::Delete => delete(&fields.object(&key::DELETE))?,
            Verb::Advance => {
                self.budget.advance(fields.duration(&key::ADVANCE), body);
                Action::Advance(fields.duration(&key::ADVANCE))
            }
        };
        Some(Step {
            span: body.key()?.span(),
            action,
        })
    }

    fn report(&mut self, node: &Node<'a>) -> ReportStep {
        let fields = Fields::of(node);
        let replica = fields.text(&key::REPLICA_ID);
        self.budget.add_replica(replica, node);
        let (keys, mut prefixes) = (self.keys(&fields), Vec::new());
        for item in fields.items(&key::PREFIXES).filter(Node::is_map) {
            if self.can_go_on() {
                prefixes.extend(self.held_item(&item, replica, &keys));
            }
        }
        prefixes.shrink_to_fit();
        self.budget.add_message(&keys, node);
        if prefixes.is_empty() {
            self.budget.add_partition(&keys, node);
        }
        ReportStep {
            replica: self.name(replica),
            keys,
            at: self.timestamp(&fields),
            prefixes,
            load: fields
                .get(&key::STATS)
                .map(|stats| load(&Fields::of(&stats))),
        }
    }

    fn event(&mut self, node: &Node<'a>) -> EventStep {
        let fields = Fields::of(node);
        let replica = fields.text(&key::REPLICA_ID);
        let payload = self.replica_payload(&fields, replica, Form::Exact);
        let kind = match fields
            .get(&key::EVENT_TYPE)
            .and_then(|kind| wire_enum(&kind, key::EVENT_TYPES))
        {
            Some(2) => EventType::PrefixEvicted,
            Some(3) => EventType::ReplicaUpdated,
            Some(4) => EventType::AllCleared,
            _ => EventType::Ignored,
        };
        let keys = self.keys(&fields);
        self.budget.add_message(&keys, node);
        self.budget.add_event();
        EventStep {
            kind,
            replica: replica.to_owned(),
            keys,
            at: self.timestamp(&fields),
            payload,
        }
    }

    fn timestamp(&mut self, fields: &Fields) -> Option<Instant> {
        let node = fields.get(&key::TIMESTAMP)?;
        let micros = Some(fields.int(&key::TIMESTAMP)).filter(|micros| *micros != 0)?;
        let at = Instant::from_micros(micros);
        if at > self.budget.clock {
            self.problems
                .warn(ahead_of_the_clock(&node, at, self.budget.clock));
        }
        Some(at)
    }

    fn lookup(&mut self, node: &Node<'a>, step: &Fields<'a>) -> LookupStep {
        let fields = Fields::of(node);
        if let Some(form) = fields
            .get(&key::SENT_AS)
            .filter(|_| fields.get(&key::PROMPT).is_none())
        {
            let message = "`as` says how to send a `prompt`, and there is none";
            self.problems.error(form.key_problem(
                Code::Conflict,
                message,
                "Add a `prompt`, or remove `as`.",
            ));
        }
        let form = Form::from_name(fields.text(&key::SENT_AS)).unwrap_or(Form::Chain);
        let mut lookup = LookupStep {
            keys: self.keys(&fields),
            payload: self.payload(
                &fields,
                &key::PREFIX_TOKEN_COUNT,
                self.settings.block_size,
                form,
            ),
            text: None,
            ttft_ms: fields.object(&key::SLO).int(&key::TTFT_MS),
            latency: step.duration(&key::LATENCY),
            deadline: step
                .get(&key::DEADLINE)
                .map(|_| step.duration(&key::DEADLINE)),
            expect: expectations(&step.object(&key::EXPECT)),
        };
        if let Some(text) = fields
            .get(&key::PROMPT_TEXT)
            .filter(|it| !it.text().is_empty())
        {
            lookup.text = Some(TextFault::NoTokenizer);
            if let Some(requests) = &mut self.requests {
                requests.add_text(&mut lookup, &text, &mut self.budget, self.problems);
            }
        }
        let blocks = lookup.payload.block_count(self.settings.block_size);
        self.budget.add_lookup(&lookup, blocks, node);
        lookup
    }

    fn apply(&mut self, node: &Node) -> Option<Object> {
        let (mut found, errors_before) = (Vec::new(), self.problems.errors());
        recognise(&node.as_root(), &mut found, self.problems);
        match &found[..] {
            [
                Recognised {
                    kind: Some(kind),
                    root,
                },
            ] if kind.is_kubernetes() && root.span() == node.span() => {
                manifest::admit(root, *kind, self.problems)
            }
            _ if self.problems.errors() > errors_before => None,
            _ => {
                let message = "`apply` takes one CachePolicy or CacheTenant";
                self.problems.error(node.key_problem(
                    Code::WrongKind,
                    message,
                    "Give each such object a step of its own.",
                ));
                None
            }
        }
    }
}

fn ahead_of_the_clock(timestamp: &Node, at: Instant, clock: Instant) -> Problem {
    let (start, ahead) = (key::START.name, at - clock);
    let (ahead, help) = match at.next_second_in_rfc3339() {
        Some(time) => (
            ahead.to_string(),
            format!("Set the Scenario's `{start}: {time}`, or leave the timestamp out."),
        ),
        None => (
            "far".to_owned(),
            format!("It counts microseconds since 1970. Keep it near the Scenario's `{start}`."),
        ),
    };
    let message = format!(
        "this is {ahead} ahead of the scenario's clock, so what it stamps does not age or expire \
         until the clock gets there"
    );
    timestamp.problem(Code::FutureTimestamp, message, help)
}

fn delete(fields: &Fields) -> Option<Action> {
    let namespace = Object::namespace_in(fields.node.as_ref()?, &[&key::DELETED_NAMESPACE]);
    Some(Action::Delete {
        kind: Kind::from_name(fields.text(&key::DELETED_KIND))?,
        namespace: namespace.to_owned(),
        name: fields.text(&key::DELETED_NAME).to_owned(),
    })
}

fn expectations(fields: &Fields) -> Vec<Expectation> {
    let expectation = |node: &Node, expected| Expectation {
        span: node.span(),
        path: node.path(),
        expected,
    };
    let code = fields.get(&key::REASON_CODE).and_then(|node| {
        Some(expectation(
            &node,
            Expected::ReasonCode(ReasonCode::from_name(node.text())?),
        ))
    });
    let replicas = fields.get(&key::EXPECTED_REPLICAS).map(|node| {
        expectation(
            &node,
            Expected::Replicas(node.items().map(|id| id.text().to_owned()).collect()),
        )
    });
    let drops = fields.entries(&key::DROPPED_AT).map(|entry| {
        expectation(
            &entry.value,
            Expected::DroppedAt(entry.key.to_owned(), Stage::from_name(entry.value.text())),
        )
    });
    let mut all: Vec<_> = code.into_iter().chain(replicas).chain(drops).collect();
    crate::response::read(fields, &mut |node, it| all.push(expectation(node, it)));
    all
}
