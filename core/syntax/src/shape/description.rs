//! Types, the fields that have them, and the objects that those make up.

#[derive(Clone, Copy, Debug)]
pub enum Type {
    Text,
    Bool,
    Int {
        min: i64,
        max: i64,
    },
    /// A finite `f32`.
    Float,
    /// An `f32` that may also be `"NaN"` or `"Infinity"`.
    WireFloat,
    /// At least `min` nanoseconds.
    Duration {
        min: i64,
    },
    Timestamp,
    Base64,
    /// A decimal in a string, as `routingFloorScore` is.
    Score,
    Choice(&'static [&'static str]),
    /// A protobuf enum: one of these names, or any number.
    WireEnum(&'static [(&'static str, i32)]),
    List(&'static Type),
    /// Any keys, with values of one type.
    Map(&'static Type),
    Object(&'static Shape),
    /// This, or else any map, which is judged by whoever reads it.
    OrMap(&'static Type),
    /// An object that names its own kind, and is judged by whoever knows the kinds.
    Embedded,
    Any,
}

impl Type {
    pub const INT32: Self = Self::Int {
        min: i32::MIN as i64,
        max: i32::MAX as i64,
    };
    pub const INT64: Self = Self::Int {
        min: i64::MIN,
        max: i64::MAX,
    };
    pub const COUNT32: Self = Self::Int {
        min: 0,
        max: i32::MAX as i64,
    };
    pub const COUNT64: Self = Self::Int {
        min: 0,
        max: i64::MAX,
    };
    pub const POSITIVE32: Self = Self::Int {
        min: 1,
        max: i32::MAX as i64,
    };
    pub const ANY_DURATION: Self = Self::Duration { min: i64::MIN };
    pub const AGE: Self = Self::Duration { min: 0 };
    pub const POSITIVE_DURATION: Self = Self::Duration { min: 1 };
}

#[derive(Debug)]
pub struct Property {
    pub name: &'static str,
    pub kind: Type,
    pub help: &'static str,
    /// As it would be written, without quotes.
    pub default: Option<&'static str>,
    pub is_required: bool,
    /// What the server does with a negative value that slipped past admission.
    pub backstop: Option<&'static str>,
}

pub const fn property(name: &'static str, kind: Type, help: &'static str) -> Property {
    Property {
        name,
        kind,
        help,
        default: None,
        is_required: false,
        backstop: None,
    }
}

/// The names on a path of properties, with dots between.
pub fn dotted(path: &[&Property]) -> String {
    path.iter()
        .map(|property| property.name)
        .collect::<Vec<_>>()
        .join(".")
}

impl Property {
    pub const fn or(self, default: &'static str) -> Self {
        Self {
            default: Some(default),
            ..self
        }
    }

    pub const fn required(self) -> Self {
        Self {
            is_required: true,
            ..self
        }
    }

    pub const fn backstop(self, backstop: &'static str) -> Self {
        Self {
            backstop: Some(backstop),
            ..self
        }
    }
}

#[derive(Debug)]
pub struct Shape {
    pub properties: &'static [&'static Property],
    /// A protobuf message, whose fields also answer to their `snake_case` names.
    pub is_wire: bool,
}

impl Shape {
    pub const fn of(properties: &'static [&'static Property]) -> Self {
        Self {
            properties,
            is_wire: false,
        }
    }

    pub const fn wire(properties: &'static [&'static Property]) -> Self {
        Self {
            properties,
            is_wire: true,
        }
    }

    pub fn property(&self, key: &str) -> Option<&'static Property> {
        self.properties
            .iter()
            .copied()
            .find(|known| known.name == key || (self.is_wire && is_snake_case_of(key, known.name)))
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.properties.iter().map(|property| property.name)
    }
}

pub fn is_snake_case_of(key: &str, name: &str) -> bool {
    key.len() > name.len() && key.chars().eq(snake_case(name))
}

pub(super) fn snake_case(name: &str) -> impl Iterator<Item = char> {
    name.chars().flat_map(|c| {
        c.is_ascii_uppercase()
            .then_some('_')
            .into_iter()
            .chain([c.to_ascii_lowercase()])
    })
}
