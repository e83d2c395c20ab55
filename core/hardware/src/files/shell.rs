//! The commands that a container runs, with its variables put in.

use cpol_syntax::document::Node;

use super::{at, text_at};

const SHELLS: [&str; 5] = ["sh", "bash", "ash", "dash", "zsh"];
/// Stands for what only running the script could tell.
const UNKNOWN: &str = "$UNKNOWN";

/// Names and values. The last of a name holds.
pub(super) type Variables = Vec<(String, String)>;

/// The words of each command, and the variables at the end.
pub(super) fn commands(container: &Node) -> (Vec<Vec<String>>, Variables) {
    let items = |key| at(container, key).into_iter().flat_map(|it| it.items());
    let variable = |it: Node| {
        let value = at(&it, "value").map_or(UNKNOWN, |value| value.text());
        (text_at(&it, "name").to_owned(), value.to_owned())
    };
    let mut variables: Variables = items("env").map(variable).collect();
    let written: Vec<_> = (items("command").chain(items("args")).map(|it| it.text())).collect();
    let mut words: Vec<_> = written.iter().map(|it| filled(it, &variables)).collect();
    let Some(at) = script_in(&written) else {
        return (vec![words], variables);
    };
    let arguments = words.split_off((at + 2).min(words.len()));
    let (mut commands, mut may_branch) = (Vec::new(), false);
    for line in lines(written[at]) {
        let words = shlex::Shlex::new(&filled(&line, &variables)).collect::<Vec<_>>();
        may_branch |= matches!(words.first().map(|it| &**it), Some("if" | "case"));
        let named = words
            .iter()
            .skip_while(|it| ["export", "then", "else"].contains(&it.as_str()));
        variables.extend(
            named
                .map_while(|it| it.split_once('='))
                .map(|(name, value)| {
                    (
                        name.to_owned(),
                        if may_branch { UNKNOWN } else { value }.to_owned(),
                    )
                }),
        );
        let spread = |word: String| {
            if word == "$@" {
                arguments.clone()
            } else {
                vec![word]
            }
        };
        commands.push(words.into_iter().flat_map(spread).collect());
    }
    (commands, variables)
}

/// Where the script is in `sh -c SCRIPT`.
fn script_in(words: &[&str]) -> Option<usize> {
    let shell = words.iter().position(|it| SHELLS.contains(&program(it)))?;
    let is_c = |it: &str| it.starts_with('-') && !it.starts_with("--") && it.contains('c');
    (shell + 2..words.len()).find(|at| is_c(words[at - 1]))
}

/// Without its folder.
pub(super) fn program(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

/// One for each command, still quoted, without comments and redirections.
fn lines(script: &str) -> Vec<String> {
    let script = script.replace("\r\n", "\n").replace("\\\n", "");
    let (mut all, mut line, mut quote) = (Vec::new(), String::new(), None);
    let mut characters = script.chars().peekable();
    while let Some(next) = characters.next() {
        match (quote, next) {
            (None | Some('"'), '\\') => line.extend([next].into_iter().chain(characters.next())),
            (Some(_), _) => {
                quote = quote.filter(|it| *it != next);
                line.push(next);
            }
            (None, '"' | '\'') => {
                quote = Some(next);
                line.push(next);
            }
            (None, '#') if line.is_empty() || line.ends_with(char::is_whitespace) => {
                while characters.next_if(|it| *it != '\n').is_some() {}
            }
            (None, '`') => {
                let inner: String = characters.by_ref().take_while(|it| *it != '`').collect();
                line += if inner.trim_start().starts_with('#') {
                    ""
                } else {
                    UNKNOWN
                };
            }
            (None, '>' | '<') => {
                let kept = [" 1", " 2"].iter().find_map(|it| line.strip_suffix(it));
                all.push(kept.unwrap_or(&line).to_owned());
                line.clear();
            }
            (None, ';' | '&' | '|' | '\n') => all.push(std::mem::take(&mut line)),
            _ => line.push(next),
        }
    }
    all.push(line);
    all
}

/// Kubernetes writes a variable as `$(NAME)`, and a shell as `$NAME` or `${NAME:-default}`.
fn filled(text: &str, variables: &Variables) -> String {
    const LONGEST: usize = 1 << 16;
    let mut pieces = text.split('$');
    let mut all = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_of_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let (inner, rest) = match piece.strip_prefix(['(', '{']) {
            Some(rest) => rest.split_once([')', '}']).unwrap_or_default(),
            None => piece.split_at(piece.find(|c| !is_of_name(c)).unwrap_or(piece.len())),
        };
        let (name, default) = inner
            .split_once(":-")
            .map_or((inner, None), |it| (it.0, Some(it.1)));
        let value = variables
            .iter()
            .rfind(|it| it.0 == name)
            .map(|it| &*it.1)
            .or(default);
        match value.filter(|_| all.len() < LONGEST) {
            Some(value) => all.extend([value, rest]),
            None => all.extend(["$", piece]),
        }
    }
    all
}
