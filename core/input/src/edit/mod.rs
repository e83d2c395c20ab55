//! Changes to a text that leave the rest of it as it is. They count on its lines ending in LF.

mod document;
mod manifest;
mod path;
mod target;

pub use manifest::{changed_manifest, kubernetes_value, manifest, with_values};
pub use path::{Hop, Writing, at_path, find_policy, has_scenario, with_root, write, write_policy};
pub use target::Target;
