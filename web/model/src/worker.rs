//! The workers, by name.

/// One for each type of job, so that none holds up or cancels another. A study has a pool of
/// them, numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Worker {
    Views,
    Bands,
    Replays,
    Requests,
    Tokenizers,
    Shares,
    Diagnoses,
    Sweeps(usize),
    Tunings(usize),
    Sizings(usize),
}

impl Worker {
    const TYPES: &[(&str, Self)] = &[
        ("views", Self::Views),
        ("bands", Self::Bands),
        ("replays", Self::Replays),
        ("requests", Self::Requests),
        ("tokenizers", Self::Tokenizers),
        ("shares", Self::Shares),
        ("diagnoses", Self::Diagnoses),
        ("sweeps", Self::Sweeps(0)),
        ("tunings", Self::Tunings(0)),
        ("sizings", Self::Sizings(0)),
    ];

    pub(crate) fn numbered(self, number: usize) -> Self {
        match self {
            Self::Sweeps(_) => Self::Sweeps(number),
            Self::Tunings(_) => Self::Tunings(number),
            Self::Sizings(_) => Self::Sizings(number),
            single => single,
        }
    }

    /// The name of its type.
    pub fn as_str(self) -> &'static str {
        let found = Self::TYPES.iter().find(|(_, it)| *it == self.numbered(0));
        found.map_or("", |(name, _)| name)
    }

    /// The first of that type.
    pub fn from_name(name: &str) -> Option<Self> {
        let found = Self::TYPES.iter().find(|(it, _)| *it == name);
        found.map(|(_, worker)| *worker)
    }
}
