//! A fleet as a Replay, with a comment on where each value came from. What follows from the rest is
//! commented out, so that it follows an edit too.

use std::fmt::Write;

use cpol_input::kind::Kind;
use cpol_input::replay::FleetField;
use cpol_input::shapes::manifest::{API_VERSION, KIND};
use cpol_input::shapes::replay::{FLEET, TENANT_ID, VERSION};
use cpol_syntax::write::{inline, map};
use serde_yaml::{Mapping, Value as Yaml};

use crate::report::FleetSource;
use crate::values::Values;

/// Where a comment starts, if its line leaves room.
const COLUMN: usize = 40;

/// `written` is the user's own Replay, or null.
pub(crate) fn replay(values: &Values, tenant: &str, written: &Yaml) -> String {
    let mut whole = map([
        (API_VERSION.name, VERSION.into()),
        (KIND.name, Kind::Replay.as_str().into()),
        (TENANT_ID.name, tenant.into()),
        (FLEET.name, Mapping::new().into()),
    ]);
    for (key, value) in written.as_mapping().into_iter().flatten() {
        if whole.get(key).is_none() && !value.is_null() {
            whole[key] = value.clone();
        }
    }
    for (field, (value, _)) in &values.0 {
        *(field.as_str().split('.')).fold(&mut whole, |outer, key| &mut outer[key]) = value.clone();
    }
    let mut text = String::new();
    write_map(&whole, "", values, &mut text);
    text
}

fn write_map(map: &Yaml, outer: &str, values: &Values, text: &mut String) {
    let indent = "  ".repeat(outer.matches('.').count());
    for (key, value) in map.as_mapping().into_iter().flatten() {
        let key = inline(key, false);
        let path = format!("{outer}{key}");
        let line = format!("{indent}{key}: {}", inline(value, false));
        if let Some(origin) = FleetField::from_name(&path).and_then(|it| values.origin(it)) {
            let follows = origin.source == FleetSource::WorkedOut
                || (origin.source == FleetSource::Default && path == FleetField::Warmup.as_str());
            let line = if follows {
                format!("{indent}# {}", line.trim_start())
            } else {
                line
            };
            _ = writeln!(text, "{line:COLUMN$} # {}", origin.from);
        } else if value.as_mapping().is_some_and(|it| !it.is_empty()) {
            _ = writeln!(text, "{indent}{key}:");
            write_map(value, &(path + "."), values, text);
        } else {
            _ = writeln!(text, "{line}");
        }
    }
}
