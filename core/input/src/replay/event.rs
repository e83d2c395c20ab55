//! What happens to the fleet during a replay.

use cpol_base::clock::Duration;
use cpol_sim::{Action, replica_number};
use cpol_syntax::diagnostic::{Code, Problems};
use cpol_syntax::document::Node;
use cpol_syntax::shape::read::Fields;
use cpol_syntax::words::{one_of, quoted};

use super::site::Site;
use crate::shapes::replay as key;

const SERVER: &str = "server";

#[derive(Clone, Debug)]
pub struct Event {
    pub at: Duration,
    pub action: Action,
    pub action_site: Site,
    /// `None` is the Replay's.
    pub tenant: Option<(String, Site)>,
}

impl Event {
    pub(super) fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let (fields, actions) = (
            Fields::of(node),
            [&key::SCALE_TO, &key::RESTART, &key::REPLACE],
        );
        let written: Vec<Node> = actions
            .iter()
            .filter_map(|action| fields.get(action))
            .collect();
        let [value] = &written[..] else {
            let help = format!(
                "Give it one of {}. Events may share a time.",
                one_of(actions.map(|action| action.name))
            );
            problems.error(match written.get(1) {
                Some(second) => second.key_problem(Code::Conflict, "an event does one thing", help),
                None => node.problem(Code::MissingField, "this event does nothing", help),
            });
            return None;
        };
        let is_restart = fields.get(&key::RESTART).is_some();
        let action = match replica_number(value.text()) {
            _ if fields.get(&key::SCALE_TO).is_some() => {
                Action::ScaleTo(fields.int(&key::SCALE_TO).try_into().unwrap_or(usize::MAX))
            }
            Some(number) if is_restart => Action::Restart(number),
            Some(number) => Action::Replace(number),
            None if is_restart && value.text() == SERVER => Action::RestartServer,
            None => {
                let message = format!("there is no replica {}", quoted(value.text()));
                let help = "Replicas are `replica-0`, `replica-1` and so on. `restart` also \
                     takes `server`.";
                problems.error(value.problem(Code::InvalidValue, message, help));
                return None;
            }
        };
        let tenant = fields.get(&key::EVENT_TENANT_ID);
        Some(Self {
            at: fields.duration(&key::AT),
            action,
            action_site: Site::of(value),
            tenant: tenant.map(|tenant| (tenant.text().to_owned(), Site::of(&tenant))),
        })
    }
}
