//! Which replicas start and stop, and when. No policy changes that, so it is checked beforehand.

use cpol_base::limits;
use cpol_input::replay::{Action, Event, Setup, Site, replica_name};
use cpol_syntax::diagnostic::{Code, Finding, Findings};
use cpol_syntax::words::{counted, grouped, one_of, quoted};

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub micros: i64,
    pub action: Action,
    /// The server's restart is no tenant's.
    pub tenant: Option<usize>,
    /// Replica numbers.
    pub stopping: Vec<usize>,
    pub starting: Vec<usize>,
    pub site: Site,
}

#[derive(Clone, Debug)]
pub(crate) struct Roster {
    /// In the order in which they run.
    pub changes: Vec<Change>,
    /// All that ever run, of all tenants.
    pub replicas: usize,
    /// The most that one tenant ever has.
    pub most_numbers: usize,
}

#[derive(Clone)]
struct Fleet {
    live: Vec<usize>,
    next_number: usize,
}

fn too_many(site: &Site) -> Finding {
    let message = format!(
        "over all tenants and events, this passes the limit of {} replicas",
        grouped(limits::REPLICAS)
    );
    site.finding(
        Code::Limit,
        message,
        "Each tenant has a fleet of its own. Model fewer tenants, or a part of each fleet.",
    )
}

impl Roster {
    pub(crate) fn of(setup: &Setup, tenants: &[String], findings: &mut Findings) -> Option<Self> {
        let each = setup.fleet.replicas;
        let mut roster = Self {
            changes: Vec::new(),
            replicas: each.saturating_mul(tenants.len()),
            most_numbers: each,
        };
        if roster.replicas > limits::REPLICAS {
            findings.error(too_many(&setup.sites.replicas));
            return None;
        }
        let mut fleets = vec![
            Fleet {
                live: (0..each).collect(),
                next_number: each
            };
            tenants.len()
        ];
        let mut events: Vec<&Event> = setup.events.iter().collect();
        events.sort_by_key(|event| event.at.0 / 1_000);
        for event in events {
            let change = tenant_of(event, setup, tenants)
                .and_then(|tenant| roster.apply(event, tenant, &mut fleets));
            match change {
                Ok(change) => roster.changes.push(change),
                Err(error) => findings.error(error),
            }
        }
        (findings.errors() == 0).then_some(roster)
    }

    /// By replica number.
    pub(crate) fn names(&self) -> Vec<String> {
        (0..self.most_numbers).map(replica_name).collect()
    }

    fn apply(
        &mut self,
        event: &Event,
        tenant: Option<usize>,
        fleets: &mut [Fleet],
    ) -> Result<Change, Finding> {
        let (action, site) = (event.action, event.action_site.clone());
        let mut change = Change {
            micros: event.at.0 / 1_000,
            action,
            tenant,
            stopping: Vec::new(),
            starting: Vec::new(),
            site,
        };
        let Some(fleet) = tenant.map(|tenant| &mut fleets[tenant]) else {
            return Ok(change);
        };
        let place_of = |number| {
            fleet.live.binary_search(&number).map_err(|_| {
                let message = format!("`{}` is not live at {}", replica_name(number), event.at);
                let names: Vec<String> = fleet
                    .live
                    .iter()
                    .take(12)
                    .copied()
                    .map(replica_name)
                    .collect();
                let help = format!(
                    "The fleet has {} then. Name one such as {}.",
                    counted(fleet.live.len(), "replica"),
                    one_of(names.iter().map(String::as_str))
                );
                change.site.finding(Code::InvalidValue, message, help)
            })
        };
        let new = match action {
            Action::ScaleTo(count) => {
                change.stopping = fleet.live.split_off(count.min(fleet.live.len()));
                count - fleet.live.len()
            }
            Action::Restart(number) => {
                place_of(number)?;
                (change.stopping, change.starting) = (vec![number], vec![number]);
                0
            }
            Action::Replace(number) => {
                let place = place_of(number)?;
                change.stopping = vec![fleet.live.remove(place)];
                1
            }
            Action::RestartServer => 0,
        };
        if new > limits::REPLICAS - self.replicas {
            return Err(too_many(&change.site));
        }
        let numbers = fleet.next_number..fleet.next_number + new;
        change.starting.extend(numbers.clone());
        fleet.live.extend(numbers);
        fleet.next_number += new;
        self.replicas += new;
        self.most_numbers = self.most_numbers.max(fleet.next_number);
        Ok(change)
    }
}

fn tenant_of(event: &Event, setup: &Setup, tenants: &[String]) -> Result<Option<usize>, Finding> {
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
        site.finding(Code::InvalidValue, message, help)
    })?;
    Ok(is_for_a_fleet.then_some(tenant))
}
