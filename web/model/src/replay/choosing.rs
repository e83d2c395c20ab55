//! Choosing the traffic. A viewpoint names it, and a file is at hand only until a reload.

use cpol_base::clock::Duration;
use cpol_session::edit::unused_name;
use cpol_session::{Neighbour, Outlook, TrafficName, Viewpoint};
use cpol_syntax::words::quoted;
use cpol_traffic::Workload;

use super::{Replay, Stop};
use crate::{Browser, Mix, Traffic};

const USUAL_WORKLOAD: Workload = Workload::Chat;

#[derive(Clone, Debug)]
pub enum NeighbourChange {
    Add,
    Rename(usize, String),
    Use(usize, Traffic),
    Remove(usize),
}

/// As typed. Nothing at all goes back to the default.
#[derive(Clone, Debug)]
pub enum OutlookChange {
    Scale(String),
    Horizon(String),
}

impl Replay {
    /// Says whether that changed it.
    pub(crate) fn change_outlook(&mut self, change: &OutlookChange, outlook: &mut Outlook) -> bool {
        let (before, OutlookChange::Scale(typed) | OutlookChange::Horizon(typed)) =
            (*outlook, change);
        let (is_read, wanted) = match change {
            OutlookChange::Scale(_) => {
                outlook.scale = cpol_fleet::scale_in(typed);
                (
                    outlook.scale.is_some(),
                    "no scale. Write a number above 0, such as 3 or 0.5",
                )
            }
            OutlookChange::Horizon(_) => {
                outlook.horizon = Duration::parse(typed.trim())
                    .ok()
                    .filter(|it| *it >= Duration::ZERO);
                (
                    outlook.horizon.is_some(),
                    "no horizon. Write hours with their unit, such as 24h",
                )
            }
        };
        self.stop = None;
        if !is_read && !typed.trim().is_empty() {
            *outlook = before;
            self.stop = Some(Stop::Failed(format!("{} is {wanted}.", quoted(typed))));
        }
        *outlook != before
    }

    pub fn choices(&self) -> Vec<Traffic> {
        let workloads = Workload::ALL.iter().copied().map(Traffic::Workload);
        workloads.chain(self.files.iter().cloned()).collect()
    }

    fn find(&self, wanted: &TrafficName, place: &str) -> Result<Traffic, String> {
        self.choices()
            .into_iter()
            .find(|it| it.name() == *wanted)
            .ok_or_else(|| match wanted {
                TrafficName::File(name) => format!(
                    "The browser does not keep a trace. Open {} again{place}, or pick a workload.",
                    quoted(name)
                ),
                TrafficName::Workload(name) => format!(
                    "There is no workload {}. Pick another{place}.",
                    quoted(name)
                ),
            })
    }

    /// The name of the traffic that is not a neighbour's.
    pub fn own_traffic(viewpoint: &Viewpoint) -> TrafficName {
        viewpoint
            .traffic
            .clone()
            .unwrap_or_else(|| Traffic::Workload(USUAL_WORKLOAD).name())
    }

    /// What the viewpoint names, or else why that cannot be had.
    pub fn traffic(&self, viewpoint: &Viewpoint) -> Result<Mix, String> {
        let neighbour = |it: &Neighbour| {
            Ok((
                it.tenant.clone(),
                self.find(&it.traffic, " for its neighbour in the Fleet tab")?,
            ))
        };
        let mut mix = Mix {
            tokenizer: None,
            outlook: viewpoint.outlook,
            own: self.find(&Self::own_traffic(viewpoint), "")?,
            neighbours: viewpoint
                .neighbours
                .iter()
                .map(neighbour)
                .collect::<Result<_, String>>()?,
        };
        if mix.files().next().is_some() {
            mix.tokenizer.clone_from(&self.tokenizer);
        }
        Ok(mix)
    }

    fn remember(&mut self, traffic: &Traffic) {
        if !traffic.files().is_empty() {
            self.files.retain(|known| known.name() != traffic.name());
            self.files.push(traffic.clone());
        }
    }

    pub(crate) fn choose(
        &mut self,
        traffic: Traffic,
        viewpoint: &mut Viewpoint,
        browser: &dyn Browser,
    ) {
        self.remember(&traffic);
        viewpoint.traffic = Some(traffic)
            .filter(|it| *it != Traffic::Workload(USUAL_WORKLOAD))
            .map(|it| it.name());
        self.forget_run(browser);
    }

    /// The usual workload takes its place, and a neighbour that sent it goes.
    pub(crate) fn remove_file(
        &mut self,
        name: &str,
        viewpoint: &mut Viewpoint,
        browser: &dyn Browser,
    ) {
        self.files.retain(|it| it.title() != name);
        let (gone, before) = (TrafficName::File(name.to_owned()), viewpoint.clone());
        viewpoint.traffic.take_if(|it| *it == gone);
        viewpoint.neighbours.retain(|it| it.traffic != gone);
        if *viewpoint != before {
            self.forget_run(browser);
        }
    }

    pub(crate) fn change_neighbour(&mut self, change: NeighbourChange, all: &mut Vec<Neighbour>) {
        match change {
            NeighbourChange::Add => {
                let taken: Vec<String> = all.iter().map(|it| it.tenant.clone()).collect();
                all.push(Neighbour {
                    tenant: unused_name("neighbour-", &taken),
                    traffic: Traffic::Workload(USUAL_WORKLOAD).name(),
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
                    neighbour.traffic = traffic.name();
                }
            }
            NeighbourChange::Remove(at) => drop((at < all.len()).then(|| all.remove(at))),
        }
    }
}
