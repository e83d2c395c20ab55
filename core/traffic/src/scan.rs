//! From a file's bytes to its rows.

use cpol_syntax::door::{FileKind, HEAD_BYTES};
use cpol_syntax::source::Span;

use crate::decode::{Damaged, Decoder};
use crate::refusal::{Position, Refusal};
use crate::split::{Outcome, Sink, Splitter};

#[derive(Default)]
pub(crate) struct Scanner {
    decoder: Decoder,
    splitter: Splitter,
    /// The start of the text, for saying what the file is if it cannot be read.
    head: Vec<u8>,
}

impl Scanner {
    pub(crate) fn push(&mut self, bytes: &[u8], is_last: bool, sink: Sink) -> Outcome {
        let mut outcome = Ok(());
        let decoded = self.decoder.push(bytes, is_last, &mut |text| {
            self.head
                .extend(text.iter().take(HEAD_BYTES - self.head.len()));
            if outcome.is_ok() {
                outcome = self.splitter.push(text, sink);
            }
            outcome.is_ok()
        });
        outcome?;
        match decoded {
            Ok(()) if is_last => self.splitter.finish(sink),
            Ok(()) => Ok(()),
            Err(Damaged(packer)) => {
                let refusal =
                    Refusal::invalid(format!("the {packer} data is damaged or cut short"));
                let help = format!("Copy or download the file again; `{packer} -t` tests it.");
                Err((self.splitter.position(), refusal.with_help(help)))
            }
        }
    }

    pub(crate) fn kind(&self) -> FileKind {
        FileKind::of(&String::from_utf8_lossy(&self.head))
    }

    /// What to say in place of its reader's fault, if it is of a known kind that is not `wanted`.
    pub(crate) fn stranger(&self, wanted: &[FileKind]) -> Option<(Position, Refusal)> {
        let kind = self.kind();
        let found = kind.refusal(Span::default());
        let refusal = Refusal::new(found.code, found.message).with_help(found.help);
        let is_named = !matches!(kind, FileKind::Unknown | FileKind::Empty);
        (is_named && !wanted.contains(&kind)).then_some(((1, 1), refusal))
    }
}
