//! From a file's bytes to UTF-8: gzip and UTF-16 are told by content, and undone in pieces.

use std::io::Write;

use cpol_base::limits;
use flate2::write::MultiGzDecoder;

pub(crate) const GZIP_MARK: [u8; 2] = [0x1f, 0x8b];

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
            Packing::Plain => drop(self.text.push(bytes, sink)?),
            // One write inflates no more than a small buffer, however well the file is packed.
            Packing::Gzip(gzip) => {
                while !bytes.is_empty() {
                    let taken = gzip.write(bytes).ok().filter(|taken| *taken > 0);
                    bytes = &bytes[taken.ok_or(Fault::DamagedGzip)?..];
                    if !self.text.push(gzip.get_ref(), sink)? {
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
        if self.text.push(&rest, sink)? {
            sink(&self.text.undecoded);
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Default)]
enum Encoding {
    /// Fewer than two bytes have come.
    #[default]
    Unknown,
    Utf8,
    Utf16(fn([u8; 2]) -> u16),
}

#[derive(Default)]
struct Text {
    encoding: Encoding,
    undecoded: Vec<u8>,
    bytes: u64,
}

impl Text {
    fn push(&mut self, bytes: &[u8], sink: &mut dyn FnMut(&[u8]) -> bool) -> Result<bool, Fault> {
        self.bytes += bytes.len() as u64;
        if self.bytes > limits::TRACE_BYTES {
            return Err(Fault::TooLarge);
        }
        if let Encoding::Utf8 = self.encoding {
            return Ok(sink(bytes));
        }
        let mut all = std::mem::take(&mut self.undecoded);
        all.extend_from_slice(bytes);
        if let Encoding::Unknown = self.encoding {
            self.encoding = match all[..] {
                [] | [_] => Encoding::Unknown,
                [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => Encoding::Utf16(u16::from_le_bytes),
                [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => Encoding::Utf16(u16::from_be_bytes),
                _ => Encoding::Utf8,
            };
        }
        Ok(match self.encoding {
            Encoding::Unknown => {
                self.undecoded = all;
                true
            }
            Encoding::Utf8 => sink(&all),
            Encoding::Utf16(unit) => {
                let mut units = all.as_chunks::<2>().0;
                // The first half of a surrogate pair waits for its second.
                if let [rest @ .., last] = units
                    && (0xd800..0xdc00).contains(&unit(*last))
                {
                    units = rest;
                }
                self.undecoded = all[2 * units.len()..].to_vec();
                let text: String = char::decode_utf16(units.iter().copied().map(unit))
                    .map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER))
                    .collect();
                sink(text.as_bytes())
            }
        })
    }
}
