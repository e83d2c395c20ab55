//! Many requests' bodies, with each repeated piece kept once. A chat sends its earlier turns again
//! in every request. The pieces also tell which earlier request has the most in common with one.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;
use memchr::memmem;

/// In bytes. A long message is cut at line breaks, so that one changed line costs no more.
const SHORTEST_PIECE: usize = 512;
/// For what has no line breaks, such as token ids or an image.
const LONGEST_PIECE: usize = 4096;
/// A system prompt is what tells one client from another, so a body's start is cut finer.
const FINELY_CUT: usize = 4096;
/// What finding a piece again costs.
const PLACE_BYTES: usize = 84;
/// How many requests are looked at closely, as a predecessor.
const CANDIDATES: usize = 4;

#[derive(Default)]
pub(super) struct Bodies {
    pieces: Vec<Arc<str>>,
    /// For each piece, the last request that had it.
    latest: Vec<u32>,
    places: HashMap<Arc<str>, u32>,
    requests: Vec<Box<[u32]>>,
    /// Roughly what it holds.
    pub bytes: u64,
}

/// The end of one sentence or line in four, by its last letters and so wherever it stands.
fn fine_cut(body: &str, within: Range<usize>) -> Option<usize> {
    let bytes = body.as_bytes();
    let marks =
        memchr::memchr2_iter(b'.', b'\\', &bytes[within.clone()]).map(|at| within.start + at);
    let hash = |at: usize| {
        bytes[at - 12..at].iter().fold(0_u32, |hash, it| {
            hash.wrapping_mul(0x0100_0193) ^ u32::from(*it)
        })
    };
    marks
        .into_iter()
        .find(|at| *at >= within.start + 12 && hash(*at) >> 30 == 0)
}

impl Bodies {
    /// `body` is compact JSON. Returns the earlier requests that were the last to have the most
    /// of it.
    pub(super) fn push(&mut self, body: &str) -> Vec<usize> {
        let (mut places, mut start) = (Vec::new(), 0);
        let line_break = memmem::Finder::new("\\n");
        // A message ends alike whether or not another follows.
        let messages = memmem::find_iter(body.as_bytes(), "\"}").map(|at| at + 2);
        let messages =
            messages.filter(|at| body[*at..].starts_with(",{") || body[*at..].starts_with(']'));
        for end in messages.chain([body.len()]) {
            while start < end {
                let from = body.ceil_char_boundary(start + SHORTEST_PIECE).min(end);
                let limit = body.ceil_char_boundary(start + LONGEST_PIECE).min(end);
                let fine = (start < FINELY_CUT)
                    .then(|| fine_cut(body, start..limit))
                    .flatten();
                let found = || {
                    line_break
                        .find(&body.as_bytes()[from..limit])
                        .map(|at| from + at)
                };
                let cut = fine.or_else(found).unwrap_or(limit);
                places.push(self.place(&body[start..cut]));
                start = cut;
            }
        }
        let (request, mut bytes) = (self.requests.len() as u32, BTreeMap::new());
        for place in &places {
            let latest = std::mem::replace(&mut self.latest[*place as usize], request);
            *bytes.entry(latest).or_default() += self.pieces[*place as usize].len();
        }
        bytes.remove(&request);
        self.bytes += size_of_val(&places[..]) as u64;
        self.requests.push(places.into());
        let mut holders: Vec<(usize, u32)> =
            bytes.into_iter().map(|(it, bytes)| (bytes, it)).collect();
        holders.sort_unstable();
        holders
            .iter()
            .rev()
            .take(CANDIDATES)
            .map(|(_, it)| *it as usize)
            .collect()
    }

    /// The bytes of this one's pieces that the last to be pushed has too.
    pub(super) fn in_common(&self, request: usize) -> usize {
        let (places, last) = (
            self.requests[request].iter(),
            self.requests.len() as u32 - 1,
        );
        let shared = places.filter(|it| self.latest[**it as usize] == last);
        shared.map(|it| self.pieces[*it as usize].len()).sum()
    }

    fn place(&mut self, piece: &str) -> u32 {
        if let Some(place) = self.places.get(piece) {
            return *place;
        }
        let (piece, place) = (Arc::<str>::from(piece), self.pieces.len() as u32);
        self.bytes += (piece.len() + PLACE_BYTES) as u64;
        self.pieces.push(piece.clone());
        self.latest.push(self.requests.len() as u32);
        self.places.insert(piece, place);
        place
    }

    pub(super) fn get(&self, request: usize) -> String {
        let places = self.requests[request].iter();
        places.map(|place| &*self.pieces[*place as usize]).collect()
    }
}
