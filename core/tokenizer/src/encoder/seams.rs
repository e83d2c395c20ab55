//! Where a text can be cut without changing a token.

use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use tokenizers::{AddedToken, PreTokenizerWrapper, Tokenizer};

/// The added tokens that the library finds before it normalizes, such as those around each turn.
pub(super) struct Markers {
    finder: AhoCorasick,
    tokens: Vec<AddedToken>,
}

impl Markers {
    pub(super) fn new(library: &Tokenizer) -> Result<Self, String> {
        let added = library.get_added_vocabulary().get_added_tokens_decoder();
        let tokens = added
            .values()
            .filter(|it| !it.normalized)
            .cloned()
            .collect::<Vec<_>>();
        let finder = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(tokens.iter().map(|token| &token.content));
        let finder = finder.map_err(|error| error.to_string())?;
        Ok(Self { finder, tokens })
    }

    /// Each part but the first starts with a marker, so that what follows that is no more at the
    /// start of the part than it is at the start of the text.
    pub(super) fn parts<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        let (mut last_end, mut last_looks_ahead) = (0, false);
        let cuts = self.finder.find_iter(text).filter_map(move |found| {
            let token = &self.tokens[found.pattern()];
            let gap = &text[last_end..found.start()];
            let kept = if token.lstrip { gap.trim_end() } else { gap };
            let cut = last_end + kept.len();
            // Whether a token counts, and which spaces it takes, can depend on its neighbour.
            let is_entangled = token.single_word
                || token.content.starts_with(char::is_whitespace)
                || (kept.is_empty() && (last_looks_ahead || token.lstrip));
            (last_end, last_looks_ahead) = (found.end(), token.single_word);
            (!is_entangled).then_some(cut)
        });
        let mut start = 0;
        (cuts.chain([text.len()]))
            .map(move |end| &text[std::mem::replace(&mut start, end)..end])
            .filter(|part| !part.is_empty())
    }
}

/// Whether it always parts a word from a space after it, and looks at neither from the other side.
pub(super) fn parts_at_spaces(pre_tokenizer: &PreTokenizerWrapper) -> bool {
    use PreTokenizerWrapper as Kind;
    match pre_tokenizer {
        Kind::ByteLevel(step) => step.use_regex,
        Kind::Metaspace(step) => step.get_split(),
        Kind::Whitespace(_) | Kind::WhitespaceSplit(_) | Kind::BertPreTokenizer(_) => true,
        // Each step only parts further what the last one left.
        Kind::Sequence(steps) => (steps.as_ref().iter())
            .find(|step| !matches!(step, Kind::Digits(_)))
            .is_some_and(parts_at_spaces),
        _ => false,
    }
}

/// Each word with the spaces before it. After anything but ASCII, a word goes on.
pub(super) fn phrases(text: &str, may_cut: bool) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut start) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let is_seam = |&at: &usize| bytes[at] == b' ' && bytes[at - 1].is_ascii_graphic();
        let mut candidates = start + 1..if may_cut { bytes.len() } else { 0 };
        let end = candidates.find(is_seam).unwrap_or(bytes.len());
        Some(std::mem::replace(&mut start, end)..end).filter(|range| !range.is_empty())
    })
}
