//! What a reconstruction is to show.

use cpol_input::manifest::Object;
use cpol_server::lookup::ReasonCode;

use crate::cluster::Pod;

pub(crate) enum Effect<'a> {
    Expiry,
    Cap,
    Quota,
    WrongKey { code: ReasonCode, model: &'a str },
    Timeout,
    Restart,
    Starved(Vec<&'a Pod>),
    Dead(Vec<&'a Pod>),
    Ungoverned(&'a Object),
}
