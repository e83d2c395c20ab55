//! A new event that will run: within the trace, after the others, and on a replica that is live.

use cpol_fleet::span;
use cpol_hardware::Beside;
use cpol_input::shapes::replay::SCALE_TO;
use cpol_session::edit::Edit;
use cpol_sim::{Roster, replica_name};
use cpol_syntax::source::Sources;

use super::Run;

/// With no run to tell the trace's length, it comes at the start.
pub(super) fn new_event(action: String, text: &str, run: Option<&Run>) -> Option<Edit> {
    let (_, setup, _) = cpol_hardware::read(&Sources::text(text), &Beside::default());
    let setup = setup.unwrap_or_default();
    let traces = run
        .iter()
        .flat_map(|it| &it.current.analysis)
        .flat_map(|it| &it.traces);
    let ends = traces.map(|it| ((it.start_seconds + it.duration_seconds) * 1e6) as i64);
    let end = ends.max().unwrap_or(0);

    let mut earlier: Vec<_> = setup
        .events
        .iter()
        .filter(|it| it.at.0 / 1_000 <= end)
        .collect();
    earlier.sort_by_key(|it| it.at);
    let mut roster = Roster::new(1, setup.fleet.replicas).ok()?;
    for event in &earlier {
        if event
            .tenant
            .as_ref()
            .is_none_or(|(name, _)| *name == setup.tenant)
        {
            // One that does not fit changes nothing, and the replay names it.
            drop(roster.add(0, event.action, Some(0)));
        }
    }
    let live = roster.live(0);
    let target = if action == SCALE_TO.name {
        (live.len() + live.len().div_ceil(2)).to_string()
    } else {
        replica_name(*live.first()?)
    };
    let last = earlier.last().map_or(0, |it| it.at.0 / 1_000);
    Some(Edit::AddEvent([span(last.midpoint(end)), action, target]))
}
