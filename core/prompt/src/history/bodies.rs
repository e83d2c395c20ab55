//! Many requests' bodies, with each repeated piece kept once. A chat sends its earlier turns again
//! in every request.

use std::sync::Arc;

use hashbrown::HashMap;
use memchr::memmem;

/// In bytes. A long message is cut at line breaks, so that one changed line costs no more.
const SHORTEST_PIECE: usize = 512;
/// For what has no line breaks, such as token ids or an image.
const LONGEST_PIECE: usize = 4096;
/// What finding a piece again costs.
const PLACE_BYTES: usize = 80;

#[derive(Default)]
pub(super) struct Bodies {
    pieces: Vec<Arc<str>>,
    places: HashMap<Arc<str>, u32>,
    requests: Vec<Box<[u32]>>,
    /// Roughly what it holds.
    pub bytes: u64,
}

impl Bodies {
    /// `body` is compact JSON.
    pub(super) fn push(&mut self, body: &str) {
        let (mut places, mut start) = (Vec::new(), 0);
        let line_break = memmem::Finder::new("\\n");
        let messages = memmem::find_iter(body.as_bytes(), "\"},{").map(|at| at + 3);
        for end in messages.chain([body.len()]) {
            while start < end {
                let from = body.ceil_char_boundary(start + SHORTEST_PIECE).min(end);
                let limit = body.ceil_char_boundary(start + LONGEST_PIECE).min(end);
                let found = line_break.find(&body.as_bytes()[from..limit]);
                let cut = found.map_or(limit, |at| from + at);
                places.push(self.place(&body[start..cut]));
                start = cut;
            }
        }
        self.bytes += size_of_val(&places[..]) as u64;
        self.requests.push(places.into());
    }

    fn place(&mut self, piece: &str) -> u32 {
        if let Some(place) = self.places.get(piece) {
            return *place;
        }
        let (piece, place) = (Arc::<str>::from(piece), self.pieces.len() as u32);
        self.bytes += (piece.len() + PLACE_BYTES) as u64;
        self.pieces.push(piece.clone());
        self.places.insert(piece, place);
        place
    }

    pub(super) fn get(&self, request: usize) -> String {
        let places = self.requests[request].iter();
        places.map(|place| &*self.pieces[*place as usize]).collect()
    }
}
