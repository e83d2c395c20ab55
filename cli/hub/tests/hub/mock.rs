//! A hub on the loopback interface.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

pub(crate) const REVISION: &str = "0123456789abcdef0123456789abcdef01234567";

/// A request's path, and its `Authorization`.
pub(crate) type Asked = (String, Option<String>);

pub(crate) struct Mock {
    pub address: String,
    asked: Arc<Mutex<Vec<Asked>>>,
}

pub(crate) fn reply(status: u16, headers: &str, body: &str) -> String {
    let length = body.len();
    let framing = format!("connection: close\r\ncontent-length: {length}\r\n");
    format!("HTTP/1.1 {status} X\r\n{framing}{headers}\r\n{body}")
}

/// As the hub answers for a model with a tokenizer and a config, and no template.
pub(crate) fn model(path: &str) -> String {
    let file = |etag: &str| {
        let headers = format!("x-repo-commit: {REVISION}\r\netag: W/\"{etag}\"\r\n");
        reply(200, &headers, etag)
    };
    match path.rsplit('/').next().unwrap() {
        "tokenizer.json" => file("vocabulary"),
        "tokenizer_config.json" => file("config"),
        _ => reply(404, "x-error-code: EntryNotFound\r\n", ""),
    }
}

impl Mock {
    /// It leaves a connection open if the reply does not say that it closes.
    pub(crate) fn start(answer: impl Fn(&str) -> String + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let asked = Arc::<Mutex<Vec<Asked>>>::default();
        let log = asked.clone();
        std::thread::spawn(move || {
            let mut open = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let path = head[0].split(' ').nth(1).unwrap();
                let token = (head.iter()).find_map(|line| line.strip_prefix("authorization: "));
                let request = (path.to_owned(), token.map(str::to_owned));
                log.lock().unwrap().push(request);
                let reply = answer(path);
                stream.write_all(reply.as_bytes()).unwrap();
                if !reply.contains("connection: close") {
                    open.push(stream);
                }
            }
        });
        Self { address, asked }
    }

    /// Since this was last called.
    pub(crate) fn asked(&self) -> Vec<Asked> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }
}
