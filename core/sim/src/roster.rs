//! Which replicas start and stop, and when. No policy changes that, so it is settled beforehand.

use cpol_base::limits;

const REPLICA_PREFIX: &str = "replica-";

pub fn replica_name(number: usize) -> String {
    format!("{REPLICA_PREFIX}{number}")
}

pub fn replica_number(name: &str) -> Option<usize> {
    let digits = name.strip_prefix(REPLICA_PREFIX)?;
    let is_canonical = digits == "0" || !digits.starts_with(['0', '+']);
    digits.parse().ok().filter(|_| is_canonical)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    ScaleTo(usize),
    Restart(usize),
    Replace(usize),
    RestartServer,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub micros: i64,
    pub action: Action,
    /// The server's restart is no tenant's.
    pub tenant: Option<usize>,
    /// Replica numbers.
    pub stopping: Vec<usize>,
    pub starting: Vec<usize>,
}

/// Why a fleet or a change to it cannot be.
#[derive(Clone, Debug)]
pub enum Misfit {
    /// Past [`limits::REPLICAS`].
    TooMany,
    NotLive {
        replica: usize,
        live: Vec<usize>,
    },
}

#[derive(Clone, Debug)]
pub struct Roster {
    /// In the order in which they run.
    pub changes: Vec<Change>,
    /// All that ever run, of all tenants.
    pub replicas: usize,
    /// By number, up to the most that one tenant ever has.
    pub names: Vec<String>,
    /// For each tenant after the last change: its live replicas, and the next one's number.
    fleets: Vec<(Vec<usize>, usize)>,
}

impl Roster {
    pub fn new(tenants: usize, each: usize) -> Result<Self, Misfit> {
        let replicas = each.saturating_mul(tenants);
        if replicas > limits::REPLICAS {
            return Err(Misfit::TooMany);
        }
        Ok(Self {
            changes: Vec::new(),
            replicas,
            names: (0..each).map(replica_name).collect(),
            fleets: vec![((0..each).collect(), each); tenants],
        })
    }

    /// Changes must come in time order.
    pub fn add(
        &mut self,
        micros: i64,
        action: Action,
        tenant: Option<usize>,
    ) -> Result<(), Misfit> {
        let (stopping, starting) = match tenant {
            Some(tenant) => self.apply(action, tenant)?,
            None => Default::default(),
        };
        self.changes.push(Change {
            micros,
            action,
            tenant,
            stopping,
            starting,
        });
        Ok(())
    }

    /// After the last change.
    pub fn live(&self, tenant: usize) -> &[usize] {
        &self.fleets[tenant].0
    }

    /// Returns those that stop and those that start.
    fn apply(&mut self, action: Action, tenant: usize) -> Result<(Vec<usize>, Vec<usize>), Misfit> {
        let (live, next_number) = &mut self.fleets[tenant];
        let place_of = |replica| {
            live.binary_search(&replica).map_err(|_| Misfit::NotLive {
                replica,
                live: live.clone(),
            })
        };
        let (stopping, new) = match action {
            Action::ScaleTo(count) => (live.split_off(count.min(live.len())), count - live.len()),
            Action::Restart(number) => {
                return place_of(number).map(|_| (vec![number], vec![number]));
            }
            Action::Replace(number) => {
                let place = place_of(number)?;
                (vec![live.remove(place)], 1)
            }
            Action::RestartServer => (Vec::new(), 0),
        };
        if new > limits::REPLICAS - self.replicas {
            return Err(Misfit::TooMany);
        }
        let starting = *next_number..*next_number + new;
        live.extend(starting.clone());
        *next_number += new;
        self.replicas += new;
        (self.names).extend((self.names.len()..starting.end).map(replica_name));
        Ok((stopping, starting.collect()))
    }
}
