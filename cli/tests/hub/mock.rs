//! A hub on the loopback interface.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

pub(crate) const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
pub(crate) const TOKENIZER: &str = r#"{"pre_tokenizer": {"type": "Whitespace"},
    "model": {"type": "WordLevel", "unk_token": "?", "vocab": {"?": 0}}}"#;
pub(crate) const CONFIG: &str = r#"{"chat_template": "by config {{ messages[0].content }}"}"#;
pub(crate) const TEMPLATE: &str = "by the file {{ messages[0].content }}";
/// What the command prints with each of those templates.
pub(crate) const BY_CONFIG: &str = "Monday: 3 tokens";
pub(crate) const BY_FILE: &str = "Monday: 4 tokens";

#[derive(Debug, PartialEq)]
pub(crate) struct Asked {
    pub path: String,
    pub token: Option<String>,
}

pub(crate) struct Mock {
    pub address: String,
    asked: Arc<Mutex<Vec<Asked>>>,
}

pub(crate) fn reply(status: u16, headers: &str, body: &str) -> String {
    let length = body.len();
    let framing = format!("connection: close\r\ncontent-length: {length}\r\n");
    format!("HTTP/1.1 {status} X\r\n{framing}{headers}\r\n{body}")
}

pub(crate) fn refusal(status: u16, code: &str) -> String {
    reply(status, &format!("x-error-code: {code}\r\n"), "")
}

/// As the hub answers for a model with the three usual files.
pub(crate) fn model(asked: &Asked) -> String {
    let body = match asked.path.rsplit('/').next().unwrap() {
        "tokenizer.json" => TOKENIZER,
        "tokenizer_config.json" => CONFIG,
        "chat_template.jinja" => TEMPLATE,
        _ => return refusal(404, "EntryNotFound"),
    };
    reply(200, &format!("x-repo-commit: {COMMIT}\r\n"), body)
}

impl Mock {
    /// It leaves a connection open if the reply does not say that it closes.
    pub(crate) fn start(answer: impl Fn(&Asked) -> String + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let asked = Arc::<Mutex<Vec<Asked>>>::default();
        let log = asked.clone();
        std::thread::spawn(move || {
            let mut open = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let token = (head.iter()).find_map(|it| it.strip_prefix("authorization: Bearer "));
                let request = Asked {
                    path: head[0].split(' ').nth(1).unwrap().to_owned(),
                    token: token.map(str::to_owned),
                };
                let mut reply = answer(&request);
                if head[0].starts_with("HEAD")
                    && let Some(end) = reply.find("\r\n\r\n")
                {
                    reply.truncate(end + 4);
                }
                log.lock().unwrap().push(request);
                stream.write_all(reply.as_bytes()).unwrap();
                if !reply.contains("connection: close") {
                    open.push(stream);
                }
            }
        });
        Self { address, asked }
    }

    /// The model, but with another answer for one file.
    pub(crate) fn but(file: &'static str, answer: String) -> Self {
        Self::start(move |asked| {
            if asked.path.ends_with(file) {
                answer.clone()
            } else {
                model(asked)
            }
        })
    }

    /// Since this was last called.
    pub(crate) fn asked(&self) -> Vec<Asked> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }
}
