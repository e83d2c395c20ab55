//! The components that the playground and the embed share.
//!
//! - They draw what `cpol-session` has worked out, and decide nothing.
//! - Each takes just the card that it draws, so one whose card is unchanged is not drawn again.
//! - They work in a document, a shadow root or a picture, and set no `style`, which a strict CSP
//!   would block.
//! - Yew pairs children from the last. One that comes and goes after a control must stay one node,
//!   as `if` and `for` blocks do and a bare `Option` does not, or that control loses the focus.
//! - The user's text is only ever a text node or an attribute's value.

pub mod editor;
mod focus;
pub mod forms;
mod gestures;
mod host;
pub mod lookup;
pub mod widgets;

pub use focus::Focus;
pub use gestures::{keep_click, undo_shortcut};
pub use host::{Host, to_js};

/// Where a component sends what the user does.
pub type Act = yew::Callback<cpol_session::Action>;
