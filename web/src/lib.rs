//! The playground's components. They draw what `cpol_core::playground` decides, in a document or in
//! a shadow root, and never set a `style` attribute, which a strict CSP would block.

pub mod embed;
pub mod page;

mod editor;
mod forms;
mod host;
mod lookup;
mod session;
mod undo;
mod widgets;

pub use host::Host;
