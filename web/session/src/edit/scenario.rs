//! Looks into a text's Scenario before it is edited.

use cpol_input::edit::Target;
use cpol_input::edit::with_root;
use cpol_input::kind::Kind;
use cpol_syntax::document::Node;

pub(super) const CANNOT: &str = "The text has a syntax error or an anchor in the way of \
     this change. Make it in the YAML instead.";

pub(super) fn read<R>(text: &str, look: impl FnOnce(&Node) -> Option<R>) -> Option<R> {
    with_root(text, SCENARIO, |_, root| look(&root?))
}

pub(super) const SCENARIO: Target = Target::Only(Kind::Scenario);
