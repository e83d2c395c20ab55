//! Feeds pieces of a file to `ruzstd`, which wants to pull whole blocks.

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// More than a block with its header and a checksum.
const HELD_BYTES: usize = 129 << 10;

#[derive(Default)]
pub(crate) struct Zstd {
    pending: Vec<u8>,
    frame: Option<FrameDecoder>,
    /// What is left of a frame that holds no data.
    skipped: usize,
}

impl Zstd {
    /// `None` if the data is damaged. `sink` returns `false` when it wants no more.
    pub(crate) fn push(
        &mut self,
        bytes: &[u8],
        is_last: bool,
        sink: &mut dyn FnMut(&[u8]) -> bool,
    ) -> Option<()> {
        self.pending.extend_from_slice(bytes);
        let mut rest = &self.pending[..];
        while rest.len() > if is_last { 0 } else { HELD_BYTES } {
            if self.skipped > 0 {
                self.skipped -= rest.split_off(..self.skipped.min(rest.len()))?.len();
            } else if let Some(frame) = &mut self.frame {
                let one = BlockDecodingStrategy::UptoBlocks(1);
                let has_ended = frame.decode_blocks(&mut rest, one).ok()?;
                if !sink(&frame.collect().unwrap_or_default()) {
                    return Some(());
                }
                let written = frame.get_checksum_from_data();
                if written.is_some() && written != frame.get_calculated_checksum() {
                    return None;
                }
                self.frame.take_if(|_| has_ended);
            } else {
                let mut frame = FrameDecoder::new();
                match frame.init(&mut rest) {
                    Ok(()) => self.frame = Some(frame),
                    Err(FrameDecoderError::ReadFrameHeaderError(
                        ReadFrameHeaderError::SkipFrame { length, .. },
                    )) => self.skipped = length as usize,
                    Err(_) => return None,
                }
            }
        }
        self.pending.drain(..self.pending.len() - rest.len());
        (!is_last || (self.frame.is_none() && self.skipped == 0)).then_some(())
    }
}
