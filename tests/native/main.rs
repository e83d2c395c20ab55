#![expect(clippy::unwrap_used, reason = "a panic fails the test")]
#![expect(
    clippy::format_collect,
    reason = "it is the plainest way to write a long input"
)]

mod account;
mod accuracy;
mod admission;
mod advice;
mod assist;
mod baselines;
mod cards;
mod conformance;
mod door;
mod edits;
mod examples;
mod explanations;
mod fleet;
mod fleet_files;
mod fleet_model;
mod forms;
mod generate;
mod hardware;
mod incidents;
mod index_model;
mod layers;
mod layouts;
mod limits;
mod links;
mod logs;
mod measured;
mod model;
mod neighbours;
mod page;
mod plain_replay;
mod readers;
mod remedies;
mod replay;
mod requests;
mod saved_files;
mod scenario_errors;
mod screening;
mod traces;
mod unrecorded;
mod views;
