//! Tokenizers in a worker.

use std::cell::RefCell;

use cpol_base::model_files::{self, MODEL_CONFIG};
use cpol_input::scenario::Tokenizers;
use cpol_prompt::{Fault, Spread, Tokenizer};
use cpol_syntax::words::quoted;
use cpol_traffic::{LogOptions, Trace, trace_reader};

use super::Kit;
use crate::File;

/// What a job needs of the worker that it runs in.
pub trait Scope {
    /// Gives a file to `push` in pieces, until it ends or `push` returns `false`. With each comes
    /// whether reading takes long. `None` if the file cannot be read.
    fn read(&self, file: &File, push: &mut dyn FnMut(&[u8], bool) -> bool) -> Option<()>;
    /// It may put off the loading, and its faults, until the tokenizer is used.
    fn tokenizer(&self, kit: &Kit) -> Result<Tokenizer, Fault>;
    fn with_template(&self, tokenizer: &Tokenizer, text: &str) -> Result<Tokenizer, Fault>;
    fn post(&self, reply: &str);
}

/// The tokenizers that a worker has loaded, as its next job usually has the same.
#[derive(Default)]
pub(crate) struct Loaded(RefCell<Vec<(Kit, Tokenizer)>>);

impl Loaded {
    /// Lets go of those that are not among `kits`.
    pub(crate) fn toolbox<'a>(&'a self, kits: &'a [Kit], scope: &'a dyn Scope) -> Toolbox<'a> {
        self.0.borrow_mut().retain(|(kit, _)| kits.contains(kit));
        Toolbox {
            loaded: self,
            kits,
            scope,
        }
    }
}

/// The tokenizers of one job.
pub struct Toolbox<'a> {
    loaded: &'a Loaded,
    kits: &'a [Kit],
    scope: &'a dyn Scope,
}

impl Toolbox<'_> {
    pub(super) fn load(&self, kit: &Kit) -> Result<Tokenizer, Fault> {
        let mut loaded = self.loaded.0.borrow_mut();
        if let Some((_, tokenizer)) = loaded.iter().find(|(known, _)| known == kit) {
            return Ok(tokenizer.clone());
        }
        let config = model_files::place(MODEL_CONFIG).and_then(|place| kit.files[place].as_ref());
        let config = config.and_then(|file| {
            let mut bytes = Vec::new();
            self.scope.read(file, &mut |piece, _| {
                bytes.extend_from_slice(piece);
                true
            })?;
            Some(bytes)
        });
        let tokenizer = self
            .scope
            .tokenizer(kit)?
            .with_model_config(config.as_deref());
        loaded.push((kit.clone(), tokenizer.clone()));
        Ok(tokenizer)
    }

    /// A log is read with the job's one tokenizer, or else with the estimate.
    pub(crate) fn read_trace(
        &self,
        files: &[File],
        options: &LogOptions,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Trace, String> {
        let chosen = self.kits.first().map(|kit| self.load(kit)).transpose();
        let chosen = chosen.map_err(|fault| fault.message)?;
        let first = files.first().map_or("", |file| &file.name);
        let reader = trace_reader(
            first,
            chosen.unwrap_or_else(Tokenizer::estimate),
            Spread::IN_TURN,
        );
        let mut reader = reader.with_options(options.clone());
        let (total, mut done) = (files.iter().map(|file| file.bytes).sum(), 0.0);
        reader.expect_bytes(total);
        for (at, file) in files.iter().enumerate() {
            if at > 0 {
                reader.next_file(&file.name);
            }
            let read = self.scope.read(file, &mut |piece, is_slow| {
                done += piece.len() as f64;
                if is_slow {
                    progress(done / total as f64);
                }
                reader.push(piece)
            });
            read.ok_or_else(|| {
                format!(
                    "{} has changed or gone since it was opened",
                    quoted(&file.name)
                )
            })?;
        }
        Ok(reader.finish())
    }

    pub(crate) fn for_scenario<R>(&self, work: impl FnOnce(Tokenizers) -> R) -> R {
        let find = |name: &str| {
            let kit = self.kits.iter().find(|kit| kit.name == name);
            kit.map(|kit| self.load(kit)).transpose()
        };
        let with_template =
            |tokenizer: &Tokenizer, text: &str| self.scope.with_template(tokenizer, text);
        work(Tokenizers::new(&find, &with_template))
    }
}
