//! A Replay's events, held to its trace's tenants and to the replicas that are live.

use cpol_base::limits;
use cpol_hardware::Setup;
use cpol_input::replay::{Event, Site};
use cpol_sim::{Action, Misfit, Roster, replica_name};
use cpol_syntax::diagnostic::{Code, Layer, Problem, Problems};
use cpol_syntax::words::{counted, grouped, one_of, quoted};

use crate::anchors::said_at;
use crate::{Plan, Stopped};

/// As they run, which is as the roster's changes are.
pub(crate) fn in_order(setup: &Setup) -> Vec<&Event> {
    let mut events: Vec<&Event> = setup.events.iter().collect();
    events.sort_by_key(|event| event.at.0 / 1_000);
    events
}

pub(crate) fn of(setup: &Setup, tenants: &[String], problems: &mut Problems) -> Option<Roster> {
    let Ok(mut roster) = Roster::new(tenants.len(), setup.fleet.replicas) else {
        problems.error(too_many(&setup.sites.replicas));
        return None;
    };
    for event in in_order(setup) {
        let added = tenant_of(event, setup, tenants).and_then(|tenant| {
            (roster.add(event.at.0 / 1_000, event.action, tenant)).map_err(|it| refusal(event, it))
        });
        if let Err(error) = added {
            problems.error(error);
        }
    }
    (problems.errors() == 0).then_some(roster)
}

fn too_many(site: &Site) -> Problem {
    let message = format!(
        "over all tenants and events, this passes the limit of {} replicas",
        grouped(limits::REPLICAS)
    );
    let help = "Each tenant has a fleet of its own. Model fewer tenants, or a part of each fleet.";
    site.problem(Code::Limit, message, help)
}

fn refusal(event: &Event, misfit: Misfit) -> Problem {
    let Misfit::NotLive { replica, live } = misfit else {
        return too_many(&event.action_site);
    };
    let message = format!("`{}` is not live at {}", replica_name(replica), event.at);
    let names: Vec<String> = live.iter().take(12).copied().map(replica_name).collect();
    let help = format!(
        "The fleet has {} then. Name one such as {}.",
        counted(live.len(), "replica"),
        one_of(names.iter().map(String::as_str))
    );
    event.action_site.problem(Code::InvalidValue, message, help)
}

fn tenant_of(event: &Event, setup: &Setup, tenants: &[String]) -> Result<Option<usize>, Problem> {
    let is_for_a_fleet = event.action != Action::RestartServer;
    let (name, site) = match &event.tenant {
        Some((name, site)) => (name, site),
        None if is_for_a_fleet => (&setup.tenant, &event.action_site),
        None => return Ok(None),
    };
    let tenant = tenants.binary_search(name).map_err(|_| {
        let message = format!("the trace has no request of the tenant {}", quoted(name));
        let help = format!(
            "Give the event a `tenantId` such as {}.",
            one_of(tenants.iter().take(12).map(String::as_str))
        );
        site.problem(Code::InvalidValue, message, help)
    })?;
    Ok(is_for_a_fleet.then_some(tenant))
}

impl Plan {
    /// After a change to its replicas or its events.
    pub(crate) fn redo_roster(&mut self) -> Result<(), Stopped> {
        let problems = &mut Problems::new(Layer::Resolution);
        self.roster = of(&self.setup, &self.schedule.tenants, problems).ok_or_else(|| {
            let message = "more replicas would pass the limit on their number".to_owned();
            let help = "Model a part of the fleet.";
            Box::new(said_at(&self.anchors.replicas, Code::Limit, message, help))
        })?;
        self.anchors.events = vec![self.anchors.replicas.clone(); self.roster.changes.len()];
        Ok(())
    }
}
