//! The tokenizer that `--tokenizer` or a Scenario names: a folder, or a model on the hub.

use std::io::ErrorKind;
use std::path::Path;

use cpol_base::model_files::{self, ALL as FILES, Each};
use cpol_prompt::{Fault, Tokenizer};
use cpol_syntax::words::quoted;
use cpol_tokenizer::{Files, with_template};
use indicatif::{ProgressBar, ProgressStyle};

use crate::output::to_stderr;
use crate::safe_text::disarmed;

#[derive(clap::Args)]
pub(crate) struct Choice {
    /// A model on Hugging Face, as NAME or NAME@REVISION, which is downloaded once, or a folder
    /// with its tokenizer.json. Without one, tokens are estimated
    #[arg(long, value_name = "NAME|FOLDER")]
    tokenizer: Option<String>,
}

impl Choice {
    /// `None` if the flag is absent.
    pub(crate) fn given(&self) -> Result<Option<Tokenizer>, String> {
        let loaded = self.tokenizer.as_deref().map(|name| named(name, None));
        let loaded = loaded.transpose();
        loaded.map_err(|Fault { message, help, .. }| format!("{message}. {help}"))
    }

    /// The estimate if the flag is absent.
    pub(crate) fn load(&self) -> Result<Tokenizer, String> {
        Ok(self.given()?.unwrap_or_else(Tokenizer::estimate))
    }
}

/// A folder wins over a model. It is looked for beside the `scenario` that names it, and then here.
pub(crate) fn named(name: &str, scenario: Option<&Path>) -> Result<Tokenizer, Fault> {
    let beside = scenario.and_then(Path::parent).map(|it| it.join(name));
    let mut places = beside.into_iter().chain([name.into()]);
    let loaded = match places.find(|path| path.exists()) {
        Some(path) => from_disk(name, &path),
        None => from_hub(name),
    };
    loaded.map_err(|fault| Fault {
        message: format!(
            "cannot load the tokenizer {}: {}",
            quoted(name),
            fault.message
        ),
        ..fault
    })
}

/// `path` is the folder, or the `tokenizer.json` in it under any name.
fn from_disk(name: &str, path: &Path) -> Result<Tokenizer, Fault> {
    let known = model_files::place(&path.to_string_lossy());
    let is_main = !path.is_dir() && known.is_none();
    let folder = path.parent().filter(|_| !path.is_dir()).unwrap_or(path);
    let mut paths = FILES.map(|file| folder.join(file));
    if is_main {
        path.clone_into(&mut paths[0]);
    }
    let mut contents = Each::default();
    for (content, path) in contents.iter_mut().zip(paths) {
        *content = match std::fs::read(&path) {
            Ok(bytes) => Some(bytes),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => {
                let message = format!("cannot read {}: {error}", path.display());
                return Err(Fault::new(
                    message,
                    "Check that it is a file that you may read.",
                ));
            }
        };
    }
    let entries = folder.join(".").read_dir().into_iter().flatten().flatten();
    let listing: Vec<_> = entries
        .map(|it| it.file_name().display().to_string())
        .collect();
    let files = Files {
        contents: contents.each_ref().map(Option::as_deref),
        listing: &listing,
    };
    cpol_tokenizer::load(name, files)
}

fn from_hub(name: &str) -> Result<Tokenizer, Fault> {
    let mut bar = None;
    let fetched = cpol_hub::fetch(name, &mut |host, file, bytes, total| {
        let bar = bar.get_or_insert_with(|| {
            let host = disarmed(host);
            to_stderr(format_args!(
                "Downloading the tokenizer of {name} from {host}"
            ));
            let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}");
            ProgressBar::no_length().with_style(style.unwrap_or(ProgressStyle::default_bar()))
        });
        bar.set_message(file.to_owned());
        bar.set_length(total.unwrap_or(bytes));
        bar.set_position(bytes);
    });
    bar.inspect(ProgressBar::finish_and_clear);
    let fetched = fetched.map_err(|error| Fault::new(error.reason, error.help))?;
    let files = Files {
        contents: fetched.files(),
        listing: &[],
    };
    let tokenizer = cpol_tokenizer::load(name, files)?;
    if let unknown @ [_, ..] = &fetched.unknown().collect::<Vec<_>>()[..] {
        to_stderr(format_args!(
            "Going without {}: offline, the cache does not say whether {name} has any.",
            unknown.join(", ")
        ));
    }
    // One that does not parse may be cut short. It fails on use, unless a Scenario replaces it.
    let template = fetched.files()[2].map(String::from_utf8_lossy);
    let is_sound = template.is_none_or(|text| with_template(&tokenizer, &text).is_ok());
    if is_sound && let Err(error) = fetched.keep() {
        let folder = fetched.folder().display().to_string();
        to_stderr(disarmed(&format!(
            "The tokenizer could not be kept in {folder} ({error}). Set HF_HUB_CACHE to a folder \
             that you may write to."
        )));
    }
    Ok(tokenizer)
}
