pub mod check;
pub mod diff;
pub mod eval;
pub mod replay;
pub mod resolve;
pub mod sweep;
pub mod test;
