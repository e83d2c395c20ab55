//! Getting, choosing and keeping tokenizers.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use cpol_base::model_files::Each;
use cpol_model::tokenizers::{self, Errand, Kit, model_name};
use cpol_model::{File, FileId, Message};
use cpol_prompt::{Fault, Tokenizer};
use cpol_session::Action;

use super::browser::Tab;

/// One token for each word, and so few that no estimate agrees.
const WORDS: &[u8] = br#"{"pre_tokenizer": {"type": "WhitespaceSplit"},
    "model": {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}}"#;
const CONFIG: &[u8] = br#"{"chat_template": "{{ messages[0].content }}"}"#;
const TWICE: &[u8] = b"{% for _ in 'ab' %}{{ messages[0].content }} {% endfor %}";
const BODY: &str = r#"{"messages": [{"role": "user", "content": "one two three"}]}"#;

type Contents = Each<Vec<u8>>;

/// The browser's store of tokenizers, and a hub that has one under any name.
#[derive(Default)]
pub(super) struct TokenizerStore {
    kept: RefCell<BTreeMap<String, Contents>>,
    downloads: RefCell<Vec<String>>,
}

fn contents(kit: &Kit, files: &[Vec<u8>]) -> Contents {
    (kit.files.each_ref()).map(|file| Some(files[file.as_ref()?.id.0].clone()))
}

fn opened(contents: Contents, files: &mut Vec<Vec<u8>>) -> Each<File> {
    contents.map(|content| {
        let (id, bytes) = (FileId(files.len()), content.as_ref()?.len() as u64);
        files.extend(content);
        let name = String::new();
        Some(File { id, name, bytes })
    })
}

impl TokenizerStore {
    pub(super) fn run(
        &self,
        errand: Errand,
        files: &mut Vec<Vec<u8>>,
    ) -> Option<tokenizers::Message> {
        let mut kept = self.kept.borrow_mut();
        Some(match errand {
            Errand::List => {
                let kit = |(name, contents)| Kit {
                    name,
                    files: opened(contents, files),
                };
                tokenizers::Message::Listed(kept.clone().into_iter().map(kit).collect())
            }
            Errand::Keep(kit) => {
                kept.insert(kit.name.clone(), contents(&kit, files));
                tokenizers::Message::Stored(kit.name, true)
            }
            Errand::Forget(name) => {
                kept.remove(&name);
                tokenizers::Message::Stored(name, true)
            }
            Errand::Download(addresses) => {
                self.downloads.borrow_mut().push(addresses[0].clone());
                let mut all = Contents::default();
                (all[0], all[1]) = (Some(WORDS.to_vec()), Some(CONFIG.to_vec()));
                tokenizers::Message::Downloaded(Ok(opened(all, files).into()))
            }
            Errand::Cancel => return None,
        })
    }
}

pub(super) fn load(kit: &Kit, files: &[Vec<u8>]) -> Result<Tokenizer, Fault> {
    let contents = contents(kit, files);
    let files = cpol_tokenizer::Files {
        contents: contents.each_ref().map(Option::as_deref),
        listing: &[],
    };
    cpol_tokenizer::load(&kit.name, files)
}

fn scenario(top: &str) -> String {
    format!(
        "apiVersion: cpol/v1\nkind: Scenario\n{top}\nserver: {{blockSize: 1}}\n\
         segments: {{a: {BODY}}}\nsteps: [{{lookup: {{prompt: [a]}}}}]\n"
    )
}

fn tell(tab: &mut Tab, message: tokenizers::Message) -> &mut Tab {
    tab.send(Message::Tokenizer(message))
}

/// The number of the lookup's tokens, unless they are estimated.
fn tokens(tab: &mut Tab) -> Option<usize> {
    let outcome = tab.wait().model.session.outcome.clone().unwrap();
    let request = &outcome.lanes.unwrap().lookup.request;
    (!request.estimated).then_some(request.blocks)
}

