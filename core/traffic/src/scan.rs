//! From a file's bytes to its rows.

use cpol_base::limits;
use cpol_syntax::diagnostic::Code;
use cpol_syntax::door::{FileKind, HEAD_BYTES};
use cpol_syntax::source::Span;

use crate::decode::{Decoder, Fault};
use crate::refusal::{Position, Refusal};
use crate::split::{Outcome, Sink, Splitter};

#[derive(Default)]
pub(crate) struct Scanner {
    decoder: Decoder,
    splitter: Splitter,
    /// The start of the text, for saying what the file is if it cannot be read.
    head: Vec<u8>,
}

/// Refuses a file that is too large, before any of it is read.
pub(crate) fn admit(bytes: u64) -> Outcome {
    if bytes > limits::TRACE_BYTES {
        return Err(refusal(&Fault::TooLarge, (1, 1)));
    }
    Ok(())
}

impl Scanner {
    pub(crate) fn push(&mut self, bytes: &[u8], sink: Sink) -> Outcome {
        self.split(sink, |decoder, text| decoder.push(bytes, text))
    }

    pub(crate) fn finish(&mut self, sink: Sink) -> Outcome {
        self.split(sink, |decoder, text| std::mem::take(decoder).finish(text))?;
        self.splitter.finish(sink)
    }

    /// What to say in place of its reader's fault, if it is of a known kind that is not `wanted`.
    pub(crate) fn stranger(&self, wanted: &[FileKind]) -> Option<(Position, Refusal)> {
        let kind = FileKind::of(&String::from_utf8_lossy(&self.head));
        let found = kind.refusal(Span::default());
        let refusal = Refusal::new(found.code, found.message).with_help(found.help);
        let is_named = !matches!(kind, FileKind::Unknown | FileKind::Empty);
        (is_named && !wanted.contains(&kind)).then_some(((1, 1), refusal))
    }

    fn split(
        &mut self,
        sink: Sink,
        decode: impl FnOnce(&mut Decoder, &mut dyn FnMut(&[u8]) -> bool) -> Result<(), Fault>,
    ) -> Outcome {
        let mut outcome = Ok(());
        let decoded = decode(&mut self.decoder, &mut |text| {
            self.head
                .extend(text.iter().take(HEAD_BYTES - self.head.len()));
            if outcome.is_ok() {
                outcome = self.splitter.push(text, sink);
            }
            outcome.is_ok()
        });
        outcome?;
        decoded.map_err(|fault| refusal(&fault, self.splitter.position()))
    }
}

fn refusal(fault: &Fault, position: Position) -> (Position, Refusal) {
    let refusal = match fault {
        Fault::TooLarge => Refusal::limit("the file, unpacked, is larger than the limit of 1 GiB")
            .with_help("Use a shorter stretch of it."),
        Fault::DamagedGzip => {
            Refusal::new(Code::InvalidTrace, "the gzip data is damaged or cut short")
                .with_help("Copy or download the file again; `gzip -t` tests it.")
        }
    };
    (position, refusal)
}
