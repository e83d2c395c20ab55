//! Downloads and the cache, against a hub on the loopback interface.

#![cfg(test)]

mod mock;

use std::fs;
use std::path::Path;

use cpol_hub::{Error, Fetched, Hub, is_model_name};
use mock::{Mock, REVISION, model, reply};
use tempfile::tempdir;

const FOLDER: &str = ".cache/huggingface/hub/models--acme--chat";
const BOTH: [Option<&[u8]>; 3] = [Some(b"vocabulary"), Some(b"config"), None];

fn fetch(mock: &Mock, home: &Path, more: &[(&str, &str)]) -> Result<Fetched, Error> {
    let always = [
        ("HF_ENDPOINT", &*format!("{}/", mock.address)),
        ("HOME", home.to_str().unwrap()),
    ];
    let variable = |name: &str| {
        let found = always.iter().chain(more).find(|(key, _)| *key == name);
        found.map(|(_, value)| (*value).to_owned())
    };
    Hub::from_variables(&variable).fetch("acme/chat", &mut |_, _, _| {})
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn failure(answer: String, more: &[(&str, &str)]) -> String {
    let (mock, home) = (Mock::start(move |_| answer.clone()), tempdir().unwrap());
    fetch(&mock, home.path(), more).err().unwrap().to_string()
}

#[test]
fn a_model_is_downloaded_once_into_the_usual_layout() {
    let (mock, home) = (Mock::start(model), tempdir().unwrap());
    let (fetched, folder) = (fetch(&mock, home.path(), &[]), home.path().join(FOLDER));
    let fetched = fetched.unwrap();
    assert_eq!(fetched.files(), BOTH);
    let first = ("/acme/chat/resolve/main/tokenizer.json".to_owned(), None);
    assert_eq!(mock.asked()[0], first);
    assert!(!folder.exists());

    fetched.keep().unwrap();
    let text = |path: &str| fs::read_to_string(folder.join(path)).unwrap();
    assert_eq!(text("refs/main"), REVISION);
    let file = format!("snapshots/{REVISION}/tokenizer.json");
    assert_eq!(text(&file), "vocabulary");
    #[cfg(unix)]
    assert_eq!(
        fs::read_link(folder.join(file)).unwrap(),
        Path::new("../../blobs/vocabulary")
    );
    assert_eq!(
        text(&format!(".no_exist/{REVISION}/chat_template.jinja")),
        ""
    );
    assert_eq!(fetch(&mock, home.path(), &[]).unwrap().files(), BOTH);
    assert_eq!(mock.asked(), []);
}

#[test]
fn another_clients_cache_is_read_and_completed_at_its_own_revision() {
    let (mock, home) = (Mock::start(model), tempdir().unwrap());
    let folder = home.path().join(FOLDER);
    write(&folder.join("refs/main"), "older");
    write(&folder.join("snapshots/older/tokenizer.json"), "vocabulary");
    let alone = [BOTH[0], None, None];
    let offline = fetch(&mock, home.path(), &[("HF_HUB_OFFLINE", "True")]).unwrap();
    assert_eq!((offline.files(), mock.asked()), (alone, vec![]));
    offline.keep().unwrap();
    let down = Mock::start(|_| reply(503, "", ""));
    assert_eq!(fetch(&down, home.path(), &[]).unwrap().files(), alone);

    let online = fetch(&mock, home.path(), &[]).unwrap();
    online.keep().unwrap();
    assert_eq!(online.files(), BOTH);
    let first = &mock.asked()[0].0;
    assert_eq!(first, "/acme/chat/resolve/older/tokenizer_config.json");
    assert_eq!(fs::read(folder.join("refs/main")).unwrap(), b"older");
}

#[test]
fn the_variables_place_the_cache() {
    let (mock, home) = (Mock::start(model), tempdir().unwrap());
    for (variable, cache) in [
        ("HF_HUB_CACHE", "x"),
        ("HF_HOME", "x/hub"),
        ("XDG_CACHE_HOME", "x/huggingface/hub"),
    ] {
        let fetched = fetch(&mock, home.path(), &[(variable, "~/x")]).unwrap();
        let models = home.path().join(cache).join("models--acme--chat");
        assert!(fetched.folder().starts_with(models), "{variable}");
    }
}

#[test]
fn the_token_goes_to_the_hub_and_not_where_it_redirects() {
    let (store, home) = (Mock::start(|_| reply(200, "", "big")), tempdir().unwrap());
    let away = format!(
        "location: {}/blob\r\nx-repo-commit: {REVISION}\r\nx-linked-etag: \"abc\"\r\n",
        store.address
    );
    let hub = Mock::start(move |path| match path {
        "/moved" => reply(302, &away, ""),
        _ => reply(307, "location: /moved\r\n", ""),
    });
    write(&home.path().join(".cache/huggingface/token"), "saved\n");
    for (variables, token) in [(&[][..], "saved"), (&[("HF_TOKEN", "given")], "given")] {
        let fetched = fetch(&hub, home.path(), variables).unwrap();
        assert_eq!(fetched.files()[0], Some(&b"big"[..]));
        assert!(fetched.folder().ends_with(REVISION));
        let tokens = |mock: &Mock| {
            mock.asked()
                .into_iter()
                .map(|asked| asked.1)
                .collect::<Vec<_>>()
        };
        assert_eq!(tokens(&hub), vec![Some(format!("Bearer {token}")); 6]);
        assert_eq!(tokens(&store), [None, None, None]);
    }
}

#[test]
fn a_mirror_that_sends_a_file_bare_is_asked_for_its_revision() {
    let (is_first, home) = (std::cell::Cell::new(true), tempdir().unwrap());
    let mock = Mock::start(move |path| {
        if is_first.replace(false) {
            reply(200, "", "vocabulary")
        } else {
            model(path)
        }
    });
    let fetched = fetch(&mock, home.path(), &[]).unwrap();
    assert!(fetched.folder().ends_with(REVISION));
}

#[test]
fn a_header_cannot_name_a_file_outside_the_cache() {
    let headers = "x-repo-commit: ../../out\r\netag: \"../../out\"\r\n";
    let mock = Mock::start(|_| reply(200, headers, "text"));
    let home = tempdir().unwrap();
    fetch(&mock, home.path(), &[]).unwrap().keep().unwrap();
    let cache = home.path().join(FOLDER).join("..");
    assert_eq!(fs::read_dir(cache).unwrap().count(), 1);
    assert!(fetch(&mock, home.path(), &[("HF_HUB_OFFLINE", "1")]).is_ok());
}

#[test]
fn each_failure_has_its_words_and_a_way_out() {
    let refused = |status, code| reply(status, &format!("x-error-code: {code}\r\n"), "");
    let stalled = "HTTP/1.1 200 X\r\ncontent-length: 9\r\n\r\nhalf";
    let cut = stalled.replace("X\r\n", "X\r\nconnection: close\r\n");
    let none = ("", "");
    for (answer, variable, words) in [
        (
            refused(401, "GatedRepo"),
            none,
            "acme/chat and set HF_TOKEN",
        ),
        (refused(403, "GatedRepo"), ("HF_TOKEN", "t"), "check that"),
        (refused(401, "RepoNotFound"), none, "shows no such model"),
        (refused(404, "EntryNotFound"), none, "with a tokenizer.json"),
        (reply(500, "", ""), none, "it answered 500"),
        (reply(302, "location: /\r\n", ""), none, "many redirects"),
        (model(""), ("HF_HUB_OFFLINE", "1"), "Unset HF_HUB_OFFLINE"),
        (cut.replace('9', "999999999"), none, "over 128 MiB"),
        (cut, none, "Try again"),
        (stalled.into(), ("HF_HUB_DOWNLOAD_TIMEOUT", "1"), "stalled"),
    ] {
        let message = failure(answer, &[variable]);
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_path_is_not_a_models_name() {
    for name in ["gpt2", "Qwen/Qwen2.5-7B-Instruct", "a_b/c"] {
        assert!(is_model_name(name), "{name}");
    }
    for path in ["", "./a", "../a", "/a", "a/", "a/b/c", "~/a", "a b", "a?b"] {
        assert!(!is_model_name(path), "{path}");
    }
}
