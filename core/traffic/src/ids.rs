//! Ids at seven bits to a byte. Most are small, so they take less room than their text did.

pub(crate) fn push(bytes: &mut Vec<u8>, mut id: u64) {
    while id >= 0x80 {
        bytes.push(id as u8 | 0x80);
        id >>= 7;
    }
    bytes.push(id as u8);
}

/// Yields the ids in its bytes, and leaves those of the rest.
pub(crate) struct Ids<'a>(pub &'a [u8]);

impl Iterator for Ids<'_> {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        let (mut id, mut shift) = (0, 0);
        loop {
            let byte = self.0.split_off_first()?;
            id |= u64::from(byte & 0x7f) << shift;
            if *byte < 0x80 {
                return Some(id);
            }
            shift += 7;
        }
    }
}
