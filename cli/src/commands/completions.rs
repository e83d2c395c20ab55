use clap_complete::Shell;

use crate::output::{Outcome, Output};

/// Print a script that completes cpol's commands and flags
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  source <(cpol completions bash)\n  \
                  cpol completions fish > ~/.config/fish/completions/cpol.fish")]
pub(crate) struct Args {
    /// The shell to write it for
    shell: Shell,
}

impl Args {
    pub(crate) fn run(self, mut command: clap::Command, out: &mut Output) -> Outcome {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "cpol", &mut script);
        let script = String::from_utf8(script).map_err(|error| error.to_string())?;
        out.data(script.trim_end());
        Ok(true)
    }
}
