//! Words that more than one layout uses.

use cpol_core::report::{Diff, Value};
use cpol_syntax::words::counted;

pub(crate) fn tally(diff: &Diff) -> String {
    let compared = counted(diff.compared, "lookup");
    format!("{} of {compared} changed", diff.lookups.len())
}

pub(crate) fn shown(value: Option<&Value>) -> String {
    value.map_or("unset".to_owned(), Value::to_string)
}
