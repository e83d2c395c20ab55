//! Completion and hover help for the editor. Offsets are in bytes.

use cpol_input::kind::{Kind, KindExt};
use cpol_input::shapes::manifest::{API_VERSION, ITEMS, KIND};
use cpol_input::shapes::scenario::{PROMPT, SEGMENTS};
use cpol_syntax::lexer::Lexer;
use cpol_syntax::shape::{Property, Type};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Suggestion {
    pub label: String,
    /// What to put in place of the word being typed.
    pub apply: String,
    pub info: String,
}

/// The document around an offset.
struct Surroundings<'a> {
    before: Lexer<'a>,
    /// Each `kind` in the document, with the path to its object.
    kinds: Vec<(Vec<&'a str>, Kind)>,
    /// Of the document.
    version: &'a str,
    segments: Vec<&'a str>,
}

impl<'a> Surroundings<'a> {
    fn of(text: &'a str, offset: usize) -> Self {
        let start = text[..offset]
            .rfind("\n---")
            .map_or(0, |separator| separator + 1);
        let end = text[offset..]
            .find("\n---")
            .map_or(text.len(), |separator| offset + separator);
        let (mut kinds, mut segments, mut version) = (Vec::new(), Vec::new(), "");
        Lexer::read(&text[start..end], &mut |path, rest| match path {
            [outer, name] if *outer == SEGMENTS.name => segments.push(*name),
            [name] if *name == API_VERSION.name => {
                let mut words = rest.split(|c: char| !c.is_alphanumeric() && c != '/');
                version = words.find(|word| !word.is_empty()).unwrap_or_default();
            }
            [object @ .., last] if *last == KIND.name => {
                let name = rest
                    .split(|c: char| !c.is_ascii_alphabetic())
                    .find(|word| !word.is_empty());
                kinds.extend(
                    name.and_then(Kind::from_name)
                        .map(|kind| (object.to_vec(), kind)),
                );
            }
            _ => {}
        });
        Self {
            before: Lexer::read(&text[start..offset], &mut |_, _| {}),
            kinds,
            version,
            segments,
        }
    }

    /// The type of the value at the end of `path`, seen through lists, and the property that it
    /// belongs to.
    fn resolve(&self, path: &[&str]) -> Option<(Type, Option<&'static Property>)> {
        let kind_at = |object: &[&str]| {
            self.kinds
                .iter()
                .find(|(path, _)| path == object)
                .map_or(Kind::CachePolicy, |(_, kind)| *kind)
        };
        let inner = |mut kind: Type, depth: usize| loop {
            match kind {
                Type::List(item) => kind = *item,
                Type::Embedded => {
                    let kind = kind_at(&path[..depth]);
                    return Type::Object(kind.shape_at(self.version).unwrap_or(kind.shape()));
                }
                other => return other,
            }
        };
        let skipped = usize::from(path.first() == Some(&ITEMS.name));
        path.iter().enumerate().skip(skipped).try_fold(
            (inner(Type::Embedded, skipped), None),
            |(kind, property), (depth, key)| match kind {
                Type::Object(shape) => shape
                    .property(key)
                    .map(|property| (inner(property.kind, depth + 1), Some(property))),
                Type::Map(value) => Some((*value, property)),
                _ => None,
            },
        )
    }
}

fn info(property: &Property) -> String {
    property
        .default
        .map_or(property.help.to_owned(), |default| {
            format!("{} Default: {default}.", property.help)
        })
}

/// What can start at `word_start`.
pub fn complete(text: &str, word_start: usize) -> Vec<Suggestion> {
    let around = Surroundings::of(text, text.floor_char_boundary(word_start));
    if around.before.is_in_comment() {
        return Vec::new();
    }
    let path = around.before.path();
    let Some((kind, property)) = around.resolve(&path) else {
        return Vec::new();
    };
    let values = match (kind, path.last().copied()) {
        (Type::Object(shape), _) if !around.before.is_after_key() => {
            let key = |known: &&Property| Suggestion {
                label: known.name.to_owned(),
                apply: format!("{}: ", known.name),
                info: info(known),
            };
            return shape.properties.iter().map(key).collect();
        }
        (Type::Choice(names), _) => names.to_vec(),
        (Type::WireEnum(names), _) => names.iter().map(|(name, _)| *name).collect(),
        (Type::Bool, _) => vec!["true", "false"],
        (_, Some(name)) if name == PROMPT.name => around.segments,
        (_, Some(name)) if name == KIND.name => Kind::NAMES.to_vec(),
        (_, Some(name)) if name == API_VERSION.name => vec![
            Kind::CachePolicy.api_version(),
            Kind::Scenario.api_version(),
            Kind::Replay.api_version(),
        ],
        _ => Vec::new(),
    };
    let value = |name: &str| Suggestion {
        label: name.to_owned(),
        apply: name.to_owned(),
        info: property.map(info).unwrap_or_default(),
    };
    values.into_iter().map(value).collect()
}

/// Help for the key whose name ends at `word_end`.
pub fn hover(text: &str, word_end: usize) -> Option<String> {
    let rest = text.get(word_end..)?;
    let after_colon = text.len()
        - rest
            .trim_start_matches(['"', '\'', ' '])
            .strip_prefix(':')?
            .len();
    let around = Surroundings::of(text, after_colon);
    around.resolve(&around.before.path())?.1.map(info)
}
