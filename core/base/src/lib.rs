//! What every layer may use: time, the limits on input, and the macros that declare public types.
//!
//! Time is an argument. Nothing here or above it in `core/` reads a clock.

extern crate self as cpol_base;

pub mod clock;
pub mod cost;
pub mod limits;
pub mod log;
pub mod model_files;
mod named;
mod results;
pub mod time_unit;

#[doc(hidden)]
pub use strum;
