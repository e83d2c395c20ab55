//! From a file's bytes to UTF-8: unpacked and decoded a piece at a time.

use std::io::Write;

use cpol_syntax::bytes::{GZIP_MARK, ZSTD_MARKS};
use encoding_rs::DecoderResult;
use flate2::write::MultiGzDecoder;

use crate::zstd::Zstd;

/// It returns `false` when it wants no more.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> bool;

/// With the name of the program that packed it.
pub(crate) struct Damaged(pub &'static str);

#[derive(Default)]
pub(crate) struct Decoder {
    packing: Packing,
    text: Text,
}

enum Packing {
    /// Too few bytes have come to tell.
    Unknown(Vec<u8>),
    Plain,
    Gzip(Box<MultiGzDecoder<Vec<u8>>>),
    Zstd(Box<Zstd>),
}

impl Default for Packing {
    fn default() -> Self {
        Self::Unknown(Vec::new())
    }
}

impl Decoder {
    pub(crate) fn push(
        &mut self,
        mut bytes: &[u8],
        is_last: bool,
        sink: Sink,
    ) -> Result<(), Damaged> {
        match &mut self.packing {
            Packing::Unknown(head) => {
                let lacking = (ZSTD_MARKS[0].len() - head.len()).min(bytes.len());
                head.extend_from_slice(&bytes[..lacking]);
                if head.len() < ZSTD_MARKS[0].len() && !is_last {
                    return Ok(());
                }
                let head = std::mem::take(head);
                self.packing = if head.starts_with(&GZIP_MARK) {
                    Packing::Gzip(Box::new(MultiGzDecoder::new(Vec::new())))
                } else if ZSTD_MARKS.iter().any(|mark| head == mark) {
                    Packing::Zstd(Box::default())
                } else {
                    Packing::Plain
                };
                self.push(&head, false, sink)?;
                return self.push(&bytes[lacking..], is_last, sink);
            }
            Packing::Plain => _ = self.text.push(bytes, false, sink),
            // One write inflates no more than a small buffer, however well the file is packed.
            Packing::Gzip(gzip) => {
                while !bytes.is_empty() {
                    let taken = gzip.write(bytes).ok().filter(|taken| *taken > 0);
                    bytes = &bytes[taken.ok_or(Damaged("gzip"))?..];
                    if !self.text.push(gzip.get_ref(), false, sink) {
                        return Ok(());
                    }
                    gzip.get_mut().clear();
                }
                if is_last {
                    gzip.try_finish().map_err(|_| Damaged("gzip"))?;
                    self.text.push(gzip.get_ref(), false, sink);
                }
            }
            Packing::Zstd(zstd) => {
                let decode = &mut |text: &[u8]| self.text.push(text, false, sink);
                zstd.push(bytes, is_last, decode).ok_or(Damaged("zstd"))?;
            }
        }
        if is_last {
            self.text.push(&[], true, sink);
        }
        Ok(())
    }
}

struct Text {
    decoder: encoding_rs::Decoder,
    piece: Vec<u8>,
}

impl Default for Text {
    fn default() -> Self {
        Self {
            decoder: encoding_rs::UTF_8.new_decoder(),
            piece: vec![0; 1 << 16],
        }
    }
}

impl Text {
    fn push(&mut self, mut bytes: &[u8], is_last: bool, sink: Sink) -> bool {
        loop {
            let (result, read, written) =
                (self.decoder).decode_to_utf8_without_replacement(bytes, &mut self.piece, is_last);
            bytes = &bytes[read..];
            // What cannot be decoded stays so, and its row is named instead of changed.
            let is_malformed = matches!(result, DecoderResult::Malformed(..));
            let wants_more = sink(&self.piece[..written]) && (!is_malformed || sink(&[0xff]));
            if !wants_more || result == DecoderResult::InputEmpty {
                return wants_more;
            }
        }
    }
}
