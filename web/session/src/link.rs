//! Share links. The state is in the URL's fragment, which a browser sends to no server.
//!
//! `#v1=DATA` holds the text as zlib in unpadded URL-safe base64, and `#example=NAME` names an
//! example. Either may be followed by `&lookup=N` or `&step=N`, from 1; `&later=DURATION`;
//! `&view=replay`; `&workload=NAME`; and `&namespace=DATA`, `&scenario=DATA`, `&baseline=DATA` and
//! any number of `&neighbour=DATA`, packed as the text is.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use cpol_base::clock::Duration;
use cpol_base::limits;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::Serialize;

use crate::{Neighbour, Outlook, Viewpoint};

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Text(String),
    Example(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub content: Content,
    /// Without its trace, which is a file on the sender's machine.
    pub viewpoint: Viewpoint,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Value {
    Plain(String),
    ToPack(String),
}

/// Two names. A link may repeat the parameter, so each must be small.
const NEIGHBOUR_BYTES: usize = 4 << 10;
const DAMAGED: &str = "This link is damaged; it may have been cut short when it was copied. Ask \
     for it again, or for the file.";
const TOO_LARGE: &str = "This link unpacks to more than the limit of 32 MiB, so it was not opened.";
const TOO_NEW: &str =
    "This link was made by a newer playground. Open it there, or ask for the file.";

impl Link {
    /// Without the `#`.
    pub fn fragment(&self) -> String {
        let pairs = self
            .parameters()
            .into_iter()
            .map(|(name, value)| match value {
                Value::Plain(value) => format!("{name}={value}"),
                Value::ToPack(text) => format!("{name}={}", pack(&text)),
            });
        pairs.collect::<Vec<_>>().join("&")
    }

    /// The fragment's parts, in order. The embed has the browser pack them.
    pub fn parameters(&self) -> Vec<(&'static str, Value)> {
        use Value::{Plain, ToPack};
        let Viewpoint {
            donor,
            namespace,
            step,
            lookup,
            later,
            baseline,
            is_replay,
            traffic,
            neighbours,
            outlook,
            ..
        } = &self.viewpoint;
        let number = |number: usize| Plain(number.to_string());
        let workload = traffic.clone().filter(|_| self.viewpoint.trace().is_none());
        let parameters = [
            match &self.content {
                Content::Example(name) => ("example", Some(Plain(name.clone()))),
                Content::Text(text) => ("v1", Some(ToPack(text.clone()))),
            },
            ("lookup", lookup.filter(|lookup| *lookup > 1).map(number)),
            ("step", step.map(|step| number(step.saturating_add(1)))),
            (
                "later",
                (*later != Duration::ZERO).then(|| Plain(later.to_string())),
            ),
            ("view", is_replay.then(|| Plain("replay".to_owned()))),
            ("workload", workload.map(|it| Plain(it.into()))),
            ("scale", outlook.scale.map(|it| Plain(it.to_string()))),
            ("horizon", outlook.horizon.map(|it| Plain(it.to_string()))),
            ("namespace", namespace.clone().map(ToPack)),
            (
                "scenario",
                (!donor.is_empty()).then(|| ToPack(donor.to_string())),
            ),
            (
                "baseline",
                baseline.as_deref().map(str::to_owned).map(ToPack),
            ),
        ];
        let neighbours = neighbours.iter().map(|it| {
            let names = format!("{}\n{}", it.tenant, String::from(it.traffic.clone()));
            ("neighbour", ToPack(names))
        });
        parameters
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .chain(neighbours)
            .collect()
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
        let number = |name| value(name).and_then(|number| number.parse::<usize>().ok());
        let text = |name| value(name).map(unpack).transpose();
        let neighbours = parameters.clone().filter(|(key, _)| *key == "neighbour");
        Some(content.and_then(|content| {
            let later = value("later").map_or(Ok(Duration::ZERO), Duration::parse);
            let viewpoint = Viewpoint {
                donor: text("scenario")?.unwrap_or_default().into(),
                namespace: text("namespace")?,
                step: number("step").and_then(|step| step.checked_sub(1)),
                lookup: number("lookup"),
                later: later
                    .ok()
                    .filter(|later| *later >= Duration::ZERO)
                    .ok_or(DAMAGED)?,
                baseline: text("baseline")?.map(Into::into),
                is_replay: value("view") == Some("replay"),
                traffic: value("workload").map(|it| it.to_owned().into()),
                neighbours: neighbours
                    .map(|(_, data)| unpack_neighbour(data))
                    .collect::<Result<_, _>>()?,
                outlook: Outlook {
                    scale: value("scale")
                        .map(|it| {
                            it.parse()
                                .ok()
                                .filter(|it: &f64| it.is_normal())
                                .ok_or(DAMAGED)
                        })
                        .transpose()?,
                    horizon: value("horizon")
                        .map(|it| {
                            Duration::parse(it)
                                .ok()
                                .filter(|it| *it >= Duration::ZERO)
                                .ok_or(DAMAGED)
                        })
                        .transpose()?,
                },
            };
            Ok(Self { content, viewpoint })
        }))
    }
}

fn pack(text: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(
        text.as_bytes(),
        9,
    ))
}

fn unpack_neighbour(data: &str) -> Result<Neighbour, &'static str> {
    let text = unpack(data)
        .ok()
        .filter(|text| text.len() <= NEIGHBOUR_BYTES)
        .ok_or(DAMAGED)?;
    let (tenant, traffic) = text.split_once('\n').ok_or(DAMAGED)?;
    Ok(Neighbour {
        tenant: tenant.to_owned(),
        traffic: traffic.to_owned().into(),
    })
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
