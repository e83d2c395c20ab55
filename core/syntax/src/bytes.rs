//! From a file's bytes to its text.

use std::borrow::Cow;
use std::io::Read;

use cpol_base::limits;
use flate2::read::MultiGzDecoder;

pub const GZIP_MARK: [u8; 2] = [0x1f, 0x8b];

/// The error has what came before the gzip data stopped or went wrong. It goes no further than it
/// takes to tell that the file is past the limit.
pub(crate) fn unpack(bytes: &[u8]) -> Result<Cow<'_, [u8]>, Vec<u8>> {
    if !bytes.starts_with(&GZIP_MARK) {
        return Ok(bytes.into());
    }
    let mut unpacked = Vec::new();
    let mut reader = MultiGzDecoder::new(bytes).take(limits::FILE_BYTES as u64 + 2);
    match reader.read_to_end(&mut unpacked) {
        Ok(_) => Ok(unpacked.into()),
        Err(_) => Err(unpacked),
    }
}

/// UTF-8, unless a byte order mark says UTF-16. Like kubectl, it replaces what it cannot decode; a
/// value that is changed by this gets a warning later.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Damaged gzip data stays packed, so that a part of a file never passes for all of it.
pub fn text_of(bytes: &[u8]) -> String {
    decode(&unpack(bytes).unwrap_or(bytes.into())).into_owned()
}
