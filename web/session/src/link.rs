//! Share links. The state is in the URL's fragment, which a browser sends to no server.
//!
//! `#v1=DATA` holds the text as zlib in unpadded URL-safe base64, and `#example=NAME` names an
//! example. Either may be followed by `&lookup=N`, from 1, and `&view=replay`.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use cpol_base::limits;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Text(String),
    Example(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub content: Content,
    pub lookup: Option<usize>,
    pub is_replay: bool,
}

const DAMAGED: &str = "This link is damaged; it may have been cut short when it was copied. Ask \
     for it again, or for the file.";
const TOO_LARGE: &str = "This link unpacks to more than the limit of 32 MiB, so it was not opened.";
const TOO_NEW: &str =
    "This link was made by a newer playground. Open it there, or ask for the file.";

impl Link {
    /// Without the `#`.
    pub fn fragment(&self) -> String {
        let content = match &self.content {
            Content::Example(name) => format!("example={name}"),
            Content::Text(text) => format!(
                "v1={}",
                BASE64_URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(
                    text.as_bytes(),
                    9
                ))
            ),
        };
        let lookup = self
            .lookup
            .filter(|number| *number > 1)
            .map(|number| format!("&lookup={number}"))
            .unwrap_or_default();
        format!(
            "{content}{lookup}{}",
            if self.is_replay { "&view=replay" } else { "" }
        )
    }

    /// `None` for a fragment that is not a link.
    pub fn parse(fragment: &str) -> Option<Result<Self, &'static str>> {
        let mut parameters = fragment
            .trim_start_matches('#')
            .split('&')
            .filter_map(|pair| pair.split_once('='));
        let content = match parameters.next()? {
            ("example", name) => Ok(Content::Example(name.to_owned())),
            ("v1", data) => unpack(data).map(Content::Text),
            (key, _) => key
                .strip_prefix('v')?
                .parse::<u32>()
                .ok()
                .map(|_| Err(TOO_NEW))?,
        };
        let value = |name| {
            parameters
                .clone()
                .find(|(key, _)| *key == name)
                .map(|(_, value)| value)
        };
        Some(content.map(|content| Self {
            content,
            lookup: value("lookup").and_then(|number| number.parse().ok()),
            is_replay: value("view") == Some("replay"),
        }))
    }
}

fn unpack(data: &str) -> Result<String, &'static str> {
    let packed = BASE64_URL_SAFE_NO_PAD.decode(data).map_err(|_| DAMAGED)?;
    let bytes = decompress_to_vec_zlib_with_limit(&packed, limits::TEXT_BYTES);
    String::from_utf8(bytes.map_err(|error| {
        if error.status == TINFLStatus::HasMoreOutput {
            TOO_LARGE
        } else {
            DAMAGED
        }
    })?)
    .map_err(|_| DAMAGED)
}