#[test]
fn a_download_waits_for_its_click_and_serves_every_tab_until_it_is_forgotten() {
    let (profile, text) = (Rc::default(), scenario("tokenizer: acme/chat"));
    let [mut first, mut second] = [(); 2].map(|()| Tab::at(&profile, ""));
    for tab in [&mut first, &mut second] {
        assert!(!tab.model.has_tokenizer_in_play());
        assert_eq!(tokens(tab.act(Action::Typed(text.clone()))), None);
    }
    assert!(profile.store.downloads.borrow().is_empty());
    let download = tokenizers::Message::Download("acme/chat".into());
    assert_eq!(tokens(tell(&mut first, download)), Some(3));
    assert_eq!(first.text(), text);
    assert_eq!(tokens(second.send(Message::StorageChanged)), Some(3));
    assert_eq!(tokens(second.act(Action::Typed(scenario("")))), None);
    assert!(second.act(Action::Typed(text)).model.is_recounting());
    assert!(!second.wait().model.is_recounting());
    assert_eq!(tokens(first.reload()), Some(3));
    let forget = tokenizers::Message::Forget("acme/chat".into());
    assert_eq!(tokens(tell(&mut first, forget)), None);
    assert_eq!(tokens(second.send(Message::StorageChanged)), None);
    assert_eq!(
        *profile.store.downloads.borrow(),
        ["https://huggingface.co/acme/chat/resolve/main/tokenizer.json"]
    );
}

#[test]
fn a_tokenizer_that_arrives_late_or_after_cancel_edits_no_other_text() {
    let (mut tab, other) = (Tab::new(), scenario("title: Other"));
    tab.act(Action::Typed(scenario(""))).wait();
    tell(&mut tab, tokenizers::Message::Download("a/b".into()));
    tell(&mut tab, tokenizers::Message::Cancel).wait();
    assert_eq!(
        (tab.text(), tab.model.tokenizers.kits.len()),
        (scenario(""), 0)
    );
    tell(&mut tab, tokenizers::Message::Download("a/b".into()));
    tab.open(&[("other.yaml", other.as_bytes())]).wait();
    assert_eq!((tab.text(), tab.model.tokenizers.kits.len()), (other, 1));
}

#[test]
fn files_are_told_by_content_together_or_in_turn() {
    let (mut tab, text) = (Tab::new(), scenario(""));
    let of_model = br#"{"model_type": "llama", "bos_token": "x"}"#;
    tab.open(&[
        ("a", CONFIG),
        ("b", text.as_bytes()),
        ("c", WORDS),
        ("d", TWICE),
        ("config.json", of_model),
    ]);
    assert_eq!(tokens(&mut tab), Some(6));

    let mut tab = Tab::new();
    tab.act(Action::Typed(text))
        .wait()
        .open(&[("c", WORDS)])
        .wait();
    let problem = &tab.model.session.diagnostics[0].message;
    assert!(problem.contains("has no chat template"), "{problem}");
    assert_eq!(tokens(tab.open(&[("a", CONFIG)])), Some(3));
    assert_eq!(tokens(tab.open(&[("d", TWICE)])), Some(6));
    assert_eq!(tokens(tab.act(Action::Undo)), Some(3));
}

#[test]
fn a_log_is_replayed_with_the_chosen_tokenizer() {
    let log = format!("{{\"ts\": 1, \"body\": {BODY}}}\n").repeat(2);
    let mut tab = Tab::new();
    let facts = |tab: &mut Tab| {
        let run = tab.wait().model.replay.run.clone().unwrap();
        let is_estimated = run.current.analysis.as_ref().unwrap().traces[0].estimated;
        (!is_estimated).then_some(run.current.summary.as_ref().unwrap().input_tokens)
    };
    assert!(
        tab.open(&[("log", log.as_bytes())])
            .model
            .has_tokenizer_in_play()
    );
    assert_eq!(facts(&mut tab), None);
    assert_eq!(facts(tab.open(&[("a", CONFIG), ("c", WORDS)])), Some(6));
    assert_eq!(facts(tell(&mut tab, tokenizers::Message::Use(None))), None);
}

#[test]
fn a_models_name_may_be_typed_as_its_address() {
    for typed in [
        " a/b.c ",
        "https://huggingface.co/a/b.c/tree/main",
        "hf.co/a/b.c?x=1",
    ] {
        assert_eq!(model_name(typed).as_deref(), Some("a/b.c"));
    }
    assert_eq!(model_name("a/b@v1.0").as_deref(), Some("a/b@v1.0"));
    for typed in ["", "./a", "a/../b", "https://example.org/a", "a/b?c", "a b"] {
        assert_eq!(model_name(typed), None, "{typed}");
    }
}
