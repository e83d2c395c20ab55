//! The playground's model, in a browser that the tests control.

mod browser;
mod files;
mod fleet;
mod keeping;
mod logs;
mod replays;
mod requests;
mod tokenizers;
mod viewpoints;
mod whole_case;
