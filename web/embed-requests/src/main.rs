//! The element again, with the estimate, chat templates and the view of where two prompts part.
//! It has no real tokenizer, as an embed never downloads one.

use cpol_embed::Requests;
use cpol_input::scenario::Tokenizers;
use cpol_session::Prompting;

fn main() {
    let tokenizers = Tokenizers::new(&|_| Ok(None), &cpol_tokenizer::with_template);
    cpol_embed::start(Some(Requests {
        prompting: Prompting::new(tokenizers),
        draw: cpol_ui::lookup::draw_parting,
    }));
}
