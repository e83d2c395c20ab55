//! What a Replay says of a request log.

use cpol_base::log::{LogField, Served};
use cpol_syntax::diagnostic::{Layer, Problems};
use cpol_syntax::shape::read::Fields;
use cpol_syntax::source::{Source, Sources};

use crate::kind::Kind;
use crate::parsed::Parsed;
use crate::shapes::replay::{ADAPTERS, FIELDS, MODELS, TRACE};

#[derive(Clone, Debug, Default)]
pub struct LogSetup {
    pub fields: Vec<(LogField, String)>,
    pub served: Served,
}

impl LogSetup {
    /// For those who must know it before they read the log. A replay reports the texts' faults.
    pub fn of(sources: &[Source]) -> Self {
        let problems = &mut Problems::new(Layer::Resolution);
        let parsed = Parsed::read(&Sources::new(sources), problems);
        let replay = parsed.first(Kind::Replay);
        replay.map_or_else(Self::default, |root| Self::read(&Fields::of(&root)))
    }

    pub(super) fn read(replay: &Fields) -> Self {
        let trace = replay.object(&TRACE);
        let names = |list| trace.items(list).map(|it| it.text().to_owned()).collect();
        let field = |field: &LogField| {
            let path = trace.get(&FIELDS)?.either_spelling(field.as_str())?;
            (!path.is_null()).then(|| (*field, path.text().to_owned()))
        };
        Self {
            fields: LogField::ALL.iter().filter_map(field).collect(),
            served: Served {
                models: names(&MODELS),
                adapters: names(&ADAPTERS),
            },
        }
    }
}
