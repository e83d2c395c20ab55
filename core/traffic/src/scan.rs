//! From a file's bytes to its rows.

use cpol_base::limits;
use cpol_syntax::diagnostic::Code;

use crate::decode::{Decoder, Fault};
use crate::row::Refusal;
use crate::split::{Outcome, Position, Sink, Splitter};

#[derive(Default)]
pub(crate) struct Scanner {
    decoder: Decoder,
    splitter: Splitter,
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
        let decoder = &mut self.decoder;
        split(&mut self.splitter, sink, |text| decoder.push(bytes, text))
    }

    pub(crate) fn finish(mut self, sink: Sink) -> Outcome {
        split(&mut self.splitter, sink, |text| self.decoder.finish(text))?;
        self.splitter.finish(sink)
    }
}

fn split(
    splitter: &mut Splitter,
    sink: Sink,
    decode: impl FnOnce(&mut dyn FnMut(&[u8]) -> bool) -> Result<(), Fault>,
) -> Outcome {
    let mut outcome = Ok(());
    let decoded = decode(&mut |text| {
        if outcome.is_ok() {
            outcome = splitter.push(text, sink);
        }
        outcome.is_ok()
    });
    outcome?;
    decoded.map_err(|fault| refusal(&fault, splitter.position()))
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
