pub(crate) mod check;
pub(crate) mod diff;
pub(crate) mod eval;
pub(crate) mod replay;
pub(crate) mod resolve;
pub(crate) mod sweep;
pub(crate) mod test;
