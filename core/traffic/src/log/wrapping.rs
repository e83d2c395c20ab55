//! Takes off what a container runtime, `kubectl logs`, Compose or a logger puts around a line.

use std::collections::BTreeMap;

use cpol_base::limits;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::refusal::Spot;

pub(super) type Line = (Vec<u8>, Spot);

/// A row of Docker's `json-file`.
#[derive(Deserialize)]
struct Docker {
    log: String,
    stream: String,
}

/// Runtimes cut a line into pieces of 16 KiB. Those of each stream wait here for its last.
#[derive(Default)]
pub(super) struct Unwrapper(BTreeMap<Vec<u8>, Line>);

impl Unwrapper {
    /// `None` if the line goes on.
    pub(super) fn push(&mut self, text: &[u8], spot: Spot) -> Option<Line> {
        // Parsing every row twice would be slow, and only a time and a stream come before the key.
        if text.windows(6).take(256).any(|it| it == b"\"log\":")
            && let Ok(Docker { log, stream }) = serde_json::from_slice(text)
        {
            // Collectors drop the line break that ends a last piece.
            let has_ended = |line: &[u8]| line.ends_with(b"\n") || !is_open(line);
            return self.join(stream.as_bytes(), (log.as_bytes(), spot), has_ended);
        }
        let mut words = text.splitn(4, |byte| *byte == b' ');
        match [(); 4].map(|()| words.next().unwrap_or_default()) {
            [
                _,
                stream @ (b"stdout" | b"stderr"),
                tag @ (b"F" | b"P"),
                piece,
            ] => self.join(stream, (piece, spot), |_| tag == b"F"),
            _ => Some(without_prefix((text.to_vec(), spot))),
        }
    }

    fn join(
        &mut self,
        stream: &[u8],
        (piece, spot): (&[u8], Spot),
        has_ended: impl Fn(&[u8]) -> bool,
    ) -> Option<Line> {
        let (line, _) = self.0.entry(stream.to_vec()).or_insert((Vec::new(), spot));
        line.extend_from_slice(piece);
        let is_last = line.len() > limits::TRACE_LINE_BYTES || has_ended(line);
        is_last.then(|| self.0.remove(stream).map(without_prefix))?
    }

    /// The lines that the file's end cuts short.
    pub(super) fn finish(&mut self) -> impl Iterator<Item = Line> {
        std::mem::take(&mut self.0)
            .into_values()
            .map(without_prefix)
    }
}

fn start_of_json(line: &[u8]) -> Option<usize> {
    let opens = |at: &usize| match &line[*at..] {
        [b'[' | b'"', b'{', ..] => true,
        [b'{', rest @ ..] => rest.trim_ascii_start().starts_with(b"\""),
        _ => false,
    };
    (0..line.len()).find(opens)
}

fn is_open(line: &[u8]) -> bool {
    start_of_json(line).is_some_and(|start| {
        !line.ends_with(b"}")
            || serde_json::from_slice::<IgnoredAny>(&line[start..]).is_err_and(|it| it.is_eof())
    })
}

fn without_prefix((mut line, mut spot): Line) -> Line {
    let length = line.drain(..start_of_json(&line).unwrap_or(0)).len();
    spot.position.1 = spot.position.1.saturating_add(length as u32);
    (line, spot)
}
