//! Which of a log's models are one fleet's traffic.

use std::cmp::Reverse;

use cpol_base::log::Served;
use cpol_syntax::diagnostic::{Code, Severity};
use cpol_syntax::words::{counted, grouped, nearest, quoted};

use crate::refusal::Refusal;
use crate::report::ModelRole as Role;
use crate::trace::Recording;

const MOST_LISTED: usize = 8;

pub(crate) struct Selection<'a> {
    models: &'a [(String, u64)],
    served: &'a Served,
    /// For each of the models.
    pub roles: Vec<Role>,
    /// Whether each other model stays, with blocks of its own.
    pub keeps_all: bool,
}

impl<'a> Selection<'a> {
    /// With no model named, the fleet's is the busiest.
    pub(crate) fn of(recording: &'a Recording, served: &'a Served, keeps_all: bool) -> Self {
        let models = &recording.models;
        let candidates = models.iter().filter(|it| !served.adapters.contains(&it.0));
        let busiest = candidates.min_by_key(|(name, requests)| (Reverse(requests), name));
        let busiest = busiest.filter(|_| served.models.is_empty()).map(|it| &it.0);
        let role = |(name, _): &(String, u64)| match name {
            _ if served.adapters.contains(name) => Role::Adapter,
            _ if served.models.contains(name) || Some(name) == busiest => Role::Model,
            _ => Role::Other,
        };
        Self {
            models,
            served,
            roles: models.iter().map(role).collect(),
            keeps_all,
        }
    }

    /// A request that names no model is for the fleet's own.
    pub(crate) fn role(&self, model: Option<u32>) -> Role {
        model.map_or(Role::Model, |at| self.roles[at as usize])
    }

    pub(crate) fn takes(&self, model: Option<u32>) -> bool {
        self.keeps_all || self.role(model) != Role::Other
    }

    /// The busiest first.
    pub(crate) fn in_order(&self) -> Vec<(&'a str, u64, Role)> {
        let all = self.models.iter().zip(&self.roles);
        let mut all: Vec<_> = all
            .map(|((name, count), role)| (&**name, *count, *role))
            .collect();
        all.sort_by_key(|(name, requests, _)| (Reverse(*requests), *name));
        all
    }

    fn listed(&self, is_wanted: fn(Role) -> bool) -> Option<String> {
        let all: Vec<_> = self
            .in_order()
            .into_iter()
            .filter(|it| is_wanted(it.2))
            .collect();
        let named = all.iter().take(MOST_LISTED);
        let named = named.map(|it| format!("{} ({})", quoted(it.0), counted(it.1, "request")));
        let more =
            (all.len().checked_sub(MOST_LISTED + 1)).map(|it| format!("{} more", grouped(it + 1)));
        (!all.is_empty()).then(|| named.chain(more).collect::<Vec<_>>().join(", "))
    }

    /// What there is to say of the others. It is an error unless the fleet `has_requests`.
    pub(crate) fn said(&self, has_requests: bool) -> Option<(Severity, Refusal)> {
        let names = || self.models.iter().map(|it| it.0.as_str());
        let mut given = self.served.models.iter().chain(&self.served.adapters);
        let absent = given.find(|given| names().all(|name| name != *given));
        let others = self
            .listed(|it| it == Role::Other)
            .filter(|_| !self.keeps_all)?;
        let doubt = absent.map_or(String::new(), |name| {
            let meant = nearest(name, names()).map(|it| format!(" Did you mean {}?", quoted(it)));
            format!(
                "No request is for {}.{} ",
                quoted(name),
                meant.unwrap_or_default()
            )
        });
        let (severity, message) = match self.listed(|it| it != Role::Other) {
            None if !has_requests => (
                Severity::Error,
                format!("the log has only other models: {others}"),
            ),
            taken => (
                if self.served.models.is_empty() || absent.is_some() {
                    Severity::Warning
                } else {
                    Severity::Note
                },
                format!(
                    "one fleet serves one model, so cpol takes {} and not {others}",
                    taken.unwrap_or_else(|| "the requests that name none".to_owned())
                ),
            ),
        };
        let help = format!(
            "{doubt}Name the fleet's own with `--model` and `--adapter`, or as `trace.models` and \
             `trace.adapters` in a Replay."
        );
        Some((
            severity,
            Refusal::new(Code::OtherModels, message).with_help(help),
        ))
    }
}
