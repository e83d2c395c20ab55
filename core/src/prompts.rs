//! Real requests and logs.

use cpol_base::log::Served;
use cpol_base::model_files;
use cpol_prompt::Spread;
use cpol_syntax::diagnostic::Problem;
use cpol_syntax::source::{Place, Span};
use cpol_tokenizer::Files;

use crate::report::{Parted, Prompts, SharedTrace};
use crate::{Code, Diagnostic, PromptReader, Trace, TraceReader};

/// Gives a request the tokens that vLLM gives it. Clones are cheap, and share a cache.
///
/// ```
/// use cpol_core::Tokenizer;
/// use cpol_core::report::PartingCause;
///
/// let monday = br#"{"messages": [{"role": "system", "content": "It is Monday. Be brief."}]}"#;
/// let friday = br#"{"messages": [{"role": "system", "content": "It is Friday. Be brief."}]}"#;
/// let parting = Tokenizer::estimate().part(monday, friday, 16).parting.unwrap();
/// assert_eq!(parting.cause, PartingCause::Date);
/// ```
#[derive(Clone, Debug)]
pub struct Tokenizer(pub(crate) cpol_prompt::Tokenizer);

impl Tokenizer {
    /// Needs no files: ChatML framing and a rough split into tokens. Its results say so.
    pub fn estimate() -> Self {
        Self(cpol_prompt::Tokenizer::estimate())
    }

    /// From the contents of a model's `tokenizer.json`, and of its `tokenizer_config.json` and
    /// `chat_template.jinja` if it has them. `name` is what results call it.
    pub fn from_files(
        name: &str,
        tokenizer: &[u8],
        config: Option<&[u8]>,
        template: Option<&[u8]>,
    ) -> Result<Self, Box<Diagnostic>> {
        Self::load(name, Files::main(tokenizer, config, template))
    }

    /// From any of a model's files, each with its name. Those that decide no token count by their
    /// names alone, and may be empty.
    pub fn from_folder(name: &str, folder: &[(&str, &[u8])]) -> Result<Self, Box<Diagnostic>> {
        let listing: Vec<_> = folder.iter().map(|(name, _)| (*name).to_owned()).collect();
        let content = |known| {
            let mut files = folder.iter();
            let found =
                files.find(|(name, _)| model_files::place(name) == model_files::place(known));
            found.map(|(_, bytes)| *bytes)
        };
        let files = Files {
            contents: model_files::ALL.map(content),
            listing: &listing,
        };
        Self::load(name, files)
    }

    fn load(name: &str, files: Files) -> Result<Self, Box<Diagnostic>> {
        cpol_tokenizer::load(name, files)
            .map(Self)
            .map_err(|fault| {
                let found = Problem::new(
                    Code::InvalidTokenizer,
                    Span::default(),
                    fault.message,
                    fault.help,
                );
                Box::new(found.error_at(Place {
                    file: name,
                    line: 1,
                    column: 1,
                }))
            })
    }

    /// Tokenizes the requests in `files`, and says where each parts from the closest before it.
    /// A file, given by its name and its bytes, is one request or a log.
    pub fn prompts(&self, files: &[(&str, &[u8])], block_size: usize) -> Prompts {
        self.prompt_reader(block_size).read(files)
    }

    /// Says where one request parts from another, with both texts and a fix.
    pub fn part(&self, earlier: &[u8], later: &[u8], block_size: usize) -> Parted {
        self.prompt_reader(block_size).part(earlier, later)
    }

    /// As [`TraceReader::new`], but a log's requests get this tokenizer's tokens.
    pub fn trace_reader(&self, name: impl Into<String>) -> TraceReader {
        cpol_traffic::trace_reader(name, self.0.clone(), Spread::IN_TURN)
    }

    /// As [`Self::prompts`], for files that come in pieces.
    pub fn prompt_reader(&self, block_size: usize) -> PromptReader {
        PromptReader::new(self.0.clone(), block_size, Spread::IN_TURN)
    }
}

/// Writes a log as a Mooncake trace with an id for each `block_size` tokens. It has no text, no
/// dates and no fingerprints, and replays to the same reuse under round-robin.
pub fn share_trace(trace: &Trace, block_size: usize) -> SharedTrace {
    cpol_traffic::export(trace, block_size, None, &Served::default())
}
