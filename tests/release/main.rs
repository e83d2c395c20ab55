//! The promises made to users of a release. See README.md beside this file.

mod api;
mod results;
