//! Choosing the traffic. A viewpoint names it, and a file is at hand only until a reload.

use cpol_session::{Neighbour, Viewpoint};
use cpol_syntax::words::quoted;
use cpol_traffic::Workload;

use super::Replay;
use crate::traffic::FILE;
use crate::{Browser, Mix, Traffic};

const USUAL_WORKLOAD: Workload = Workload::Chat;

#[derive(Clone, Debug)]
pub enum NeighbourChange {
    Add,
    Rename(usize, String),
    Use(usize, Traffic),
    Remove(usize),
}

impl Replay {
    pub fn choices(&self) -> Vec<Traffic> {
        let workloads = Workload::ALL.iter().copied().map(Traffic::Workload);
        workloads
            .chain(self.files.iter().cloned().map(Traffic::File))
            .collect()
    }

    fn find(&self, key: &str, place: &str) -> Result<Traffic, String> {
        self.choices()
            .into_iter()
            .find(|it| it.key() == key)
            .ok_or_else(|| match key.strip_prefix(FILE) {
                Some(name) => format!(
                    "The browser does not keep a trace. Open {} again{place}, or pick a workload.",
                    quoted(name)
                ),
                None => format!("There is no workload {}. Pick another{place}.", quoted(key)),
            })
    }

    /// The key of the traffic that is not a neighbour's.
    pub fn own_key(viewpoint: &Viewpoint) -> String {
        let file = viewpoint.trace.as_ref().map(|name| format!("{FILE}{name}"));
        file.or_else(|| viewpoint.workload.clone())
            .unwrap_or_else(|| USUAL_WORKLOAD.to_string())
    }

    /// What the viewpoint names, or else why that cannot be had.
    pub fn traffic(&self, viewpoint: &Viewpoint) -> Result<Mix, String> {
        let neighbour = |it: &Neighbour| {
            Ok((
                it.tenant.clone(),
                self.find(&it.traffic, " for its neighbour in the Fleet tab")?,
            ))
        };
        Ok(Mix {
            own: self.find(&Self::own_key(viewpoint), "")?,
            neighbours: viewpoint
                .neighbours
                .iter()
                .map(neighbour)
                .collect::<Result<_, String>>()?,
        })
    }

    fn remember(&mut self, traffic: &Traffic) {
        if let Traffic::File(file) = traffic {
            self.files.retain(|known| known.name != file.name);
            self.files.push(file.clone());
        }
    }

    pub(crate) fn choose(
        &mut self,
        traffic: Traffic,
        viewpoint: &mut Viewpoint,
        browser: &dyn Browser,
    ) {
        self.remember(&traffic);
        (viewpoint.workload, viewpoint.trace) = match traffic {
            Traffic::Workload(workload) => (
                (workload != USUAL_WORKLOAD).then(|| workload.to_string()),
                None,
            ),
            Traffic::File(file) => (None, Some(file.name)),
        };
        self.forget(browser);
    }

    pub(crate) fn change_neighbour(&mut self, change: NeighbourChange, all: &mut Vec<Neighbour>) {
        match change {
            NeighbourChange::Add => {
                let mut names = (1..=all.len() + 1).map(|number| format!("neighbour-{number}"));
                let tenant = names
                    .find(|name| all.iter().all(|it| it.tenant != *name))
                    .unwrap_or_default();
                all.push(Neighbour {
                    tenant,
                    traffic: USUAL_WORKLOAD.to_string(),
                });
            }
            NeighbourChange::Rename(at, tenant) => {
                if let Some(neighbour) = all.get_mut(at) {
                    tenant.trim().clone_into(&mut neighbour.tenant);
                }
            }
            NeighbourChange::Use(at, traffic) => {
                self.remember(&traffic);
                if let Some(neighbour) = all.get_mut(at) {
                    neighbour.traffic = traffic.key();
                }
            }
            NeighbourChange::Remove(at) => drop((at < all.len()).then(|| all.remove(at))),
        }
    }
}
