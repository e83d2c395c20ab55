//! Values out of nodes, by the rules of cpol's own kinds. Validation uses these same functions,
//! so in a checked tree none of them fails.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use cpol_base::clock::Duration;

use super::{Property, Type, is_snake_case_of};
use crate::document::{Entry, Node, Scalar};

/// A number or a string. Digits are decimal here, whatever they start with.
pub fn int(text: &str) -> Option<i64> {
    text.parse().ok().or_else(|| match Scalar::resolve(text) {
        Scalar::Int(value) if text.contains(|c: char| !c.is_ascii_digit() && c != '-') => {
            Some(value)
        }
        _ => None,
    })
}

/// `^(0|[1-9][0-9]{0,7})(\.[0-9]{1,6})?$`
pub fn is_score(text: &str) -> bool {
    let are_digits = |part: &str, most| {
        (1..=most).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_digit())
    };
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    are_digits(whole, 8) && are_digits(fraction, 6) && (whole == "0" || !whole.starts_with('0'))
}

/// Rounded once, straight from the digits to `f32`, as the server's decoder does.
pub fn float(text: &str) -> Option<f32> {
    match (text, Scalar::resolve(text)) {
        ("NaN", _) => Some(f32::NAN),
        ("Infinity", _) => Some(f32::INFINITY),
        ("-Infinity", _) => Some(f32::NEG_INFINITY),
        (_, Scalar::Float(value)) if !value.is_finite() => Some(value as f32),
        (text, Scalar::Int(_) | Scalar::Float(_)) => text
            .replace('_', "")
            .parse()
            .ok()
            .filter(|v: &f32| v.is_finite()),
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
    let engine = if node.text().contains(['-', '_']) {
        &URL_SAFE
    } else {
        &STANDARD
    };
    engine.decode(node.text()).ok()
}

pub fn wire_enum(node: &Node, names: &[(&str, i32)]) -> Option<i32> {
    let named = names
        .iter()
        .find(|(name, _)| *name == node.text())
        .map(|(_, number)| *number);
    named.or_else(|| int(node.text())?.try_into().ok())
}

/// Known fields, spelt exactly as their shape spells them. Null means absent.
impl<'a> Node<'a> {
    pub fn get(&self, property: &Property) -> Option<Self> {
        self.written(property.name).filter(|value| !value.is_null())
    }

    pub fn at(&self, path: &[&Property]) -> Option<Self> {
        path.iter()
            .try_fold(self.clone(), |node, property| node.get(property))
    }

    /// Empty if it is absent.
    pub fn text_at(&self, path: &[&Property]) -> &'a str {
        self.at(path).map_or("", |node| node.text())
    }

    /// The value of `key` or of its snake case spelling, even a null one.
    pub fn either_spelling(&self, key: &str) -> Option<Self> {
        self.find(&|written| written == key || is_snake_case_of(written, key))
    }
}

/// A checked map of one of cpol's own kinds, or an absent one. A field that is not written has its
/// property's default, or else is zero or empty.
#[derive(Clone, Default)]
pub struct Fields<'a> {
    pub node: Option<Node<'a>>,
}

impl<'a> Fields<'a> {
    pub fn of(node: &Node<'a>) -> Self {
        Self {
            node: Some(node.clone()),
        }
    }

    pub fn get(&self, property: &Property) -> Option<Node<'a>> {
        self.node
            .as_ref()?
            .either_spelling(property.name)
            .filter(|value| !value.is_null())
    }

    pub fn object(&self, property: &Property) -> Self {
        debug_assert!(matches!(property.kind, Type::Object(_)));
        Self {
            node: self.get(property),
        }
    }

    pub fn items(&self, property: &Property) -> impl Iterator<Item = Node<'a>> + use<'a> {
        debug_assert!(matches!(property.kind, Type::List(_)));
        self.get(property).into_iter().flat_map(|list| list.items())
    }

    pub fn entries(&self, property: &Property) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        debug_assert!(matches!(property.kind, Type::Map(_)));
        self.get(property).into_iter().flat_map(|map| map.entries())
    }

    pub fn text(&self, property: &Property) -> &'a str {
        self.get(property)
            .map_or(property.default.unwrap_or_default(), |node| node.text())
    }

    pub fn flag(&self, property: &Property) -> bool {
        debug_assert!(matches!(property.kind, Type::Bool));
        Scalar::resolve(self.text(property)) == Scalar::Bool(true)
    }

    pub fn int(&self, property: &Property) -> i64 {
        debug_assert!(matches!(property.kind, Type::Int { .. }));
        int(self.text(property)).unwrap_or(0)
    }

    pub fn float(&self, property: &Property) -> f32 {
        debug_assert!(matches!(property.kind, Type::Float | Type::WireFloat));
        float(self.text(property)).unwrap_or(0.0)
    }

    pub fn duration(&self, property: &Property) -> Duration {
        debug_assert!(matches!(property.kind, Type::Duration { .. }));
        Duration::parse(self.text(property)).unwrap_or_default()
    }
}
