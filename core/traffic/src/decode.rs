//! From a file's bytes to UTF-8: unpacked and decoded a piece at a time.

use std::io::Write;

use cpol_base::limits;
use cpol_syntax::bytes::GZIP_MARK;
use encoding_rs::DecoderResult;
use flate2::write::MultiGzDecoder;

pub(crate) enum Fault {
    TooLarge,
    DamagedGzip,
}

#[derive(Default)]
pub(crate) struct Decoder {
    packing: Packing,
    text: Text,
}

enum Packing {
    /// Fewer than two bytes have come.
    Unknown(Vec<u8>),
    Plain,
    Gzip(Box<MultiGzDecoder<Vec<u8>>>),
}

impl Default for Packing {
    fn default() -> Self {
        Self::Unknown(Vec::new())
    }
}

impl Decoder {
    /// `sink` returns `false` when it wants no more.
    pub(crate) fn push(
        &mut self,
        mut bytes: &[u8],
        sink: &mut dyn FnMut(&[u8]) -> bool,
    ) -> Result<(), Fault> {
        match &mut self.packing {
            Packing::Unknown(head) if head.len() + bytes.len() < GZIP_MARK.len() => {
                head.extend_from_slice(bytes);
            }
            Packing::Unknown(head) => {
                let head = std::mem::take(head);
                self.packing = if head.iter().chain(bytes).take(2).eq(&GZIP_MARK) {
                    Packing::Gzip(Box::new(MultiGzDecoder::new(Vec::new())))
                } else {
                    Packing::Plain
                };
                self.push(&head, sink)?;
                self.push(bytes, sink)?;
            }
            Packing::Plain => drop(self.text.push(bytes, false, sink)?),
            // One write inflates no more than a small buffer, however well the file is packed.
            Packing::Gzip(gzip) => {
                while !bytes.is_empty() {
                    let taken = gzip.write(bytes).ok().filter(|taken| *taken > 0);
                    bytes = &bytes[taken.ok_or(Fault::DamagedGzip)?..];
                    if !self.text.push(gzip.get_ref(), false, sink)? {
                        break;
                    }
                    gzip.get_mut().clear();
                }
            }
        }
        Ok(())
    }

    pub(crate) fn finish(mut self, sink: &mut dyn FnMut(&[u8]) -> bool) -> Result<(), Fault> {
        let rest = match self.packing {
            Packing::Unknown(head) => head,
            Packing::Plain => Vec::new(),
            Packing::Gzip(gzip) => gzip.finish().map_err(|_| Fault::DamagedGzip)?,
        };
        self.text.push(&rest, true, sink).map(drop)
    }
}

struct Text {
    decoder: encoding_rs::Decoder,
    piece: Vec<u8>,
    bytes: u64,
}

impl Default for Text {
    fn default() -> Self {
        Self {
            decoder: encoding_rs::UTF_8.new_decoder(),
            piece: vec![0; 1 << 16],
            bytes: 0,
        }
    }
}

impl Text {
    fn push(
        &mut self,
        mut bytes: &[u8],
        is_last: bool,
        sink: &mut dyn FnMut(&[u8]) -> bool,
    ) -> Result<bool, Fault> {
        self.bytes += bytes.len() as u64;
        if self.bytes > limits::TRACE_BYTES {
            return Err(Fault::TooLarge);
        }
        loop {
            let (result, read, written) =
                (self.decoder).decode_to_utf8_without_replacement(bytes, &mut self.piece, is_last);
            bytes = &bytes[read..];
            // What cannot be decoded stays so, and its row is named instead of changed.
            let is_malformed = matches!(result, DecoderResult::Malformed(..));
            let wants_more = sink(&self.piece[..written]) && (!is_malformed || sink(&[0xff]));
            if !wants_more || result == DecoderResult::InputEmpty {
                return Ok(wants_more);
            }
        }
    }
}
