//! What every result has.

use cpol_core::Diagnostic;
use cpol_core::report::{
    Checked, Diagnosis, Evaluation, FleetReport, FleetSize, Prompts, Replayed, Resolved,
    SharedTrace, Swept, Tuned,
};
use cpol_picture::Picture;
use serde::Serialize;

pub(crate) trait Report: Serialize {
    fn ok(&mut self) -> &mut bool;

    /// Those that have not been shown yet.
    fn diagnostics(&self) -> &[Diagnostic];
}

macro_rules! reports {
    ($($result:ty),+) => {$(
        impl $crate::report::Report for $result {
            fn ok(&mut self) -> &mut bool {
                &mut self.ok
            }

            fn diagnostics(&self) -> &[Diagnostic] {
                &self.diagnostics
            }
        }
    )+};
}
pub(crate) use reports;

reports!(
    Checked,
    Diagnosis,
    Evaluation,
    FleetReport,
    FleetSize,
    Picture,
    Prompts,
    Replayed,
    Resolved,
    SharedTrace,
    Swept,
    Tuned
);
