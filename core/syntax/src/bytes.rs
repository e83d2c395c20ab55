//! From a file's bytes to its text.

use std::borrow::Cow;
use std::io::Read;

use cpol_base::limits;
use flate2::read::MultiGzDecoder;
use ruzstd::decoding::StreamingDecoder;

pub const GZIP_MARK: [u8; 2] = [0x1f, 0x8b];
/// Of a frame of data, and of one to skip, with which `pzstd` starts.
pub const ZSTD_MARKS: [[u8; 4]; 2] = [[0x28, 0xb5, 0x2f, 0xfd], *b"P*M\x18"];

/// `bytes` are all of a file if `is_whole`, or else its first. Damaged gzip data stays packed, so
/// that a part of a file never passes for all of it. It goes no further than it takes to tell that
/// the file is past the limit.
pub fn unpacked(bytes: &[u8], is_whole: bool) -> Cow<'_, [u8]> {
    if !bytes.starts_with(&GZIP_MARK) {
        return bytes.into();
    }
    let mut unpacked = Vec::new();
    let mut reader = MultiGzDecoder::new(bytes).take(limits::FILE_BYTES as u64 + 2);
    match reader.read_to_end(&mut unpacked) {
        Err(_) if is_whole => bytes.into(),
        _ => unpacked.into(),
    }
}

/// UTF-8, unless a byte order mark says UTF-16. Like kubectl, it replaces what it cannot decode; a
/// value that is changed by this gets a warning later.
///
/// The page and the embed have the browser do this, by the same standard, as the library's tables
/// would add 175 KB to their download.
pub fn decoded(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// `None` if it is no zstd data, or damaged.
fn from_zstd(mut frames: &[u8]) -> Option<Vec<u8>> {
    let mut all = Vec::new();
    while !frames.is_empty() && all.len() <= limits::FILE_BYTES {
        let mut frame = StreamingDecoder::new(&mut frames).ok()?;
        let room = limits::FILE_BYTES + 2 - all.len();
        frame
            .by_ref()
            .take(room as u64)
            .read_to_end(&mut all)
            .ok()?;
        let written = frame.decoder.get_checksum_from_data();
        if written.is_some() && written != frame.decoder.get_calculated_checksum() {
            return None;
        }
    }
    Some(all)
}

pub fn text_of(file: &[u8]) -> String {
    decoded(&from_zstd(file).map_or_else(|| unpacked(file, true), Cow::Owned))
}
