//! What every layer may use: time, the limits on input, a sort, a reader of floats, and the macros
//! that declare public types.
//!
//! Time is an argument. Nothing here or above it in `core/` reads a clock.

pub mod clock;
pub mod cost;
pub mod float;
pub mod limits;
mod named;
mod results;
pub mod sort;
pub mod time_unit;
