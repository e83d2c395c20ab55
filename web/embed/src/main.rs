//! The element's first download.

fn main() {
    cpol_embed::start(None);
}
