//! Values out of nodes, by the rules of cpol's own kinds. Validation uses these same functions,
//! so in a checked tree none of them fails.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::{Shape, is_snake_case_of};
use crate::clock::Duration;
use crate::document::{Node, Scalar};

/// A number or a string. Digits are decimal here, whatever they start with.
pub fn int(node: &Node) -> Option<i64> {
    node.text().parse().ok().or_else(|| match Scalar::resolve(node.text()) {
        Scalar::Int(value) if node.text().contains(|c: char| !c.is_ascii_digit() && c != '-') => Some(value),
        _ => None,
    })
}

/// Rounded once, straight from the digits to `f32`, as the server's decoder does.
pub fn float(node: &Node) -> Option<f32> {
    match (node.text(), Scalar::resolve(node.text())) {
        ("NaN", _) => Some(f32::NAN),
        ("Infinity", _) => Some(f32::INFINITY),
        ("-Infinity", _) => Some(f32::NEG_INFINITY),
        (_, Scalar::Float(value)) if !value.is_finite() => Some(value as f32),
        (text, Scalar::Int(_) | Scalar::Float(_)) => {
            text.replace('_', "").parse().ok().filter(|v: &f32| v.is_finite())
        }
        _ => None,
    }
}

/// Either alphabet, with or without padding.
pub fn base64(node: &Node) -> Option<Vec<u8>> {
    const LENIENT: GeneralPurposeConfig = GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true);
    static STANDARD: GeneralPurpose = GeneralPurpose::new(&base64::alphabet::STANDARD, LENIENT);
    static URL_SAFE: GeneralPurpose = GeneralPurpose::new(&base64::alphabet::URL_SAFE, LENIENT);
    let engine = if node.text().contains(['-', '_']) { &URL_SAFE } else { &STANDARD };
    engine.decode(node.text()).ok()
}

pub fn wire_enum(node: &Node, names: &[(&str, i32)]) -> Option<i32> {
    let named = names.iter().find(|(name, _)| *name == node.text()).map(|(_, number)| *number);
    named.or_else(|| int(node)?.try_into().ok())
}

/// A checked map, or an absent one, read with its shape's defaults. What has no default is zero or empty.
#[derive(Clone)]
pub struct Fields<'a> {
    pub node: Option<Node<'a>>,
    shape: &'static Shape,
}

impl<'a> Fields<'a> {
    pub fn new(node: Option<Node<'a>>, shape: &'static Shape) -> Self {
        Self { node, shape }
    }

    pub fn get(&self, name: &str) -> Option<Node<'a>> {
        let value = self.node.as_ref()?.find(&|key| key == name || is_snake_case_of(key, name));
        value.filter(|value| !value.is_null())
    }

    fn default(&self, name: &str) -> &'static str {
        self.shape.property(name).and_then(|property| property.default).unwrap_or_default()
    }

    pub fn object(&self, name: &str, shape: &'static Shape) -> Self {
        Self::new(self.get(name), shape)
    }

    pub fn items(&self, name: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.get(name).into_iter().flat_map(|list| list.items())
    }

    pub fn text(&self, name: &str) -> &'a str {
        self.get(name).map_or_else(|| self.default(name), |node| node.text())
    }

    pub fn flag(&self, name: &str) -> bool {
        Scalar::resolve(self.text(name)) == Scalar::Bool(true)
    }

    pub fn int(&self, name: &str) -> i64 {
        self.get(name).map_or_else(|| self.default(name).parse().ok(), |node| int(&node)).unwrap_or(0)
    }

    pub fn float(&self, name: &str) -> f32 {
        self.get(name).map_or_else(|| self.default(name).parse().ok(), |node| float(&node)).unwrap_or(0.0)
    }

    pub fn duration(&self, name: &str) -> Duration {
        Duration::parse(self.text(name)).unwrap_or_default()
    }
}
