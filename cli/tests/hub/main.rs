//! The command's downloads and their cache, against a hub on the loopback interface.

#![cfg(test)]

mod mock;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use mock::{BY_CONFIG, BY_FILE, COMMIT, CONFIG, Mock, TEMPLATE, TOKENIZER, model, refusal, reply};
use tempfile::{TempDir, tempdir};

const FOLDER: &str = ".cache/huggingface/hub/models--acme--chat";
const OLDER: &str = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa";
const MAIN: &str = "tokenizer.json";
const JINJA: &str = "chat_template.jinja";
const SIGN_IN: &str = "\n<!DOCTYPE html><title>Sign in</title>{{ messages }}";
const OFFLINE: &[(&str, &str)] = &[("HF_HUB_OFFLINE", "1")];

/// A user's home folder.
struct User(TempDir);

impl User {
    fn new() -> Self {
        let user = Self(tempdir().unwrap());
        for day in ["Monday", "Friday"] {
            let request = format!(r#"{{"messages": [{{"role": "user", "content": "{day}"}}]}}"#);
            user.write(day, &request);
        }
        user
    }

    /// One for whom another client has fetched all but the template.
    fn with_tokenizer() -> Self {
        let user = Self::new();
        user.write(&format!("{FOLDER}/refs/main"), OLDER);
        user.write(&older("tokenizer.json"), TOKENIZER);
        user.write(&older("tokenizer_config.json"), CONFIG);
        user
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    /// The files of the model's folder, each with its text.
    fn cached(&self) -> Vec<(String, String)> {
        fn walk(path: &Path) -> Vec<PathBuf> {
            match fs::read_dir(path) {
                Ok(entries) => entries.flat_map(|it| walk(&it.unwrap().path())).collect(),
                Err(_) => Vec::from_iter(path.symlink_metadata().map(|_| path.to_owned())),
            }
        }
        let folder = self.path(FOLDER);
        let mut paths = walk(&folder);
        paths.retain(|path| !path.starts_with(folder.join(".no_exist")));
        paths.sort();
        let name = |path: &Path| path.strip_prefix(&folder).unwrap().display().to_string();
        let entry = |path: PathBuf| (name(&path), fs::read_to_string(&path).unwrap());
        paths.into_iter().map(entry).collect()
    }

    /// All that the command prints.
    fn run(&self, hub: &Mock, name: &str, variables: &[(&str, &str)]) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cpol"));
        command
            .args(["prompts", "--tokenizer", name, "Monday", "Friday"])
            .current_dir(self.0.path())
            .env_clear()
            .env("HOME", self.0.path())
            .env("HF_ENDPOINT", &hub.address)
            .envs(variables.iter().copied());
        let output = command.output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        if output.status.success() {
            Ok(printed)
        } else {
            Err(printed)
        }
    }

    fn chat(&self, hub: &Mock, variables: &[(&str, &str)]) -> Result<String, String> {
        self.run(hub, "acme/chat", variables)
    }
}

fn older(file: &str) -> String {
    format!("{FOLDER}/snapshots/{OLDER}/{file}")
}

#[track_caller]
fn assert_has(printed: &str, words: &str) {
    assert!(printed.contains(words), "no `{words}` in {printed}");
}

#[test]
fn a_model_is_downloaded_once_and_a_file_that_is_not_found_is_absent() {
    let (hub, user) = (Mock::but(JINJA, reply(404, "", "")), User::new());
    assert_has(&user.chat(&hub, &[]).unwrap(), BY_CONFIG);
    let expected = [
        ("refs/main".to_owned(), COMMIT),
        (format!("snapshots/{COMMIT}/tokenizer.json"), TOKENIZER),
        (format!("snapshots/{COMMIT}/tokenizer_config.json"), CONFIG),
    ];
    assert_eq!(user.cached(), expected.map(|(a, b)| (a, b.to_owned())));
    assert!(
        user.path(&format!("{FOLDER}/.no_exist/{COMMIT}/{JINJA}"))
            .exists()
    );
    hub.asked();
    assert_has(&user.chat(&hub, &[]).unwrap(), BY_CONFIG);
    assert_eq!(hub.asked(), []);
}

#[test]
fn a_file_may_come_in_chunks() {
    let head = "HTTP/1.1 200 X\r\nconnection: close\r\ntransfer-encoding: chunked\r\n";
    let chunks = format!("{head}\r\n{:x}\r\n{TEMPLATE}\r\n0\r\n\r\n", TEMPLATE.len());
    let (whole, cut) = (chunks.clone(), chunks.replace("0\r\n\r\n", ""));
    let user = User::new();
    let refused = user.chat(&Mock::but(JINJA, cut), &[]).unwrap_err();
    assert_has(&refused, "disconnected");
    assert_has(&user.chat(&Mock::but(JINJA, whole), &[]).unwrap(), BY_FILE);
}

#[test]
fn a_model_needs_no_config() {
    let hub = Mock::but("tokenizer_config.json", refusal(404, "EntryNotFound"));
    assert_has(&User::new().chat(&hub, &[]).unwrap(), BY_FILE);
}

#[test]
fn another_clients_cache_is_completed_at_its_own_commit() {
    let (hub, user) = (Mock::start(model), User::with_tokenizer());
    assert_has(&user.chat(&hub, &[]).unwrap(), BY_FILE);
    let paths: Vec<_> = hub.asked().into_iter().map(|asked| asked.path).collect();
    let lacking = cpol_base::model_files::ALL.iter().skip(2);
    let lacking = lacking.map(|name| format!("/acme/chat/resolve/{OLDER}/{name}"));
    assert_eq!(paths, lacking.collect::<Vec<_>>());
    assert_eq!(user.cached()[0], ("refs/main".into(), OLDER.into()));
}

#[test]
fn offline_only_the_cache_is_read_and_a_doubt_is_told() {
    let hub = Mock::start(model);
    let refused = User::new().chat(&hub, OFFLINE).unwrap_err();
    assert_has(&refused, "Unset HF_HUB_OFFLINE");
    let printed = User::with_tokenizer().chat(&hub, OFFLINE).unwrap();
    assert_has(&printed, BY_CONFIG);
    assert_has(&printed, "Going without chat_template.jinja");
    assert_eq!(hub.asked(), []);
}

#[test]
fn any_other_failure_of_the_template_is_an_error_that_leaves_the_cache_as_it_was() {
    let half = "HTTP/1.1 200 X\r\nconnection: close\r\ncontent-length: 99\r\n\r\n{{ half }}";
    let circle = format!("location: /{JINJA}\r\n");
    for (answer, words) in [
        (reply(429, "", TEMPLATE), "429 Too Many Requests"),
        (reply(503, "", TEMPLATE), "503 Service Unavailable"),
        (refusal(403, "GatedRepo"), "is gated"),
        (refusal(401, "RepoNotFound"), "shows no such model"),
        (refusal(404, "RepoNotFound"), "shows no such model"),
        (refusal(404, "RevisionNotFound"), "no such revision"),
        (reply(302, &circle, ""), "too many redirects"),
        (reply(200, "", SIGN_IN), "a web page"),
        (reply(200, "", "Please sign in"), "not a template"),
        (half.to_owned(), "disconnected"),
        (half.replace("content-length", "x"), "has no length"),
        (half.replace("99", "999999999999"), "over 128 MiB"),
        (half.replace("connection: close\r\n", ""), "it stalled"),
        (String::new(), "it stalled"),
    ] {
        let stalls = words == "it stalled";
        let patience = [("HF_HUB_DOWNLOAD_TIMEOUT", if stalls { "1" } else { "60" })];
        let hub = Mock::but(JINJA, answer);
        for user in [User::with_tokenizer(), User::new()] {
            let before = user.cached();
            assert_has(&user.chat(&hub, &patience).unwrap_err(), words);
            assert_eq!(user.cached(), before, "{words}");
        }
    }
}

#[test]
fn a_bad_file_is_an_error_and_is_not_kept() {
    let file = |body| reply(200, &format!("x-repo-commit: {COMMIT}\r\n"), body);
    let astray = reply(200, "x-repo-commit: ../../out\r\n", TOKENIZER);
    for (file, answer, words) in [
        (MAIN, reply(404, "", ""), "with a tokenizer.json"),
        (MAIN, reply(200, "", SIGN_IN), "a page to sign in"),
        (MAIN, astray, "names no commit"),
        (MAIN, file(SIGN_IN), "a web page"),
        (MAIN, file(&TOKENIZER[..20]), "cut short"),
        (MAIN, file("{}"), "cannot be used"),
        ("config.json", reply(503, "", ""), "503"),
        ("config.json", file(SIGN_IN), "a web page"),
        ("config.json", file("Please sign in"), "not a JSON object"),
        (JINJA, file("{% for m in messages %}{{ m"), "unexpected end"),
    ] {
        let user = User::new();
        let refused = user.chat(&Mock::but(file, answer), &[]).unwrap_err();
        assert_has(&refused, words);
        assert!(!user.path(".cache").exists(), "{words}");
    }
}

#[test]
#[cfg(unix)]
fn a_page_in_the_cache_is_removed_whether_or_not_the_hub_answers() {
    let poisoned = || {
        let user = User::with_tokenizer();
        user.write(&format!("{FOLDER}/blobs/page"), SIGN_IN);
        std::os::unix::fs::symlink("../../blobs/page", user.path(&older(JINJA))).unwrap();
        user
    };
    let (user, down) = (poisoned(), Mock::start(|_| reply(503, "", "")));
    assert_has(&user.chat(&down, &[]).unwrap_err(), "503");
    assert_eq!(user.cached(), User::with_tokenizer().cached());

    let (user, healed) = (poisoned(), User::with_tokenizer());
    assert_has(&user.chat(&Mock::start(model), &[]).unwrap(), BY_FILE);
    healed.write(&older(JINJA), TEMPLATE);
    assert_eq!(user.cached(), healed.cached());
}

#[test]
fn a_revision_is_a_branch_a_tag_or_a_commit() {
    for (revision, first) in [
        ("v1.0", "v1.0"),
        ("refs/pr/7", "refs%2Fpr%2F7"),
        (COMMIT, COMMIT),
    ] {
        let (hub, user) = (Mock::start(model), User::with_tokenizer());
        let name = format!("acme/chat@{revision}");
        assert_has(&user.run(&hub, &name, &[]).unwrap(), BY_FILE);
        assert_has(&hub.asked()[0].path, &format!("/chat/resolve/{first}/"));
        assert_has(&user.run(&hub, &name, OFFLINE).unwrap(), BY_FILE);
        assert_has(&user.chat(&hub, OFFLINE).unwrap(), BY_CONFIG);
    }
}

#[test]
fn a_path_is_not_a_models_name() {
    let (hub, user) = (Mock::start(model), User::new());
    for path in ["./a", "a/", "a/b/c", "~/a", "a b", "a?b", "a@", "a@../b"] {
        assert_has(&user.run(&hub, path, &[]).unwrap_err(), "owner/name");
    }
    assert_eq!(hub.asked(), []);
    user.run(&hub, "gpt2", &[]).unwrap();
    assert!(hub.asked()[0].path.starts_with("/gpt2/resolve/main/"));
}

#[test]
fn the_variables_place_the_cache_and_the_saved_token() {
    let hub = Mock::start(model);
    for (variable, cache, token) in [
        ("HF_HUB_CACHE", "x", ".cache/huggingface/token"),
        ("HF_HOME", "x/hub", "x/token"),
        ("XDG_CACHE_HOME", "x/huggingface/hub", "x/huggingface/token"),
    ] {
        let user = User::new();
        user.write(token, "saved\n");
        user.chat(&hub, &[(variable, "~/x")]).unwrap();
        assert!(user.path(cache).join("models--acme--chat").exists());
        assert_eq!(hub.asked()[0].token.as_deref(), Some("saved"));
    }
}

#[test]
fn the_token_goes_to_the_hub_and_not_where_it_redirects() {
    let store = Mock::start(|_| reply(200, "", TOKENIZER));
    let away = format!("location: {}\r\nx-repo-commit: {COMMIT}\r\n", store.address);
    let hub = Mock::start(move |asked| match &*asked.path {
        "/moved" => reply(302, &away, ""),
        path if path.ends_with(MAIN) => reply(307, "location: /moved\r\n", ""),
        _ => model(asked),
    });
    let tokens = |mock: &Mock| {
        let mut tokens: Vec<_> = mock.asked().into_iter().map(|asked| asked.token).collect();
        tokens.dedup();
        tokens
    };
    for (given, token) in [("", "saved"), ("given", "given")] {
        let user = User::new();
        user.write(".cache/huggingface/token", "saved\n");
        user.chat(&hub, &[("HF_TOKEN", given)]).unwrap();
        assert_eq!(tokens(&hub), [Some(token.to_owned())]);
        assert_eq!(tokens(&store), [None]);
    }
}

#[test]
fn a_proxy_is_used_unless_the_host_is_excepted() {
    let (hub, proxy) = (Mock::start(model), Mock::start(|_| reply(407, "", "")));
    let through = ("HTTPS_PROXY", &*proxy.address);
    assert_has(&User::new().chat(&hub, &[through]).unwrap_err(), "407");
    assert_eq!(format!("http://{}", proxy.asked()[0].path), hub.address);
    assert_eq!(hub.asked(), []);
    let excepted = [through, ("NO_PROXY", "127.0.0.1")];
    User::new().chat(&hub, &excepted).unwrap();
    assert_eq!(proxy.asked(), []);
}

#[test]
fn a_cache_that_cannot_be_written_is_only_a_warning() {
    let file = [("HF_HUB_CACHE", "Monday")];
    let printed = User::new().chat(&Mock::start(model), &file).unwrap();
    assert_has(&printed, BY_FILE);
    assert_has(&printed, "could not be kept");
}
