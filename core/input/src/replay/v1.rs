//! A `cpol/v1` Replay is the `cpol/v2` with the same fields and `mode: EventsOnly`.

use cpol_sim::{Fleet, Mode};
use cpol_syntax::diagnostic::{Code, Problem, Problems, Severity};
use cpol_syntax::document::Node;
use cpol_syntax::shape::read::Fields;
use cpol_syntax::shape::{self, Dialect, Type};

use super::site::Site;
use crate::shapes::manifest::API_VERSION;
use crate::shapes::replay::{self as key, v1};

/// `fleet` has been read as if the Replay were `cpol/v2`.
pub(super) fn convert(root: &Node, fleet: &mut Fleet, problems: &mut Problems) {
    let errors_before = problems.errors();
    shape::check(
        root,
        Type::Object(&v1::REPLAY_SHAPE),
        Dialect::Cpol,
        problems,
    );
    problems.errors_mut().skip(errors_before).for_each(offer_v2);
    (fleet.mode, fleet.offload_tokens) = (Mode::EventsOnly, 0);
    if fleet.cache_tokens == 0 {
        fleet.cache_tokens = Fields::default().int(&key::CACHE_TOKENS) as u64;
    }
    let message = "this `cpol/v1` Replay runs as `cpol/v2` with `mode: EventsOnly`: its engines \
         queue and no cache is unlimited, so its numbers are not those that it once had";
    let help = "To say so, write `apiVersion: cpol/v2` and `fleet.mode: EventsOnly`, and leave \
         out a `cacheTokens` of 0.";
    let note = Site::at(root, &[&API_VERSION]).problem(Code::OlderModel, message, help);
    problems.add(Severity::Note, note);
}

/// A field that `cpol/v1` lacks may only need the newer version.
fn offer_v2(error: &mut Problem) {
    let mut names = error.path.split('.');
    let known = names.try_fold(Type::Object(&key::REPLAY_SHAPE), |kind, name| match kind {
        Type::Object(shape) => shape.property(name).map(|property| property.kind),
        _ => None,
    });
    if error.code == Code::UnknownField && known.is_some() {
        error.help = format!("This field needs `apiVersion: {}`.", key::VERSION);
    }
}
